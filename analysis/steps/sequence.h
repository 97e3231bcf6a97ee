/* A rank's operations as a sequence, in which steps are looked for. A cut is an index into it: that
 * of a step's last item. */
#ifndef GW_ANALYSIS_STEPS_SEQUENCE_H
#define GW_ANALYSIS_STEPS_SEQUENCE_H

#include "analysis/model/marks.h"
#include "analysis/model/model.h"

enum {
    /* Counting so much for each item gives a length to a loop of nothing but communication. */
    GW_LEAST_WORK = 1000
};

typedef struct {
    int32_t task;
    int32_t site;     /* of the main thread's MPI call, among the marks' sites; or GW_NONE */
    int32_t window;   /* how many pauses in recording came before it */
    int32_t width;    /* ranks in its collective; 0 for anything else */
    int8_t operation; /* its kind, or GW_NONE */
    bool is_traffic;  /* not set-up or tear-down */
    bool host_stops;  /* the host waited for something since the item before */
    bool goes_on;     /* it is the last of a segment, but not of the run */
    int64_t issued, bytes;
    int64_t work;    /* since the item before: compute, or without a GPU the host's own time */
    int64_t wait;    /* in it, for other ranks */
    uint64_t kind;   /* equal for like operations with the same ranks */
    uint64_t detail; /* the same, with its size and the kernel that leads up to it */
} gw_item;

typedef GW_VEC(gw_item) gw_sequence;

static inline bool gw_item_is_host_message(const gw_item *item)
{
    return item->host_stops && item->operation != GW_NONE &&
           gw_operation_is_message(item->operation);
}

/* sequence.c: the operations that all their members recorded. Where there are too few of those and
 * `marks` are given, which are that rank's, the other tasks serve. */
gw_sequence gw_list_sequence(const gw_model *model, size_t rank, const gw_marks *marks);

/* sequence.c: the work from each cut to the next. */
gw_numbers gw_work_between(const gw_sequence *sequence, const int64_t *cuts, size_t count);

/* exchanges.c: whether some items end the exchanges within steps, and not steps: too many of them
 * come with next to no work since the one before. */
bool gw_marks_exchanges(const gw_sequence *sequence, const gw_numbers *at);

/* loops.c: cuts by the rounds of the main loop; none if the call sites show no such loop. */
gw_loop gw_cut_by_loop(const gw_sequence *sequence, const gw_marks *marks, gw_numbers *cuts);

/* sizes.c: the items that are the host's messages, which the caller frees. */
typedef struct {
    const gw_sequence *sequence;
    gw_numbers messages;
    size_t period; /* after so many, most sizes come again; 0 if they do not */
} gw_sizes;

gw_sizes gw_study_sizes(const gw_sequence *sequence);

/* sizes.c: whether some cuts lie closer together than the period. */
bool gw_cuts_split_periods(const gw_sizes *sizes, const gw_numbers *cuts);

/* sizes.c: how many periods lie from each cut to the next, and at least 1; GW_NULL if that varies.
 */
int64_t gw_periods_between(const gw_sizes *sizes, const gw_numbers *cuts);

/* pattern.c: cuts by the shortest unit that recurs; none if nothing does. */
gw_loop gw_cut_by_pattern(const gw_sequence *sequence, gw_numbers *cuts);

/* pattern.c: a cut before each of some times, moved on to where the program's last step ends. With
 * `check`, none unless that gives steps that are alike. */
gw_numbers gw_cut_at_times(const gw_sequence *sequence, const gw_numbers *times, bool check);

/* ranges.c: cuts by the family of ranges that marks steps, which is returned; or NULL. */
const gw_range_family *gw_cut_by_ranges(const gw_sequence *sequence, const gw_marks *marks,
                                        gw_numbers *cuts);

/* follow.c: every rank's `closings`, from the cuts in one rank's sequence. */
void gw_follow_cuts(const gw_model *model, size_t rank, const gw_sequence *sequence,
                    const gw_numbers *cuts, int32_t **closings);

#endif
