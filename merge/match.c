#include "merge/match.h"

#include <string.h>

#include "format/operation.h"

enum {
    NEIGHBOUR_BITS = 4
};

static int32_t narrow(int64_t value)
{
    return value >= 0 && value <= INT32_MAX ? (int32_t)value : -1;
}

bool gw_match_describe(const gw_operation_row *row, gw_match_part *part)
{
    bool is_message = gw_operation_is_message(row->kind), sends = gw_operation_sends(row->kind);
    int32_t member = narrow(row->member), peer = narrow(row->peer);
    *part = (gw_match_part){
        .key = {row->communicator, row->ordinal, gw_known_or(row->round, 0), 0, -1, -1},
        .bytes = row->bytes,
        .kind =
            (uint64_t)row->kind < gw_operation_kind_enum.count ? (uint8_t)row->kind : GW_OP_UNKNOWN,
        .process = (int32_t)row->process};
    /* An MPI receive may offer more room than is sent, and the `v` collectives differ by design. */
    if (is_message) {
        part->key.tag = narrow(row->tag);
        part->key.sender = sends ? member : peer;
        part->key.receiver = sends ? peer : member;
        part->must_agree_on_size = row->library == GW_LIBRARY_NCCL;
    } else {
        part->member = member;
        part->root = peer;
        part->must_agree_on_size = gw_operation_order(row->kind, GW_NULL) != GW_ORDER_NONE;
    }
    return row->communicator != GW_NULL && row->ordinal != GW_NULL &&
           (!is_message || (member >= 0 && peer >= 0));
}

static uint64_t hash_of(const gw_match_key *key, unsigned dropped_bits)
{
    uint64_t ends = (uint64_t)(uint32_t)key->sender << 32 | (uint32_t)key->receiver;
    uint64_t counts = ((uint64_t)key->ordinal >> dropped_bits) +
                      ((uint64_t)key->round >> dropped_bits) * 0xc2b2ae3d27d4eb4fU +
                      ((uint64_t)key->tag >> dropped_bits) * 0x165667b19e3779f9U;
    return gw_hash_mix(ends, counts + (uint64_t)key->communicator * 0xd6e8feb86659fd93U);
}

uint64_t gw_match_neighbourhood(const gw_match_key *key)
{
    return gw_hash_mix(hash_of(key, NEIGHBOUR_BITS), 0);
}

static void judge(const gw_matcher *matcher, gw_match_group *group)
{
    const gw_match_part *first = &matcher->parts.items[group->first];
    bool is_message = first->key.sender >= 0, must_agree = false;
    int64_t bytes = first->bytes;
    int32_t root = first->root;
    bool sizes_differ = false;
    size_t others = 0;
    for (uint32_t i = group->head; i != GW_NO_PART; i = matcher->links[i].next) {
        const gw_match_part *part = &matcher->parts.items[i];
        if (part == first)
            continue;
        bool is_partner = is_message ? part->kind != first->kind
                                     : part->member < 0 || part->member != first->member;
        root = root < 0 ? part->root : root;
        bytes = gw_known_or(bytes, part->bytes);
        sizes_differ |= part->bytes != GW_NULL && part->bytes != bytes;
        must_agree |= part->must_agree_on_size;
        group->matched |= is_partner;
        group->disagrees |=
            !is_partner ||
            (is_message ? ++others > 1
                        : part->kind != first->kind || (part->root >= 0 && part->root != root));
    }
    group->disagrees |= sizes_differ && must_agree;
}

void gw_matcher_group(gw_matcher *matcher)
{
    const gw_match_part *parts = matcher->parts.items;
    size_t count = matcher->parts.count, slot_count = 1;
    if (count >= GW_NO_PART)
        gw_out_of_memory();
    while (slot_count < 2 * count)
        slot_count *= 2;
    uint32_t *slots = gw_allocate(slot_count, sizeof *slots); /* a group's number, plus one */
    matcher->links = gw_reallocate(matcher->links, count, sizeof *matcher->links);
    matcher->groups.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        size_t at = hash_of(&parts[i].key, 0) & (slot_count - 1);
        while (slots[at] && memcmp(&parts[matcher->groups.items[slots[at] - 1].head].key,
                                   &parts[i].key, sizeof(gw_match_key)) != 0)
            at = (at + 1) & (slot_count - 1);
        if (!slots[at]) {
            gw_push(&matcher->groups, {.first = i, .head = GW_NO_PART});
            slots[at] = (uint32_t)matcher->groups.count;
        }
        gw_match_group *group = &matcher->groups.items[slots[at] - 1];
        matcher->links[i] = (gw_match_link){slots[at] - 1, group->head};
        group->head = i;
        if (parts[i].row < parts[group->first].row)
            group->first = i;
    }
    free(slots);
    GW_EACH (group, &matcher->groups)
        judge(matcher, group);
}

void gw_matcher_free(gw_matcher *matcher)
{
    free(matcher->parts.items);
    free(matcher->groups.items);
    free(matcher->links);
    *matcher = (gw_matcher){0};
}
