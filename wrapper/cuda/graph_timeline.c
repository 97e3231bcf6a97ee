#include "wrapper/cuda/graph_timeline.h"

#include <stdlib.h>

#include "base/map.h"
#include "wrapper/core/recorder.h"

static uint64_t signature_of(const gw_gpu_row *row)
{
    const gw_kernel_row *kernel = &row->kernel;
    int64_t size = row->kind == GW_KERNELS ? kernel->grid_x : row->copy.bytes;
    return gw_hash_mix(gw_hash_mix((uint64_t)kernel->graph_node, (uint64_t)kernel->name),
                       (uint64_t)size);
}

bool gw_graph_timeline_add(gw_graph_timeline *timeline, const gw_gpu_row *row)
{
    if (timeline->count == timeline->capacity) {
        size_t capacity = timeline->capacity * 2 + 16;
        gw_timed_node *grown = reallocarray(timeline->nodes, capacity, sizeof *grown);
        if (!grown)
            return false;
        timeline->nodes = grown;
        timeline->capacity = capacity;
    }
    timeline->start = gw_min(timeline->count ? timeline->start : INT64_MAX, row->kernel.start);
    timeline->end = gw_max(timeline->end, row->kernel.end);
    timeline->kernels += row->kind == GW_KERNELS;
    timeline->signature += signature_of(row);
    timeline->nodes[timeline->count++].row = *row;
    return true;
}

typedef struct {
    int64_t time;
    gw_graph_moment *moment;
    gw_graph_state state;
    int change; /* in the number of nodes that run in that state */
} boundary;

static int compare_times(const void *left, const void *right)
{
    const boundary *a = left, *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

bool gw_graph_timeline_lay_out(gw_graph_timeline *timeline)
{
    boundary *all = calloc(timeline->count, 2 * sizeof *all), *last = all;
    if (!all)
        return false;
    for (gw_timed_node *node = timeline->nodes; node < timeline->nodes + timeline->count; node++) {
        gw_graph_state state = node->row.is_nccl ? GW_GRAPH_IN_NCCL : GW_GRAPH_AT_WORK;
        *last++ = (boundary){node->row.kernel.start, &node->start, state, 1};
        *last++ = (boundary){node->row.kernel.end, &node->end, state, -1};
    }
    qsort(all, (size_t)(last - all), sizeof *all, compare_times);
    int running[GW_GRAPH_STATES] = {0};
    timeline->total = (gw_graph_moment){0};
    for (const boundary *each = all; each < last; each++) {
        gw_graph_state state = running[GW_GRAPH_AT_WORK]   ? GW_GRAPH_AT_WORK
                               : running[GW_GRAPH_IN_NCCL] ? GW_GRAPH_IN_NCCL
                                                           : GW_GRAPH_IDLE;
        timeline->total.in[state] += each > all ? each->time - each[-1].time : 0;
        *each->moment = timeline->total;
        running[each->state] += each->change;
    }
    free(all);
    return true;
}

/* Tracing adds its time between the nodes, and waiting for other ranks lies in NCCL's. So a shorter
 * replay loses its idle time first, and a longer one has waited if it can. */
static void fit(gw_graph_moment total, int64_t length, double factors[GW_GRAPH_STATES])
{
    int64_t excess = length;
    for (gw_graph_state state = 0; state < GW_GRAPH_STATES; state++)
        excess -= total.in[state];
    for (gw_graph_state state = 0; state < GW_GRAPH_STATES; state++) {
        int64_t own = total.in[state];
        bool grows = own > 0 && state != GW_GRAPH_IDLE;
        int64_t change = excess < 0 ? gw_max(excess, -own) : grows ? excess : 0;
        factors[state] = own ? (double)(own + change) / (double)own : 0;
        excess -= change;
    }
}

static int64_t time_at(gw_graph_moment moment, const double factors[GW_GRAPH_STATES])
{
    double time = 0.5;
    for (gw_graph_state state = 0; state < GW_GRAPH_STATES; state++)
        time += (double)moment.in[state] * factors[state];
    return (int64_t)time;
}

/* The one that the model was launched into, if this replay's is another. */
static int64_t replaced_stream(const gw_graph_timeline *timeline, int64_t stream)
{
    for (size_t i = 0; i < timeline->count; i++)
        if (timeline->nodes[i].row.kernel.stream == stream)
            return GW_NULL;
    return timeline->nodes->row.kernel.stream;
}

void gw_graph_timeline_write(const gw_graph_timeline *timeline, int64_t start, int64_t end,
                             int64_t stream, int64_t correlation)
{
    double factors[GW_GRAPH_STATES];
    fit(timeline->total, end - start, factors);
    int64_t replaced = replaced_stream(timeline, stream);
    for (size_t i = 0; i < timeline->count; i++) {
        gw_gpu_row row = timeline->nodes[i].row;
        row.kernel.start = start + time_at(timeline->nodes[i].start, factors);
        row.kernel.end = start + time_at(timeline->nodes[i].end, factors);
        row.kernel.stream = row.kernel.stream == replaced ? stream : row.kernel.stream;
        row.kernel.correlation = correlation;
        *(row.kind == GW_KERNELS ? &row.kernel.estimated : &row.copy.estimated) = 1;
        gw_record_await_room();
        gw_gpu_row_write(&row);
    }
}

void gw_graph_timeline_clear(gw_graph_timeline *timeline)
{
    *timeline = (gw_graph_timeline){.nodes = timeline->nodes, .capacity = timeline->capacity};
}
