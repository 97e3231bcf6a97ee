/* The stage that finds when a job's pace changed. A pace is the time for each event of gw_spans.
 *
 *   pace |            ________________
 *        |   |       |                |___________     a lone spike is a hiccup or a checkpoint
 *        |___|_______|
 *          before    ^ start          ^ end
 *
 * base/pace.h must tell of a change at once, and may err. This has the whole run to go by, so it
 * can say when a change began, and leave out what did not last. */
#ifndef GW_ANALYSIS_PACE_PACE_H
#define GW_ANALYSIS_PACE_PACE_H

#include "analysis/pace/periods.h"

gw_pace_history gw_find_pace_history(const gw_spans *spans);

/* Takes in the windows that lie before the first span and after the last, as far as the job kept
 * its pace in them. */
void gw_extend_pace_history(gw_pace_history *history, const gw_windows *windows);
/* Whether it has found clearly more lost time than the other. */
bool gw_shows_more(const gw_pace_history *history, const gw_pace_history *other);
void gw_pace_history_free(gw_pace_history *history);

/* Windows in a row that are samples of the same thing. */
typedef struct {
    gw_stretch time;
    double pace;        /* in the last of them; NaN if it is not known */
    int64_t stands_for; /* so much of the run */
    bool is_fair;       /* if not, they stand only for themselves */
} gw_window_group;

typedef GW_VEC(gw_window_group) gw_window_groups;

/* weights.c: in order of time. Recording may make a window `cost` times as slow. */
gw_window_groups gw_weigh_windows(const gw_windows *windows, const gw_pace_history *history,
                                  double cost);

#endif
