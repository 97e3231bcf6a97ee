#include <signal.h>
#include <string.h>

#include "analysis/tables/hang_text.h"

/* A rank that left no ending was last seen up to a heartbeat before it died. */
static int64_t latest_end(const gw_rank_result *rank)
{
    enum {
        HEARTBEAT_NS = 300000000
    };
    return rank->last_seen + (rank->ending ? 0 : HEARTBEAT_NS);
}

static bool ended_well(const gw_rank_result *rank)
{
    return rank->ending &&
           (strcmp(rank->ending, "exit 0") == 0 || strcmp(rank->ending, "exit") == 0);
}

/* Anything but a signal that a scheduler or a user sends to end a job. */
static bool failed_by_itself(const gw_rank_result *rank)
{
    static const char prefix[] = "signal ";
    if (!rank->ending || strncmp(rank->ending, prefix, sizeof prefix - 1) != 0)
        return rank->ending && strncmp(rank->ending, "MPI_Abort", 9) == 0;
    long number = strtol(rank->ending + sizeof prefix - 1, NULL, 10);
    return number == SIGSEGV || number == SIGBUS || number == SIGABRT || number == SIGFPE ||
           number == SIGILL;
}

char *gw_describe_endings(const gw_study *study, bool *crashed)
{
    const gw_rank_result *first = NULL;
    size_t count = gw_result_count(study->results, GW_R_RANKS), open = 0, failed = 0;
    for (size_t i = 0; i < count; i++) {
        const gw_rank_result *rank = gw_result_row(study->results, GW_R_RANKS, i);
        open += !rank->ending;
        failed += !ended_well(rank);
        if (!ended_well(rank) && (!first || latest_end(rank) < latest_end(first)))
            first = rank;
    }
    if (!first || gw_input_process(&study->input, 0)->origin != GW_ORIGIN_GPUWRAP)
        return gw_copy_text("");
    if (open == count)
        return gw_copy_text(
            "No rank's trace has an ending: the job was killed, or is still running.\n");
    *crashed = failed_by_itself(first);
    return gw_format(
        "Rank %" PRId64 " ended%s after %s: %s. %zu of %zu ranks did not end normally.\n",
        first->rank, failed > 1 ? " first," : "",
        gw_show_duration(first->last_seen - study->input.start).text,
        first->ending ? first->ending : "killed, or its trace is cut short", failed, count);
}
