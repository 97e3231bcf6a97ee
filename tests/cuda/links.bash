# Jobs whose ranks pose as hosts, one of which may be slowed: `load ../cuda/links` after job.
# shellcheck disable=SC2016,SC2034  # jq's variables; job.bash reads GPUWRAP

need_own_hosts() {
    need_built gpuwrap-report
    RANK=1 "$SOURCE/tests/cuda/as-host" true 2>/dev/null || skip "no time namespaces"
}

# link_job RANKS STEPS [RANK VARIABLE=VALUE]: leaves $WORK/report.json. $ALL_LINKS limits
# the others to so many MB/s.
link_job() {
    local GPUWRAP=("$SOURCE/tests/cuda/as-host" "${GPUWRAP[@]}")
    # The stand-in's proxy sleeps between polls, and is as late as its wake-ups on a busy machine.
    [[ -z ${STAND_IN:-} ]] || GPUWRAP=(nice -n -19 "${GPUWRAP[@]}")
    [[ -z ${ALL_LINKS:-} ]] || GPUWRAP=(env "SLOW_SEND=$ALL_LINKS" "$SLOWED_BY" "${GPUWRAP[@]}")
    FAULTY=${3:-} FAULT="${4:-} ${SLOWED_BY:-}" run_ranks "$1" "$BUILD/tests/cuda/cuda-job" "connect $2"
    ((JOB_STATUS == 0))
    "$BUILD/gpuwrap-report" --format json "$WORK/traces" >"$WORK/report.json"
    jq -c '.verdict, .links[:3][]' "$WORK/report.json"
}

report_holds() {
    json_holds "$WORK/report.json" "$@"
}

no_link_is_named() {
    report_holds '(.links | length > 1 and all(.slow | not)) and all(.findings[]; .kind != "slow_link")'
}

# names CAUSE SENDERS RECEIVERS: the lists are JSON.
names() {
    report_holds ".verdict | [.kind, .cause, .senders, .receivers] == [\"transfer\", \"$1\", $2, $3]"
}

usual_step() {
    jq '[.steps[] | select(.steady).duration_ns] | sort | .[length / 2 | floor]' "$WORK/report.json"
}

# check_slow_link RANKS STEPS RATE TOLERANCE: rank 2 sends at that rate, and then the job runs again.
check_slow_link() {
    link_job "$1" "$2" 2 "SLOW_SEND=$3"
    names link '[2]' '[3]'
    report_holds '.verdict.text | startswith("The link from node03 (rank 2) to node04 (rank 3) holds")'
    report_holds '.links[0].bandwidth * 1000 / $rate - 1 | fabs < $within' --argjson rate "$3" --argjson within "$4"
    local slow gain
    slow=$(usual_step) gain=$(jq .verdict.speedup "$WORK/report.json")
    link_job "$1" "$2"
    no_link_is_named
    echo "predicted $gain; a step took $slow ns, and $(usual_step) in the rerun"
    jq -n -e "$gain / ($slow / $(usual_step)) - 1 | fabs < $4"
}
