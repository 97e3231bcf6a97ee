/* Joins one file's NCCL kernels to the host's calls that describe them and to the profiler's steps.
 * Pure: no files. */
#ifndef GW_MERGE_IMPORT_LINK_H
#define GW_MERGE_IMPORT_LINK_H

#include "format/schema.h"
#include "merge/import/collective.h"

/* An annotation around a call into a process group. */
typedef struct {
    int64_t start, end, thread, external_id;
    gw_collective collective;
    bool is_title; /* nccl:NAME, and not record_param_comms */
    bool has_kernel;
} gw_link_call;

typedef struct {
    gw_kernel_row row; /* with null stamps if they were unusable: it still takes its turn */
    int64_t external_id;
    int64_t launch, thread;   /* of the CUDA call that launched it, if that was found */
    gw_collective collective; /* from its arguments */
    int64_t kind_by_name;
} gw_link_kernel;

typedef struct {
    int64_t start, number;
} gw_link_step;

typedef struct {
    GW_VEC(gw_link_call) calls;
    GW_VEC(gw_link_kernel) kernels;
    GW_VEC(gw_link_step) steps;
    int64_t first_correlation; /* the lowest of any CUDA call, or GW_NULL */
} gw_link_input;

typedef struct {
    gw_collective collective; /* its kind is null for a SendRecv kernel that nothing describes */
    int64_t posted, thread;
    int64_t correlation, graph_node, stream; /* null if its kernel is missing */
    int64_t step;   /* the latest to begin before it was issued, or else the first; null if none */
    int64_t repeat; /* earlier kernels of the same call */
    bool early;     /* issued before the capture began */
    bool before_steps;
    int64_t issued, position; /* what it is sorted by */
} gw_linked_operation;

typedef GW_VEC(gw_linked_operation) gw_linked_operations;

/* Returns the operations in the order of issue. Sorts the input, and gives kernels that share a
 * correlation a `graph_node` each. Every kernel must have a correlation. */
gw_linked_operations gw_link(gw_link_input *input);

/* Its first and last stages, for a format whose calls are joined to kernels in another way. The
 * first sorts the kernels by their launches and gives them their nodes. The last sorts operations
 * by `issued` and `position`, and gives them their steps. */
void gw_link_sort_kernels(gw_link_input *input);
void gw_link_order(gw_link_input *input, gw_linked_operations *operations);

#endif
