/* Keeps the meetings for the clock fit within a budget. Pure: no files.
 *
 * While all fit, all are kept. Beyond that, time is cut into slices, and each link between clocks
 * keeps one meeting from each slice, so that a busy link does not crowd out a quiet one. Which ones
 * are kept does not depend on the order in which they come, nor on who collects them. */
#ifndef GW_MERGE_SAMPLE_H
#define GW_MERGE_SAMPLE_H

#include "merge/clock/model.h"
#include "team/parcel.h"

typedef struct {
    int64_t row;   /* differs for all, and gives their order */
    uint64_t link; /* equal for those between the same clocks, and of the same sort */
    int64_t time;
    gw_clock_meeting meeting; /* without `first` */
    gw_clock_party *parties;
} gw_sampled_meeting;

/* Start one with only the first two. */
typedef struct {
    size_t budget;   /* parties */
    int first_shift; /* slices are at least 2 to this power long */
    int level;       /* 0 while all are kept; each further one halves the slices' number */
    size_t parties;
    GW_VEC(gw_sampled_meeting) kept;
    gw_map cells;
} gw_meeting_sample;

/* Whether gw_sample_add() would keep it, for now. It needs no `parties`. */
bool gw_sample_wants(const gw_meeting_sample *sample, const gw_sampled_meeting *meeting);

/* Takes over its `parties`. */
void gw_sample_add(gw_meeting_sample *sample, const gw_sampled_meeting *meeting);

/* What arrives is added. */
void gw_sample_carry(gw_meeting_sample *sample, gw_parcel *parcel);

/* Moves the meetings into the problem, whose `meetings` and `parties` the caller frees. */
void gw_sample_pose(gw_meeting_sample *sample, gw_clock_problem *problem);
void gw_sample_free(gw_meeting_sample *sample);

#endif
