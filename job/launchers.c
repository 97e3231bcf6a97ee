#include "job/launchers.h"

#include "base/number.h"

/* clang-format off */
const gw_launcher gw_launchers[] = {
    {.name = "torchrun", .marker = "TORCHELASTIC_RUN_ID",
     .rank = "RANK", .size = "WORLD_SIZE",
     .local_rank = "LOCAL_RANK", .local_size = "LOCAL_WORLD_SIZE",
     .starters = "torchrun pt_ python", .scripted = true,
     .prefix = "torch", .key = "TORCHELASTIC_RUN_ID", .key_repeats = true,
     .restarts = "TORCHELASTIC_RESTART_COUNT", .restarts_by_host = true},

    {.name = "Open MPI",
     .rank = "OMPI_COMM_WORLD_RANK", .size = "OMPI_COMM_WORLD_SIZE",
     .local_rank = "OMPI_COMM_WORLD_LOCAL_RANK", .local_size = "OMPI_COMM_WORLD_LOCAL_SIZE",
     .starters = "orted orterun prte mpirun mpiexec",
     .prefix = "ompi", .key = "OMPI_MCA_orte_precondition_transports PMIX_NAMESPACE"},

    {.name = "MVAPICH",
     .rank = "MV2_COMM_WORLD_RANK", .size = "MV2_COMM_WORLD_SIZE",
     .local_rank = "MV2_COMM_WORLD_LOCAL_RANK", .local_size = "MV2_COMM_WORLD_LOCAL_SIZE",
     .starters = "mpispawn",
     .prefix = "mvapich", .key = "MPIRUN_ID", .key_repeats = true},

    {.name = "PALS",
     .rank = "PALS_RANKID", .size = "PMI_SIZE",
     .local_rank = "PALS_LOCAL_RANKID", .local_size = "PALS_LOCAL_SIZE",
     .starters = "palsd",
     .prefix = "pals", .key = "PALS_APID"},

    {.name = "jsrun",
     .rank = "JSM_NAMESPACE_RANK", .size = "JSM_NAMESPACE_SIZE",
     .local_rank = "JSM_NAMESPACE_LOCAL_RANK", .local_size = "JSM_NAMESPACE_LOCAL_SIZE",
     .starters = "jsmd",
     .prefix = "lsf", .key = "LSB_JOBID PMIX_NAMESPACE"},

    /* MPICH, Intel MPI and MVAPICH from version 3. Slurm and Flux also set PMI_RANK. Intel's
     * proxy is not told a control port. */
    {.name = "hydra", .marker = "MPI_LOCALRANKID",
     .rank = "PMI_RANK PMI_ID", .size = "PMI_SIZE",
     .local_rank = "MPI_LOCALRANKID", .local_size = "MPI_LOCALNRANKS",
     .starters = "hydra_pmi_proxy pmi_proxy",
     .prefix = "hydra", .key = "I_MPI_HYDRA_UUID", .port = "--control-port", .key_repeats = true},

    {.name = "Flux",
     .rank = "FLUX_TASK_RANK", .size = "FLUX_JOB_SIZE", .local_rank = "FLUX_TASK_LOCAL_ID",
     .starters = "flux-shell",
     .prefix = "flux", .key = "FLUX_JOB_ID"},

    /* A batch script has SLURM_PROCID too, but no step. Others start their daemons with srun. */
    {.name = "srun", .marker = "SLURM_STEP_NUM_TASKS",
     .rank = "SLURM_PROCID", .size = "SLURM_STEP_NUM_TASKS",
     .local_rank = "SLURM_LOCALID", .local_size = "SLURM_STEP_TASKS_PER_NODE",
     .node = "SLURM_NODEID",
     .starters = "slurmstepd",
     .prefix = "slurm", .key = "SLURM_JOB_ID SLURM_STEP_ID", .restarts = "SLURM_RESTART_COUNT"},

    {.name = "PMI", .rank = "PMI_RANK PMIX_RANK", .size = "PMI_SIZE",
     .prefix = "pmi", .key = "PMI_JOBID PMIX_NAMESPACE", .key_repeats = true},

    /* DeepSpeed, Kubeflow, and scripts that start PyTorch's workers themselves. */
    {.name = "RANK", .marker = "WORLD_SIZE",
     .rank = "RANK", .size = "WORLD_SIZE",
     .local_rank = "LOCAL_RANK", .local_size = "LOCAL_WORLD_SIZE LOCAL_SIZE",
     .scripted = true,
     .prefix = "job", .key = "MASTER_PORT", .key_repeats = true},
};
/* clang-format on */

const size_t gw_launcher_count = GW_COUNT_OF(gw_launchers);

const char gw_scheduler_job_variables[] = "SLURM_JOB_ID PBS_JOBID LSB_JOBID FLUX_JOB_ID";
