# What this machine has, and how to run many MPI ranks on it. Sourced by the scripts and the tests.
# shellcheck disable=SC2034  # the variables are for the files that source this one

JOBS=${JOBS:-$(nproc)}

# More ranks than cores, all on this machine, perhaps as root. Each MPI ignores the other's settings.
ONE_MACHINE_MPI=(
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_pml=ob1 'OMPI_MCA_btl=self,vader' OMPI_MCA_btl_vader_single_copy_mechanism=none
    HYDRA_LAUNCHER=fork 'UCX_TLS=self,posix,sysv'
)

# Prints the launcher of mpich or openmpi; fails if that MPI is not installed.
mpiexec_of() {
    local -A says=([mpich]=HYDRA [openmpi]='OpenRTE|Open MPI')
    command -v "mpiexec.$1" && return
    mpiexec --version 2>/dev/null | grep -qE "${says[$1]}" && command -v mpiexec
}

# processes_with NAME=VALUE: the ids of those that have it in their environment, one a line.
processes_with() {
    grep -lsxzF "$1" /proc/[0-9]*/environ | cut -d/ -f3
}

count_gpus() {
    nvidia-smi -L 2>/dev/null | grep -c '^GPU' || true
}

have_gpu() {
    (($(count_gpus) > 0))
}
