/* Why the worst ranks are late: what each did in its late steps, beside a few of its peers. */
#include "analysis/tables/cause.h"
#include "base/parallel.h"

enum {
    EXPLAINED = 4, /* culprits; each costs a pass over its peers' events */
    PEERS = 5,
    MOST_GAPS = 1 << 20,
};
/* More launches, blocks or bytes than the peers by this factor is more work. */
static const double MORE = 1.1;

typedef struct {
    const gw_study *study;
    bool *late;    /* for each step */
    gw_map places; /* if not empty, only these units of those steps count */
    gw_conduct ranks[1 + PEERS];
    size_t count;
} inquiry;

static size_t find_late_steps(inquiry *q, size_t rank)
{
    const gw_graph *graph = &q->study->graph;
    int64_t *excess = gw_allocate(graph->steps.count + 1, sizeof *excess);
    gw_add_step_excess(&graph->lanes[rank], excess);
    size_t count = 0;
    for (size_t step = 0; step < graph->steps.count; step++)
        count += q->late[step] = gw_is_late(&q->study->judgement.steps[step], excess[step]);
    /* A lesser culprit may always be overshadowed, and is then judged wherever it has excess. */
    bool overshadowed = count == 0;
    for (size_t step = 0; step < graph->steps.count && overshadowed; step++)
        count += q->late[step] = excess[step] > 0;
    free(excess);
    return count;
}

/* Peers spread evenly over the role, and no culprits where there are others. */
static void choose_peers(inquiry *q, size_t culprit)
{
    const gw_graph *graph = &q->study->graph;
    gw_numbers peers = {0};
    for (int culprits_too = 0; culprits_too <= 1 && peers.count == 0; culprits_too++)
        for (size_t rank = 0; rank < graph->rank_count; rank++)
            if (rank != culprit && graph->lanes[rank].stepping &&
                graph->lanes[rank].role == graph->lanes[culprit].role &&
                (culprits_too || !q->study->judgement.ranks[rank].culprit))
                gw_push(&peers, (int64_t)rank);
    size_t taken = peers.count < PEERS ? peers.count : PEERS;
    q->ranks[q->count++].rank = culprit;
    for (size_t i = 0; i < taken; i++)
        q->ranks[q->count++].rank = (size_t)peers.items[i * peers.count / taken];
    free(peers.items);
}

/* A unit's step, and its number in that. */
static uint64_t place_of(const gw_node *node, uint64_t so_far)
{
    return so_far >> 32 == node->step ? so_far : (uint64_t)node->step << 32;
}

/* Narrows the inquiry to the units in which the culprit is cut. */
static void find_places(inquiry *q)
{
    uint64_t place = 0;
    GW_EACH (node, &q->study->graph.lanes[q->ranks[0].rank].nodes) {
        place = place_of(node, place);
        if (node->cut > 0 && node->cut * 20 >= node->work)
            gw_map_set(&q->places, place, true);
        place += gw_node_ends_unit(node);
    }
}

/* The rank's own time in the late steps. */
static void find_own_time(const inquiry *q, gw_conduct *conduct, gw_stretches *own)
{
    int64_t since = q->study->graph.lanes[conduct->rank].origin;
    uint64_t place = 0;
    GW_EACH (node, &q->study->graph.lanes[conduct->rank].nodes) {
        if (!gw_node_is_on_lane(node))
            continue;
        place = place_of(node, place);
        if (q->late[node->step] && since != GW_NULL &&
            (q->places.count == 0 || gw_map_get(&q->places, place) != GW_NULL)) {
            gw_stretches_add(own, since, since + node->own);
            conduct->gap += node->work;
        }
        place += gw_node_ends_unit(node);
        since = node->time;
    }
}

static void note_gap(gw_conduct *conduct, const gw_stretches *own, int64_t start, int64_t end)
{
    for (size_t i = gw_stretches_find(own, start);
         i < own->count && own->items[i].start < end && conduct->gaps.count < MOST_GAPS; i++)
        gw_stretches_add(&conduct->gaps, gw_max(start, own->items[i].start),
                         gw_min(end, own->items[i].end));
}

static gw_status observe(void *context, size_t index)
{
    inquiry *q = context;
    gw_conduct *conduct = &q->ranks[index];
    gw_stretches own = {0};
    find_own_time(q, conduct, &own);

    gw_cover busy = GW_EMPTY_COVER;
    gw_activities stream;
    gw_activities_open(&stream, &q->study->input, conduct->rank, true);
    for (gw_activity activity; gw_activities_next(&stream, &activity);) {
        if (activity.doing != GW_DOING_COMPUTE && activity.doing != GW_DOING_COPY)
            continue;
        if (activity.start > busy.end)
            note_gap(conduct, &own, busy.end, activity.start);
        int64_t added = gw_cover_add(&busy, activity.start, activity.end);
        conduct->gap -= gw_stretches_overlap(&own, activity.end - added, activity.end);
        int64_t time = gw_stretches_overlap(&own, activity.start, activity.end);
        if (time > 0)
            gw_tallies_add(&conduct->work, &activity, time);
    }
    note_gap(conduct, &own, busy.end, INT64_MAX);
    free(own.items);
    return gw_activities_close(&stream);
}

/* The peers' medians for a name. */
static gw_tally usual_tally(const inquiry *q, int64_t name)
{
    int64_t counts[PEERS], times[PEERS], amounts[PEERS];
    size_t peers = q->count - 1;
    for (size_t i = 0; i < peers; i++) {
        gw_tally tally = gw_tallies_get(&q->ranks[i + 1].work, name);
        counts[i] = tally.count;
        times[i] = tally.time;
        amounts[i] = tally.amount;
    }
    return (gw_tally){.count = gw_median(counts, peers),
                      .time = gw_median(times, peers),
                      .amount = gw_median(amounts, peers)};
}

/* How much longer the culprit spends on one kind of work, and the name that adds the most. */
static int64_t excess_in(const inquiry *q, gw_doing doing, const gw_tally **top)
{
    int64_t totals[1 + PEERS] = {0}, most = INT64_MIN;
    for (size_t i = 0; i < q->count; i++)
        GW_EACH (tally, &q->ranks[i].work.all)
            totals[i] += tally->doing == doing ? tally->time : 0;
    GW_EACH (tally, &q->ranks[0].work.all) {
        int64_t beyond = tally->time - usual_tally(q, tally->name).time;
        if (tally->doing == doing && beyond > most) {
            most = beyond;
            *top = tally;
        }
    }
    return totals[0] - gw_median(totals + 1, q->count - 1);
}

static void explain_work(const inquiry *q, const gw_tally *own, int64_t excess,
                         gw_culprit_result *row)
{
    int64_t all = 0;
    GW_EACH (tally, &q->ranks[0].work.all)
        all += tally->doing == own->doing ? tally->time : 0;
    gw_tally usual = usual_tally(q, own->name);
    bool is_copy = own->doing == GW_DOING_COPY;
    double launches = gw_ratio(own->count, usual.count);
    double size = gw_ratio(own->amount, usual.amount) / launches;
    const char *reason = "slower";
    if (usual.count == 0) {
        reason = "only_here";
    } else if (launches >= MORE && !(size > launches)) {
        reason = "more_launches";
        row->factor = launches;
    } else if (size >= MORE) {
        reason = is_copy ? "more_bytes" : "larger_grid";
        row->factor = size;
    }
    row->cause = gw_copy_text(is_copy ? "copy" : "kernel");
    row->reason = gw_copy_text(reason);
    row->name = gw_study_text(q->study, own->name);
    row->share = fmin(1, gw_ratio(own->time - usual.time, excess));
    row->overall = gw_ratio(all, all - excess);
    row->time_ns = own->time / row->late_steps;
    row->peer_time_ns = usual.time / row->late_steps;
}

static gw_status explain(const inquiry *q, gw_culprit_result *row)
{
    const gw_tally *kernel = NULL, *copy = NULL;
    int64_t in_kernels = excess_in(q, GW_DOING_COMPUTE, &kernel);
    int64_t in_copies = excess_in(q, GW_DOING_COPY, &copy);
    int64_t gaps[PEERS];
    for (size_t i = 1; i < q->count; i++)
        gaps[i - 1] = q->ranks[i].gap;
    int64_t usual_gap = gw_median(gaps, q->count - 1), on_host = q->ranks[0].gap - usual_gap;

    if (kernel && in_kernels >= in_copies && in_kernels >= on_host) {
        explain_work(q, kernel, in_kernels, row);
        return gw_explain_throttling(q->study, q->ranks, q->count, q->late, row);
    }
    if (copy && in_copies >= on_host) {
        explain_work(q, copy, in_copies, row);
        return GW_OK;
    }
    row->cause = gw_copy_text("host");
    row->time_ns = q->ranks[0].gap / row->late_steps;
    row->peer_time_ns = usual_gap / row->late_steps;
    return gw_explain_host_gap(q->study, q->ranks, q->count, on_host, row);
}

static void forget(inquiry *q)
{
    for (gw_conduct *conduct = q->ranks; conduct < q->ranks + q->count; conduct++) {
        gw_tallies_free(&conduct->work);
        free(conduct->gaps.items);
    }
}

/* A rank that is late in one part of a step and early in another shows nothing in its total. */
static bool shows_in_totals(const inquiry *q)
{
    int64_t totals[1 + PEERS] = {0}, cut = 0;
    for (size_t i = 0; i < q->count; i++) {
        GW_EACH (node, &q->study->graph.lanes[q->ranks[i].rank].nodes) {
            totals[i] += q->late[node->step] ? node->work : 0;
            cut += i == 0 && q->late[node->step] ? node->cut : 0;
        }
    }
    return (totals[0] - gw_median(totals + 1, q->count - 1)) * 2 >= cut;
}

static gw_status add_culprit(gw_study *study, size_t rank)
{
    inquiry q = {study, .late = gw_allocate(study->graph.steps.count + 1, sizeof *q.late)};
    gw_culprit_result *row = gw_result_add(study->results, GW_R_CULPRITS);
    int64_t time = study->judgement.ranks[rank].time_if_fixed;
    row->rank = gw_input_number(&study->input, rank);
    row->speedup = time == GW_NULL ? NAN : gw_speedup(&study->judgement, time);
    row->late_steps = (int64_t)find_late_steps(&q, rank);
    choose_peers(&q, rank);

    gw_status status = GW_OK;
    if (row->late_steps > 0 && q.count > 1) {
        if (!shows_in_totals(&q))
            find_places(&q);
        status = gw_parallel_try(q.count, observe, &q);
        if (status == GW_OK)
            status = explain(&q, row);
    }
    forget(&q);
    gw_map_free(&q.places);
    free(q.late);
    return status;
}

gw_status gw_tabulate_culprits(gw_study *study)
{
    gw_status status = GW_OK;
    for (size_t i = 0; i < study->judgement.culprit_count && i < EXPLAINED && status == GW_OK; i++)
        status = add_culprit(study, (size_t)study->judgement.by_gain[i]);
    return status;
}
