# Real MPI jobs as several hosts, whose monotonic and wall clocks are 1,000 s apart.

load ../helpers
load planted

# aligned MPI HOSTS
aligned() {
    need_example mpi-job "$1"
    need_hosts "$1"
    as_hosts --mpi "$1" -n 4 --hosts "$2" "${GPUWRAP[@]}" -o run "$BUILD/examples/mpi-job.$1" \
        --steps 12 --work 40 --delay 80 --fault sleep --rank 2
    report run
    holds '[.ranks[] | select(.complete) | .rank] == [0, 1, 2, 3]'
    # A steady straggler bounds its own clock from one side only as tightly as its delay.
    hosts_are_aligned $((4 / $2)) 100e6
    holds "all(.ranks[]; (.clock_offset_ns + (.rank * $2 / 4 | floor) * 1e12 | fabs) < 10e6)"
    straggler_is 2 host
}

@test "run-as-hosts gives each host a name and two clocks of its own" {
    need_hosts mpich
    # shellcheck disable=SC2016  # the ranks expand these
    as_hosts -n 4 --hosts 2 sh -c \
        'echo $(hostname) $(readlink /proc/self/ns/time) $(date +%s) $(cat /proc/uptime)' | sort >seen
    [[ $(cut -d ' ' -f 1 seen | xargs) == "node01 node01 node02 node02" ]]
    [[ $(cut -d ' ' -f 2 seen | uniq | wc -l) == 2 ]]
    awk 'NR == 1 { wall = $3; up = $4 }
         NR == 4 { exit !(($3 - wall - 1000) ^ 2 < 100 && ($4 - up - 1000) ^ 2 < 100) }' seen
}

@test "MPICH: two hosts are aligned, and the straggler is named" {
    aligned mpich 2
}

@test "Open MPI: four hosts are aligned, and the straggler is named" {
    aligned openmpi 4
}

@test "a rank whose clock a preloaded library shifts is aligned like another host" {
    need_example mpi-job mpich
    need_program faketime
    need_unsanitized "libfaketime and ASan deadlock"
    local job=("${GPUWRAP[@]}" -o run "$BUILD/examples/mpi-job.mpich"
        --steps 8 --work 20 --delay 60 --fault sleep --rank 1)
    launch mpich -n 1 "${job[@]}" : -n 1 faketime -m -f +1h "${job[@]}"
    report run
    holds '.ranks[1] | .clock_offset_ns < -3599e9 and .clock_bound_ns < 1e9'
    holds '.ranks[0].wait_ns > 300e6'
    straggler_is 1 host
}

@test "the late root of a large reduce is named, though data flows only towards it" {
    need_hosts openmpi
    need_program mpicc.openmpi
    mpicc.openmpi -x c -o late-root - <<'END'
#include <mpi.h>
#include <unistd.h>
static int in[1 << 18], out[1 << 18];
int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 5; step++) {
        usleep(rank == 0 ? 400000 : 50000);
        MPI_Reduce(in, out, 1 << 18, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
END
    as_hosts --mpi openmpi -n 2 --hosts 2 "${GPUWRAP[@]}" -o run ./late-root
    report run
    holds '.ranks[1].clock_offset_ns + 1e12 | fabs < 150e6'
    straggler_is 0 host
}
