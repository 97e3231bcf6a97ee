/* A graph's replay that was timed as a whole has its extra time spread over all its collectives,
 * since the recorder sees one rank alone. If that rank began long before another, its first
 * collectives then end before the other has come. This moves the wait to where it must have been.
 */
#include "analysis/model/model.h"

/* For each match, the times of the interval that began last. */
static gw_stretch *find_last_arrivals(const gw_model *model)
{
    gw_stretch *last = gw_allocate(model->match_count, sizeof *last);
    for (size_t match = 0; match < model->match_count; match++) {
        last[match] = (gw_stretch){GW_NULL, GW_NULL};
        for (size_t i = 0; i < gw_match_size(model, match); i++) {
            const gw_interval *each = gw_interval_of(model, gw_match_parts(model, match)[i]);
            if (each->start > last[match].start)
                last[match] = (gw_stretch){each->start, each->end};
        }
    }
    return last;
}

/* Its own end, unless that came before another rank's arrival. */
static int64_t true_end(const gw_model *model, const gw_interval *interval, const gw_stretch *last)
{
    gw_stretch latest = {GW_NULL, GW_NULL};
    GW_EACH_PART (part, model, interval)
        if (part->match != GW_NONE && gw_operation_order(part->kind, part->bytes) == GW_ORDER_ALL &&
            last[part->match].start > latest.start)
            latest = last[part->match];
    return latest.start >= interval->end ? latest.end : interval->end;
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
static void fit_rank(gw_model *model, const gw_rank *rank, const gw_stretch *last)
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
        task->end = gw_max(task->end, true_end(model, gw_task_interval(model, task), last));
        task->start = gw_min(task->start, task->end - 1);
        shift = task->end - from;
        if (shift || own_shift)
            move_interval(model, task);
    }
}

bool gw_ranks_meet_in_whole_replays(const gw_model *model)
{
    GW_EACH (interval, &model->intervals)
        if (model->tasks.items[interval->task].is_estimated)
            return true;
    return false;
}

void gw_fit_whole_replays(gw_model *model)
{
    if (!gw_ranks_meet_in_whole_replays(model))
        return;
    gw_stretch *last = find_last_arrivals(model);
    GW_EACH (rank, &model->ranks)
        fit_rank(model, rank, last);
    free(last);
}
