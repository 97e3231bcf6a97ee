/* Pairs the ranks' parts of each operation, by key alone. Pure: no files, no clocks.
 *
 * A collective's key is its communicator, ordinal and round; a message's also has its two ends and
 * its tag. The parts with one key form a group. The order of the parts makes no difference. */
#ifndef GW_MERGE_MATCH_H
#define GW_MERGE_MATCH_H

#include "base/vector.h"
#include "format/schema.h"

typedef struct {
    int64_t communicator, ordinal, round, tag;
    int32_t sender, receiver; /* -1 in a collective */
} gw_match_key;

/* What matching and the clock fit need of an operation's row. A record for merge/deltas.h. */
typedef struct {
    gw_match_key key;
    int64_t bytes;
    int32_t member, root; /* of a collective; -1 if not known */
    uint8_t kind;
    bool must_agree_on_size;
    uint16_t evidence; /* merge/evidence.c's, as are `end` and `length` */
    int32_t process;
    int64_t row;    /* differs for all parts */
    int64_t origin; /* the caller's own */
    int64_t end, length;
} gw_match_part;

/* Sets all but `row`, `origin` and the evidence. False if the key is incomplete. */
bool gw_match_describe(const gw_operation_row *row, gw_match_part *part);

/* Equal for a few operations in a row, whose parts then differ little. */
uint64_t gw_match_neighbourhood(const gw_match_key *key);

enum {
    GW_NO_PART = UINT32_MAX
};

typedef struct {
    uint32_t first; /* the part with the lowest row */
    uint32_t head;  /* the list of all its parts begins here */
    bool matched;   /* some part has a partner */
    bool disagrees; /* on kind, size or root */
} gw_match_group;

typedef struct {
    uint32_t group, next; /* part of that group, or GW_NO_PART */
} gw_match_link;

/* Start one as {0}. It may be filled again and again. */
typedef struct {
    GW_VEC(gw_match_part) parts;
    GW_VEC(gw_match_group) groups;
    gw_match_link *links; /* for each part */
} gw_matcher;

/* Makes the groups of `parts`. */
void gw_matcher_group(gw_matcher *matcher);
void gw_matcher_free(gw_matcher *matcher);

#endif
