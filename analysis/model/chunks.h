/* The chunks of the sampled NCCL operations, each with both its ends on the network.
 *
 *   sender    offered ..GPU.. ready ..receiver.. sent ............ done
 *                                                    \.. path ..\
 *   receiver                            posted ...............  received ..GPU.. taken
 *
 * Over InfiniBand a chunk is sent once its receive is posted, and done when it has arrived. A
 * socket takes it at once, and it is done when it is buffered. So only both ends together show the
 * path. */
#ifndef GW_ANALYSIS_MODEL_CHUNKS_H
#define GW_ANALYSIS_MODEL_CHUNKS_H

#include "analysis/statistics.h"

/* A collective, or one message. */
typedef struct {
    int64_t sample; /* equal for messages that were issued together, as in an all-to-all */
    int64_t bytes;
    int64_t arrival; /* when the last of its kernels began */
    int64_t end;     /* and when the last ended */
    int32_t communicator, members;
    int32_t parts; /* those whose kernel was seen */
    uint8_t kind;  /* GW_OP_SEND for a message */
} gw_sampled_operation;

typedef struct {
    int64_t offered, ready, sent, done;
    int64_t posted, received, taken;
    int64_t began; /* the last of the operation's kernels on the sender's host */
    int64_t bytes;
    int32_t operation, sender, receiver;
    int32_t relay; /* the rank whose network card sent it */
    int32_t channel;
} gw_sampled_chunk;

typedef struct {
    int64_t host;
    int64_t clock, clock_error; /* at worst */
} gw_rank_place;

typedef struct {
    GW_VEC(gw_sampled_operation) operations;
    GW_VEC(gw_sampled_chunk) chunks;
    GW_VEC(gw_rank_place) places; /* for each rank */
} gw_chunks;

static inline void gw_chunks_free(gw_chunks *chunks)
{
    free(chunks->operations.items);
    free(chunks->chunks.items);
    free(chunks->places.items);
}

#endif
