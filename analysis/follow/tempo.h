/* How quickly a job goes: between the windows of --watch, and against its own past. Pure. */
#ifndef GW_ANALYSIS_FOLLOW_TEMPO_H
#define GW_ANALYSIS_FOLLOW_TEMPO_H

#include <math.h>

#include "analysis/stretches.h"

/* Nanoseconds, or NaN. A step may be cut differently from one stretch to the next, and a phase may
 * have fewer events in a step, so a job has only slowed if both have grown. */
typedef struct {
    double step;
    double event; /* an operation or, under --watch, a call */
} gw_tempo;

#define GW_NO_TEMPO ((gw_tempo){NAN, NAN})

/* How many times as slow `now` is, by the figure that says less; NaN if neither is known. */
double gw_tempo_ratio(gw_tempo now, gw_tempo before);

enum {
    GW_PAST_TEMPOS = 64
};

/* An even sample of the job's past. Start one as {0}. */
typedef struct {
    gw_tempo tempos[GW_PAST_TEMPOS];
    size_t count;
    int64_t offered, thinnings, until;
} gw_past;

/* The median; unknown until there are a few. */
gw_tempo gw_past_usual(const gw_past *past);

/* Times that overlap the last, and those in which the job was slowed, are left out. */
void gw_past_add(gw_past *past, gw_stretch time, gw_tempo tempo);

typedef struct {
    int64_t time, calls;
} gw_call_count;

/* A process's latest counts of calls. Start one as {0}, and free its items. */
typedef GW_VEC(gw_call_count) gw_call_counts;

/* Adds a count. True if it is a new one, and the counts reach back for `length`: `call` is then the
 * time for each, in `time`. A single long pause, as for a checkpoint, is left out. */
bool gw_count_calls(gw_call_counts *counts, gw_call_count count, int64_t length, gw_stretch *time,
                    double *call);

#endif
