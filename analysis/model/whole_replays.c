/* A graph's replay that was timed as a whole has its extra time spread over all its collectives,
 * since the recorder sees one rank alone. If that rank began long before another, its first
 * collectives then end before the other has come. This moves the wait to where it must have been.
 */
#include "analysis/model/model.h"

/* When a collective that ended too early can have ended; or GW_NULL. */
static int64_t true_end(const gw_model *model, const gw_interval *interval)
{
    int64_t arrival = GW_NULL, end = GW_NULL;
    GW_EACH_PART (part, model, interval) {
        if (part->match == GW_NONE || gw_operation_order(part->kind, part->bytes) != GW_ORDER_ALL)
            continue;
        const int32_t *parts = gw_match_parts(model, (size_t)part->match);
        for (size_t i = 0; i < gw_match_size(model, (size_t)part->match); i++) {
            const gw_interval *other = gw_interval_of(model, parts[i]);
            end = other->start > arrival ? other->end : end;
            arrival = gw_max(arrival, other->start);
        }
    }
    return arrival >= interval->end ? end : GW_NULL;
}

static void move_interval(gw_model *model, const gw_task *task)
{
    gw_interval *interval = &model->intervals.items[task->item];
    int64_t overlapped = interval->end - interval->start - interval->exposed;
    interval->start = task->start;
    interval->end = task->end;
    interval->exposed = gw_max(0, task->end - task->start - overlapped);
    GW_EACH_PART (part, model, interval)
        part->arrival = task->start;
}

/* What follows a collective that is made longer moves with its end, up to the next one. */
static void fit_rank(gw_model *model, const gw_rank *rank, const int64_t *true_ends)
{
    int64_t launch = GW_NULL, from = 0, shift = 0;
    GW_EACH_TASK (task, model, rank) {
        if (!task->is_estimated)
            continue;
        shift = task->issued == launch ? shift : 0;
        launch = task->issued;
        int64_t own_shift = task->start >= from ? shift : 0;
        task->start += own_shift;
        if (task->kind != GW_TASK_COMMUNICATION) {
            task->end += own_shift;
            continue;
        }
        from = task->end;
        task->end = gw_max(task->end, true_ends[task->item]);
        task->start = gw_min(task->start, task->end - 1);
        shift = task->end - from;
        if (shift || own_shift)
            move_interval(model, task);
    }
}

void gw_fit_whole_replays(gw_model *model)
{
    int64_t *true_ends = NULL;
    GW_EACH (interval, &model->intervals) {
        if (!model->tasks.items[interval->task].is_estimated)
            continue;
        true_ends = true_ends ? true_ends : gw_allocate(model->intervals.count, sizeof *true_ends);
        true_ends[interval - model->intervals.items] = true_end(model, interval);
    }
    GW_EACH (rank, &model->ranks)
        if (true_ends)
            fit_rank(model, rank, true_ends);
    free(true_ends);
}
