/* --timeout: the one case in which gpuwrap ends the program. */
#include <signal.h>
#include <unistd.h>

#include "base/log.h"
#include "base/units.h"
#include "job/job.h"
#include "wrapper/core/life.h"
#include "wrapper/core/threads.h"

/* The first rank to die makes the launcher kill the others, whose clocks started a little later. */
#define TIME_FOR_PEERS (3 * GW_SECOND)
#define TIME_FOR_HANDLER (5 * GW_SECOND)

static int64_t deadline;

static void sleep_until(int64_t time)
{
    gw_bell silent = {0};
    uint32_t ticket;
    gw_bell_listen(&silent, time, &ticket);
}

static void *stop_at_deadline(void *unused)
{
    (void)unused;
    sleep_until(deadline);
    if (gw_life_is_exiting())
        return NULL;
    const gw_settings *settings = gw_recorder_settings();
    gw_job job;
    gw_job_find(settings, &job);
    if (gw_life_is_recording())
        gw_record_note(GW_NOTE_WARNING, GW_NULL, "the program was stopped by --timeout, after %s",
                       gw_show_duration(settings->timeout).text);
    gw_life_stop(SIGTERM);
    if (job.size != 1)
        sleep_until(gw_now() + TIME_FOR_PEERS);
    kill(getpid(), SIGTERM);
    sleep_until(gw_now() + TIME_FOR_HANDLER);
    kill(getpid(), SIGKILL);
    return NULL;
}

void gw_timeout_start(void)
{
    int64_t timeout = gw_recorder_settings()->timeout, now = gw_now();
    if (timeout == GW_NULL)
        return;
    deadline = now + gw_min(timeout, GW_NEVER - now);
    if (!gw_thread_start("gpuwrap-timeout", stop_at_deadline, NULL))
        gw_log("no thread could be started, so --timeout does not work");
}
