#!/usr/bin/env bats
# A real srun and sbatch, on a one-node Slurm with its own settings, state, key and ports.
# shellcheck disable=SC2016  # inner shells expand their own variables

load ../helpers
load common

PATH=$PATH:/usr/sbin

# daemon NAME ARGUMENT...: starts it in the foreground, with a time limit in case nobody stops it.
daemon() {
    timeout 600 "$@" >>"$CLUSTER/$1.log" 2>&1 3>&- &
    echo $! >>"$CLUSTER/pids"
}

# within SECONDS COMMAND...: waits for it to succeed.
within() {
    local deadline=$((SECONDS + $1))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || return
        sleep 0.1
    done
}

node_is_idle() {
    [[ $(timeout 2 sinfo --noheader --format=%t 2>/dev/null) == idle ]]
}

queue_is_empty() {
    local jobs
    jobs=$(timeout 2 squeue --noheader 2>/dev/null) && [[ -z $jobs ]]
}

write_settings() {
    local host port=$((20000 + RANDOM % 10000))
    host=$(hostname -s)
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host($ADDRESS)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$CLUSTER/munge.socket
StateSaveLocation=$CLUSTER/state
SlurmdSpoolDir=$CLUSTER/spool
SlurmctldPidFile=$CLUSTER/slurmctld.pid
SlurmdPidFile=$CLUSTER/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=$ADDRESS CPUs=8
PartitionName=all Nodes=ALL Default=YES
END
}

start_cluster() {
    mkdir "$CLUSTER"/{state,spool}
    (umask 077 && head -c 128 /dev/urandom >"$CLUSTER/munge.key")
    daemon munged --foreground --force --socket="$CLUSTER/munge.socket" \
        --key-file="$CLUSTER/munge.key" --pid-file="$CLUSTER/munge.pid" --seed-file="$CLUSTER/seed"
    within 10 test -S "$CLUSTER/munge.socket" || return
    write_settings
    daemon slurmctld -D
    daemon slurmd -D
    within 10 node_is_idle && timeout 10 srun true >>"$CLUSTER/srun.log" 2>&1
}

setup_file() {
    unset "${!SLURM_@}"
    export CLUSTER=$BATS_FILE_TMPDIR SLURM_CONF=$BATS_FILE_TMPDIR/slurm.conf NO_SLURM=
    export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0
    # The daemons listen on the address of the host's name.
    ADDRESS=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
    if ! hash munged slurmctld slurmd srun 2>/dev/null; then
        NO_SLURM="munge, slurmctld, slurmd or slurm-client is not installed"
    elif [[ $ADDRESS != 127.* ]]; then
        NO_SLURM="this host's name is not a loopback address, so Slurm would listen on the network"
    elif ! start_cluster; then
        NO_SLURM="Slurm does not start here: $(grep -hiE 'fatal|error' "$CLUSTER"/*.log | tail -n 1)"
    fi
}

teardown_file() {
    local pid
    [[ -e $CLUSTER/pids ]] || return 0
    # A job's own daemon would outlive the cluster, trying to report back.
    if timeout 5 scancel --partition=all 2>/dev/null; then within 20 queue_is_empty || true; fi
    for pid in $(tac "$CLUSTER/pids"); do
        kill "$pid" 2>/dev/null || true
        wait "$pid" || true
    done
}

setup() {
    [[ -z $NO_SLURM ]] || skip "$NO_SLURM"
    start_afresh
    export SLURM_CONF=$CLUSTER/slurm.conf
}

@test "srun's tasks find their ranks, and the job and step as their key" {
    run -0 timeout 30 srun -n 3 --label "${GPUWRAP[@]}" --check
    local rank
    for rank in 0 1 2; do
        grep -E "^$rank: .* $rank of 3, local rank $rank of 3, from srun" <<<"$output"
    done
    same "$(grep -oE 'gpuwrap-slurm-[0-9]+-0,' <<<"$output" | uniq -c | awk '{ print $1 }')" 3
}

@test "in an allocation, the script is alone, each step differs, and mpiexec's ranks are its own" {
    need_mpi mpich
    cat >job <<'END'
#!/bin/bash
mpiexec=$1
shift
"$@" --check >script
srun -n 2 "$@" printenv GPUWRAP_OUTPUT >steps
srun -n 2 "$@" printenv GPUWRAP_OUTPUT >>steps
"$mpiexec" -launcher slurm -n 3 "$@" --check >inner
"$mpiexec" -launcher fork -n 1 srun -n 2 "$@" --check >outer
touch finished
END
    local id
    id=$(sbatch --parsable --time=1 -n 3 job "$(mpiexec_of mpich)" "${GPUWRAP[@]}")
    within 60 test -e finished
    has "$(<script)" "0 of 1, with no launcher in sight"
    same "$(xargs -n 1 basename <steps | xargs)" "$(echo gpuwrap-slurm-"$id"-{0,0,1,1})"
    has "$(<inner)" "2 of 3, local rank 2 of 3, from hydra"
    has "$(<inner)" "gpuwrap-hydra-$id-"
    has "$(<outer)" "1 of 2, local rank 1 of 2, from srun"
}
