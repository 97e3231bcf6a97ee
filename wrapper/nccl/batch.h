/* A batch is what one ncclGroupEnd() issues: operations, and the kernels that carry them. NCCL
 * tells of an operation, of its kernel's launch and of the plan that joins the two on up to three
 * threads, in any order, and sometimes leaves the plan out. A batch gathers these and writes each
 * operation's row as soon as its kernel is known. Call everything here with the lock held. */
#ifndef GW_WRAPPER_NCCL_BATCH_H
#define GW_WRAPPER_NCCL_BATCH_H

#include <sys/queue.h>

#include "wrapper/cuda/calls.h"
#include "wrapper/nccl/communicator.h"

enum {
    GW_NO_KERNEL = -1,
    GW_BATCH_MOST_OPERATIONS = 1 << 20,
};

typedef struct {
    gw_operation_row row;
    gw_communicator *communicator;
    const void *stream_handle;
    int64_t alike;     /* earlier ones like it; if it is captured, earlier plans that named it */
    int kernel;        /* its place in the batch, or GW_NO_KERNEL */
    bool planned;      /* a plan has named it; until then a message has no peer */
    bool in_window;    /* when its group ended, or else when it was called */
    bool carried_over; /* from before gw_batch_reopen() */
    bool written;
} gw_batch_operation;

typedef struct {
    gw_launch launch;
    gw_communicator *communicator; /* NULL if NCCL did not say */
    bool launched;
    bool plan_promised, plan_seen;
    bool is_copies; /* it stands for a collective on the copy engines, and `launch` is the first */
    int copies;
    uint64_t run; /* of the copies in the replay that is being launched */
    int64_t replays;
} gw_batch_kernel;

/* One run of a captured kernel. */
typedef struct {
    gw_launch launch; /* of the graph */
    int kernel;
    int64_t node;
    int64_t
        round; /* from 1: an eager operation may have the same ordinal, and matches as round 0 */
    bool collectives_written;
} gw_replay;

typedef struct gw_batch {
    LIST_ENTRY(gw_batch) link;
    uint32_t id;
    gw_batch_operation *operations;
    gw_batch_kernel *kernels;
    gw_replay *waiting; /* replays whose plan has yet to be seen */
    size_t operation_count, kernel_count, waiting_count;
    const void *plan_address; /* see gw_batch_expect_plan() */
    int64_t created;
    int64_t touched; /* when it was last heard of */
    int64_t nodes;   /* of graphs, that refer to it */
    bool captured, closed;
} gw_batch;

/* These three return NULL without memory, and note the loss. `event` is a call or a task. */
gw_batch *gw_batch_create(void);
gw_batch_operation *gw_batch_add_operation(gw_batch *batch, gw_communicator *communicator,
                                           const gw_nccl_event *event);
gw_batch_kernel *gw_batch_add_kernel(gw_batch *batch);

/* NCCL miscounts nested groups: it may report the end of a group at an inner ncclGroupEnd(), and
 * the rest as a new group. Nothing tells that from a group which ended with no launch, as those of
 * non-blocking communicators do. So a batch that has had no launch takes in
 * the next group too. NULL if it cannot. */
gw_batch *gw_batch_reopen(uint32_t id, bool captured);

/* NULL once the batch has nothing left to write. */
gw_batch *gw_batch_find(uint32_t id);

/* The operation and batch of a call's handle, or NULL. */
gw_batch_operation *gw_batch_called_as(const void *handle, gw_batch **batch);

/* There is no word of a launch between the windows of --sample, or without CUPTI, when the
 * operations get rows with no kernel. */
gw_launch gw_batch_unseen_launch(void);

/* Before version 5, a plan that comes on CUDA's callback thread has nothing that leads to its
 * launch, except that the slot for its handle lies within the argument of that callback. So the
 * batch is filed under the argument's address. Neither address is ever read. */
void gw_batch_expect_plan(gw_batch *batch, const void *address);
gw_batch *gw_batch_find_by_plan(const void *handle_slot);

/* The newest closed batch that has had no launch: that of a non-blocking communicator. */
gw_batch *gw_batch_find_unlaunched(void);

/* Writes what can be written after news of the batch, and may free it. `all_launched` says that no
 * more kernels will come. */
void gw_batch_advance(gw_batch *batch, bool all_launched);

void gw_batch_replay(gw_batch *batch, int kernel, int64_t node, const gw_launch *launch);

/* At each heartbeat: writes the operations that have waited long enough for a plan or a launch, or
 * with `last` all of them. */
void gw_batches_flush(bool last);

#endif
