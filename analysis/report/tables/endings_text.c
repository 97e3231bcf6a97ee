/* How the ranks ended, in plain words. */
#include <signal.h>

#include "analysis/policy.h"
#include "analysis/report/tables/sentences.h"

static bool has_ended(const gw_ending_row *ending)
{
    return ending->kind >= GW_ENDING_EXIT && ending->kind <= GW_ENDING_REPLACED;
}

static int64_t last_seen(const gw_analysis *a, size_t rank)
{
    return gw_known_or(a->input.endings[rank].time, a->model.ranks.items[rank].alive.end);
}

/* A rank that left no ending was last seen up to a heartbeat before it died. */
static int64_t latest_end(const gw_analysis *a, size_t rank)
{
    return last_seen(a, rank) +
           (has_ended(&a->input.endings[rank]) ? 0 : gw_policy.heartbeat_slack / 2);
}

/* Anything but a signal that a scheduler or a user sends to end a job. */
static bool failed_by_itself(const gw_ending_row *ending)
{
    int64_t code = ending->code;
    return ending->kind == GW_ENDING_MPI_ABORT ||
           (ending->kind == GW_ENDING_SIGNAL &&
            (code == SIGSEGV || code == SIGBUS || code == SIGABRT || code == SIGFPE ||
             code == SIGILL || code == SIGTRAP));
}

char *gw_describe_endings(const gw_analysis *a, bool *crashed)
{
    const gw_ending_row *endings = a->input.endings;
    size_t count = a->input.ranks.count, first = count, open = 0, running = 0, failed = 0;
    for (size_t rank = 0; rank < count; rank++)
        running += endings[rank].kind == GW_ENDING_RUNNING;
    for (size_t rank = 0; rank < count; rank++) {
        if (gw_input_repeats_number(&a->input, rank))
            continue;
        open += !has_ended(&endings[rank]);
        /* Beside running ranks, one that has fallen silent may only be stopped. */
        if ((running && !has_ended(&endings[rank])) ||
            (endings[rank].kind == GW_ENDING_EXIT && gw_known_or(endings[rank].code, 0) == 0))
            continue;
        failed++;
        first = first == count || latest_end(a, rank) < latest_end(a, first) ? rank : first;
    }
    if (failed == 0 && running && running < open)
        return gw_format(
            "The job is still running, but %zu of its ranks no longer record: they are "
            "stopped, or were killed.\n",
            open - running);
    if (failed == 0 || a->model.imported)
        return gw_copy_text(running ? "The job is still running.\n" : "");
    size_t recorded = (size_t)gw_run_rows(a->input.run, GW_RANKS).count;
    if (open == recorded)
        return gw_copy_text(
            "No rank's trace has an ending: the job was killed, or is still running.\n");
    *crashed = failed_by_itself(&endings[first]);
    char *how = gw_name_ending(&endings[first]);
    char *text =
        gw_format("Rank %" PRId64 " ended%s after %s: %s. %zu of %zu ranks did not end normally.\n",
                  gw_input_number(&a->input, first), failed > 1 ? " first," : "",
                  gw_show_duration(last_seen(a, first) - a->input.start).text,
                  how ? how : "killed, or its trace is cut short", failed, recorded);
    free(how);
    return text;
}
