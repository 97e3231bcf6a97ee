#include "analysis/load/dependencies.h"

#include "analysis/load/dependency_rows.h"
#include "analysis/load/event_edges.h"
#include "analysis/load/streams.h"

struct gw_dependencies {
    gw_reading *reading;
    gw_dependency_rows rows;
    size_t next_row, next_point;
    gw_streams streams;
    gw_graphs graphs;
    gw_event_refs point_events;
    gw_frontier scratch;
    gw_event_edges edges;
    int32_t events;
};

static const gw_lane *describe_lane(const gw_dependencies *d, int32_t lane)
{
    return &d->reading->rank->lanes.items[lane];
}

static bool is_own(const gw_dependencies *d, int32_t lane)
{
    const gw_lane *of = describe_lane(d, lane);
    return gw_input_has_gpu(d->reading->input, d->reading->index, of->process, of->device);
}

gw_status gw_dependencies_read(gw_reading *reading, gw_dependencies **dependencies)
{
    const gw_input *input = reading->input;
    int64_t number = gw_input_number(input, reading->index);
    *dependencies = NULL;
    if (gw_run_rank_rows(input->run, GW_DEPENDENCIES, number).count == 0)
        return GW_OK;
    gw_dependencies *d = *dependencies = gw_allocate(1, sizeof *d);
    d->reading = reading;
    gw_status rows = gw_dependency_rows_read(&d->rows, reading);
    return gw_streams_read(&d->streams, reading) == GW_OK && rows == GW_OK
               ? gw_graphs_read(&d->graphs, input, reading->index)
               : GW_FAILED;
}

void gw_dependencies_end(gw_dependencies *d)
{
    if (!d)
        return;
    gw_resolve_event_edges(&d->edges, d->reading);
    gw_dependency_rows_free(&d->rows);
    gw_streams_free(&d->streams);
    gw_graphs_free(&d->graphs);
    free(d->point_events.items);
    free(d->scratch.events.items);
    free(d->edges.items);
    free(d);
}

static gw_frontier *empty_scratch(gw_dependencies *d)
{
    d->scratch.events.count = 0;
    d->scratch.end = GW_NULL;
    return &d->scratch;
}

static void add_point(gw_frontier *frontier, const gw_dependencies *d, const gw_dependency *row)
{
    GW_EACH_IN (event, d->point_events, row->first_event, row->event_count)
        gw_frontier_add(frontier, *event);
    frontier->end = gw_max(frontier->end, row->end);
}

/* Numbers the next event, which waits for the frontier. */
static gw_link link_to(gw_dependencies *d, const gw_frontier *frontier, int32_t lane)
{
    gw_link link = {d->events += d->events < INT32_MAX, .is_recorded = true};
    GW_EACH (event, &frontier->events) {
        if (event->lane == lane ||
            (lane != GW_NONE && !gw_frontier_add(&d->streams.items[lane].followed, *event)))
            continue;
        gw_streams_await(&d->streams, *event);
        gw_push(&d->edges, {link.number, *event});
        link.begins_task = true;
    }
    if (lane != GW_NONE) {
        gw_stream_state *stream = &d->streams.items[lane];
        link.begins_task |= stream->last_is_awaited;
        stream->last = link.number;
        stream->last_is_awaited = false;
    }
    return link;
}

static void queue(gw_dependencies *d, gw_event_in_flight *event)
{
    gw_frontier *waits = &d->streams.items[event->lane].waits;
    if (!event->is_elsewhere)
        event->link = link_to(d, waits, event->lane);
    waits->events.count = 0;
    waits->end = gw_max(waits->end, event->end);
}

static bool leaves_the_rank(const gw_dependencies *d, const gw_dependency *row)
{
    return row->kind == GW_DEPENDENCY_STREAM &&
           is_own(d, row->lane) != is_own(d, row->point_lane) && row->end != GW_NULL &&
           gw_input_includes(d->reading->input, row->point_time, row->point_time);
}

/* A send takes no time, and a receive lasts until it. */
static void make_message(gw_dependencies *d, const gw_dependency *row, bool sends,
                         gw_event_in_flight *message)
{
    int32_t lane = sends ? row->point_lane : row->lane;
    int64_t issued = sends ? row->point_time : row->time;
    gw_frontier *waits = &d->streams.items[lane].waits;
    int64_t start = gw_max(issued, waits->end), work_end = gw_max(waits->end, row->end);
    int64_t end = gw_max(start, gw_max(row->point_time, row->end)) + 1;
    *message = gw_add_meeting(
        d->reading, (gw_meeting){sends ? GW_OP_SEND : GW_OP_RECV, GW_NULL, row->match, start, end});
    message->issued = issued;
    message->lane = lane;
    queue(d, message);
    waits->end = work_end; /* as the other GPUs see it */
}

static void take_point(gw_dependencies *d, gw_dependency *row)
{
    gw_frontier *frontier = empty_scratch(d);
    const gw_lane *of = describe_lane(d, row->point_lane);
    if (of->number != GW_NULL) {
        gw_stream_use(&d->streams, row->point_lane);
        gw_frontier_add_stream(frontier, &d->streams, row->point_lane);
    }
    for (size_t lane = 0;
         of->number == GW_NULL && lane < d->reading->rank->lanes.count && lane < d->streams.count;
         lane++)
        if (describe_lane(d, (int32_t)lane)->process == of->process &&
            describe_lane(d, (int32_t)lane)->device == of->device)
            gw_frontier_add_stream(frontier, &d->streams, (int32_t)lane);
    row->end = frontier->end;
    row->first_event = (int32_t)d->point_events.count;
    GW_EACH (event, &frontier->events)
        if (d->point_events.count < INT32_MAX)
            gw_push(&d->point_events, *event);
    row->event_count = (int32_t)d->point_events.count - row->first_event;
}

bool gw_dependencies_advance(gw_dependencies *d, int64_t time, gw_event_in_flight *message)
{
    while (d->next_row < d->rows.all.count) {
        gw_dependency *row = &d->rows.all.items[d->next_row];
        const gw_dependency_point *next = &d->rows.points.items[d->next_point];
        bool is_point = d->next_point < d->rows.points.count && next->time <= row->time;
        if ((is_point ? next->time : row->time) > time)
            break;
        if (is_point) {
            row = &d->rows.all.items[d->rows.points.items[d->next_point++].row];
            take_point(d, row);
        } else {
            d->next_row++;
        }
        if (row->kind != GW_DEPENDENCY_STREAM)
            continue;
        if (!is_point)
            gw_stream_use(&d->streams, row->lane);
        if (leaves_the_rank(d, row) && is_own(d, row->point_lane) == is_point) {
            make_message(d, row, is_point, message);
            return true;
        }
        if (!is_point)
            add_point(&d->streams.items[row->lane].waits, d, row);
    }
    return false;
}

static const gw_dependency *launch_of(const gw_dependencies *d, const gw_event_in_flight *event)
{
    if (event->graph_node == GW_NULL || !event->launched)
        return NULL;
    return gw_dependency_of_call(&d->rows, GW_DEPENDENCY_GRAPH,
                                 describe_lane(d, event->lane)->process, event->correlation,
                                 (gw_stretch){event->launch, event->start});
}

static const gw_dependency *wait_of(const gw_dependencies *d, const gw_cuda_call_row *call)
{
    if (call->kind != GW_CALL_SYNC)
        return NULL;
    return gw_dependency_of_call(&d->rows, GW_DEPENDENCY_HOST, call->process, call->correlation,
                                 (gw_stretch){call->start, call->end});
}

int64_t gw_dependencies_time_of_event(const gw_dependencies *d, const gw_event_in_flight *event)
{
    const gw_dependency *launch = launch_of(d, event);
    return launch ? launch->time : event->launched ? event->launch : GW_NULL;
}

int64_t gw_dependencies_time_of_call(const gw_dependencies *d, const gw_cuda_call_row *call)
{
    const gw_dependency *wait = wait_of(d, call);
    return wait ? wait->time : call->start;
}

/* What follows the launch in its stream waits for every node. */
static void add_node(gw_dependencies *d, const gw_dependency *launch, gw_event_in_flight *event)
{
    gw_frontier *after = &d->streams.items[launch->lane].waits;
    after->end = gw_max(after->end, event->end);
    if (event->is_elsewhere)
        return;
    size_t serial = (size_t)(launch - d->rows.all.items) + 1;
    gw_stream_state *stream = &d->streams.items[event->lane];
    gw_graph_node *node =
        gw_graphs_find(&d->graphs, describe_lane(d, event->lane)->process, event->graph_node);
    gw_frontier *awaited = empty_scratch(d);
    bool branches = node && !gw_graphs_only_follows(&d->graphs, node, serial,
                                                    (gw_event_ref){event->lane, stream->last});
    if (branches ? gw_graphs_list_awaited(&d->graphs, node, serial, &awaited->events)
                 : stream->launch != serial)
        add_point(awaited, d, launch);
    stream->launch = serial;
    event->link = link_to(d, awaited, event->lane);
    event->link.begins_task |= branches;
    event->link.is_recorded = node != NULL;
    gw_event_ref own = {event->lane, event->link.number};
    gw_frontier_add(after, own);
    if (node) {
        node->event = own;
        node->launch = serial;
    }
}

void gw_dependencies_add_event(gw_dependencies *d, gw_event_in_flight *event)
{
    if (event->doing == GW_DOING_MPI)
        return;
    gw_stream_at(&d->streams, event->lane);
    const gw_dependency *launch = launch_of(d, event);
    if (launch) {
        add_node(d, launch, event);
        return;
    }
    gw_stream_use(&d->streams, event->lane);
    queue(d, event);
    event->link.is_recorded &= event->launched && event->graph_node == GW_NULL;
}

gw_awaited gw_dependencies_add_call(gw_dependencies *d, const gw_cuda_call_row *call)
{
    const gw_dependency *wait = wait_of(d, call);
    if (!wait)
        return (gw_awaited){.end = GW_NULL};
    gw_frontier *awaited = empty_scratch(d);
    add_point(awaited, d, wait);
    return (gw_awaited){link_to(d, awaited, GW_NONE), !is_own(d, wait->point_lane), wait->end};
}
