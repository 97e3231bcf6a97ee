#include "analysis/baseline/peers.h"

#include "analysis/policy.h"

enum {
    /* Finding a rank's role costs a comparison with each sort, so further ones are left apart. */
    MOST_SORTS = 256
};

/* A rank's place in the communication of the judged steps. */
typedef struct {
    uint64_t collectives; /* a bit for each kind and width */
    int32_t partners[2];  /* of its messages */
    size_t partner_count; /* 3 stands for more */
    int64_t operations, as_hub, symmetric;
    int64_t exchanges; /* messages that end together with one in the other direction, or cross it */
    const gw_part *last_message;
    bool sends_first, nccl_messages;
} place;

typedef struct {
    const gw_model *model;
    const gw_steps *steps;
    place *places;
    int32_t *chains; /* union-find: ranks that messages connect */
} survey;

static int32_t *new_sets(size_t count)
{
    int32_t *sets = gw_allocate(count, sizeof *sets);
    for (size_t i = 0; i < count; i++)
        sets[i] = (int32_t)i;
    return sets;
}

static int32_t set_of(int32_t *sets, int64_t rank)
{
    while (sets[rank] != rank)
        rank = sets[rank] = sets[sets[rank]];
    return (int32_t)rank;
}

static void unite(int32_t *sets, int64_t a, int64_t b)
{
    sets[set_of(sets, a)] = set_of(sets, b);
}

gw_groups gw_group_by(int32_t *labels, size_t count)
{
    gw_groups groups = {.of_rank = labels};
    gw_map index = {0};
    for (size_t rank = 0; rank < count; rank++) {
        if (labels[rank] == GW_NONE)
            continue;
        size_t at = gw_map_number(&index, (uint64_t)labels[rank]);
        if (at >= groups.all.count)
            gw_push(&groups.all, {0});
        gw_push(&groups.all.items[at], (int64_t)rank);
        groups.of_rank[rank] = (int32_t)at;
    }
    gw_map_free(&index);
    return groups;
}

static gw_groups list_groups(const gw_steps *steps, int32_t *sets)
{
    int32_t *labels = gw_allocate(steps->rank_count, sizeof *labels);
    for (size_t rank = 0; rank < steps->rank_count; rank++)
        labels[rank] = !steps->closings[rank] ? GW_NONE : sets ? set_of(sets, (int64_t)rank) : 0;
    return gw_group_by(labels, steps->rank_count);
}

static void add_message(survey *s, const gw_interval *interval, const gw_part *part, int32_t other)
{
    place *own = &s->places[interval->rank];
    if (own->partner_count == 0)
        own->sends_first = part->kind == GW_OP_SEND && interval->part_count == 1;
    bool known = false;
    for (size_t i = 0; i < own->partner_count && i < 2; i++)
        known |= own->partners[i] == other;
    if (!known)
        unite(s->chains, interval->rank, other);
    if (!known && own->partner_count < 2)
        own->partners[own->partner_count] = other;
    own->partner_count += !known && own->partner_count < 3;
    own->nccl_messages |= interval->library == GW_LIBRARY_NCCL;
    s->places[other].as_hub++;
}

/* Each was sent before the other had been received, so neither is an answer. */
static bool cross(const gw_model *model, const gw_part *a, const gw_part *b)
{
    const gw_part *send = a->kind == GW_OP_SEND ? a : b, *receive = send == a ? b : a;
    return send->kind == GW_OP_SEND && receive->kind == GW_OP_RECV &&
           send->arrival < model->intervals.items[receive->interval].end &&
           model->parts.items[receive->partner].arrival <
               gw_interval_of(model, send->partner)->end &&
           send->partner_rank == receive->partner_rank;
}

static void add_part(survey *s, const gw_interval *interval, const gw_part *part)
{
    place *own = &s->places[interval->rank];
    int32_t other = part->partner_rank;
    if (part->match == GW_NONE || other == interval->rank)
        return;
    own->operations++;
    if (other != GW_NONE) {
        add_message(s, interval, part, other);
        /* Epochs and partitions serve exchanges that are fixed beforehand, not a master's orders.
         */
        own->symmetric += part->kind != GW_OP_SEND && part->kind != GW_OP_RECV;
        own->exchanges += part->kind != gw_first_part(s->model, interval)->kind ||
                          (own->last_message && cross(s->model, own->last_message, part));
        own->last_message = part;
    } else if (!gw_operation_is_message(part->kind)) {
        size_t width = gw_match_size(s->model, (size_t)part->match);
        own->collectives |= UINT64_C(1)
                            << gw_hash_mix(part->kind * 256U + interval->library, width) % 64;
        own->as_hub += part->is_root ? (int64_t)width - 1 : 0;
        own->symmetric += part->root == GW_NONE;
    }
}

/* Nearly all of the others' operations are with it. Of two or three ranks that holds for any that
 * exchange messages, so there a collective among equals speaks against it, as does sending and
 * receiving at once, or more talk in a step than an order and an answer for each worker. */
static int32_t find_master(const survey *s, const gw_ledger *ledger, const gw_numbers *ranks)
{
    int64_t operations = 0, least = *ranks->items;
    gw_numbers work = {0};
    GW_EACH (rank, ranks) {
        operations += s->places[*rank].operations;
        least = ledger->ranks[*rank].own < ledger->ranks[least].own ? *rank : least;
        gw_push(&work, ledger->ranks[*rank].own);
    }
    int64_t usual = gw_select(work.items, work.count, work.count / 2);
    free(work.items);
    bool all_exchange = true;
    GW_EACH (rank, ranks)
        all_exchange &= gw_ratio(2 * s->places[*rank].exchanges, s->places[*rank].operations) >=
                        gw_policy.mostly;
    const place *hub = &s->places[least];
    int64_t orders_and_answers = 2 * (int64_t)((ranks->count - 1) * (s->steps->judged_count + 1));
    bool may_be_equals = hub->symmetric > 0 || all_exchange || hub->operations > orders_and_answers;
    bool is_master =
        gw_ratio(ledger->ranks[least].own, usual) < gw_policy.idle_master &&
        gw_ratio(hub->as_hub, operations - hub->operations) >= gw_policy.nearly_always &&
        (ranks->count > 3 || !may_be_equals);
    return is_master ? (int32_t)least : GW_NONE;
}

static void unite_like_ranks(const survey *s, const gw_numbers *ranks, int32_t master,
                             int32_t *roles)
{
    gw_numbers sorts = {0};
    gw_map firsts = {0};
    GW_EACH (rank, ranks) {
        int64_t program = s->model->ranks.items[*rank].program;
        uint64_t own = s->places[*rank].collectives, key = gw_hash_mix(own, (uint64_t)program);
        if (*rank == master)
            continue;
        if (gw_map_get(&firsts, key) != GW_NULL) {
            unite(roles, *rank, gw_map_get(&firsts, key));
            continue;
        }
        gw_map_set(&firsts, key, *rank);
        /* A rank that does what another does and more, as a node's leader may, is its peer. */
        GW_EACH (other, &sorts) {
            uint64_t theirs = s->places[*other].collectives, both = own & theirs;
            if (s->model->ranks.items[*other].program == program && (both == own || both == theirs))
                unite(roles, *rank, *other);
        }
        if (sorts.count < MOST_SORTS)
            gw_push(&sorts, *rank);
    }
    gw_map_free(&firsts);
    free(sorts.items);
}

/* The stages of a chain are peers. It is a pipeline if work enters it at one end, where a halo
 * exchange goes both ways at once. */
static void unite_stages(survey *s, gw_peers *peers, int32_t *roles)
{
    gw_groups chains = list_groups(s->steps, s->chains);
    GW_EACH (chain, &chains.all) {
        size_t heads = 0, ends = 0;
        bool is_line = chain->count > 1, nccl = false;
        GW_EACH (rank, chain) {
            const place *own = &s->places[*rank];
            is_line &= own->partner_count <= 2 && *rank != peers->master &&
                       s->model->ranks.items[*rank].program ==
                           s->model->ranks.items[*chain->items].program;
            heads += own->sends_first;
            ends += own->partner_count == 1;
            nccl |= own->nccl_messages;
        }
        GW_EACH (rank, chain)
            if (is_line)
                unite(roles, *rank, *chain->items);
        peers->has_pipeline |= is_line && heads == 1 && (nccl || (chain->count > 2 && ends == 2));
        free(chain->items);
    }
    free(chains.all.items);
    free(chains.of_rank);
}

/* A communicator with one rank from each of several chains joins replicas. */
static bool unite_replicas(survey *s, const gw_groups *roles, int32_t *replicas)
{
    bool found = false;
    for (size_t id = 0; id < s->model->communicator_count; id++) {
        const gw_numbers *members = &s->model->members[id];
        gw_map chains = {0};
        bool across = members->count > 1;
        GW_EACH (rank, members)
            across = across && s->places[*rank].partner_count > 0 && s->places[*rank].collectives &&
                     roles->of_rank[*rank] == roles->of_rank[*members->items] &&
                     gw_set_add(&chains, (uint64_t)set_of(s->chains, *rank));
        gw_map_free(&chains);
        GW_EACH (rank, members)
            if (across)
                unite(replicas, *rank, *members->items);
        found |= across;
    }
    return found;
}

gw_peers gw_find_peers(const gw_model *model, const gw_steps *steps, const gw_ledger *ledger)
{
    size_t count = model->ranks.count;
    survey s = {model, steps, gw_allocate(count, sizeof *s.places), new_sets(count)};
    GW_EACH (interval, &model->intervals)
        if (interval->matched && gw_task_is_judged(steps, interval->task) &&
            gw_interval_is_traffic(model, interval))
            GW_EACH_PART (part, model, interval)
                add_part(&s, interval, part);

    gw_peers peers = {.everyone = list_groups(steps, NULL), .master = GW_NONE};
    int32_t *roles = new_sets(count), *replicas = new_sets(count);
    GW_EACH (ranks, &peers.everyone.all) {
        peers.master = find_master(&s, ledger, ranks);
        unite_like_ranks(&s, ranks, peers.master, roles);
    }
    unite_stages(&s, &peers, roles);
    peers.roles = list_groups(steps, roles);
    peers.has_replicas = unite_replicas(&s, &peers.roles, replicas);
    peers.replicas = list_groups(steps, peers.has_replicas ? replicas : roles);
    free(roles);
    free(replicas);
    free(s.chains);
    free(s.places);
    return peers;
}

void gw_peers_free(gw_peers *peers)
{
    gw_groups *each[] = {&peers->roles, &peers->replicas, &peers->everyone};
    for (size_t i = 0; i < GW_COUNT_OF(each); i++) {
        GW_EACH (group, &each[i]->all)
            free(group->items);
        free(each[i]->all.items);
        free(each[i]->of_rank);
    }
}
