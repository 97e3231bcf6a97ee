/* Builds a rank's lane in one sweep over its activities. The nodes are laid out first, and the
 * sweep notes at each how busy the rank has been until then. */
#include "analysis/graph/graph.h"
#include "analysis/graph/totals.h"

enum {
    /* With less compute than this beside it, an interval is not overlapped. */
    OVERLAP_NS = 20000,
    /* An overlapped interval that ends in a shorter pause than this has not blocked the rank: the
     * pause is one between two launches. */
    PAUSE_NS = 100000,
};

typedef struct {
    gw_node node;
    int64_t busy_until; /* the end of the rank's own GPU work that had started by then */
    int64_t computed;   /* compute so far */
    int64_t opaque;     /* time so far in communication that is no interval */
} probe;

typedef struct {
    gw_graph *graph;
    gw_lane *lane;
    GW_VEC(probe) probes;
    size_t reached;      /* probes before this one have been passed */
    gw_numbers carriers; /* sorted keys of the activities that are intervals */
    gw_map work_streams; /* streams that have run a compute kernel */
    gw_cover compute, busy, busy_or_opaque;
    int32_t next_queued; /* no queued interval before this one still lacks its READY */
    int32_t next_posted; /* the first interval posted after the latest launch */
    GW_VEC(probe) ready;
    int64_t last_arrival; /* the time of the latest ENTER or READY */
} sweep;

static int compare_probes(const void *left, const void *right)
{
    const gw_node *a = left, *b = right;
    if (a->time != b->time)
        return gw_compare(a->time, b->time);
    return a->type != b->type ? gw_compare(a->type, b->type) : gw_compare(a->item, b->item);
}

static int64_t carrier_key(bool is_mpi, int64_t row)
{
    return row * 2 + is_mpi;
}

static void lay_out(sweep *s)
{
    gw_graph *graph = s->graph;
    GW_EACH_INTERVAL (interval, graph, s->lane) {
        int32_t index = (int32_t)(interval - graph->intervals);
        gw_node_type type = interval->queued ? GW_NODE_START : GW_NODE_ENTER;
        gw_push(&s->probes, {.node = {.time = interval->start, .item = index, .type = type}});
        gw_push(&s->probes, {.node = {.time = interval->end, .item = index, .type = GW_NODE_END}});
        GW_EACH_PART (part, graph, interval)
            if (part->arrival < interval->start)
                gw_push(&s->probes, {.node = {.time = part->arrival,
                                              .item = (int32_t)(part - graph->parts),
                                              .type = GW_NODE_POST}});
        gw_push(&s->carriers, carrier_key(interval->library == GW_LIBRARY_MPI, interval->row));
    }
    gw_sort(s->probes.items, s->probes.count, sizeof *s->probes.items, compare_probes);
    gw_sort_numbers(s->carriers.items, s->carriers.count);
}

static int64_t opaque_until(const sweep *s, int64_t time)
{
    return gw_cover_until(&s->busy_or_opaque, time) - gw_cover_until(&s->busy, time);
}

/* The first queued interval that still lacks its READY, or NULL. */
static const gw_interval *awaiting_ready(sweep *s)
{
    int32_t end = s->lane->first_interval + s->lane->interval_count;
    while (s->next_queued < end && !s->graph->intervals[s->next_queued].queued)
        s->next_queued++;
    return s->next_queued < end ? &s->graph->intervals[s->next_queued] : NULL;
}

/* A queued interval was ready when the work launched before it had ended: at the latest `now`. */
static void mark_ready(sweep *s, int64_t now)
{
    s->last_arrival = gw_max(s->last_arrival, gw_min(now, s->busy.end));
    gw_push(&s->ready, {{.time = s->last_arrival, .item = s->next_queued++, .type = GW_NODE_READY},
                        s->busy.end,
                        gw_cover_until(&s->compute, now),
                        opaque_until(s, now)});
}

static void pass_probes(sweep *s, int64_t until)
{
    for (; s->reached < s->probes.count && s->probes.items[s->reached].node.time <= until;
         s->reached++) {
        probe *at = &s->probes.items[s->reached];
        int64_t time = at->node.time;
        at->busy_until = s->busy.end;
        at->computed = gw_cover_until(&s->compute, time);
        at->opaque = opaque_until(s, time);
        if (at->node.type == GW_NODE_POST)
            continue;

        gw_interval *interval = &s->graph->intervals[at->node.item];
        int64_t not_computing = time - at->computed;
        interval->exposed += at->node.type == GW_NODE_END ? not_computing : -not_computing;
        if (at->node.type == GW_NODE_ENTER)
            s->last_arrival = time;
        else if (at->node.type == GW_NODE_START && awaiting_ready(s) == interval)
            mark_ready(s, time);
    }
}

/* Work launched after a queued interval has begun, so the work launched before it has ended. */
static void pass_launch(sweep *s, const gw_activity *kernel)
{
    const gw_interval *queued;
    while (kernel->issued < kernel->start && (queued = awaiting_ready(s)) &&
           queued->posted < kernel->issued) {
        const gw_interval *ahead = &s->graph->intervals[queued->previous];
        if (!ahead->queued && ahead->start > kernel->start)
            return;
        mark_ready(s, kernel->start);
    }
}

/* Kernels mostly start in the order of their launches, so the search moves only forwards. */
static void note_lead_in(sweep *s, const gw_activity *kernel)
{
    gw_interval *intervals = s->graph->intervals;
    int32_t end = s->lane->first_interval + s->lane->interval_count;
    while (s->next_posted < end && intervals[s->next_posted].posted < kernel->issued)
        s->next_posted++;
    if (s->next_posted < end && intervals[s->next_posted].lead_in == 0)
        intervals[s->next_posted].lead_in = (uint32_t)kernel->name + 1;
}

static bool is_carrier(const sweep *s, const gw_activity *activity)
{
    int64_t key = carrier_key(activity->doing == GW_DOING_MPI, activity->row);
    size_t at = gw_count_below(s->carriers.items, s->carriers.count, key);
    return at < s->carriers.count && s->carriers.items[at] == key;
}

static void add_activity(sweep *s, const gw_activity *activity)
{
    pass_probes(s, activity->start);
    if (activity->doing == GW_DOING_COMPUTE) {
        pass_launch(s, activity);
        note_lead_in(s, activity);
        gw_map_set(&s->work_streams, (uint64_t)activity->stream, true);
        gw_cover_add(&s->compute, activity->start, activity->end);
    } else if (activity->doing == GW_DOING_COPY) {
        /* A copy on a stream of its own, such as a prefetch, is no sign that the rank goes on. */
        if (gw_map_get(&s->work_streams, (uint64_t)activity->stream) == GW_NULL)
            return;
    } else {
        if (!is_carrier(s, activity))
            gw_cover_add(&s->busy_or_opaque, activity->start, activity->end);
        return;
    }
    gw_cover_add(&s->busy, activity->start, activity->end);
    gw_cover_add(&s->busy_or_opaque, activity->start, activity->end);
}

/* Decides whether the rank was blocked on an interval that ends, and returns since when. */
static int64_t decide_join(gw_interval *interval, probe *end)
{
    int64_t idle_from = gw_max(end->busy_until, interval->start);
    int64_t pause = interval->end - idle_from;
    interval->overlapped =
        interval->end - interval->start - interval->exposed >= OVERLAP_NS || pause <= 0;
    if (!interval->overlapped || pause >= PAUSE_NS)
        end->node.type = GW_NODE_JOIN;
    return idle_from;
}

static void weigh_edges(sweep *s)
{
    GW_EACH (ready, &s->ready)
        gw_push(&s->probes, *ready);
    if (s->ready.count)
        gw_sort(s->probes.items, s->probes.count, sizeof *s->probes.items, compare_probes);

    s->lane->nodes.items = gw_allocate(s->probes.count, sizeof(gw_node));
    s->lane->nodes.capacity = s->probes.count;
    const probe origin = {.node.time = s->lane->origin};
    const probe *before = s->lane->origin == GW_NULL ? NULL : &origin;
    GW_EACH (at, &s->probes) {
        gw_node *node = &at->node;
        int64_t own_until = node->time;
        if (node->type == GW_NODE_END)
            own_until = decide_join(&s->graph->intervals[node->item], at);
        if (gw_node_is_on_lane(node)) {
            before = before ? before : at;
            node->own = gw_max(0, own_until - before->node.time);
            node->work = gw_max(0, node->own - gw_max(0, at->opaque - before->opaque));
            node->compute = gw_max(0, at->computed - before->computed);
            before = at;
        }
        gw_push(&s->lane->nodes, *node);
    }
}

gw_status gw_graph_build_lane(gw_graph *graph, const gw_input *input, size_t rank)
{
    gw_lane *lane = &graph->lanes[rank];
    sweep s = {.graph = graph,
               .lane = lane,
               .compute = GW_EMPTY_COVER,
               .busy = GW_EMPTY_COVER,
               .busy_or_opaque = GW_EMPTY_COVER,
               .next_queued = lane->first_interval,
               .next_posted = lane->first_interval,
               .last_arrival = INT64_MIN};
    lay_out(&s);

    gw_adding adding = gw_totals_begin(&lane->totals);
    gw_activities stream;
    gw_activities_open(&stream, input, rank, false);
    for (gw_activity activity; gw_activities_next(&stream, &activity);) {
        bool selected = gw_input_selects(input, rank, activity.issued);
        /* A window can open inside the MPI call that is its first. */
        int64_t recorded = activity.doing == GW_DOING_MPI ? activity.end : activity.issued;
        gw_totals_add(&adding, &activity, selected, gw_input_window(input, rank, recorded));
        if (selected && (activity.doing == GW_DOING_COMPUTE || activity.doing == GW_DOING_NCCL))
            gw_tallies_add(&lane->kernels, &activity, activity.end - activity.start);
        add_activity(&s, &activity);
    }
    pass_probes(&s, INT64_MAX);
    weigh_edges(&s);

    free(s.probes.items);
    free(s.ready.items);
    free(s.carriers.items);
    gw_map_free(&s.work_streams);
    return gw_activities_close(&stream);
}
