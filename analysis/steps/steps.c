/* Chooses the cuts, adds the phases before and after the steps, and decides what is judged. */
#include <string.h>

#include "analysis/policy.h"
#include "analysis/steps/sequence.h"
#include "analysis/steps/steps.h"

typedef struct {
    const gw_model *model;
    const gw_marks *marks;
    gw_steps *steps;
    gw_sequence sequence;
    gw_numbers cuts;
    int64_t work; /* of the whole sequence, after its first item */
    bool has_gpu;
} cutting;

static int64_t work_between(const cutting *c, int64_t after, int64_t last)
{
    int64_t work = 0;
    for (int64_t i = after + 1; i <= last; i++)
        work += c->sequence.items[i].work;
    return work;
}

static void add_cut(cutting *c, int64_t at, bool is_stretch)
{
    if (c->cuts.count && at <= c->cuts.items[c->cuts.count - 1])
        return;
    gw_push(&c->cuts, at);
    gw_push(&c->steps->all, {.end = GW_NULL, .is_stretch = is_stretch});
}

/* Stretches of equal work, which end at the widest collectives where there are enough of those. */
static void add_stretches(cutting *c, int64_t after, int64_t last)
{
    int32_t widest = 0;
    for (int64_t i = after + 1; i <= last; i++)
        widest = c->sequence.items[i].is_traffic && c->sequence.items[i].width > widest
                     ? c->sequence.items[i].width
                     : widest;
    int64_t work = 0, share = c->work / gw_policy.stretches;
    for (int64_t i = after + 1; i < last; i++) {
        const gw_item *item = &c->sequence.items[i];
        work += item->work;
        if (work > share && (item->width >= widest || work > share * gw_policy.neighbours)) {
            add_cut(c, i, true);
            work = 0;
        }
    }
    add_cut(c, last, true);
}

/* A GPU's start-up lasts until it has done some work, so there the first stretch is start-up. A CPU
 * job's ends with its first operation, which is MPI_Init. */
static void add_first_phase(cutting *c, int64_t last)
{
    bool warms_up = c->has_gpu && gw_segment_is_first(c->model->segment);
    if (!warms_up)
        add_cut(c, 0, true);
    add_stretches(c, warms_up ? -1 : 0, last);
}

static bool begins_with_a_phase(const cutting *c, int64_t first_cut, int64_t one_step)
{
    gw_numbers gaps = {0};
    for (int64_t i = 1; i <= first_cut; i++)
        gw_push(&gaps, c->sequence.items[i].work);
    gw_sort_numbers(gaps.items, gaps.count);
    int64_t work = 0;
    for (int64_t i = 0; gaps.items && i < (int64_t)gaps.count - gw_policy.startup_tasks; i++)
        work += gaps.items[i];
    free(gaps.items);
    return gw_ratio(work - gw_scale(one_step, gw_policy.slow_start), c->work) >=
           gw_policy.phase_share;
}

/* Without a GPU, one rank may write the results while the others wait in MPI_Finalize. */
static bool ends_with_a_phase(const cutting *c, int64_t first_cut, int64_t last_cut, int64_t last)
{
    const gw_task *tasks = c->model->tasks.items;
    const gw_item *items = c->sequence.items;
    if (last <= last_cut)
        return false;
    if (c->has_gpu)
        return gw_ratio(work_between(c, last_cut, last), c->work) >= gw_policy.phase_share;
    const gw_interval *final = gw_task_interval(c->model, &tasks[items[last].task]);
    int64_t end = final->start + final->wait;
    return gw_ratio(end - tasks[items[last_cut].task].end,
                    end - tasks[items[first_cut].task].end) >= gw_policy.phase_share;
}

static gw_numbers find_program_steps(const cutting *c)
{
    gw_steps *steps = c->steps;
    gw_numbers cuts = {0};
    if (c->marks->asked_name) {
        steps->source = GW_STEPS_ASKED;
        steps->name = c->marks->asked_name;
        return gw_cut_at_times(&c->sequence, &c->marks->asked, false);
    }
    const gw_range_family *family = gw_cut_by_ranges(&c->sequence, c->marks, &cuts);
    steps->source = family ? GW_STEPS_RANGES : GW_STEPS_PATTERN;
    steps->name = family ? family->name : NULL;
    if (!family)
        cuts = gw_cut_at_times(&c->sequence, &c->marks->optimizer, true);
    if (cuts.count == 0)
        steps->loop = gw_cut_by_loop(&c->sequence, c->marks, &cuts);
    if (cuts.count == 0)
        steps->loop = gw_cut_by_pattern(&c->sequence, &cuts);
    return cuts;
}

/* How many steps at the beginning hold far less work than is usual in the first `among`. */
static size_t count_light_steps(const cutting *c, const gw_numbers *cuts, size_t among)
{
    gw_numbers work = {0};
    for (size_t i = 1; i <= among; i++)
        gw_push(&work, work_between(c, cuts->items[i - 1], cuts->items[i]));
    int64_t usual = gw_median(work.items, work.count);
    free(work.items);
    size_t first = 0;
    while ((int64_t)(cuts->count - first) > gw_policy.fewest_steps &&
           gw_scale(work_between(c, cuts->items[first], cuts->items[first + 1]),
                    gw_policy.step_spread) < usual)
        first++;
    return first;
}

/* What marks a step may also come during set-up, with next to no work on the GPU between. Many
 * light steps that do hold work are the time before a slowdown. */
static void drop_set_up(const cutting *c, gw_numbers *cuts)
{
    size_t first = count_light_steps(c, cuts, cuts->count - 1);
    if ((int64_t)first >= gw_policy.neighbours &&
        work_between(c, *cuts->items, cuts->items[first]) >= gw_policy.shortest_slowdown)
        first = count_light_steps(c, cuts, first);
    cuts->count -= first;
    memmove(cuts->items, cuts->items + first, cuts->count * sizeof *cuts->items);
}

static void choose_cuts(cutting *c)
{
    int64_t last = (int64_t)c->sequence.count - 1;
    while (c->has_gpu && last > 0 && !c->sequence.items[last].is_traffic)
        last--;
    c->work = work_between(c, 0, last);
    gw_numbers found = find_program_steps(c);
    if (found.count == 0) {
        c->steps->source = GW_STEPS_NONE;
        c->steps->name = NULL;
        add_first_phase(c, last);
        return;
    }
    /* What a segment's steps leave out at its edges is start-up only at the edges of the run. */
    gw_segment segment = c->model->segment;
    if (c->has_gpu && gw_segment_is_first(segment))
        drop_set_up(c, &found);
    int64_t first_cut = *found.items, last_cut = found.items[found.count - 1];
    if (!gw_segment_is_first(segment) ||
        begins_with_a_phase(c, first_cut,
                            work_between(c, first_cut, last_cut) / (int64_t)(found.count - 1)))
        add_first_phase(c, first_cut);
    GW_EACH (cut, &found)
        add_cut(c, *cut, false);
    if (!gw_segment_is_last(segment) || ends_with_a_phase(c, first_cut, last_cut, last))
        add_stretches(c, last_cut, last);
    free(found.items);
}

/* A profile of one or two steps from the middle of a run has no start-up to leave out. It is one
 * stretch, from the ranks' origins, provided that they all recorded the same operations. */
static bool cut_from_origins(const gw_model *model, gw_steps *steps)
{
    GW_EACH (rank, &model->ranks) {
        const gw_interval *first = &model->intervals.items[rank->first_interval];
        if (rank->origin == GW_NULL || rank->task_count == 0 ||
            (model->ranks.count > 1 && (rank->interval_count == 0 || !first->complete ||
                                        !first[rank->interval_count - 1].complete)))
            return false;
    }
    gw_push(&steps->all, {.end = GW_NULL});
    gw_push(&steps->all, {.end = GW_NULL, .is_stretch = true});
    GW_EACH (rank, &model->ranks) {
        int32_t *closings = gw_allocate(2, sizeof *closings);
        closings[0] = rank->first_task - 1;
        closings[1] = rank->first_task + rank->task_count - 1;
        while (rank->interval_count && !gw_task_interval(model, &model->tasks.items[closings[1]]))
            closings[1]--;
        steps->closings[rank - model->ranks.items] = closings;
    }
    return true;
}

static void find_ends(const gw_model *model, gw_steps *steps)
{
    gw_step *all = steps->all.items;
    for (size_t step = 0; step < steps->all.count; step++) {
        all[step].end = step ? all[step - 1].end : model->span.start;
        for (size_t rank = 0; rank < model->ranks.count; rank++)
            if (steps->closings[rank])
                all[step].end = gw_max(all[step].end, gw_step_end_on(model, steps, rank, step));
    }
}

/* A rank that does not keep step is cut by the clock. A step that some rank's window does not cover
 * says nothing of that rank's work. */
static void number_tasks(const gw_model *model, gw_steps *steps, size_t rank)
{
    size_t step = 0, count = steps->all.count;
    const int32_t *closings = steps->closings[rank];
    GW_EACH_TASK (task, model, &model->ranks.items[rank]) {
        int32_t index = (int32_t)(task - model->tasks.items);
        while (step < count &&
               (closings ? closings[step] < index : steps->all.items[step].end < task->issued))
            step++;
        steps->of_task[index] = (int32_t)step;
        const gw_interval *interval = gw_task_interval(model, task);
        if (task->kind == GW_TASK_WORK || (interval && gw_interval_is_traffic(model, interval)))
            steps->last_activity = gw_max(steps->last_activity, task->end);
        if (step == count)
            continue;
        steps->all.items[step].judged |= task->selected && step > 0;
        steps->all.items[step].has_graph |= task->is_in_graph;
        steps->all.items[step].is_estimated |= task->is_estimated;
        steps->all.items[step].is_selected |= task->selected;
        /* It may have waited for a partner that came after the part that was read. */
        steps->all.items[step].disturbed |=
            interval && interval->partial && interval->end > model->span.end;
        steps->all.items[step].disturbed |= closings && model->imported && interval &&
                                            interval->library != GW_OWN_KERNEL &&
                                            interval->matched && !interval->complete;
    }
}

static int64_t issue_of_closing(const gw_model *model, const gw_steps *steps, size_t rank,
                                size_t step)
{
    int32_t closing = steps->closings[rank][step];
    return closing < model->ranks.items[rank].first_task ? model->span.start
                                                         : model->tasks.items[closing].issued;
}

static void find_disturbances(const gw_model *model, const gw_marks *marks, gw_steps *steps)
{
    for (size_t step = 1; step < steps->all.count; step++) {
        gw_step *it = &steps->all.items[step];
        it->disturbed |= gw_stretches_overlap(&marks->held_up, it[-1].end, it->end) > 0;
        for (size_t rank = 0; marks->pauses && rank < model->ranks.count; rank++) {
            if (!steps->closings[rank] || marks->pauses[rank].count == 0)
                continue;
            int64_t paused = gw_stretches_overlap(&marks->pauses[rank],
                                                  issue_of_closing(model, steps, rank, step - 1),
                                                  issue_of_closing(model, steps, rank, step));
            it->disturbed |= paused > gw_scale(gw_step_time(steps, step), gw_policy.slight_pause);
        }
        it->judged &= !it->disturbed;
    }
}

/* The times of up to `most` whole steps from one on, sorted. */
static gw_numbers times_from(const gw_steps *steps, size_t first, size_t most)
{
    gw_numbers times = {0};
    for (size_t step = first; step < steps->all.count && times.count < most; step++)
        if (steps->all.items[step].judged && !steps->all.items[step].is_stretch)
            gw_push(&times, gw_step_time(steps, step));
    gw_sort_numbers(times.items, times.count);
    return times;
}

static int64_t limit_of_second(const gw_model *model, const gw_steps *steps, int64_t usual)
{
    if (model->imported && steps->source == GW_STEPS_RANGES)
        return INT64_MAX;
    gw_numbers later = times_from(steps, 2, SIZE_MAX);
    int64_t limit = gw_scale(gw_quantile(later.items, later.count, gw_policy.confidence),
                             gw_policy.slow_second_step);
    if (steps->source == GW_STEPS_RANGES)
        limit = gw_max(limit,
                       gw_scale(usual, 1 + gw_policy.second_step_cost * (double)(later.count + 1)));
    free(later.items);
    return limit;
}

/* A step is compared with the next ones, not with all, so that a slow first phase is no start-up.
 */
static void leave_out_slow_start(const gw_model *model, gw_steps *steps)
{
    size_t most = (size_t)gw_max(1, gw_scale((int64_t)steps->all.count, gw_policy.startup_share));
    bool is_slow = true;
    for (size_t step = 1; is_slow && step <= most && step < steps->all.count; step++) {
        gw_numbers next = times_from(steps, step + 1, 2 * (size_t)gw_policy.neighbours);
        int64_t usual = gw_quantile(next.items, next.count, 0.5);
        free(next.items);
        if (usual == GW_NULL || steps->all.items[step].is_stretch)
            return;
        int64_t limit = gw_scale(usual, gw_policy.slow_start);
        if (step == 1)
            limit = gw_min(limit, limit_of_second(model, steps, usual));
        is_slow = gw_step_time(steps, step) > limit;
        steps->all.items[step].judged &= !is_slow;
    }
}

/* The stretches at a segment's end are the beginning of a step. That is left to the next segment,
 * if it can see all of it. */
static void leave_out_margins(gw_segment segment, gw_steps *steps)
{
    gw_stretch *owned = &segment.owned;
    const gw_step *last = NULL;
    GW_EACH (step, &steps->all)
        last = step->is_stretch ? last : step;
    if (last && last->end >= segment.next_from)
        owned->end = gw_min(owned->end, last->end + 1);
    GW_EACH (step, &steps->all) {
        step->in_margin = step == steps->all.items && !gw_segment_is_first(segment);
        step->in_margin |= step > steps->all.items && !gw_segment_owns(segment, step->end);
        step->judged &= !step->in_margin;
        step->disturbed &= !step->in_margin;
    }
}

gw_steps gw_find_steps(const gw_model *model, const gw_marks *marks)
{
    gw_steps steps = {.closings = gw_allocate(model->ranks.count, sizeof(int32_t *)),
                      .of_task = gw_allocate(model->tasks.count, sizeof *steps.of_task),
                      .rank_count = model->ranks.count,
                      .last_activity = model->span.start};
    if (marks->asked_name || !cut_from_origins(model, &steps)) {
        cutting c = {model, marks, &steps, gw_list_sequence(model, marks->rank, marks),
                     .has_gpu = gw_rank_has_gpu(&model->ranks.items[marks->rank])};
        if (c.sequence.count > 0) {
            c.sequence.items[c.sequence.count - 1].goes_on = !gw_segment_is_last(model->segment);
            choose_cuts(&c);
            gw_follow_cuts(model, marks->rank, &c.sequence, &c.cuts, steps.closings);
        }
        free(c.sequence.items);
        free(c.cuts.items);
    }
    find_ends(model, &steps);
    for (size_t rank = 0; rank < model->ranks.count; rank++)
        number_tasks(model, &steps, rank);
    find_disturbances(model, marks, &steps);
    gw_choose_replays(model, marks, &steps);
    if (gw_segment_is_first(model->segment))
        leave_out_slow_start(model, &steps);
    leave_out_margins(model->segment, &steps);
    steps.unjudged = gw_sum_unjudged_replays(model, &steps);
    for (size_t step = 1; step < steps.all.count; step++) {
        if (!steps.all.items[step].judged)
            continue;
        steps.judged_count++;
        steps.judged_time += gw_step_time(&steps, step);
        gw_stretches_add(&steps.judged, steps.all.items[step - 1].end, steps.all.items[step].end);
    }
    return steps;
}

void gw_steps_free(gw_steps *steps)
{
    for (size_t rank = 0; rank < steps->rank_count; rank++)
        free(steps->closings[rank]);
    free(steps->closings);
    free(steps->of_task);
    free(steps->all.items);
    free(steps->judged.items);
}
