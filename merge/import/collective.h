/* What a trace says about one collective or message, from whichever event says it. */
#ifndef GW_MERGE_IMPORT_COLLECTIVE_H
#define GW_MERGE_IMPORT_COLLECTIVE_H

#include "base/strings.h"
#include "merge/import/pytorch/kineto.h"

/* Like a row, it is all int64_t, with GW_NULL for what is not known. Texts are numbers in a pool.
 */
typedef struct {
    int64_t kind; /* a gw_operation_kind */
    int64_t elements_in, elements_out;
    int64_t datatype; /* for gw_collective_datatype() */
    int64_t group_name, group_ranks, group_size;
    int64_t rank_start, rank_stride; /* of the group's members in the job */
    int64_t member;                  /* own rank in the group */
    int64_t peer;                    /* root or other end, as a member */
    int64_t peer_rank;               /* the same, as a rank of the job */
    int64_t sequence;
    int64_t communicator,
        bytes; /* where the trace gives them itself, in place of a group and a type */
} gw_collective;

gw_collective gw_collective_unknown(void);

/* From the arguments of a kernel, of record_param_comms or of an item of pg_config. */
gw_collective gw_collective_from_arguments(const gw_kineto_object *object, gw_strings *texts);

/* From an annotation such as "nccl:all_reduce" or "nccl:send 1->2", and its input shapes. */
gw_collective gw_collective_from_title(const gw_kineto_object *event);

/* The kind in the name of an NCCL kernel or function, or GW_NULL. SendRecv has none: it runs many
 * kinds. */
int64_t gw_collective_kind_of_name(const char *name);

/* Takes from `other` what `known` lacks. */
void gw_collective_complete(gw_collective *known, const gw_collective *other);

bool gw_collective_names_group(const gw_collective *collective);

/* NULL if unknown. */
const char *gw_collective_datatype(const gw_collective *collective);

/* As the `bytes` column of an operation defines it. */
int64_t gw_collective_bytes(const gw_collective *collective, int64_t members);

#endif
