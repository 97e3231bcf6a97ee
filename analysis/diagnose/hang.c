/* Finds whether any rank stands still for far longer than the job's own pace. */
#include "analysis/diagnose/hang.h"

#include "analysis/policy.h"

/* Without steps, the gaps between a rank's operations stand in for them. */
static void list_paces(const gw_model *model, const gw_steps *steps, gw_numbers *paces)
{
    for (size_t step = 1; step < steps->all.count && steps->source != GW_STEPS_NONE; step++)
        if (steps->all.items[step].judged)
            gw_push(paces, gw_step_time(steps, step));
    if (paces->count)
        return;
    GW_EACH (rank, &model->ranks) {
        const gw_interval *before = NULL;
        GW_EACH_INTERVAL (interval, model, rank) {
            if (!interval->complete || !gw_interval_is_traffic(model, interval))
                continue;
            if (before)
                gw_push(paces, interval->end - before->end);
            before = interval;
        }
    }
}

/* Paces of `ignored_from` or longer are the hang itself, which an abort ended. */
static int64_t find_patience(const gw_model *model, const gw_steps *steps, int64_t ignored_from)
{
    gw_numbers paces = {0};
    list_paces(model, steps, &paces);
    gw_sort_numbers(paces.items, paces.count);
    size_t count = gw_count_below(paces.items, paces.count, ignored_from);
    int64_t patience = gw_policy.least_patience;
    if (count && paces.items)
        patience = gw_max(patience,
                          gw_max(gw_policy.steps_of_patience * gw_quantile(paces.items, count, 0.5),
                                 2 * paces.items[count - 1]));
    free(paces.items);
    return patience;
}

/* A kernel or call that ended although its partners had not all come, or disagreed with it. */
static bool was_aborted(const gw_model *model, const gw_interval *interval)
{
    const gw_part *part = gw_first_part(model, interval);
    if (interval->end - interval->start < gw_policy.least_patience ||
        interval->library == GW_OWN_KERNEL)
        return false;
    if (!interval->complete || part->match == GW_NONE)
        return true;
    if (part->left_early && gw_operation_order(part->kind, part->bytes) == GW_ORDER_ALL)
        return true;
    return gw_match_dissenter(model, (size_t)part->match) != NULL;
}

/* The first aborted interval after which its rank completed next to nothing, or NULL. */
static const gw_interval *find_abort(const gw_model *model)
{
    const gw_interval *first = NULL;
    GW_EACH (rank, &model->ranks) {
        int64_t last_ends[2] = {GW_NULL, GW_NULL}; /* of the kernels and of MPI's calls */
        GW_EACH_INTERVAL (interval, model, rank) {
            int64_t *last = &last_ends[interval->library == GW_LIBRARY_MPI];
            *last = gw_max(*last, interval->end);
        }
        GW_EACH_INTERVAL (interval, model, rank)
            if (interval->end + gw_policy.flush >= last_ends[interval->library == GW_LIBRARY_MPI] &&
                was_aborted(model, interval) && (!first || interval->end < first->end))
                first = interval;
    }
    return first;
}

gw_hang gw_begin_hang(const gw_model *model, int64_t patience, int64_t moment)
{
    gw_hang hang = {.patience = patience,
                    .moment = moment,
                    .ranks = gw_allocate(model->ranks.count, sizeof *hang.ranks),
                    .rank_count = model->ranks.count};
    for (size_t rank = 0; rank < hang.rank_count; rank++) {
        hang.ranks[rank].seen = gw_min(model->ranks.items[rank].alive.end, moment);
        hang.ranks[rank].progress = model->ranks.items[rank].alive.start;
    }
    return hang;
}

gw_hang gw_measure_progress(const gw_model *model, const gw_steps *steps)
{
    const gw_interval *aborted = gw_segment_is_last(model->segment) ? find_abort(model) : NULL;
    gw_hang hang = gw_begin_hang(
        model, find_patience(model, steps, aborted ? aborted->end - aborted->start : INT64_MAX),
        aborted ? aborted->end : INT64_MAX);
    /* What ends in the margin may be the hang itself, which only the last segment can tell. */
    int64_t until = gw_segment_clip(model->segment, (gw_stretch){0, hang.moment}).end;
    GW_EACH (interval, &model->intervals) {
        int64_t *progress = &hang.ranks[interval->rank].progress;
        *progress = interval->end < until ? gw_max(*progress, interval->end) : *progress;
    }
    return hang;
}

bool gw_suspect_hang(const gw_model *model, const gw_hang *hang)
{
    bool any_still = false;
    for (size_t rank = 0; rank < hang->rank_count; rank++)
        any_still |= gw_stands_still(hang, rank);
    return any_still && model->aligned && !model->imported;
}

void gw_hang_free(gw_hang *hang)
{
    for (size_t rank = 0; rank < hang->rank_count; rank++) {
        free(hang->ranks[rank].stuck_in.items);
        free(hang->ranks[rank].issued.items);
        free(hang->ranks[rank].threads.items);
        gw_path_times_free(&hang->ranks[rank].samples);
        gw_path_times_free(&hang->ranks[rank].calls);
    }
    GW_EACH (stuck, &hang->stuck) {
        free(stuck->waiting.items);
        free(stuck->entries.items);
        free(stuck->absent.items);
        free(stuck->dissenting.items);
    }
    free(hang->ranks);
    free(hang->stuck.items);
    free(hang->culprits.items);
}
