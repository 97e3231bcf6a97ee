/* The host's own pace. A host that launches ahead of its GPU hides its work behind the GPU's waits,
 * so a replay that removes those waits must not let the GPU overtake it. */
#include "analysis/graph/graph.h"

/* A launch that takes longer than this was held up by a full queue. */
enum {
    LAUNCH_NS = 20000
};

typedef struct {
    gw_cursor *calls;
    const gw_cuda_call_row *call; /* the first that is not yet counted */
    gw_numbers ends;              /* of the rank's intervals, sorted */
    int64_t free_since;           /* the end of the calls so far */
} host;

/* The host's work up to the last call that began by `until`. A gap between calls counts only from
 * the last end of an interval in it: until then the host may have been polling for that. */
static int64_t work_until(host *h, int64_t until)
{
    int64_t work = 0;
    for (; h->call && h->call->start <= until; h->call = gw_cursor_next(h->calls)) {
        const gw_cuda_call_row *call = h->call;
        if (call->start == GW_NULL || call->end < call->start)
            continue;
        size_t ended = gw_count_below(h->ends.items, h->ends.count, call->start);
        int64_t since = gw_max(h->free_since, ended ? h->ends.items[ended - 1] : GW_NULL);
        if (since != GW_NULL)
            work += gw_max(0, call->start - since);
        if (call->kind == GW_CALL_LAUNCH)
            work += gw_min(call->end - call->start, LAUNCH_NS);
        h->free_since = gw_max(h->free_since, call->end);
    }
    return work;
}

gw_status gw_graph_find_host_work(gw_graph *graph, const gw_input *input, size_t rank)
{
    const gw_lane *lane = &graph->lanes[rank];
    if (lane->totals.nccl_operations == 0)
        return GW_OK;

    host h = {.free_since = GW_NULL};
    GW_EACH_INTERVAL (interval, graph, lane)
        gw_push(&h.ends, interval->end);
    gw_sort_numbers(h.ends.items, h.ends.count);
    h.calls = gw_input_cursor(input, GW_CUDA_CALLS, rank,
                              GW_WITH(gw_cuda_call_row, start) | GW_WITH(gw_cuda_call_row, end) |
                                  GW_WITH(gw_cuda_call_row, kind));
    h.call = gw_cursor_next(h.calls);

    int64_t last_posted = GW_NULL;
    GW_EACH_INTERVAL (interval, graph, lane) {
        if (interval->library != GW_LIBRARY_NCCL || interval->posted <= last_posted)
            continue;
        int64_t work = work_until(&h, interval->posted);
        interval->host_work =
            last_posted == GW_NULL ? 0 : gw_min(work, interval->posted - last_posted);
        last_posted = interval->posted;
    }
    free(h.ends.items);
    return gw_cursor_close(h.calls);
}
