/* Observed blocking: an interval waits until the latest arrival that came before its own end. */
#include "analysis/model/model.h"
#include "analysis/policy.h"
#include "base/search.h"

static int compare_arrivals(const void *left, const void *right, void *parts)
{
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    int order = gw_compare(((gw_part *)parts)[a].arrival, ((gw_part *)parts)[b].arrival);
    return order ? order : gw_compare(a, b);
}

/* Most matches are messages, which are not worth a call of qsort_r(). */
static void sort_by_arrival(const gw_model *model, int32_t *parts, size_t count)
{
    int32_t first = parts[0];
    if (count > 2) {
        qsort_r(parts, count, sizeof *parts, compare_arrivals, model->parts.items);
    } else if (compare_arrivals(&parts[0], &parts[1], model->parts.items) > 0) {
        parts[0] = parts[1];
        parts[1] = first;
    }
}

static void move_start(gw_model *model, gw_interval *interval, int64_t start)
{
    gw_task *task = &model->tasks.items[interval->task];
    interval->exposed += interval->start - start;
    interval->start = task->start = start;
    task->issued = gw_min(task->issued, start);
    GW_EACH_PART (part, model, interval)
        part->arrival = gw_min(part->arrival, start);
}

static void arrive_before(gw_model *model, const gw_part *part, int64_t end)
{
    gw_interval *late = &model->intervals.items[part->interval];
    bool is_first = part->interval == model->ranks.items[late->rank].first_interval;
    if (part->arrival >= end && part->arrival == late->start && (is_first || late[-1].end < end))
        move_start(model, late, end - 1);
}

static bool is_eager(const gw_part *part)
{
    return gw_operation_order(part->kind, part->bytes) != GW_ORDER_NONE && part->bytes != GW_NULL &&
           part->bytes <= gw_policy.eager_bytes;
}

/* A sender may leave before its receiver comes, so the clocks' fit does not keep the two in order.
 * But a long call that ends as the other comes, for all that the clocks can tell, waited for it. */
static bool ends_on_arrival(const gw_model *model, const gw_part *part, const gw_part *last)
{
    const gw_interval *interval = &model->intervals.items[part->interval];
    int64_t length = interval->end - interval->start, gap = last->arrival - interval->end;
    return gap >= 0 && length > gw_policy.longest_short_call && !is_eager(part) &&
           gap < gw_scale(length, gw_policy.ends_together) &&
           gap < gw_clock_doubt(model, interval->rank, interval->end,
                                model->intervals.items[last->interval].rank, last->arrival);
}

/* An arrival stamped just after an end that it must precede would turn every other rank's wait into
 * transfer, so it is moved back to before that end. */
static void mend_stamps(gw_model *model, const int32_t *parts, size_t count)
{
    const gw_part *all = model->parts.items, *last = NULL;
    int64_t first_end = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const gw_part *part = &all[parts[i]];
        const gw_interval *interval = gw_interval_of(model, parts[i]);
        if (gw_operation_order(part->kind, part->bytes) == GW_ORDER_ALL ||
            part->kind == GW_OP_RECV || gw_is_own_collective(interval, part))
            first_end = gw_min(first_end, interval->end);
        if (!last || part->arrival > last->arrival)
            last = part;
    }
    for (size_t i = 0; i < count; i++) {
        if (all[parts[i]].arrival - gw_policy.stamp_error <= first_end)
            arrive_before(model, &all[parts[i]], first_end);
        if (ends_on_arrival(model, &all[parts[i]], last))
            arrive_before(model, last, gw_interval_of(model, parts[i])->end);
    }
}

/* Most MPIs move a non-blocking operation on only inside a call. So partners that end together with
 * the last completing call were waiting for that call to begin. */
static void wait_for_progress(gw_model *model, const int32_t *parts, size_t count)
{
    int32_t last = *parts;
    for (size_t i = 1; i < count; i++)
        if (gw_interval_of(model, parts[i])->start > gw_interval_of(model, last)->start)
            last = parts[i];
    const gw_interval *late = gw_interval_of(model, last);
    gw_part *awaited = &model->parts.items[last];
    int64_t away = late->start - awaited->arrival;
    for (size_t i = 0; i < count && away > 0; i++) {
        const gw_interval *other = gw_interval_of(model, parts[i]);
        awaited->moves_on |= other->start < late->start && other->end > late->start &&
                             other->end - late->end < gw_scale(away, gw_policy.ends_together);
    }
    for (size_t i = 0; i < count && awaited->moves_on; i++) {
        gw_interval *other = gw_interval_of(model, parts[i]);
        if (other->end > late->start && late->start - other->start > other->wait) {
            other->wait = late->start - other->start;
            other->blocker = last;
            model->parts.items[parts[i]].depends = true;
        }
    }
}

static void find_blockers(gw_model *model, const int32_t *parts, size_t count, bool complete)
{
    gw_part *all = model->parts.items;
    for (size_t i = 0; i < count; i++) {
        gw_part *part = &all[parts[i]];
        gw_interval *interval = gw_interval_of(model, parts[i]);
        size_t arrived = GW_SKIP_WHILE(k, i + 1, count, all[parts[k]].arrival < interval->end);
        int64_t wait = all[parts[arrived - 1]].arrival - interval->start;
        interval->matched = true;
        interval->complete |= complete;
        part->left_early = arrived < count;
        part->depends = wait > 0;
        if (wait > interval->wait) {
            interval->wait = wait;
            interval->blocker = parts[arrived - 1];
        }
    }
}

static uint64_t class_of(const gw_part *part)
{
    return (uint64_t)part->communicator << 24 | gw_magnitude(part->bytes) << 16 |
           (uint64_t)part->kind << 8 | part->is_root;
}

/* A part that did not wait might have, had its partners come later. It would not, if others like it
 * were seen to leave before their partners came. */
static void decide_dependence(const gw_model *model, gw_part *part, const gw_map *eager)
{
    const gw_interval *interval = &model->intervals.items[part->interval];
    if (part->match == GW_NONE || !interval->matched || part->kind == GW_OP_WIN_POST)
        return;
    gw_order order = gw_operation_order(part->kind, part->bytes);
    bool needs_others = order == GW_ORDER_ALL || part->kind == GW_OP_RECV ||
                        part->kind == GW_OP_PRECV || part->kind == GW_OP_WIN_WAIT ||
                        gw_is_own_collective(interval, part) ||
                        (order == GW_ORDER_TO_ROOT && part->is_root) ||
                        (order == GW_ORDER_FROM_ROOT && !part->is_root);
    part->depends |=
        needs_others || (!is_eager(part) && gw_map_get(eager, class_of(part)) == GW_NULL);
}

static bool lacks_members(const gw_model *model, const gw_part *part)
{
    if (gw_operation_is_independent(part->kind))
        return false;
    int64_t members = gw_operation_is_message(part->kind) || part->communicator == GW_NONE
                          ? 2
                          : model->communicators[part->communicator].size;
    return (part->match == GW_NONE ? 1 : (int64_t)gw_match_size(model, (size_t)part->match)) <
           members;
}

/* Once all have come to MPI_Finalize, the program is over. What follows must not lengthen its last
 * step. */
static void end_at_finalize(gw_model *model, const gw_part *part)
{
    gw_interval *interval = &model->intervals.items[part->interval];
    if (part->kind == GW_OP_FINALIZE && !interval->partial && !part->left_early)
        model->tasks.items[interval->task].end = interval->end =
            gw_min(interval->end, interval->start + interval->wait + 1);
}

void gw_find_waits(gw_model *model)
{
    /* Ranks may have left no trace, so "all" is the most in any match of a communicator. */
    size_t *widest = gw_allocate(model->communicator_count + 1, sizeof *widest);
    for (size_t match = 0; match < model->match_count; match++) {
        const int32_t *parts = gw_match_parts(model, match);
        size_t count = gw_match_size(model, match);
        mend_stamps(model, parts, count);
        if (count > 1 && count > widest[model->parts.items[*parts].communicator + 1])
            widest[model->parts.items[*parts].communicator + 1] = count;
    }
    for (size_t match = 0; match < model->match_count; match++) {
        int32_t *parts = gw_match_parts(model, match);
        size_t count = gw_match_size(model, match);
        if (count < 2)
            continue;
        sort_by_arrival(model, parts, count);
        const gw_part *first = &model->parts.items[*parts];
        find_blockers(model, parts, count,
                      gw_operation_is_message(first->kind) ||
                          gw_interval_of(model, *parts)->library == GW_OWN_KERNEL ||
                          count == widest[first->communicator + 1]);
        wait_for_progress(model, parts, count);
    }
    free(widest);

    gw_map eager = {0};
    GW_EACH (part, &model->parts) {
        model->intervals.items[part->interval].partial |= lacks_members(model, part);
        if (part->left_early)
            gw_map_set(&eager, class_of(part), true);
    }
    GW_EACH (part, &model->parts) {
        decide_dependence(model, part, &eager);
        end_at_finalize(model, part);
    }
    gw_map_free(&eager);
}
