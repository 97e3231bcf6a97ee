/* The one pass over a rank's kernels, copies and calls. Totals are added up in order of start, and
 * tasks are made in order of issue. */
#include "analysis/load/shared_host.h"
#include "analysis/load/totals.h"

typedef struct {
    gw_reading *reading;
    gw_task_builder *builder;
    gw_dependencies *dependencies; /* or NULL */
    gw_shared_host *host;          /* NULL unless the rank is one GPU of several */
    gw_issue_order order;
    gw_cursor *calls;
    const gw_cuda_call_row *call; /* the first that the builder has not seen */
    gw_numbers last_launch;       /* for each lane, or GW_NULL */
    size_t loop;                  /* the first polling loop that is not over */
    bool in_loop;
    size_t carriers, next_carrier[2]; /* the intervals from /operations; the next of each library */
    gw_cover compute;
    gw_totals in_margins;
    GW_VEC(int32_t) running; /* intervals whose end the pass has not reached */
} pass;

static void add_event(pass *p, const gw_event_in_flight *event)
{
    if (p->host)
        gw_shared_host_add_event(p->host, event);
    else
        gw_tasks_add_event(p->builder, event);
}

static void add_dependencies_until(pass *p, int64_t time)
{
    for (gw_event_in_flight message; gw_dependencies_advance(p->dependencies, time, &message);)
        add_event(p, &message);
}

static void add_call(pass *p, const gw_cuda_call_row *call)
{
    gw_awaited awaited = {.end = GW_NULL};
    if (p->dependencies) {
        add_dependencies_until(p, gw_dependencies_time_of_call(p->dependencies, call));
        awaited = gw_dependencies_add_call(p->dependencies, call);
    }
    if (p->host)
        gw_shared_host_add_call(p->host, call, awaited);
    else
        gw_tasks_add_call(p->builder, call, awaited.link);
}

static void add_calls_before(pass *p, int64_t time)
{
    for (; p->call && p->call->start < time; p->call = gw_cursor_next(p->calls))
        if (gw_input_includes(p->reading->input, p->call->start, p->call->end))
            add_call(p, p->call);
}

static bool issue_next(pass *p)
{
    gw_event_in_flight event;
    if (!gw_issue_order_take(&p->order, &event))
        return false;
    add_calls_before(p, event.issued);
    if (p->dependencies) {
        add_dependencies_until(p, gw_dependencies_time_of_event(p->dependencies, &event));
        gw_dependencies_add_event(p->dependencies, &event);
    }
    add_event(p, &event);
    return true;
}

static int32_t number_lane(pass *p, const gw_activity *activity)
{
    const gw_lane *lane = &activity->lane;
    if (activity->doing == GW_DOING_MPI &&
        (lane->number == p->reading->main_thread || p->reading->main_thread == GW_NULL))
        return GW_NONE;
    int32_t number = gw_number_lane(p->reading, *lane);
    while (p->last_launch.count <= (size_t)number)
        gw_push(&p->last_launch, GW_NULL);
    return number;
}

/* A stream runs its work in the order of issue, whatever the stamps say. */
static void settle_issue(pass *p, gw_event_in_flight *event)
{
    if (event->lane == GW_NONE)
        return;
    int64_t *last = &p->last_launch.items[event->lane];
    if (!event->launched && *last == GW_NULL)
        return;
    event->issued = gw_min(event->start, gw_max(*last, event->launched ? event->issued : *last));
    event->launched = true;
    *last = event->issued;
}

static int64_t time_without_compute(const pass *p, int64_t until)
{
    return until - gw_cover_until(&p->compute, until);
}

static void end_intervals(pass *p, int64_t until)
{
    size_t kept = 0;
    GW_EACH (index, &p->running) {
        gw_interval *interval = &p->reading->intervals.items[*index];
        if (interval->end <= until)
            interval->exposed += time_without_compute(p, interval->end);
        else
            p->running.items[kept++] = *index;
    }
    p->running.count = kept;
}

/* The interval that /operations has for a kernel or call, or GW_NULL. */
static int64_t find_carrier(pass *p, const gw_activity *activity)
{
    gw_library library = activity->doing == GW_DOING_MPI ? GW_LIBRARY_MPI : GW_LIBRARY_NCCL;
    const gw_interval *all = p->reading->intervals.items;
    size_t *next = &p->next_carrier[library];
    while (*next < p->carriers && (all[*next].library != library || all[*next].row < activity->row))
        ++*next;
    return *next < p->carriers && all[*next].row == activity->row ? (int64_t)*next : GW_NULL;
}

/* The interval that an activity is, or GW_NONE. It also settles what the activity does. */
static int32_t find_interval(pass *p, gw_activity *activity)
{
    gw_reading *reading = p->reading;
    if (activity->doing == GW_DOING_COPY)
        return GW_NONE;
    int64_t found = find_carrier(p, activity);
    if (activity->doing == GW_DOING_MPI)
        return (int32_t)gw_known_or(found, GW_NONE);
    int64_t kind = gw_map_get(reading->collective_kernels, (uint64_t)activity->name);
    if (found == GW_NULL && kind == GW_NULL && activity->doing == GW_DOING_COMPUTE)
        return GW_NONE;
    activity->doing = GW_DOING_NCCL;
    return found != GW_NULL
               ? (int32_t)found
               : gw_add_own_kernel(reading, activity, gw_known_or(kind, GW_OP_UNKNOWN));
}

/* The first row of a polling loop that waits stands for all of it. False for its other rows. */
static bool stands_for_itself(pass *p, const gw_activity *call, int32_t *interval)
{
    const gw_reading *reading = p->reading;
    if (p->loop == reading->loops.count || call->doing != GW_DOING_MPI ||
        call->lane.number != reading->main_thread ||
        call->start < reading->loops.items[p->loop].start)
        return true;
    bool is_first = !p->in_loop;
    *interval = reading->loops.items[p->loop].interval;
    p->in_loop = call->row < reading->intervals.items[*interval].row;
    p->loop += !p->in_loop;
    return is_first;
}

static void queue_event(pass *p, const gw_activity *activity, int32_t interval, bool selected)
{
    gw_event_in_flight event = {.issued = activity->issued,
                                .start = activity->start,
                                .end = activity->end,
                                .launch = activity->issued,
                                .graph_node = activity->graph_node,
                                .correlation = (uint32_t)activity->correlation,
                                .name = (int32_t)gw_known_or(activity->name, GW_NONE),
                                .lane = number_lane(p, activity),
                                .interval = interval,
                                .doing = (uint8_t)activity->doing,
                                .launched = activity->launched,
                                .selected = selected,
                                .is_estimated = activity->is_estimated,
                                .is_elsewhere = activity->is_elsewhere};
    settle_issue(p, &event);
    if (gw_issue_order_add(&p->order, event))
        issue_next(p);
}

static void add_activity(pass *p, gw_adding *adding, gw_activity *activity)
{
    gw_reading *reading = p->reading;
    int32_t interval = find_interval(p, activity);
    bool selected = gw_input_selects(reading->input, reading->index, activity->issued);
    /* A window can open inside the MPI call that is its first. */
    int64_t recorded = activity->doing == GW_DOING_MPI ? activity->end : activity->issued;
    bool owned = gw_segment_owns(reading->input->segment, activity->start);
    adding->totals = owned ? &reading->rank->totals : &p->in_margins;
    gw_totals_add(adding, activity, selected,
                  gw_input_window(reading->input, reading->index, recorded));
    if (selected && owned &&
        (activity->doing == GW_DOING_COMPUTE || activity->doing == GW_DOING_NCCL))
        gw_tallies_add(&reading->rank->kernels, activity->name, activity->doing,
                       activity->end - activity->start, 0)
            ->estimated += activity->is_estimated;

    if (!stands_for_itself(p, activity, &interval))
        return;
    end_intervals(p, activity->start);
    if (activity->doing == GW_DOING_COMPUTE)
        gw_cover_add(&p->compute, activity->start, activity->end);
    if (interval != GW_NONE) {
        reading->intervals.items[interval].exposed = -time_without_compute(p, activity->start);
        reading->intervals.items[interval].polls =
            activity->doing == GW_DOING_MPI && activity->amount > 1;
        reading->intervals.items[interval].task = 0; /* it will get one */
        gw_push(&p->running, interval);
    }
    queue_event(p, activity, interval, selected);
}

/* In a damaged file an operation may name a kernel or call that is not there. */
static void add_orphans(pass *p)
{
    GW_EACH (interval, &p->reading->intervals) {
        if (interval->task != GW_NONE)
            continue;
        gw_event_in_flight event = {
            .issued = interval->start,
            .lane = number_lane(p, &(gw_activity){.lane = {GW_NULL, GW_NULL, GW_NULL}}),
            .interval = (int32_t)(interval - p->reading->intervals.items)};
        gw_tasks_add_event(p->builder, &event);
    }
}

gw_status gw_read_events(gw_reading *reading)
{
#define WITH(field) GW_WITH(gw_cuda_call_row, field)
    pass p = {.reading = reading,
              .builder = gw_tasks_begin(reading),
              .carriers = reading->intervals.count,
              .compute = GW_EMPTY_COVER};
    gw_status status = gw_dependencies_read(reading, &p.dependencies);
    gw_shared_host host = {reading, .builder = p.builder};
    p.host = gw_input_gpu(reading->input, reading->index) ? &host : NULL;
    p.calls = gw_input_whole_cursor(reading->input, GW_CUDA_CALLS, reading->index,
                                    WITH(start) | WITH(end) | WITH(kind) | WITH(name) |
                                        (p.dependencies ? WITH(process) | WITH(correlation) : 0) |
                                        (p.host ? WITH(process) | WITH(thread) | WITH(device) : 0));
    p.call = gw_cursor_next(p.calls);
    gw_adding adding = gw_totals_begin(&reading->rank->totals);
    gw_activities stream;
    gw_activities_open(&stream, reading->input, reading->index, false);
    for (gw_activity activity; gw_activities_next(&stream, &activity);)
        if (activity.is_elsewhere)
            queue_event(&p, &activity, GW_NONE, false);
        else
            add_activity(&p, &adding, &activity);
    end_intervals(&p, INT64_MAX);
    while (issue_next(&p))
        continue;
    add_calls_before(&p, INT64_MAX);
    gw_shared_host_end(&host);
    add_orphans(&p);
    gw_tasks_end(p.builder);
    gw_dependencies_end(p.dependencies);
    GW_EACH (interval, &reading->intervals)
        if (interval->selected && interval->library == GW_LIBRARY_NCCL &&
            gw_segment_owns(reading->input->segment, interval->start))
            reading->rank->totals.nccl_operations += interval->part_count;

    gw_issue_order_free(&p.order);
    gw_map_free(&reading->lanes);
    free(p.last_launch.items);
    free(p.running.items);
    status = gw_activities_close(&stream) == GW_OK ? status : GW_FAILED;
    return gw_cursor_close(p.calls) == GW_OK ? status : GW_FAILED;
}
