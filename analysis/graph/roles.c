/* Ranks are peers if they run the same program and mostly the same kernels. Pipeline stages with
 * kernels of their own, and the programs of an MPMD job, are then compared among themselves. */
#include "analysis/graph/graph.h"
#include "format/operation.h"

/* Finding a rank's role costs a comparison with each, so further ranks join the last. */
enum {
    MOST_ROLES = 256
};

/* The share of `lane`'s compute in kernels that `other` runs too; NaN if it has none. */
static double shared_share(const gw_lane *lane, const gw_lane *other)
{
    int64_t shared = 0, all = 0;
    GW_EACH (kernel, &lane->kernels.all) {
        if (kernel->doing != GW_DOING_COMPUTE)
            continue;
        all += kernel->time;
        if (gw_tallies_get(&other->kernels, kernel->name).count)
            shared += kernel->time;
    }
    return gw_ratio(shared, all);
}

/* One side is enough: a rank that does its peers' work and more is a straggler among them. */
static bool are_peers(const gw_lane *a, const gw_lane *b)
{
    if (a->program != b->program)
        return false;
    double in_a = shared_share(a, b), in_b = shared_share(b, a);
    return (isnan(in_a) && isnan(in_b)) || in_a >= 0.75 || in_b >= 0.75;
}

/* A hash of the kinds and sizes of a rank's collectives; 0 if it has none, or sends messages. */
static uint64_t collectives_of(const gw_graph *graph, const gw_lane *lane)
{
    uint64_t hash = 0;
    GW_EACH_INTERVAL (interval, graph, lane) {
        const gw_part *part = gw_first_part(graph, interval);
        if (gw_operation_is_message(part->kind))
            return 0;
        if (interval->steady && interval->library == GW_LIBRARY_NCCL)
            hash += gw_hash_mix(part->kind, (uint64_t)part->bytes);
    }
    return hash ? gw_hash_mix(hash, (uint64_t)lane->program) : 0;
}

/* A replica on another model of GPU runs other kernels, but the same collectives as its peers. */
static void adopt_lone_ranks(gw_graph *graph)
{
    size_t sizes[MOST_ROLES] = {0};
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        sizes[graph->lanes[rank].role]++;
    gw_map roles = {0};
    for (int lone = 0; lone <= 1; lone++) {
        for (gw_lane *lane = graph->lanes; lane < graph->lanes + graph->rank_count; lane++) {
            uint64_t key = (sizes[lane->role] == 1) == lone ? collectives_of(graph, lane) : 0;
            if (key && gw_map_get(&roles, key) == GW_NULL)
                gw_map_set(&roles, key, lane->role);
            else if (key && lone)
                lane->role = (int32_t)gw_map_get(&roles, key);
        }
    }
    gw_map_free(&roles);
}

void gw_graph_find_roles(gw_graph *graph)
{
    const gw_lane *founders[MOST_ROLES];
    int32_t count = 0;
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        gw_lane *lane = &graph->lanes[rank];
        lane->role = 0;
        while (lane->role < count && lane->role < MOST_ROLES - 1 &&
               !are_peers(lane, founders[lane->role]))
            lane->role++;
        if (lane->role == count)
            founders[count++] = lane;
    }
    if (count > 1)
        adopt_lone_ranks(graph);
}
