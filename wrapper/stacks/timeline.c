#include "wrapper/stacks/timeline.h"

#include "wrapper/core/recorder.h"
#include "wrapper/stacks/timers.h"

/* Of a longer time between two looks, the middle is left as not sampled. */
#define LONGEST_GAP (4 * GW_SAMPLE_PERIOD)

static void record_until(gw_timeline *timeline, int64_t thread, int64_t end)
{
    gw_sample_row *row = end > timeline->start ? gw_record_begin(GW_SAMPLES) : NULL;
    if (row) {
        row->start = timeline->start;
        row->end = end;
        row->thread = thread;
        row->state = timeline->last.state;
        row->path = timeline->last.path;
        gw_record_commit();
    }
    timeline->start = gw_max(timeline->start, end);
}

/* Finer times would be false precision, and would double the size of the rows. */
static int64_t rounded(int64_t time)
{
    return time - time % GW_MILLISECOND;
}

void gw_timeline_add(gw_timeline *timeline, int64_t thread, gw_thread_sample next)
{
    const gw_thread_sample *last = &timeline->last;
    next.time = gw_max(next.time, last->time);
    int64_t since = gw_max(gw_min(next.since, next.time), last->time), gap = since - last->time;
    if (!last->time) {
        timeline->start = rounded(next.time);
    } else if (gap > LONGEST_GAP) {
        record_until(timeline, thread, rounded(last->time + GW_SAMPLE_PERIOD / 2));
        timeline->start = rounded(since - GW_SAMPLE_PERIOD / 2);
    } else if (next.state != last->state || next.path != last->path) {
        record_until(timeline, thread, rounded(last->time + gap / 2));
    }
    timeline->last = next;
}

void gw_timeline_flush(gw_timeline *timeline, int64_t thread)
{
    record_until(timeline, thread, rounded(timeline->last.time));
}
