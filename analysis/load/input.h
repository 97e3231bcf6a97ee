/* A run as the analysis reads it: its small tables in memory, and the part that was asked for.
 * Within the analysis a "rank" is a row of /ranks, or one GPU of such a row (see gpus.h);
 * gw_input_number() is its number in the job. */
#ifndef GW_ANALYSIS_LOAD_INPUT_H
#define GW_ANALYSIS_LOAD_INPUT_H

#include "analysis/load/gpus.h"
#include "analysis/model/call_tree.h"
#include "analysis/selection.h"
#include "format/run_file.h"

/* Stamps beyond this are nonsense, and differences within it cannot overflow. */
#define GW_LATEST_STAMP (INT64_C(1) << 62)

typedef struct {
    gw_run *run;
    gw_rank_rows ranks;
    gw_rank_share *shares; /* for each rank; NULL if none is one GPU of several */
    GW_VEC(gw_process_row) processes;
    gw_device_rows devices;
    GW_VEC(gw_communicator_row) communicators;
    GW_VEC(gw_member_row) members;
    GW_VEC(gw_clock_row) clocks;
    GW_VEC(gw_clock_knot_row) knots;
    int64_t start, end; /* of the whole run */
    int64_t from, to;   /* events that start outside [from, to) are not read */
    gw_segment segment;
    gw_stretch around; /* a long run's segment may use the samples of this time too */
    bool is_narrow;    /* cursors leave out the rows that end before `from` or begin after `to` */
    const char *range, *shown_ranks, *step_at, *collective_kernels;
    gw_stretches *in_range;  /* for each rank, when a range of that name is open */
    gw_stretches *pauses;    /* for each rank, when its busiest process was not recording */
    gw_ending_row *endings;  /* for each rank, how that process ended; all null if not known */
    bool aligned;            /* no clock has failed */
    bool is_latest;          /* as in the selection */
    bool judges_all_replays; /* of sampled graphs, since the traced ones would mislead */
    gw_call_tree tree;       /* empty until gw_load_call_tree() */
} gw_input;

/* Checks that the small tables refer to each other soundly. Free the input also after a failure. */
gw_status gw_input_load(gw_input *input, gw_run *run, const gw_selection *selection);

/* The same, with a rank for each GPU. */
gw_status gw_input_load_by_gpu(gw_input *input, gw_run *run, const gw_selection *selection);
void gw_input_free(gw_input *input);

/* The input of one segment, which shares the tables of the whole and is not freed. */
gw_input gw_input_narrow(const gw_input *whole, gw_segment segment, gw_stretch read);

/* The first rank with that number, or GW_NONE. */
int32_t gw_input_find_rank(const gw_input *input, int64_t number);

/* The rank that a member or a GPU is part of, or GW_NONE. */
int32_t gw_input_find_member(const gw_input *input, const gw_member_row *member);
int32_t gw_input_find_gpu(const gw_input *input, const gw_device_row *device);

/* A rank's rows. The second has those of the other GPUs with its number too. */
gw_cursor *gw_input_cursor(const gw_input *input, gw_kind kind, size_t rank, uint64_t columns);
gw_cursor *gw_input_whole_cursor(const gw_input *input, gw_kind kind, size_t rank,
                                 uint64_t columns);

/* The GPU that a rank is, or NULL if it is a whole row of /ranks. */
static inline const gw_device_row *gw_input_gpu(const gw_input *input, size_t rank)
{
    return input->shares ? input->shares[rank].gpu : NULL;
}

/* Whether an earlier rank has the same number. */
static inline bool gw_input_repeats_number(const gw_input *input, size_t rank)
{
    return input->shares && input->shares[rank].first != (int32_t)rank;
}

/* That GPU's number on its host, or GW_NULL. */
static inline int64_t gw_input_gpu_number(const gw_input *input, size_t rank)
{
    const gw_device_row *gpu = gw_input_gpu(input, rank);
    return gpu ? gw_known_or(gpu->host_index, gpu->device) : GW_NULL;
}

/* Whether work on that GPU of its number's is the rank's own. */
static inline bool gw_input_has_gpu(const gw_input *input, size_t rank, int64_t process,
                                    int64_t device)
{
    return !gw_input_gpu(input, rank) ||
           gw_owner_of_gpu(&input->shares[rank], process, device) == (int32_t)rank;
}

/* Whether an event is sound and starts in the part that is read. */
static inline bool gw_input_includes(const gw_input *input, int64_t start, int64_t end)
{
    return start >= input->from && start < input->to && end >= start;
}

/* Whether work that the host issued at this time counts towards the figures. */
bool gw_input_selects(const gw_input *input, size_t rank, int64_t issued);

/* How many of the rank's pauses had ended by this time. */
size_t gw_input_window(const gw_input *input, size_t rank, int64_t time);

/* Whether a rank counts towards the kernel and operation tables. */
bool gw_input_shows(const gw_input *input, size_t rank);

#define GW_RANGE_SPAN \
    (GW_WITH(gw_range_row, start) | GW_WITH(gw_range_row, end) | GW_WITH(gw_range_row, name))

/* The length of a range's name without a closing number: that of `step` in `step #12`. */
size_t gw_range_stem_length(const char *name);

/* Whether a range has that name, with or without its closing number. */
bool gw_range_has_name(const char *name, const char *wanted);

static inline int64_t gw_input_number(const gw_input *input, size_t rank)
{
    return input->ranks.items[rank].rank;
}

static inline const char *gw_input_text(const gw_input *input, int64_t number)
{
    return gw_run_text(input->run, number);
}

static inline const gw_process_row *gw_input_process(const gw_input *input, size_t rank)
{
    return &input->processes.items[input->ranks.items[rank].process];
}

static inline const gw_clock_row *gw_input_clock(const gw_input *input, size_t rank)
{
    return &input->clocks.items[input->ranks.items[rank].clock];
}

/* Runs `work` for every rank, on all cores, and passes on the first failure. */
gw_status gw_input_each_rank(const gw_input *input, gw_status (*work)(void *context, size_t rank),
                             void *context);

#endif
