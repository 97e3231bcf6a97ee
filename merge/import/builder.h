/* The first pass, as far as all formats share it: takes one rank's rows, and makes its capture. */
#ifndef GW_MERGE_IMPORT_BUILDER_H
#define GW_MERGE_IMPORT_BUILDER_H

#include "merge/import/link.h"
#include "merge/import/overlong.h"
#include "merge/import/spill.h"

/* Correlations from here up are given to NCCL kernels that have none. */
#define GW_FIRST_MADE_CORRELATION (INT64_C(1) << (GW_IMPORT_CORRELATION_BITS - 1))

typedef struct {
    gw_capture *capture;
    gw_spill spill;
    gw_strings texts; /* that the rows' text columns number */
    size_t spilled_texts, text_bytes;
    gw_overlong overlong;
    gw_link_input nccl;
    bool uses_device[GW_IMPORT_MAX_DEVICES];
} gw_builder;

/* Adds a capture to the source. NULL after a failure. */
gw_builder *gw_builder_open(gw_import_source *source, gw_origin origin);

/* GW_NULL unless the value is at least 0 and below the limit. */
static inline int64_t gw_below(int64_t value, int64_t limit)
{
    return value >= 0 && value < limit ? value : GW_NULL;
}

int64_t gw_builder_text(gw_builder *builder, const char *text);

/* Fails once the texts are beyond their limits. */
gw_status gw_builder_check(gw_builder *builder);

/* The time of an event; empty, and counted, if its stamps are unusable. */
gw_extent gw_builder_time(gw_builder *builder, int64_t start, int64_t duration);

/* These take rows with their stamps from gw_builder_time(), and any values in the other columns. A
 * kernel of NCCL is kept in `nccl`, also without stamps, and returned; the others give NULL. */
gw_link_kernel *gw_builder_add_kernel(gw_builder *builder, gw_kernel_row *row);
void gw_builder_add_copy(gw_builder *builder, gw_copy_row *row);
void gw_builder_add_call(gw_builder *builder, gw_cuda_call_row *row);
void gw_builder_add_mpi_call(gw_builder *builder, const gw_mpi_call_row *row);
void gw_builder_add_range(gw_builder *builder, const gw_range_row *row);

/* After the last of those rows: settles the capture's time, and finds each NCCL kernel's launch. */
void gw_builder_end_events(gw_builder *builder);

/* Then, once. Writes the NCCL kernels and their operations, which it frees. */
void gw_builder_add_operations(gw_builder *builder, gw_linked_operations operations);

/* Does nothing if the rank has not used the GPU. */
void gw_builder_add_device(gw_builder *builder, const gw_device_row *row);

/* Frees the builder, at any stage. */
gw_status gw_builder_close(gw_builder *builder);

#endif
