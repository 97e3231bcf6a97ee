/* NCCL's communicators: their identities, and the counts by which ranks' operations are matched. */
#ifndef GW_WRAPPER_NCCL_COMMUNICATOR_H
#define GW_WRAPPER_NCCL_COMMUNICATOR_H

#include "base/map.h"
#include "format/schema.h"
#include "wrapper/nccl/abi.h"
#include "wrapper/nccl/lock.h"

/* Never freed, as graphs and late events may outlive NCCL's own. */
typedef struct gw_communicator {
    int64_t identity; /* GW_NULL until it has been named */
    int64_t size, member, gpu;
    gw_map counts;    /* of operations so far, by series */
    gw_map alike;     /* the same, by series and power of two of their size */
    int64_t executed; /* collectives, each replay included */
    uint64_t newest_batch;
    bool unannounced;
    struct gw_communicator *next_unannounced;
    gw_nccl_naming naming; /* for a chained plugin, as are: */
    void *chained_context;
    bool chained;
} gw_communicator;

/* Returns the context for NCCL, or NULL without memory. These two take the lock themselves. */
void *gw_communicator_create(const gw_nccl_setup *setup);

/* NULL for a context that is not ours. */
gw_communicator *gw_communicator_of(const void *context);

/* Gives it its identity and writes its row. `size` may be GW_NULL. */
void gw_communicator_name(gw_communicator *communicator, gw_nccl_naming naming, int64_t size,
                          int64_t member);

/* The next ordinal for this operation: collectives of all kinds share a series, and messages have
 * one for each peer and direction. Those counted at their first replay have series of their own. */
int64_t gw_communicator_count(gw_communicator *communicator, const gw_operation_row *operation,
                              bool at_replay);

/* How many of its series had about its size. Its ranks agree on that, as they do on its ordinal. */
int64_t gw_communicator_count_alike(gw_communicator *communicator,
                                    const gw_operation_row *operation);

/* Notes that a collective is being run, for gw_communicators_announce(). */
void gw_communicator_executes(gw_communicator *communicator);

/* Tells the window how far each communicator has come. Call without the lock. */
void gw_communicators_announce(void);

#endif
