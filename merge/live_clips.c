/* Cuts the same time out of each process's files. */
#include "base/units.h"
#include "merge/live.h"

/* A hang shows in this much of the latest records, which is more than a rank must stand still. */
#define PRESENT (4 * GW_SECOND)

double gw_live_weigh(const gw_live *live, int64_t from, int64_t to)
{
    double weight = 0;
    GW_EACH (process, &live->processes)
        for (size_t i = 0; process->counts && i < process->file_count; i++)
            weight += gw_tail_weigh(&process->files[i]->tail, from - process->to_job,
                                    to - process->to_job);
    return weight;
}

/* `sets_limits` if the analysis must keep within the chosen time. */
static void add_clips(gw_traces *clips, const gw_live_process *process, gw_tail_choice choice,
                      bool sets_limits)
{
    if (process->newest->trace.rows[GW_KERNELS])
        choice.queue_time = gw_min(GW_SECOND, choice.to - choice.from);
    for (size_t i = 0; i < process->file_count; i++) {
        gw_tail *tail = &process->files[i]->tail;
        if (tail != process->newest && tail->trace.last < choice.from - choice.queue_time)
            continue;
        gw_trace clip = gw_tail_clip(tail, choice);
        clip.clip.is_running = process->is_running;
        if (sets_limits)
            clip.wanted = (gw_wanted_blocks){.from = gw_max(choice.from, clip.process.started),
                                             .to = choice.to};
        gw_push(clips, clip);
    }
}

gw_traces gw_live_clip(gw_live *live, int64_t from, int64_t to)
{
    bool any_running = false;
    GW_EACH (process, &live->processes)
        any_running |= process->counts && process->works && process->is_running;
    gw_traces clips = {0};
    GW_EACH (process, &live->processes)
        if (process->counts)
            add_clips(&clips, process,
                      (gw_tail_choice){from - process->to_job, to - process->to_job, INT64_MAX, 0},
                      process->works && (process->is_running || !any_running));
    return clips;
}

gw_traces gw_live_clip_ends(gw_live *live, int64_t length)
{
    gw_traces clips = {0};
    GW_EACH (process, &live->processes) {
        int64_t last = process->last - process->to_job;
        int64_t work = gw_known_or(process->last_work, process->last) - process->to_job;
        if (process->counts)
            add_clips(&clips, process,
                      (gw_tail_choice){work - length, work + PRESENT, last - PRESENT, 0}, false);
    }
    return clips;
}
