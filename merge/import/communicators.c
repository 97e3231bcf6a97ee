#include "merge/import/communicators.h"

#include "format/operation.h"

enum {
    /* A capture that starts at a set time misses the collectives that each host had already issued,
     * and hosts run ahead of their GPUs by different amounts. */
    MAX_SHIFT = 256,
    LEAST_OVERLAPPING_PERCENT = 90,
};

typedef struct {
    gw_membership *membership;
    const gw_import_window *window;
} party;

static uint64_t hash_of(int64_t a, int64_t b, int64_t c, int64_t d)
{
    return gw_hash_bytes((const int64_t[]){a, b, c, d}, 4 * sizeof(int64_t));
}

uint64_t gw_channel_of(const gw_operation_row *message)
{
    bool sends = message->kind == GW_OP_SEND;
    return hash_of(message->communicator, sends ? message->member : message->peer,
                   sends ? message->peer : message->member, message->tag);
}

static int compare_communicators(const party *a, const party *b)
{
    int order = gw_compare(a->membership->identity, b->membership->identity);
    return order ? order : gw_compare(a->window->series, b->window->series);
}

static int compare_parties(const void *left, const void *right)
{
    const party *a = left, *b = right;
    int order = compare_communicators(a, b);
    return order ? order : gw_compare(a->window->rank, b->window->rank);
}

/* Where the capture missed a communicator's set-up, its members are the ranks that used it, in
 * their order. A peer beyond them shows that some are missing, and then nobody's number is known.
 */
static void number_members(party *parties, int64_t count)
{
    int64_t size = GW_NULL, largest_peer = GW_NULL;
    for (int64_t i = 0; i < count; i++) {
        size = gw_max(size, parties[i].membership->size);
        largest_peer = gw_max(largest_peer, parties[i].membership->largest_peer);
    }
    bool all_here = size == GW_NULL ? largest_peer < count : size == count;
    for (int64_t i = 0; i < count; i++) {
        gw_membership *own = parties[i].membership;
        if (own->identity == GW_IMPORT_UNNAMED_GROUP)
            continue;
        own->size = size == GW_NULL && all_here && count > 1 ? count : size;
        own->member = gw_known_or(own->member, all_here ? i : GW_NULL);
    }
}

/* The percentage of pairs that overlap, if `b` begins `shift` collectives later than `a`; GW_NULL
 * if there are no pairs. */
static int64_t overlapping_percent(const gw_membership *a, const gw_membership *b, int64_t shift)
{
    int64_t pairs = 0, overlapping = 0;
    for (int64_t i = gw_max(0, -shift);
         i < (int64_t)b->collectives.count && i + shift < (int64_t)a->collectives.count; i++) {
        gw_extent x = a->collectives.items[i + shift], y = b->collectives.items[i];
        if (x.first == GW_NULL || y.first == GW_NULL)
            continue;
        pairs++;
        overlapping += x.first <= y.last && y.first <= x.last;
    }
    /* A few pairs at the very edge can overlap by chance. */
    int64_t fewest = gw_min((int64_t)a->collectives.count, (int64_t)b->collectives.count) / 4;
    return pairs == 0 || (shift != 0 && pairs < fewest) ? GW_NULL : 100 * overlapping / pairs;
}

/* On one clock, the parts of a collective overlap, which shows how the two counts line up. */
static bool line_up(const gw_membership *first, gw_membership *other)
{
    if (gw_known_or(overlapping_percent(first, other, 0), 100) >= LEAST_OVERLAPPING_PERCENT)
        return true;
    for (int64_t step = 2; step <= 2 * MAX_SHIFT + 1; step++) {
        other->first_ordinal = step % 2 ? -(step / 2) : step / 2;
        if (overlapping_percent(first, other, other->first_ordinal) >= LEAST_OVERLAPPING_PERCENT)
            return true;
    }
    return false;
}

static bool line_up_all(party *parties, int64_t count)
{
    gw_map firsts = {0}; /* by file */
    bool paired = true;
    for (int64_t i = 0; i < count && paired; i++) {
        uint64_t file = parties[i].window->capture->source->index;
        int64_t first = gw_known_or(gw_map_get(&firsts, file), i);
        gw_map_set(&firsts, file, first);
        paired = line_up(parties[first].membership, parties[i].membership);
    }
    gw_map_free(&firsts);
    return paired;
}

/* Nsight Systems keeps only the send of an MPI_Sendrecv. If all members make as many such calls,
 * and each is sent one message in each, then that is what its own call received. */
static bool pair_exchanges(gw_import_job *job, const party *parties, int64_t count)
{
    const gw_membership *first = parties->membership;
    bool agree = first->size == count;
    for (int64_t i = 0; i < count && agree; i++) {
        const gw_membership *own = parties[i].membership;
        agree = own->exchanges.count == first->exchanges.count && own->member != GW_NULL;
        for (size_t k = 0; k < own->exchanges.count && agree; k++) {
            uint64_t key = hash_of(own->identity, parties->window->series,
                                   own->exchanges.items[k].peer, (int64_t)k);
            agree = gw_map_get(&job->exchanges, key) == GW_NULL &&
                    own->exchanges.items[k].peer < count && own->exchanges.items[k].tag >= 0;
            if (agree)
                gw_map_set(&job->exchanges, key, own->exchanges.items[k].tag << 32 | own->member);
        }
    }
    return agree;
}

static void settle_one(gw_import_job *job, party *parties, int64_t count)
{
    number_members(parties, count);
    bool counted = true, hidden_ends = false;
    for (int64_t i = 0; i < count; i++) {
        counted &= parties[i].membership->from_start;
        hidden_ends |= parties[i].membership->has_hidden_ends;
    }
    bool paired = counted || line_up_all(parties, count);
    bool exchanges_agree = pair_exchanges(job, parties, count);
    for (int64_t i = 0; i < count; i++) {
        gw_membership *own = parties[i].membership;
        own->counted = counted;
        own->doubtful = hidden_ends || !counted;
        own->unpaired = !paired;
        own->exchanges_agree = exchanges_agree;
        if (!paired)
            gw_capture_warn(parties[i].window->capture,
                            "Some collectives do not run at the same times on the ranks that were "
                            "taken for their members, so they stay unmatched.");
    }
}

void gw_communicators_settle(gw_import_job *job)
{
    GW_VEC(party) parties = {0};
    GW_EACH (window, &job->windows) {
        GW_EACH (membership, &window->capture->memberships)
            gw_push(&parties, {membership, window});
        const gw_map *channels = &window->capture->channels;
        for (size_t i = 0; i < channels->capacity; i++)
            if (channels->slots[i].value != GW_NULL)
                gw_add_to_sum(&job->channels,
                              gw_hash_mix(channels->slots[i].key, (uint64_t)window->series),
                              channels->slots[i].value);
    }
    gw_sort(parties.items, parties.count, sizeof *parties.items, compare_parties);
    for (size_t first = 0, last = 0; first < parties.count; first = last) {
        while (last < parties.count &&
               compare_communicators(&parties.items[first], &parties.items[last]) == 0)
            last++;
        settle_one(job, &parties.items[first], (int64_t)(last - first));
    }
    free(parties.items);
}

static bool is_matched(const gw_import_job *job, const gw_import_window *window,
                       const gw_membership *own, const gw_operation_row *row)
{
    if (!gw_operation_is_message(row->kind))
        return !own->unpaired;
    if (row->ordinal >= GW_FIRST_EXCHANGE)
        return own->exchanges_agree;
    uint64_t channel = gw_hash_mix(gw_channel_of(row), (uint64_t)window->series);
    return !own->doubtful || gw_map_get(&job->channels, channel) == 0;
}

bool gw_communicators_give_key(const gw_import_job *job, const gw_import_window *window,
                               gw_operation_row *row, gw_operation_row *receive)
{
    const gw_membership *own = gw_capture_membership(window->capture, row->communicator);
    row->member = own->member;
    if (row->ordinal == GW_NULL || row->member == GW_NULL || !is_matched(job, window, own, row)) {
        row->ordinal = GW_NULL;
        return false;
    }
    row->basis = own->counted ? GW_MATCH_COUNTED : GW_MATCH_ASSUMED;
    row->round = window->series ? window->series : GW_NULL;
    if (!gw_operation_is_message(row->kind))
        row->ordinal += own->first_ordinal;
    if (row->ordinal < GW_FIRST_EXCHANGE)
        return false;
    int64_t sent = gw_map_get(&job->exchanges, hash_of(own->identity, window->series, own->member,
                                                       row->ordinal - GW_FIRST_EXCHANGE));
    *receive = *row;
    receive->kind = GW_OP_RECV;
    receive->peer = sent & UINT32_MAX;
    receive->tag = sent >> 32;
    receive->bytes = GW_NULL;
    return sent != GW_NULL;
}
