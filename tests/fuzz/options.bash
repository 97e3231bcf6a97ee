# The values of options and of their variables. See ./run.
# shellcheck disable=SC2034
sources=(launcher/{inventory,system}.c {base,gpu,job}/*.c)

write_seeds() {
    local value count=0
    for value in 250ms 1.5h 64KiB 10MB 5% 0.05 off 0-3,8 100-200 0:1:2,3 GPU-8f6e0,MIG-51d3 \
        cuda,nccl,mpi SIGUSR1 'out-%p-%h-%q{HOME}-%%' RANK,WORLD_SIZE 9223372036854775807; do
        count=$((count + 1))
        printf %s "$value" >"$1/$count"
    done
}
