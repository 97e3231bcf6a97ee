#include "wrapper/mpi/polling.h"

enum {
    TINY_GAP_NS = 5000,
    INTERRUPT_NS = 100000,
    SHORTEST_STREAK = 4, /* before an interrupt: work comes between all polls */
    SAMPLE_EVERY_NS = 100000,
    SHORTEST_NAP_NS = 50000,
    LEFT_AFTER_NS = 200000000,
};

static gw_lock loops_lock;
static LIST_HEAD(, gw_mpi_loop) loops;

/* Under the loop's lock. */
static void record_so_far(gw_mpi_loop *loop)
{
    if (loop->calls > 0)
        gw_mpi_record_call(loop->name, &loop->interval, loop->calls);
    loop->calls = 0;
}

static void end_loop(gw_mpi_loop *loop)
{
    gw_lock_take(&loop->lock);
    record_so_far(loop);
    gw_lock_release(&loop->lock);
    loop->engaged = loop->refresh = false;
}

void gw_mpi_loop_register(gw_mpi_loop *loop)
{
    gw_lock_take(&loops_lock);
    LIST_INSERT_HEAD(&loops, loop, in_process);
    gw_lock_release(&loops_lock);
}

void gw_mpi_loop_unregister(gw_mpi_loop *loop)
{
    end_loop(loop);
    gw_lock_take(&loops_lock);
    LIST_REMOVE(loop, in_process);
    gw_lock_release(&loops_lock);
}

bool gw_mpi_loop_spins_in(const gw_mpi_loop *loop, int64_t name)
{
    return loop->engaged && loop->name == name && loop->retries.polls >= SHORTEST_STREAK;
}

static void resume_row(gw_mpi_loop *loop, bool poll, int64_t now)
{
    int64_t gap = now - loop->resumed;
    loop->may_nap = poll && gap >= SHORTEST_NAP_NS && gap <= GW_LONGEST_NAP_NS;
    if (poll && gap <= TINY_GAP_NS) {
        loop->streak++;
        return;
    }
    bool interrupted = gap <= INTERRUPT_NS && loop->streak >= SHORTEST_STREAK &&
                       (loop->interrupted + gap) * GW_INTERRUPT_SHARE <= now - loop->since;
    loop->streak = 0;
    if (poll && interrupted)
        loop->interrupted += gap;
    else if (!poll || !gw_mpi_was_idle(&loop->usage, loop->resumed, gap, INTERRUPT_NS))
        end_loop(loop);
}

void gw_mpi_loop_resume(gw_mpi_loop *loop, bool poll, int64_t now)
{
    if (!poll || now - loop->resumed > TINY_GAP_NS)
        gw_mpi_retries_resume(&loop->retries, poll, &loop->usage, loop->resumed, now);
    if (loop->engaged)
        resume_row(loop, poll, now);
}

void gw_mpi_loop_add(gw_mpi_loop *loop, int64_t name, uintptr_t caller, gw_mpi_interval *interval,
                     bool found)
{
    gw_count_progress(found, interval->end - (loop->engaged ? loop->resumed : interval->start));
    gw_mpi_retries_add(&loop->retries, caller, interval->start);
    gw_lock_take(&loop->lock);
    if (!loop->engaged) {
        loop->name = name;
        loop->since = interval->start;
        loop->streak = loop->interrupted = loop->usage.time = 0;
    }
    if (loop->calls++ == 0)
        loop->interval = *interval;
    loop->interval.end = interval->end;
    loop->interval.recorded |= interval->recorded;
    if (found) {
        *interval = loop->interval;
        interval->retried = gw_mpi_retries_end(&loop->retries, interval->start);
        record_so_far(loop);
    }
    gw_lock_release(&loop->lock);

    /* One poll is no loop: the program may well be computing now. */
    if (loop->engaged && !found)
        gw_call_linger(interval->end);
    else
        gw_call_leave();
    loop->engaged = !found;
    loop->resumed = interval->end;
    loop->refresh =
        !found &&
        (loop->may_nap || interval->end - gw_max(loop->usage.time, loop->since) >= SAMPLE_EVERY_NS);
    loop->may_nap = false;
    loop->retries.rows = gw_record_count();
    if (loop->refresh) {
        loop->usage = gw_mpi_sample_usage();
        loop->resumed = loop->usage.time;
    }
}

void gw_mpi_loops_flush(bool last)
{
    if (!gw_lock_try(&loops_lock))
        return;
    gw_mpi_loop *loop;
    LIST_FOREACH(loop, &loops, in_process)
    {
        if (!gw_lock_try(&loop->lock))
            continue;
        if (last || gw_now() - loop->interval.end > LEFT_AFTER_NS)
            record_so_far(loop);
        gw_lock_release(&loop->lock);
    }
    gw_lock_release(&loops_lock);
}
