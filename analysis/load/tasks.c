#include "analysis/load/tasks.h"

#include <string.h>

#include "analysis/policy.h"

enum {
    /* A task of work is cut after this many events, so that the host's pace is known often. */
    LONGEST_WORK = 256
};

/* The work that is still growing on one lane. From the last event that had to wait for its launch
 * on, it is `tail`; `head` is what came before that. Only so does a replay, which ties a task to
 * its first launch alone, give the observed end.
 *
 * Until the end, a task's `host` and `opaque` hold running sums: see measure_host_time(). Its
 * `first_edge` is the number of its first event: see event_edges.h. */
typedef struct {
    gw_task head, tail;
    bool has_head, open;
    int64_t events, round;
    int64_t end; /* of the lane's last event */
} open_work;

struct gw_task_builder {
    gw_reading *reading;
    GW_VEC(open_work) lanes;
    GW_VEC(int32_t) posts; /* non-blocking parts, in order of arrival */
    size_t next_post, next_break;
    int64_t now;          /* the latest time of issue */
    int64_t active_until; /* the end of the host's last launch or call */
    int64_t held_up;      /* so far, in launches that a full queue may have held up */
    int64_t opaque;       /* so far */
    int64_t round;        /* work of an earlier round may not grow */
    uint64_t context;     /* a hash of the last operation */
};

static int compare_arrivals(const void *left, const void *right, void *parts)
{
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    int order = gw_compare(((gw_part *)parts)[a].arrival, ((gw_part *)parts)[b].arrival);
    return order ? order : gw_compare(a, b);
}

gw_task_builder *gw_tasks_begin(gw_reading *reading)
{
    gw_task_builder *builder = gw_allocate(1, sizeof *builder);
    *builder = (gw_task_builder){reading, .now = GW_NULL, .active_until = reading->rank->origin};
    bool in_order = true;
    int64_t last = GW_NULL;
    GW_EACH (part, &reading->parts) {
        if (part->arrival >= reading->intervals.items[part->interval].start)
            continue;
        gw_push(&builder->posts, (int32_t)(part - reading->parts.items));
        in_order &= part->arrival >= last;
        last = part->arrival;
    }
    if (!in_order)
        qsort_r(builder->posts.items, builder->posts.count, sizeof(int32_t), compare_arrivals,
                reading->parts.items);
    return builder;
}

static int64_t pause_before(const gw_task_builder *builder, int64_t time)
{
    int64_t gap = builder->active_until == GW_NULL ? 0 : time - builder->active_until;
    return gap >= gw_policy.host_pause ? gap : 0;
}

static gw_task new_task(const gw_task_builder *builder, gw_task_kind kind, int32_t item,
                        uint64_t identity)
{
    const gw_reading *reading = builder->reading;
    return (gw_task){
        .issued = builder->now,
        .start = builder->now,
        .end = builder->now,
        .host = builder->held_up,
        .opaque = builder->opaque,
        .pause = pause_before(builder, builder->now),
        .item = item,
        .rank = (int32_t)reading->index,
        .lane = GW_NONE,
        .polled = GW_NONE,
        .site = (uint32_t)gw_hash_mix(gw_hash_mix(builder->context, kind), identity),
        .kind = (uint8_t)kind,
        .launched = true,
        .selected = gw_input_selects(reading->input, reading->index, builder->now),
    };
}

static void close_work(gw_task_builder *builder, open_work *work)
{
    if (work->has_head)
        gw_push(&builder->reading->tasks, work->head);
    if (work->open)
        gw_push(&builder->reading->tasks, work->tail);
    work->has_head = work->open = false;
}

/* Moves the host on to a time, past the posts and breaks before it. */
static void advance(gw_task_builder *builder, int64_t time)
{
    gw_reading *reading = builder->reading;
    for (; builder->next_post < builder->posts.count; builder->next_post++) {
        int32_t part = builder->posts.items[builder->next_post];
        if (reading->parts.items[part].arrival > time)
            break;
        builder->now = gw_max(builder->now, reading->parts.items[part].arrival);
        gw_push(&reading->tasks, new_task(builder, GW_TASK_POST, part, 0));
        builder->active_until = gw_max(builder->active_until, builder->now);
    }
    for (; reading->breaks && builder->next_break < reading->breaks->count &&
           reading->breaks->items[builder->next_break] <= time;
         builder->next_break++)
        builder->round++;
    builder->now = gw_max(builder->now, time);
}

static open_work *lane_of(gw_task_builder *builder, int32_t lane)
{
    while (builder->lanes.count <= (size_t)lane)
        gw_push(&builder->lanes, {.end = GW_NULL});
    return &builder->lanes.items[lane];
}

static gw_task new_gpu_task(const gw_task_builder *builder, const gw_event_in_flight *event,
                            gw_task_kind kind, uint64_t identity)
{
    int64_t stream = builder->reading->rank->lanes.items[event->lane].number;
    gw_task task = new_task(builder, kind, event->name, gw_hash_mix(identity, (uint64_t)stream));
    task.lane = event->lane;
    task.launched = event->launched;
    task.pause = event->launched ? task.pause : 0;
    task.selected = event->selected;
    task.is_in_graph = event->graph_node > 0;
    task.is_estimated = event->is_estimated;
    task.first_edge = event->link.number;
    task.has_recorded_edges = event->link.is_recorded;
    return task;
}

static void absorb_tail(open_work *work)
{
    if (work->has_head) {
        work->head.compute += work->tail.compute;
        work->head.copy += work->tail.copy;
        work->head.idle += gw_max(0, work->tail.start - work->head.end);
        work->head.end = work->tail.end;
    } else {
        work->head = work->tail;
    }
    work->has_head = true;
}

static void add_work(gw_task_builder *builder, const gw_event_in_flight *event)
{
    open_work *work = lane_of(builder, event->lane);
    /* A kernel may begin before the one ahead of it ends, and then waits inside. */
    int64_t start = gw_min(gw_max(event->start, work->end), event->end);
    int64_t free_from = gw_max(work->end, event->launched ? event->issued : GW_NULL);
    bool held = free_from == GW_NULL || start - free_from > gw_policy.queue_gap;
    bool waited_for_launch =
        event->launched && start > work->end && event->issued + gw_policy.queue_gap / 2 > work->end;
    /* What holds a kernel up may be work on another stream, so that work ends here too. */
    builder->round += held;
    if (work->round != builder->round || work->events >= LONGEST_WORK || event->link.begins_task ||
        (event->launched && pause_before(builder, builder->now)) ||
        work->tail.selected != event->selected || work->tail.is_estimated != event->is_estimated)
        close_work(builder, work);

    if (!work->open || waited_for_launch) {
        if (work->open)
            absorb_tail(work);
        else
            work->events = 0;
        work->tail = new_gpu_task(builder, event, GW_TASK_WORK, (uint64_t)event->name);
        work->tail.start = work->tail.end = start;
        work->open = true;
        work->round = builder->round;
    }
    *(event->doing == GW_DOING_COPY ? &work->tail.copy : &work->tail.compute) += event->end - start;
    work->tail.end = gw_max(work->tail.end, event->end);
    work->end = gw_max(work->end, event->end);
    work->events++;
}

/* NCCL lets its symmetric kernels begin early, and they may take only microseconds. */
static bool began_early(const gw_input *input, const gw_event_in_flight *event, int64_t overlap)
{
    const char *name = gw_input_text(input, event->name);
    return overlap > gw_policy.stamp_error || (name && strstr(name, "ncclSym"));
}

static void add_communication(gw_task_builder *builder, const gw_event_in_flight *event)
{
    gw_reading *reading = builder->reading;
    gw_interval *interval = &reading->intervals.items[event->interval];
    gw_part *parts = &reading->parts.items[interval->first_part];
    uint64_t identity = gw_hash_mix(parts->kind, gw_magnitude(interval->bytes));
    gw_task task = event->lane == GW_NONE
                       ? new_task(builder, GW_TASK_COMMUNICATION, 0, identity)
                       : new_gpu_task(builder, event, GW_TASK_COMMUNICATION, identity);
    if (event->lane != GW_NONE) {
        open_work *work = lane_of(builder, event->lane);
        close_work(builder, work);
        /* A kernel that begins early arrives when the one ahead of it ends. */
        if (work->end > interval->start &&
            began_early(reading->input, event, work->end - interval->start) &&
            work->end < interval->end && interval->library != GW_LIBRARY_MPI) {
            interval->start = work->end;
            interval->exposed = gw_min(interval->exposed, interval->end - interval->start);
            for (int32_t i = 0; i < interval->part_count; i++)
                parts[i].arrival = interval->start;
        }
        work->end = gw_max(work->end, interval->end);
    }
    task.item = event->interval;
    task.start = interval->start;
    task.end = interval->end;
    interval->selected = task.selected;
    gw_push(&reading->tasks, task);
    builder->round++;
    builder->context = identity;
}

void gw_tasks_add_event(gw_task_builder *builder, const gw_event_in_flight *event)
{
    advance(builder, event->issued);
    if (event->interval != GW_NONE)
        add_communication(builder, event);
    else if (event->doing != GW_DOING_MPI)
        add_work(builder, event);
    else if (event->lane == GW_NONE)
        builder->opaque += event->end - event->start;
    else
        return;
    if (event->launched)
        builder->active_until =
            gw_max(builder->active_until, event->lane == GW_NONE ? event->end : builder->now);
}

bool gw_call_synchronises(const gw_cuda_call_row *call)
{
    return call->kind == GW_CALL_SYNC ||
           (call->kind == GW_CALL_COPY &&
            call->end - call->start > gw_policy.longest_launch + gw_policy.queue_gap);
}

void gw_tasks_add_launch_elsewhere(gw_task_builder *builder, int64_t gap,
                                   const gw_cuda_call_row *call)
{
    if (builder->active_until != GW_NULL && builder->active_until < call->start)
        builder->active_until =
            gw_min(call->end, builder->active_until + gap + call->end - call->start);
}

void gw_tasks_add_call(gw_task_builder *builder, const gw_cuda_call_row *call, gw_link link)
{
    int64_t beyond = call->end - call->start - gw_policy.longest_launch;
    if (call->kind != GW_CALL_SYNC && beyond <= 0)
        return;
    advance(builder, call->start);
    if (gw_call_synchronises(call)) {
        gw_task task = new_task(builder, GW_TASK_SYNC, GW_NONE, (uint64_t)call->name);
        task.end = gw_max(call->end, task.start);
        task.first_edge = link.number;
        task.has_recorded_edges = link.is_recorded;
        gw_push(&builder->reading->tasks, task);
        builder->round++;
    } else {
        builder->held_up += beyond;
        if (call->kind != GW_CALL_LAUNCH)
            return;
    }
    builder->active_until = gw_max(builder->active_until, call->end);
}

static int compare_issue(const void *left, const void *right)
{
    const gw_task *a = left, *b = right;
    if (a->issued != b->issued)
        return gw_compare(a->issued, b->issued);
    /* A copy comes before the wait in the call that made it, and a post before its completion. */
    bool a_waits = gw_task_blocks(a) && a->kind != GW_TASK_POST;
    bool b_waits = gw_task_blocks(b) && b->kind != GW_TASK_POST;
    if (a_waits != b_waits)
        return gw_compare(a_waits, b_waits);
    return a->start != b->start ? gw_compare(a->start, b->start) : gw_compare(a->item, b->item);
}

/* Turns the running sums into the time before each task. A long launch is the host's own time,
 * unless the GPU was behind: then a full queue held it up, and would not with a quicker GPU. */
static void measure_host_time(gw_reading *reading)
{
    int64_t free_since = reading->rank->origin, held_up = 0, opaque = 0, gpu_until = GW_NULL;
    GW_EACH (task, &reading->tasks) {
        int64_t held = task->host - held_up, in_mpi = task->opaque - opaque;
        task->host = task->opaque = 0;
        if (!task->launched)
            continue;
        held_up += held;
        opaque += in_mpi;
        int64_t gap = free_since == GW_NULL ? 0 : gw_max(0, task->issued - free_since);
        bool gpu_is_behind = gpu_until > task->issued + gw_policy.queue_gap;
        task->opaque = gw_min(gap, gw_max(0, in_mpi));
        task->host = gw_max(0, gap - task->opaque - (gpu_is_behind ? gw_max(0, held) : 0));
        task->pause = gw_min(task->pause, task->host);
        free_since = gw_max(free_since, gw_task_blocks(task) ? task->end : task->issued);
        gpu_until = gw_task_blocks(task) ? gpu_until : gw_max(gpu_until, task->end);
    }
}

void gw_tasks_end(gw_task_builder *builder)
{
    gw_reading *reading = builder->reading;
    advance(builder, INT64_MAX - 1);
    GW_EACH (work, &builder->lanes)
        close_work(builder, work);
    gw_sort_mostly_sorted(reading->tasks.items, reading->tasks.count, sizeof(gw_task),
                          compare_issue);
    measure_host_time(reading);
    GW_EACH (task, &reading->tasks) {
        int32_t index = (int32_t)(task - reading->tasks.items);
        if (task->kind == GW_TASK_COMMUNICATION)
            reading->intervals.items[task->item].task = index;
        else if (task->kind == GW_TASK_POST)
            reading->parts.items[task->item].post = index;
    }
    free(builder->lanes.items);
    free(builder->posts.items);
    free(builder);
}
