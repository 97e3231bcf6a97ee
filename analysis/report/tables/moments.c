/* The moments worth a close look, and every wait around them. */
#include "analysis/report/reach.h"
#include "analysis/report/tables/tables.h"

enum {
    WAITS_PER_RANK = 48,
    FEWEST_WAITS = 1 << 14,
    MOST_WAITS = 1 << 16,
    SLOW_STEPS = 3,
    /* A further moment is added only while each leaves every rank this many waits. */
    WAITS_FOR_A_FINDING = 4,
    WAITS_FOR_A_STEP = 16,
};

typedef struct {
    const gw_analysis *a;
    int64_t ranks, budget;
    gw_reach reach;
} choice;

/* `task` may be NULL. */
static void add_moment(choice *c, const char *reason, const gw_task *task, int64_t at,
                       int64_t waits_each)
{
    const gw_interval *interval = task ? gw_task_interval(&c->a->model, task) : NULL;
    int64_t focus = interval ? interval->start + gw_interval_wait(interval) : at;
    int64_t moments = (int64_t)c->reach.instants.count;
    if (moments > 0 && (moments + 1) * waits_each * c->ranks > c->budget)
        return;
    GW_EACH (instant, &c->reach.instants)
        if (*instant == focus)
            return;
    gw_push(&c->reach.instants, focus);
    gw_moment_result *row = gw_result_add(c->a->results, GW_R_MOMENTS);
    row->reason = gw_copy_text(reason);
    row->at = at;
    row->focus = focus;
    if (task)
        row->waiting_rank = gw_input_number(&c->a->input, (size_t)task->rank);
}

/* Each judged step's longest wait, or NULL; to be freed. */
static const gw_interval **find_longest_waits(const gw_analysis *a)
{
    const gw_interval **longest = gw_allocate(a->steps.all.count + 1, sizeof(gw_interval *));
    GW_EACH (interval, &a->model.intervals) {
        const gw_interval **best = &longest[gw_step_of(&a->steps, interval)];
        if (gw_interval_is_judged(&a->steps, interval) &&
            gw_input_shows(&a->input, (size_t)interval->rank) &&
            (!*best || gw_interval_wait(interval) > gw_interval_wait(*best)))
            *best = interval;
    }
    return longest;
}

static void add_slow_steps(choice *c)
{
    const gw_steps *steps = &c->a->steps;
    size_t count = c->a->diagnosis.judged ? steps->all.count : 0;
    const gw_interval **longest = find_longest_waits(c->a);
    for (int taken = 0; taken < SLOW_STEPS; taken++) {
        size_t slowest = count;
        for (size_t step = 1; step < count; step++)
            if (longest[step] &&
                (slowest == count || gw_step_time(steps, step) > gw_step_time(steps, slowest)))
                slowest = step;
        if (slowest == count)
            break;
        add_moment(c, "slow_step", &c->a->model.tasks.items[longest[slowest]->task],
                   longest[slowest]->start, WAITS_FOR_A_STEP);
        longest[slowest] = NULL;
    }
    free(longest);
}

/* Where communication stopped, or the recording if there was none. */
static void add_end(choice *c)
{
    const gw_model *model = &c->a->model;
    const gw_interval *last = NULL;
    GW_EACH (interval, &model->intervals)
        last = !last || interval->end > last->end ? interval : last;
    add_moment(c, "end", last ? &model->tasks.items[last->task] : NULL,
               last ? last->start : model->span.end, 0);
}

/* With a reach below 0 it only counts them. */
static void list_waits(choice *c, int64_t reach)
{
    const gw_input *input = &c->a->input;
    GW_EACH (interval, &c->a->model.intervals) {
        int32_t late = gw_late_rank(&c->a->model, interval);
        if (late == GW_NONE || interval->row == GW_NULL ||
            !gw_input_shows(input, (size_t)interval->rank))
            continue;
        if (reach < 0)
            gw_reach_count(&c->reach, interval->start, interval->end);
        else if (gw_reach_needed(&c->reach, interval->start, interval->end) <= reach)
            *(gw_wait_result *)gw_result_add(c->a->results, GW_R_WAITS) =
                (gw_wait_result){gw_input_number(input, (size_t)interval->rank),
                                 interval->library == GW_LIBRARY_MPI,
                                 interval->row,
                                 gw_interval_wait(interval),
                                 gw_input_number(input, (size_t)late),
                                 interval->wait - gw_certain_wait(&c->a->model, interval)};
    }
}

gw_status gw_tabulate_moments(const gw_analysis *a)
{
    choice c = {.a = a};
    for (size_t rank = 0; rank < a->model.ranks.count; rank++)
        c.ranks += gw_input_shows(&a->input, rank);
    c.budget = gw_min(MOST_WAITS, gw_max(FEWEST_WAITS, c.ranks * WAITS_PER_RANK));

    size_t first = gw_result_count(a->results, GW_R_MOMENTS);
    if (a->hang.kind != GW_HANG_NONE && a->hang.stuck.count && gw_segment_is_last(a->model.segment))
        add_moment(&c, "hang", NULL, a->hang.stuck.items->since, 0);
    GW_EACH (finding, &a->diagnosis.findings) {
        const gw_task *task = gw_finding_task(&a->model, finding);
        if (task)
            add_moment(&c, "finding", task, task->start, WAITS_FOR_A_FINDING);
    }
    add_slow_steps(&c);
    if (c.reach.instants.count == 0)
        add_end(&c);

    list_waits(&c, -1);
    int64_t reach = gw_max(0, gw_reach_within(&c.reach, c.budget));
    list_waits(&c, reach);
    GW_EACH (instant, &c.reach.instants) {
        gw_stretch read = a->model.span;
        if (!gw_segment_is_whole(a->model.segment))
            reach =
                gw_max(0, gw_min(reach, gw_min((*instant - read.start) / 2, read.end - *instant)));
    }
    for (size_t row = 0; row < c.reach.instants.count && reach < GW_REACH_ALL; row++)
        ((gw_moment_result *)gw_result_row(a->results, GW_R_MOMENTS, first + row))->reach_ns =
            reach;
    free(c.reach.instants.items);
    return GW_OK;
}
