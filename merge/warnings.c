#include "merge/warnings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "merge/roster.h"

/* Ranks as text, cut short where it would grow long. */
typedef struct {
    char text[256];
    int64_t count;
    int64_t first, last; /* the run that is not in the text yet, if `count` is above 0 */
} rank_runs;

static void end_run(rank_runs *runs)
{
    const size_t longest_run = 32;
    size_t length = strlen(runs->text);
    char *end = runs->text + length;
    if (length + longest_run >= sizeof runs->text)
        snprintf(end, sizeof runs->text - length, "%s", end[-1] == '.' ? "" : ",...");
    else if (runs->first == runs->last)
        snprintf(end, longest_run, "%s%" PRId64, length ? "," : "", runs->first);
    else
        snprintf(end, longest_run, "%s%" PRId64 "-%" PRId64, length ? "," : "", runs->first,
                 runs->last);
}

static void add_ranks(rank_runs *runs, int64_t first, int64_t last)
{
    if (first > last)
        return;
    if (runs->count && first != runs->last + 1)
        end_run(runs);
    if (!runs->count || first != runs->last + 1)
        runs->first = first;
    runs->last = last;
    runs->count += last - first + 1;
}

static void warn_of_missing_ranks(gw_merge *merge)
{
    rank_runs missing = {0};
    int64_t size = 0, next = 0;
    GW_EACH (rank, &merge->ranks) {
        size = gw_max(size, merge->processes.items[rank->busiest].traces->process.size);
        add_ranks(&missing, next, rank->rank - 1);
        next = rank->rank + 1;
    }
    add_ranks(&missing, next, size - 1);
    if (!missing.count)
        return;
    end_run(&missing);
    gw_notes_add(&merge->notes, GW_NOTE_WARNING, GW_NULL,
                 "%s %s of %" PRId64 " %s missing: no trace was found, so waits for %s go unseen",
                 missing.count > 1 ? "ranks" : "rank", missing.text, gw_max(size, next),
                 missing.count > 1 ? "are" : "is", missing.count > 1 ? "them" : "it");
}

static void warn_of_trace(gw_notes *notes, const gw_trace *trace)
{
    int64_t rank = trace->process.rank;
    if (trace->read_error)
        gw_notes_add(notes, GW_NOTE_WARNING, rank, "not all of %s could be read: %s", trace->name,
                     strerror(trace->read_error));
    if (trace->damaged_at != GW_NULL)
        gw_notes_add(notes, GW_NOTE_WARNING, rank,
                     "%s is damaged at byte %" PRId64 "; its sound blocks were kept", trace->name,
                     trace->damaged_at);
    if (trace->cut_at != GW_NULL)
        gw_notes_add(notes, GW_NOTE_WARNING, rank,
                     "%s is cut short at byte %" PRId64 "; its whole blocks were kept", trace->name,
                     trace->cut_at);
}

static void warn_of_processes(gw_merge *merge)
{
    GW_EACH (trace, &merge->traces)
        warn_of_trace(&merge->notes, trace);
    GW_EACH (process, &merge->processes)
        if (!process->closed)
            gw_notes_add(&merge->notes, GW_NOTE_WARNING, process->traces->process.rank,
                         "a trace has no closing record: its process was killed or is still "
                         "running, or the file is cut short");
}

/* Whether the rank's recording may have started or stopped while the job went on. */
static bool has_edges(const gw_merge *merge, const gw_merge_rank *rank)
{
    for (size_t i = 0; i < rank->trace_count; i++) {
        const gw_merge_process *process = &merge->processes.items[rank->traces[i].owner];
        bool may_lack_old_parts = process->trace_count > 1;
        if (gw_trace_is_imported(process->traces) || process->interrupted || may_lack_old_parts)
            return true;
    }
    return rank->rows[GW_WINDOWS] || merge->margin || !gw_rank_is_complete(merge, rank);
}

typedef struct {
    rank_runs ranks;
    int64_t count;
} tally;

static void add_to(tally *sum, const gw_merge_rank *rank, int64_t count)
{
    sum->count += count;
    if (count)
        add_ranks(&sum->ranks, rank->rank, rank->rank);
}

static void warn_of_tally(gw_notes *notes, tally *sum, const char *what)
{
    if (!sum->count)
        return;
    end_run(&sum->ranks);
    gw_notes_add(notes, GW_NOTE_WARNING, GW_NULL, "%s: %" PRId64 " on rank%s %s", what, sum->count,
                 sum->ranks.count > 1 ? "s" : "", sum->ranks.text);
}

static int64_t unexcused(gw_unpaired unpaired, bool edges)
{
    return edges ? unpaired.inner : unpaired.all;
}

/* Each NCCL kernel has its operations and the reverse, unless records were lost. */
static void mark_if_lacking(gw_merge *merge, const gw_merge_rank *rank, int64_t unpaired)
{
    gw_merge_process *busiest = &merge->processes.items[rank->busiest];
    busiest->lost_records |= unpaired > 0 && busiest->traces->process.origin == GW_ORIGIN_GPUWRAP;
}

static void warn_of_unpaired(gw_merge *merge)
{
    bool any_edges = false;
    GW_EACH (rank, &merge->ranks)
        any_edges |= has_edges(merge, rank);

    tally unmatched = {0}, without_kernel = {0}, without_operation = {0}, undescribed = {0};
    GW_EACH (rank, &merge->ranks) {
        bool edges = has_edges(merge, rank);
        add_to(&unmatched, rank, unexcused(rank->found.unmatched, any_edges));
        int64_t lone_operations = unexcused(rank->found.without_kernel, edges);
        int64_t lone_kernels =
            rank->found.nccl_operations ? unexcused(rank->found.without_operation, edges) : 0;
        add_to(&without_kernel, rank, lone_operations);
        add_to(&without_operation, rank, lone_kernels);
        add_to(&undescribed, rank, rank->found.nccl_operations ? 0 : rank->found.nccl_kernels);
        mark_if_lacking(merge, rank, lone_operations + lone_kernels);
    }
    gw_notes *notes = &merge->notes;
    warn_of_tally(notes, &unmatched, "unmatched operations, whose wait is not known");
    warn_of_tally(notes, &without_kernel, "NCCL operations whose kernel was not recorded");
    warn_of_tally(notes, &without_operation, "NCCL kernels whose operation was not recorded");
    warn_of_tally(notes, &undescribed,
                  "NCCL reported no operations (that needs NCCL 2.24 or later), so its kernels "
                  "count as communication without sizes or waits");
}

static bool has_failed(const gw_clock_model *model)
{
    return model->summary.source == GW_CLOCK_FAILED;
}

static bool is_unlinked(const gw_clock_model *model)
{
    return model->summary.source == GW_CLOCK_WALL;
}

static bool may_be_slip(const gw_clock_model *model)
{
    return model->may_be_slip;
}

static void warn_of_clocks(gw_merge *merge, bool (*concerns)(const gw_clock_model *),
                           const char *before)
{
    GW_VEC(char *) names = {0};
    for (size_t i = 0; i < merge->clocks.count; i++)
        if (concerns(&merge->models[i]))
            gw_push(&names, gw_roster_clock_name(merge, i));
    gw_notes_add_list(&merge->notes, GW_NOTE_WARNING, before, names.items, names.count);
    free(names.items);
}

void gw_warnings_add(gw_merge *merge)
{
    warn_of_missing_ranks(merge);
    warn_of_processes(merge);
    warn_of_unpaired(merge);
    if (merge->disagreements)
        gw_notes_add(&merge->notes, GW_NOTE_WARNING, GW_NULL,
                     "matched operations whose parts disagree on kind, size or root: %" PRId64,
                     merge->disagreements);
    warn_of_clocks(merge, has_failed,
                   "too many matched operations contradict each other, so these clocks could not "
                   "be aligned and keep the wall clock's time:");
    warn_of_clocks(merge, is_unlinked,
                   "no operations link these clocks to the lowest rank's, so they are aligned only "
                   "by the wall clock:");
    warn_of_clocks(merge, may_be_slip,
                   "these clocks may be right and their traces begin at another step, which looks "
                   "the same where operations match by order alone; they were shifted, with bounds "
                   "that include no shift:");
}
