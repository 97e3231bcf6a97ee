#include "merge/match.h"

#include <string.h>

#include "base/map.h"
#include "format/operation.h"

enum {
    COLLECTIVE = -1, /* as sender and receiver */
    NO_MATCH = -1,
};

typedef struct {
    int64_t ordinal, round;
    int32_t communicator, sender, receiver, tag;
} key;

struct gw_match_group {
    key key;
    /* Of the first part that told. */
    int64_t bytes;
    int32_t root, member;
    int32_t match; /* NO_MATCH until a part has a partner */
    uint8_t kind;
    bool disagrees;
};

static bool fits(int64_t value)
{
    return value >= 0 && value <= INT32_MAX;
}

static int32_t narrow(int64_t value)
{
    return fits(value) ? (int32_t)value : -1;
}

static bool key_of(const gw_operation_row *part, key *made)
{
    *made = (key){part->ordinal,
                  gw_known_or(part->round, 0),
                  narrow(part->communicator),
                  COLLECTIVE,
                  COLLECTIVE,
                  0};
    if (gw_operation_is_message(part->kind)) {
        if (!fits(part->member) || !fits(part->peer))
            return false;
        made->sender = narrow(gw_operation_sends(part->kind) ? part->member : part->peer);
        made->receiver = narrow(gw_operation_sends(part->kind) ? part->peer : part->member);
        made->tag = narrow(part->tag);
    }
    return fits(part->communicator) && part->ordinal != GW_NULL;
}

/* The slot that holds the key, or the free one where it belongs. */
static uint32_t *slot_of(const gw_matcher *matcher, const key *wanted)
{
    uint64_t hash = gw_hash_mix((uint64_t)wanted->ordinal, (uint64_t)wanted->round);
    hash = gw_hash_mix(hash, (uint64_t)wanted->communicator << 32 | (uint32_t)wanted->tag);
    hash = gw_hash_mix(hash, (uint64_t)wanted->sender << 32 | (uint32_t)wanted->receiver);
    for (;; hash++) {
        uint32_t *slot = &matcher->slots[hash & (matcher->slot_count - 1)];
        if (!*slot || memcmp(&matcher->groups.items[*slot - 1].key, wanted, sizeof *wanted) == 0)
            return slot;
    }
}

static void make_room(gw_matcher *matcher)
{
    if (matcher->groups.count < matcher->slot_count / 2)
        return;
    if (matcher->groups.count >= INT32_MAX)
        gw_out_of_memory();
    free(matcher->slots);
    matcher->slot_count = matcher->slot_count ? matcher->slot_count * 2 : 1024;
    matcher->slots = gw_allocate(matcher->slot_count, sizeof *matcher->slots);
    for (size_t i = 0; i < matcher->groups.count; i++)
        *slot_of(matcher, &matcher->groups.items[i].key) = (uint32_t)i + 1;
}

static uint8_t kind_of(const gw_operation_row *part)
{
    return gw_enum_name(&gw_operation_kind_enum, part->kind) ? (uint8_t)part->kind : GW_OP_UNKNOWN;
}

/* An MPI receive may offer more room than is sent, and the `v` collectives differ by design. */
static bool must_agree_on_size(const gw_operation_row *part)
{
    if (gw_operation_is_message(part->kind))
        return part->library == GW_LIBRARY_NCCL;
    return gw_operation_order(part->kind, GW_NULL) != GW_ORDER_NONE;
}

static void join(gw_match_group *group, const gw_operation_row *part)
{
    bool partner, agrees = true;
    if (gw_operation_is_message(part->kind)) {
        partner = kind_of(part) != group->kind;
        agrees = group->match == NO_MATCH; /* a message has two ends */
    } else {
        partner = !fits(part->member) || part->member != group->member;
        if (group->root < 0)
            group->root = narrow(part->peer);
        agrees = kind_of(part) == group->kind && (!fits(part->peer) || part->peer == group->root);
    }
    group->bytes = gw_known_or(group->bytes, part->bytes);
    if (part->bytes != GW_NULL && part->bytes != group->bytes && must_agree_on_size(part))
        agrees = false;
    group->disagrees |= !partner || !agrees;
    if (partner)
        group->match = 0;
}

int64_t gw_matcher_add(gw_matcher *matcher, const gw_operation_row *part)
{
    key own;
    if (!key_of(part, &own))
        return GW_NULL;
    make_room(matcher);
    uint32_t *slot = slot_of(matcher, &own);
    if (*slot) {
        join(&matcher->groups.items[*slot - 1], part);
    } else {
        gw_push(&matcher->groups,
                (gw_match_group){own, part->bytes, narrow(part->peer), narrow(part->member),
                                 NO_MATCH, kind_of(part), false});
        *slot = (uint32_t)matcher->groups.count;
    }
    return *slot - 1;
}

void gw_matcher_finish(gw_matcher *matcher)
{
    int32_t next = 0;
    GW_EACH (group, &matcher->groups)
        if (group->match != NO_MATCH) {
            group->match = next++;
            matcher->disagreements += group->disagrees;
        }
}

int64_t gw_matcher_find(const gw_matcher *matcher, const gw_operation_row *part)
{
    key own;
    uint32_t found = matcher->slot_count && key_of(part, &own) ? *slot_of(matcher, &own) : 0;
    int32_t match = found ? matcher->groups.items[found - 1].match : NO_MATCH;
    return match == NO_MATCH ? GW_NULL : match;
}

bool gw_matcher_agrees(const gw_matcher *matcher, int64_t group)
{
    const gw_match_group *found = &matcher->groups.items[group];
    return found->match != NO_MATCH && !found->disagrees;
}

void gw_matcher_carry(gw_matcher *matcher, gw_parcel *parcel)
{
    gw_carry_vector(parcel, &matcher->groups);
    gw_carry(parcel, &matcher->slot_count);
    matcher->slots =
        gw_carry_array(parcel, matcher->slots, matcher->slot_count, sizeof *matcher->slots);
}

void gw_matcher_free(gw_matcher *matcher)
{
    free(matcher->groups.items);
    free(matcher->slots);
    *matcher = (gw_matcher){0};
}
