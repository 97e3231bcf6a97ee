/* Launchers as their variables and their processes' names show them. The real ones that can be
 * installed are in tests/launcher. */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "job/job.h"
#include "tests/base/unit.h"

#define SBATCH "SLURM_JOB_ID=41 SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_NTASKS=11 "
#define SRUN                                                                                  \
    "SLURM_JOB_ID=41 SLURM_STEP_ID=2 SLURM_PROCID=9 SLURM_STEP_NUM_TASKS=11 SLURM_LOCALID=1 " \
    "SLURM_STEP_TASKS_PER_NODE=4(x2),3 SLURM_NODEID=2 "
#define OPEN_MPI                                                                  \
    "OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_LOCAL_RANK=1 " \
    "OMPI_COMM_WORLD_LOCAL_SIZE=2 PMIX_NAMESPACE=77 "
#define HYDRA "PMI_RANK=5 PMI_SIZE=6 MPI_LOCALRANKID=2 MPI_LOCALNRANKS=3 "
#define TORCHRUN "RANK=2 WORLD_SIZE=4 LOCAL_RANK=2 LOCAL_WORLD_SIZE=4 TORCHELASTIC_RUN_ID=none "

static gw_job find(void)
{
    gw_settings settings;
    gw_job job;
    gw_settings_read(&settings);
    gw_job_find(&settings, &job);
    gw_settings_free(&settings);
    return job;
}

/* The job as seen by the last of a line of descendants. Each step is "name:VARIABLES": a process of
 * that name, which starts the next with those variables added. */
static gw_job find_under(const char *const *steps)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        for (; *steps; steps++) {
            char name[16];
            snprintf(name, sizeof name, "%.*s", (int)strcspn(*steps, ":"), *steps);
            prctl(PR_SET_NAME, name);
            if (fork() > 0)
                _exit(wait(NULL) < 0);
            add_variables(strchr(*steps, ':') + 1);
        }
        gw_job job = find();
        _exit(write(ends[1], &job, sizeof job) < 0);
    }
    close(ends[1]);
    gw_job job;
    assert_int_equal(read(ends[0], &job, sizeof job), sizeof job);
    close(ends[0]);
    waitpid(child, NULL, 0);
    return job;
}

#define UNDER(...) find_under((const char *const[]){__VA_ARGS__, NULL})

/* -1 stands for unknown, and * for any text. */
static void expect(gw_job job, const char *expected)
{
    char text[256];
    snprintf(text, sizeof text, "%s %" PRId64 "/%" PRId64 " %" PRId64 "/%" PRId64 " %s",
             job.launcher, job.rank, gw_known_or(job.size, -1), gw_known_or(job.local_rank, -1),
             gw_known_or(job.local_size, -1), job.alone ? "alone" : job.key);
    if (fnmatch(expected, text, 0) != 0)
        assert_string_equal(text, expected);
}

TEST(each_launcher_is_read)
{
    static const char *const examples[][2] = {
        {"sh:", "none 0/1 0/1 alone"},
        {"slurmstepd:" SBATCH, "none 0/1 0/1 alone"},
        {"slurmstepd:" SRUN "PMI_RANK=9 PMI_SIZE=11", "srun 9/11 1/3 slurm-41-2"},
        {"slurmstepd:" SRUN "SLURM_NODEID=1", "srun 9/11 1/4 slurm-41-2"},
        {"prted:" OPEN_MPI, "Open MPI 3/8 1/2 ompi-77"},
        {"hydra_pmi_proxy:" HYDRA, "hydra 5/6 2/3 hydra"},
        {"hydra_pmi_proxy:" HYDRA "I_MPI_HYDRA_UUID=c0ffee", "hydra 5/6 2/3 hydra-c0ffee"},
        {"hydra_pmi_proxy:" HYDRA "PMI_RANK=2 PMI_SIZE=3", "hydra 2/3 2/3 hydra-[0-9]*"},
        {"hydra_pmi_proxy:PMI_ID=1 MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2", "hydra 1/-1 1/2 hydra"},
        {"mpispawn:MV2_COMM_WORLD_RANK=4 MV2_COMM_WORLD_SIZE=6 MV2_COMM_WORLD_LOCAL_RANK=0 "
         "MV2_COMM_WORLD_LOCAL_SIZE=2 MPIRUN_ID=19",
         "MVAPICH 4/6 0/2 mvapich-19"},
        {"palsd:PALS_RANKID=7 PALS_LOCAL_RANKID=3 PALS_LOCAL_SIZE=4 PALS_APID=ab12",
         "PALS 7/-1 3/4 pals-ab12"},
        {"jsmd:JSM_NAMESPACE_RANK=6 JSM_NAMESPACE_SIZE=12 JSM_NAMESPACE_LOCAL_RANK=0 "
         "JSM_NAMESPACE_LOCAL_SIZE=6 LSB_JOBID=88 PMIX_NAMESPACE=2",
         "jsrun 6/12 0/6 lsf-88-2"},
        {"flux-shell:FLUX_TASK_RANK=1 FLUX_JOB_SIZE=2 FLUX_TASK_LOCAL_ID=1 FLUX_JOB_ID=f9x "
         "PMI_RANK=1",
         "Flux 1/2 1/-1 flux-f9x"},
        {"python3:" TORCHRUN "TORCHELASTIC_RUN_ID=exp7", "torchrun 2/4 2/4 torch-exp7"},
        {"sh:RANK=1 WORLD_SIZE=2 MASTER_PORT=29500", "RANK 1/2 -1/-1 job-29500"},
        {"sh:PMI_RANK=1 PMI_SIZE=2", "PMI 1/2 -1/-1 pmi"},
        {"sh:RANK=1", "none 0/1 0/1 alone"},
        {"sh:OMPI_COMM_WORLD_RANK=-1", "none 0/1 0/1 alone"},
        {"orted:" OPEN_MPI "OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_LOCAL_SIZE=0",
         "Open MPI 3/-1 1/-1 ompi-77"},
    };
    set_environment("");
    for (size_t i = 0; i < GW_COUNT_OF(examples); i++)
        expect(UNDER(examples[i][0]), examples[i][1]);
}

TEST(the_innermost_launcher_gives_the_rank)
{
    set_environment("");
    expect(UNDER("slurmstepd:" SBATCH, "mpirun:" OPEN_MPI), "Open MPI 3/8 1/2 ompi-77");
    expect(UNDER("slurmstepd:" SRUN, "hydra_pmi_proxy:" HYDRA, "bash:"), "hydra 5/6 2/3 hydra-41");
    expect(UNDER("orted:" OPEN_MPI, "slurmstepd:" SRUN, "bash:"), "srun 9/11 1/3 slurm-41-2");
    expect(UNDER("orted:" OPEN_MPI, "hydra_pmi_proxy:" HYDRA), "hydra 5/6 2/3 hydra");
    expect(UNDER("hydra_pmi_proxy:" HYDRA, "orted:" OPEN_MPI), "Open MPI 3/8 1/2 ompi-77");
    expect(UNDER("hydra_pmi_proxy:" HYDRA, "pt_elastic:" TORCHRUN),
           "torchrun 2/4 2/4 torch-[0-9]*");
    expect(UNDER("slurmstepd:" SRUN, "python:" TORCHRUN), "torchrun 2/4 2/4 torch-41-[0-9]*");
    expect(UNDER("python:" TORCHRUN, "hydra_pmi_proxy:" HYDRA), "hydra 5/6 2/3 hydra");
    expect(UNDER("slurmstepd:" SRUN, "deepspeed:RANK=1 WORLD_SIZE=2 LOCAL_RANK=1"),
           "RANK 1/2 1/-1 job-41");
    expect(UNDER("sh:RANK=0 WORLD_SIZE=2", "orted:" OPEN_MPI), "Open MPI 3/8 1/2 ompi-77");
}

TEST(the_user_overrides_rank_and_key)
{
    set_environment("GPUWRAP_RANK_FROM=TASK,TASKS,SLOT");
    expect(UNDER("sh:"), "none 0/1 0/1 alone");
    expect(UNDER("sh:TASK=4 TASKS=5 SLOT=1"), "--rank-from 4/5 1/-1 job");
    expect(UNDER("orted:" OPEN_MPI "TASK=4"), "--rank-from 4/-1 -1/-1 ompi-77");
    expect(UNDER("orted:" OPEN_MPI "GPUWRAP_RUN_ID=try_3"), "Open MPI 3/8 1/2 try_3");
    gw_job job = UNDER("sh:GPUWRAP_RUN_ID=../x");
    assert_true(*job.key && !strchr(job.key, '/'));
}

static bool same_attempt(gw_job a, gw_job b)
{
    return strcmp(a.attempt, b.attempt) == 0;
}

TEST(attempts_differ_between_starts_and_never_within_one)
{
    set_environment("GPUWRAP_RUN_ID=same");
    assert_false(same_attempt(UNDER("sh:"), UNDER("sh:")));
    assert_false(same_attempt(UNDER("python:" TORCHRUN), UNDER("python:" TORCHRUN)));
    assert_false(
        same_attempt(UNDER("orted:" OPEN_MPI), UNDER("orted:" OPEN_MPI "PMIX_NAMESPACE=78")));
    assert_false(
        same_attempt(UNDER("slurmstepd:" SRUN), UNDER("slurmstepd:" SRUN "SLURM_RESTART_COUNT=1")));

    /* Two hosts of one job: each has a starter of its own, and torchrun's count restarts apart. */
    assert_true(same_attempt(UNDER("orted:" OPEN_MPI), UNDER("orted:" OPEN_MPI)));
    assert_true(same_attempt(UNDER("hydra_pmi_proxy:" HYDRA), UNDER("hydra_pmi_proxy:" HYDRA)));
    assert_true(
        same_attempt(UNDER("python:" TORCHRUN "WORLD_SIZE=8"),
                     UNDER("python:" TORCHRUN "WORLD_SIZE=8 TORCHELASTIC_RESTART_COUNT=1")));
}

TEST(descendants_share_a_lone_launchers_key)
{
    set_environment("");
    gw_job launcher = find();
    assert_int_equal(gw_job_hand_down(&launcher), GW_OK);
    gw_job child = UNDER("sh:");
    assert_string_equal(child.key, launcher.key);
    assert_true(same_attempt(child, launcher));

    gw_job worker = UNDER("python:" TORCHRUN);
    assert_int_equal(worker.rank, 2);
    assert_string_equal(worker.key, launcher.key);
    expect(UNDER("python:" TORCHRUN "WORLD_SIZE=8"), "torchrun 2/8 2/4 torch");
}

TEST(ranks_that_only_mpi_knows_agree_on_a_key)
{
    set_environment("");
    gw_settings settings = {0};
    gw_job first = UNDER("sh:"), second = UNDER("sh:");
    gw_job_correct(&settings, &first, 0, 2);
    gw_job_correct(&settings, &second, 1, 2);
    expect(first, "MPI 0/2 -1/-1 job");
    expect(second, "MPI 1/2 -1/-1 job");
    assert_true(same_attempt(first, second));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_launcher_is_read),
        cmocka_unit_test(the_innermost_launcher_gives_the_rank),
        cmocka_unit_test(the_user_overrides_rank_and_key),
        cmocka_unit_test(attempts_differ_between_starts_and_never_within_one),
        cmocka_unit_test(descendants_share_a_lone_launchers_key),
        cmocka_unit_test(ranks_that_only_mpi_knows_agree_on_a_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
