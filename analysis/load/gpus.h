/* A rank that works on several GPUs is analysed as one rank for each. Those have the same number
 * and follow each other; what belongs to none of the GPUs, such as MPI's calls, is the first's. */
#ifndef GW_ANALYSIS_LOAD_GPUS_H
#define GW_ANALYSIS_LOAD_GPUS_H

#include "analysis/model/model.h"
#include "format/run_file.h"

typedef struct gw_gpu_owners gw_gpu_owners;

/* A rank's share of the rows with its number. */
typedef struct {
    const gw_device_row *gpu; /* NULL if it has them all */
    const gw_gpu_owners *owners;
    int64_t process;
    int32_t rank, first;
} gw_rank_share;

typedef GW_VEC(gw_rank_row) gw_rank_rows;
typedef GW_VEC(gw_device_row) gw_device_rows;

/* Repeats the rows of such ranks, and gives every rank's share; NULL if there is no such rank. */
gw_status gw_split_ranks(gw_run *run, const gw_device_rows *devices, gw_rank_rows *ranks,
                         gw_rank_share **shares);
void gw_rank_shares_free(gw_rank_share *shares);

/* Of the ranks with the share's number, the one that has a GPU or a place in a communicator. */
int32_t gw_owner_of_gpu(const gw_rank_share *share, int64_t process, int64_t device);
int32_t gw_owner_of_member(const gw_rank_share *share, int64_t communicator, int64_t member);

/* A filter for cursors, whose context is a share, and the columns that it needs. It leaves out the
 * rows of the other GPUs. Those of the whole process, such as ranges, stay. */
gw_row_filter gw_share_has_row;
uint64_t gw_share_columns(const gw_rank_share *share, gw_kind kind);

#endif
