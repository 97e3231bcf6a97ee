#!/usr/bin/env bats
# What the scripts do to the machine. Stand-ins take the place of apt and of a test file.
# shellcheck disable=SC2016  # inner shells expand their own variables

load ../helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# offer_services POLICY'S STATUS: as `scripts/test --yes` does, where no package is installed.
offer_services() {
    mkdir -p bin
    printf '#!/bin/sh\necho "$*" >>asked\n' >bin/apt-get
    printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
    printf '#!/bin/sh\nexit 1\n' >bin/dpkg-query
    printf '#!/bin/sh\nexit %d\n' "$1" >bin/policy
    chmod +x bin/*
    PATH=$PWD/bin:$PATH POLICY_RC_D=bin/policy SOURCE=$SOURCE bash -c 'source "$SOURCE/scripts/setup.bash"
        assume_yes=true; install_packages build demo test lint; install_services' </dev/null
}

@test "Slurm, munge and Prometheus are installed unasked only where that starts no service" {
    run -0 offer_services 0
    [[ $output == *"without Slurm, munge and Prometheus"* ]]
    grep -qw bats asked
    run -1 grep -E 'slurm|munge|prometheus' asked
    offer_services 101
    grep -q 'install .* munge slurmctld slurmd slurm-client' asked
}

@test "what a test file leaves running is ended before its folder is removed" {
    cat >leaky <<'END'
#!/bin/sh
setsid sh -c 'while mkdir -p "$TMPDIR/again"; do sleep 0.01; done' &
echo "$! $TMPDIR" >left
until [ -d "$TMPDIR/again" ]; do sleep 0.01; done
echo "ok 1 leaks"
END
    chmod +x leaky
    BUILD=$PWD SOURCE=$SOURCE bash -c 'source "$SOURCE/scripts/checks.bash"
        start_scoring "$PWD/results"; run_test_file "" leaky; finish_scoring' 3>&-
    local pid folder
    read -r pid folder <left
    run ! grep -q . "/proc/$pid/cmdline"
    [[ $folder == /* && ! -e $folder ]]
}
