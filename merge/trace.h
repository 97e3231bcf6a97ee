/* A .gwt file, and what the merge has learnt about it so far. */
#ifndef GW_MERGE_TRACE_H
#define GW_MERGE_TRACE_H

#include "base/vector.h"
#include "merge/clock/fit.h"
#include "team/parcel.h"

/* What becomes of one of the file's strings. */
typedef struct {
    int32_t number; /* in the run's strings; negative if the file has lost it */
    bool names_kernel, names_nccl;
} gw_trace_text;

/* Which blocks of events are read. Start one as {0}, for all. */
typedef struct {
    bool is_part;
    int64_t from, to; /* those that may overlap this, in the trace's own stamps */
    int64_t opening;  /* and so long a time from its first operation */
} gw_wanted_blocks;

/* Kinds whose rows are many, and say nothing of times outside their own. */
static inline bool gw_kind_is_event(gw_kind kind)
{
    return kind == GW_KERNELS || kind == GW_COPIES || kind == GW_CUDA_CALLS ||
           kind == GW_MPI_CALLS || kind == GW_RANGES || kind == GW_OPERATIONS ||
           kind == GW_SAMPLES || kind == GW_DEPENDENCIES || kind == GW_PROXY_STEPS;
}

/* Some blocks of a growing file, which are in memory and stand for the file. See merge/tail.h. */
typedef struct {
    GW_VEC(struct gw_block) blocks; /* none for a trace that is read from its file */
    bool is_running;
} gw_clip;

typedef struct {
    char *path;     /* what is read */
    char *name;     /* what the user knows it as, which differs for an import */
    size_t operand; /* the operand that led to it */
    int64_t size;   /* bytes to read; a job that still runs may add more */
    int holder;     /* the member of the team that surveys it */
    int view;       /* of the members that can read it; or GW_LEADER_ONLY */
    gw_clip clip;

    /* From the survey. */
    gw_process_row process; /* its last such record, with the file's own text numbers */
    char *host, *clock_name, *job, *attempt, *program; /* NULL if not known */
    int64_t rows[GW_KIND_COUNT];
    int64_t first, last;  /* range of its blocks' times, or GW_NULL */
    uint64_t fingerprint; /* equal for copies of a file; 0 if it holds no events */
    bool communicates;    /* it is a member of a communicator that has others */

    /* From any pass: the offset of the first fault of each kind, or GW_NULL. */
    int64_t damaged_at, cut_at;
    int read_error; /* an errno */

    /* From the later passes. */
    size_t owner; /* its process */
    gw_wanted_blocks wanted;
    int64_t first_origin; /* see merge/matches.h */
    GW_VEC(gw_trace_text) texts;
    const gw_clock_model *model;
} gw_trace;

typedef GW_VEC(gw_trace) gw_traces;

enum {
    GW_MAX_RANKS = 1 << 24,
    GW_LEADER_ONLY = -1,
};

/* Copies both names. */
gw_trace gw_trace_make(const char *path, const char *name, size_t operand);

/* What the survey found, and the faults found since. */
void gw_trace_carry_survey(gw_trace *trace, gw_parcel *parcel);
void gw_trace_carry_faults(gw_trace *trace, gw_parcel *parcel);

/* Whether another tool recorded it. */
static inline bool gw_trace_is_imported(const gw_trace *trace)
{
    return trace->process.origin > GW_ORIGIN_GPUWRAP;
}

static inline bool gw_trace_is_clip(const gw_trace *trace)
{
    return trace->clip.blocks.count > 0;
}

/* Its kernels, copies, MPI calls and operations. */
int64_t gw_trace_events(const gw_trace *trace);

void gw_trace_free(gw_trace *trace);

#endif
