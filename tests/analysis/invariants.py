"""What must hold in every JSON report, whatever the job. Each check yields its complaints."""

GAINS_AT_LEAST = dict(
    straggler=1.05, rotating=1.05, host=1.25, transfer=1.25, io=1.25, structural=1.25
)
ACCOUNTS_BEHIND = dict(
    straggler=("late_peer", "structural", "transfer"),
    rotating=("late_peer", "structural", "transfer"),
    host=("host_work", "host_launch", "host_sync", "host_no_core"),
    transfer=("transfer",),
    io=("file_io",),
    structural=("structural",),
)


def check_waiting(report):
    waiting = report["waiting"]
    parts = [waiting[f"{part}_ns"] for part in ("startup", "blame", "structural", "unresolved")]
    if None in parts or min(parts) < 0 or sum(parts) != waiting["total_ns"]:
        yield f"the waits do not add up: {waiting}"
    if sum(rank["wait_ns"] or 0 for rank in report["ranks"]) != waiting["total_ns"]:
        yield "the ranks' waits do not add up to the total"
    blame = sum(rank["blame_ns"] or 0 for rank in report["ranks"])
    if abs(blame - (waiting["blame_ns"] or 0)) > len(report["ranks"]):
        yield f"the ranks' blame is {blame} ns, and the job's {waiting['blame_ns']} ns"


def check_ledger(report):
    times = [row["time_ns"] for row in report["ledger"]]
    if times and (min(times) < 0 or sum(times) != report["job"]["duration_ns"]):
        yield f"the ledger {times} does not add up to {report['job']['duration_ns']} ns"


def check_verdict_against_tables(report):
    verdict, findings = report["verdict"], report["findings"]
    kind, speedup, ranks = verdict["kind"], verdict["speedup"], verdict["ranks"] or []
    if bool(ranks) != (kind == "straggler") and kind not in ("hang", "slowdown"):
        yield f"{kind} names ranks {ranks}"
    if kind == "straggler" and len(ranks) == len(report["ranks"]):
        yield "every rank is a culprit"
    if kind == "straggler" and report["culprits"][0]["rank"] != ranks[0]:
        yield "the verdict and the table of culprits begin with different ranks"
    if verdict["speedup_low"] and not verdict["speedup_low"] <= speedup <= verdict["speedup_high"]:
        yield f"the gain lies outside its interval: {verdict}"
    if (verdict["speedup_if_shared"] or 1) > (verdict["speedup_if_removed"] or 1):
        yield f"sharing gains more than removing: {verdict}"
    if kind == "balanced" and any(finding["kind"] == "straggler" for finding in findings):
        yield "a balanced job has a straggler"
    if kind in GAINS_AT_LEAST:
        # A slow link is a culprit, as a straggler is, and has a finding of its own.
        is_link = kind == "transfer" and bool(verdict["senders"] or verdict["receivers"])
        if speedup < GAINS_AT_LEAST["straggler" if is_link else kind]:
            yield f"{kind} gains only {speedup}"
        said = ("slow_link" if is_link else kind, speedup)
        if said not in [(finding["kind"], finding["speedup"]) for finding in findings]:
            yield f"no finding is the verdict {kind} {speedup}"
        behind = [r["time_ns"] for r in report["ledger"] if r["account"] in ACCOUNTS_BEHIND[kind]]
        if not any(behind) and all(slowdown["seen"] for slowdown in report["slowdowns"]):
            yield f"the ledger has no time behind the verdict {kind}"


def check_slowdowns(report):
    job = report["job"]
    if report["verdict"]["kind"] == "slowdown" and not report["slowdowns"]:
        yield "the verdict is a slowdown, and none is listed"
    for row in report["slowdowns"]:
        end = row["start"] + row["duration_ns"]
        if not job["start"] <= row["earliest"] <= row["start"] < end:
            yield f"a slowdown's times are out of order: {row}"
        if end > job["start"] + job["duration_ns"] or row["slowdown"] <= 0 or row["lost_ns"] <= 0:
            yield f"a slowdown outlasts the run, or costs nothing: {row}"


def check_report(report):
    yield from check_waiting(report)
    yield from check_ledger(report)
    yield from check_verdict_against_tables(report)
    yield from check_slowdowns(report)
