/* A setting or a version that the ranks at fault share, and that their peers, who agree, do not. */
#include "analysis/diagnose/detectors.h"

typedef enum {
    NOT_COMPARED,
    PEER,
    AT_FAULT,
} side;

/* The value that more than half of one side's ranks have, if there is one (Boyer and Moore). */
static int64_t majority(const gw_evidence *e, const gw_difference *of, const side *sides,
                        side wanted)
{
    int64_t value = GW_NULL, lead = 0;
    for (size_t rank = 0; rank < e->model->ranks.count; rank++) {
        if (sides[rank] != wanted)
            continue;
        value = lead ? value : of->values[rank];
        lead += of->values[rank] == value ? 1 : -1;
    }
    return value;
}

static bool coincides(const gw_evidence *e, const gw_difference *of, const side *sides,
                      gw_odd_setting *odd)
{
    *odd = (gw_odd_setting){
        .name = of->name, majority(e, of, sides, AT_FAULT), majority(e, of, sides, PEER)};
    if (odd->value == odd->usual ||
        (!of->is_variable && (odd->value == GW_NULL || odd->usual == GW_NULL)))
        return false;
    int64_t counts[AT_FAULT + 1] = {0}, agreeing = 0;
    bool peers_share_a_host = false, peer_has_it = false;
    gw_map hosts = {0};
    for (size_t rank = 0; rank < e->model->ranks.count; rank++) {
        counts[sides[rank]]++;
        if (sides[rank] == AT_FAULT && of->values[rank] == odd->value && !odd->count++)
            odd->rank = (int32_t)rank;
        if (sides[rank] != PEER)
            continue;
        agreeing += of->values[rank] == odd->usual;
        peer_has_it |= of->values[rank] == odd->value;
        peers_share_a_host |= !gw_set_add(&hosts, (uint64_t)e->model->ranks.items[rank].host);
    }
    gw_map_free(&hosts);
    odd->peers = agreeing;
    return !peer_has_it && gw_ratio(agreeing, counts[PEER]) >= gw_policy.nearly_always &&
           gw_ratio(odd->count, counts[AT_FAULT]) >= gw_policy.mostly &&
           (!of->is_placement || peers_share_a_host);
}

/* Ranks of another role may be another program, with settings of its own. */
static void mark_culprits(const gw_culprits *culprits, side *sides)
{
    GW_EACH (group, &culprits->groups->all) {
        bool has_culprit = false;
        GW_EACH (rank, group)
            has_culprit |= culprits->is_culprit[*rank];
        GW_EACH (rank, group)
            if (has_culprit)
                sides[*rank] = culprits->is_culprit[*rank] ? AT_FAULT : PEER;
    }
}

/* The hosts that a finding on the network names. */
static void mark_hosts(const gw_evidence *e, const gw_diagnosis *d, const gw_finding *finding,
                       side *sides)
{
    const gw_rank *ranks = e->model->ranks.items;
    gw_map hosts = {0};
    if (finding->kind == GW_FOUND_SLOW_COMMUNICATOR && finding->network.rank != GW_NONE)
        gw_set_add(&hosts, (uint64_t)ranks[finding->network.rank].host);
    /* A bad cable comes from no setting. */
    GW_EACH (effect, &d->port_effects)
        if (finding->kind == GW_FOUND_SOCKETS && effect->kind == GW_FOUND_SOCKETS)
            gw_set_add(&hosts, (uint64_t)effect->port.host);
    for (size_t rank = 0; hosts.count && rank < e->model->ranks.count; rank++)
        sides[rank] = gw_map_get(&hosts, (uint64_t)ranks[rank].host) == GW_NULL ? PEER : AT_FAULT;
    gw_map_free(&hosts);
}

/* The ways to choose the ranks at fault where links are slow, as bits. */
enum {
    SENDERS = 1,
    RECEIVERS = 2,
    WHOLE_HOSTS = 4,
    WAYS = 8,
};

static uint64_t place_of(const gw_evidence *e, int64_t rank, int way)
{
    return (uint64_t)(way & WHOLE_HOSTS ? e->model->ranks.items[rank].host : rank);
}

/* Returns whether they are few enough: what most ranks share is no oddity. */
static bool mark_link_ends(const gw_evidence *e, int way, side *sides)
{
    const gw_links *links = e->links;
    gw_map places = {0};
    for (const gw_network_link *link = links->all.items; link < links->all.items + links->slow;
         link++) {
        if (links->rank != GW_NONE)
            gw_set_add(&places, place_of(e, links->rank, way));
        if (links->rank == GW_NONE && way & SENDERS)
            gw_set_add(&places, place_of(e, link->relay, way));
        if (links->rank == GW_NONE && way & RECEIVERS && link->receiver != GW_NONE)
            gw_set_add(&places, place_of(e, link->receiver, way));
    }
    size_t count = 0;
    for (size_t rank = 0; rank < e->model->ranks.count; rank++) {
        bool is_end = gw_map_get(&places, place_of(e, (int64_t)rank, way)) != GW_NULL;
        sides[rank] = is_end ? AT_FAULT : PEER;
        count += is_end;
    }
    gw_map_free(&places);
    return count > 0 && 2 * count <= e->model->ranks.count;
}

static void compare_sides(const gw_evidence *e, const side *sides, gw_finding *finding)
{
    gw_odd_setting odd;
    GW_EACH (difference, &e->differences)
        if (coincides(e, difference, sides, &odd) &&
            finding->setting.count++ < GW_COUNT_OF(finding->setting.odd))
            finding->setting.odd[finding->setting.count - 1] = odd;
}

void gw_detect_odd_settings(const gw_evidence *e, gw_diagnosis *d)
{
    gw_finding best = {.kind = GW_FOUND_SETTING};
    GW_EACH (found, &d->findings) {
        if (!e->differences.count || (best.setting.count && found->gain.time <= best.gain.time))
            continue;
        side *sides = gw_allocate(e->model->ranks.count, sizeof *sides);
        gw_finding finding = {GW_FOUND_SETTING,  found->gain,      found->worst,
                              found->worst_task, found->operation, .setting.explains = found->kind};
        if (found->kind == GW_FOUND_SLOW_LINK) {
            for (int way = 0; way < WAYS && !finding.setting.count; way++)
                if (mark_link_ends(e, way, sides))
                    compare_sides(e, sides, &finding);
        } else {
            if (found->kind == GW_FOUND_STRAGGLER)
                mark_culprits(found->late.culprits, sides);
            else
                mark_hosts(e, d, found, sides);
            compare_sides(e, sides, &finding);
        }
        best = finding.setting.count ? finding : best;
        free(sides);
    }
    if (best.setting.count)
        gw_add_finding(d, best);
}
