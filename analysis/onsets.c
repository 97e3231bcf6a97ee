#include "analysis/onsets.h"

#include "analysis/load/ports.h"
#include "analysis/load/progress.h"
#include "analysis/load/sensors.h"

enum {
    MOST_EXAMINED = 4, /* slow periods; each may cost three segments' loading */
    UNFAIR = 1000,     /* a window that is no fair sample counts for so much less */
};

typedef struct {
    const gw_subject *subject;
    const gw_summary *summary;
    const gw_analysis *held; /* or NULL */
    gw_analysis loaded;      /* one place for all, since profiles point into it */
} explaining;

/* Of those that have much of one side, the nearest to the onset; GW_NONE if none has any. */
static int64_t choose_segment(const explaining *x, gw_stretch time, size_t side)
{
    const gw_segments *segments = &x->subject->segments;
    const gw_window_groups *groups = &x->subject->history->groups;
    int64_t *judged = gw_allocate(segments->all.count, sizeof *judged), most = 0, chosen = GW_NONE;
    GW_EACH_SUM (steps, x->summary, step) {
        int64_t inside = gw_min(time.end, steps->sum.start + steps->sum.time) -
                         gw_max(time.start, steps->sum.start);
        size_t segment = (size_t)steps->key.segment;
        bool is_fair = !groups->count || groups->items[segments->all.items[segment].part].is_fair;
        if (steps->sum.judged && inside > 0)
            most = gw_max(most, judged[segment] += is_fair ? inside : inside / UNFAIR);
    }
    for (size_t i = 0; i < segments->all.count && most > 0; i++)
        if (judged[i] * 2 >= most && (side == GW_BEFORE || chosen == GW_NONE))
            chosen = (int64_t)i;
    free(judged);
    return chosen;
}

static gw_status load_segment(explaining *x, size_t segment, const gw_analysis **a)
{
    *a = x->held ? x->held : &x->loaded;
    if (x->held || (x->loaded.model.segment.count && x->loaded.model.segment.index == segment))
        return GW_OK;
    gw_analysis_free(&x->loaded);
    return gw_examine(x->subject, segment, &x->loaded);
}

/* Measures a side, or reads its profiles once there are witnesses. */
static gw_status read_side(explaining *x, gw_slowdown *slowdown, size_t side)
{
    gw_stretch time = side == GW_BEFORE ? slowdown->period.before : slowdown->period.during;
    int64_t segment = choose_segment(x, time, side);
    const gw_analysis *a;
    if (segment == GW_NONE)
        return GW_OK;
    gw_status status = load_segment(x, (size_t)segment, &a);
    if (status != GW_OK)
        return status;
    gw_evidence e = gw_evidence_of(a);
    gw_steps steps = gw_steps_within(&a->steps, time);
    e.steps = &steps;
    if (slowdown->witnesses.count) {
        status = gw_profile_side(&e, &slowdown->witnesses, &slowdown->sides[side]);
    } else if (steps.judged_count) {
        gw_ledger ledger = gw_make_ledger(&a->model, &steps, a->input.pauses);
        gw_traffic traffic = gw_sort_traffic(&a->model, &steps, NULL);
        e.ledger = &ledger;
        e.traffic = &traffic;
        gw_measure_side(&e, &slowdown->sides[side]);
        gw_traffic_free(&traffic);
        gw_ledger_free(&ledger);
    }
    free(steps.all.items);
    free(steps.judged.items);
    return status;
}

typedef struct {
    const gw_input *input;
    gw_slowdown *slowdown;
} growth_reading;

static gw_status read_growths(void *context, size_t rank)
{
    const growth_reading *r = context;
    const gw_slow_period *period = &r->slowdown->period;
    if (gw_load_growth(r->input, rank, period->before, &r->slowdown->growths[GW_BEFORE][rank]) !=
        GW_OK)
        return GW_FAILED;
    /* The last moments of a job are its ending. */
    gw_stretch during = period->during;
    during.end -= gw_min(gw_policy.heartbeat_slack, gw_length(during) / gw_policy.neighbours);
    return gw_load_growth(r->input, rank, during, &r->slowdown->growths[GW_DURING][rank]);
}

/* The sensors and the ports, in the time around the onset. */
static gw_status read_machines(const gw_input *whole, gw_slowdown *slowdown)
{
    const gw_slow_period *period = &slowdown->period;
    gw_stretch sides[] = {
        {gw_max(period->before.start, period->before.end - gw_policy.around_onset),
         period->before.end},
        {period->during.start,
         gw_min(period->during.end, period->during.start + gw_policy.around_onset)}};
    gw_stretch both = {sides[GW_BEFORE].start, sides[GW_DURING].end};
    gw_input input = gw_input_narrow(whole, (gw_segment){0}, both);
    gw_ports ports = {0};
    gw_status status = gw_load_ports(&input, &(gw_stretches){&both, 1, 1}, &ports);
    gw_find_port_at_onset(slowdown, &ports);
    gw_ports_free(&ports);
    for (size_t side = 0; side < GW_SIDES && status == GW_OK; side++) {
        gw_gpu_samples gpu = {0};
        if (slowdown->witnesses.count)
            status = gw_load_most_throttled(&input, (size_t)*slowdown->witnesses.items,
                                            &(gw_stretches){&sides[side], 1, 1}, &gpu);
        slowdown->clocks[side] = (gw_gpu_clock){gw_series_mean(gpu.sm_clock),
                                                gw_series_mean(gpu.throttled), gpu.reasons};
    }
    return status;
}

/* Sets `holds` unless the period is a phase of the program. */
static gw_status examine_period(explaining *x, gw_slowdown *slowdown, bool *holds)
{
    const gw_input *input = &x->subject->input;
    size_t ranks = input->ranks.count;
    for (size_t side = 0; side < GW_SIDES; side++)
        slowdown->growths[side] = gw_allocate(ranks, sizeof(gw_growth));
    if (read_side(x, slowdown, GW_BEFORE) != GW_OK || read_side(x, slowdown, GW_DURING) != GW_OK ||
        gw_input_each_rank(input, read_growths, &(growth_reading){input, slowdown}) != GW_OK)
        return GW_FAILED;
    if (!gw_communicates_alike(slowdown, ranks, x->subject->history->source))
        return GW_OK;
    bool has_nccl = false;
    GW_EACH (communicator, &input->communicators)
        has_nccl |= communicator->library == GW_LIBRARY_NCCL;
    gw_find_slowed_ranks(slowdown, ranks, input->devices.count > 0, has_nccl);
    if (gw_slowdown_is_seen(slowdown) && slowdown->witnesses.count &&
        (read_side(x, slowdown, GW_DURING) != GW_OK || read_side(x, slowdown, GW_BEFORE) != GW_OK))
        return GW_FAILED;
    if (gw_has_more_work(slowdown)) {
        if (!slowdown->period.recovered && x->subject->history->more_work.lost == 0)
            x->subject->history->more_work = slowdown->period;
        return GW_OK;
    }
    if (read_machines(input, slowdown) != GW_OK)
        return GW_FAILED;
    gw_explain_slowdown(slowdown);
    *holds = !slowdown->runs_other_code &&
             !(slowdown->period.recovered && gw_is_checkpoint(&slowdown->cause.where));
    return gw_load_wall_clock(input, slowdown->ranks.count ? (size_t)*slowdown->ranks.items : 0,
                              slowdown->period.during.start, &slowdown->wall);
}

/* One that goes on must not be crowded out by those that are over. */
static int compare_periods(const void *left, const void *right)
{
    const gw_slow_period *a = left, *b = right;
    return a->recovered != b->recovered ? a->recovered - b->recovered
                                        : gw_compare(b->lost, a->lost);
}

static int compare_losses(const void *left, const void *right)
{
    return gw_compare(((const gw_slowdown *)right)->period.lost,
                      ((const gw_slowdown *)left)->period.lost);
}

gw_status gw_examine_onsets(const gw_subject *subject, const gw_summary *summary,
                            const gw_analysis *held)
{
    gw_history *history = subject->history;
    explaining x = {subject, summary, .held = held};
    gw_status status = GW_OK;
    __typeof__(history->pace.slow) *slow = &history->pace.slow;
    gw_sort(slow->items, slow->count, sizeof *slow->items, compare_periods);
    for (size_t i = 0; i < slow->count && i < MOST_EXAMINED && status == GW_OK; i++) {
        gw_slowdown slowdown = {.period = slow->items[i]};
        bool holds = false;
        status = examine_period(&x, &slowdown, &holds);
        if (holds)
            gw_push(&history->slowdowns, slowdown);
        else
            gw_slowdown_free(&slowdown);
    }
    gw_analysis_free(&x.loaded);
    gw_sort(history->slowdowns.items, history->slowdowns.count, sizeof(gw_slowdown),
            compare_losses);
    return status;
}
