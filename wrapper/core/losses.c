#include "wrapper/core/losses.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>

#include "base/units.h"
#include "wrapper/core/buffers.h"

static long count_sleeps(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

void gw_losses_enter_disk(gw_losses *losses)
{
    losses->dropped_on_entry = gw_buffers_dropped();
    losses->sleeps_on_entry = count_sleeps();
    gw_buffers_reader_is_at_disk = true;
}

/* A writer that only lost its core there has not waited for the disk. */
void gw_losses_leave_disk(gw_losses *losses)
{
    int saved = errno;
    gw_buffers_reader_is_at_disk = false;
    int64_t dropped = gw_buffers_dropped() - losses->dropped_on_entry;
    if (dropped > 0 && count_sleeps() > losses->sleeps_on_entry)
        losses->dropped_at_disk += dropped;
    errno = saved;
}

/* Rows are dropped for a while after the disk has answered too, so the larger share decides. */
static void note_full_buffers(int64_t count, int64_t at_disk)
{
    if (at_disk * 2 >= count)
        gw_record_note(GW_NOTE_LOSS, count,
                       "records were dropped while the output folder held the writer up; choose a "
                       "faster folder with -o");
    else
        gw_record_note(
            GW_NOTE_LOSS, count,
            "records were dropped because they came faster than the thread that writes them got "
            "CPU time; leave it a core, or record less with --trace or --sample");
}

void gw_losses_note(gw_losses *losses, const char *folder, bool urgent)
{
    int64_t homeless = gw_buffers_homeless(), dropped = gw_buffers_dropped();
    if ((dropped == losses->dropped_noted && homeless == losses->homeless_noted &&
         losses->unkept == losses->unkept_noted) ||
        (!urgent && gw_now() < losses->next_note))
        return;
    if (dropped > losses->dropped_noted)
        note_full_buffers(dropped - losses->dropped_noted, losses->dropped_at_disk);
    if (homeless > losses->homeless_noted)
        gw_record_note(GW_NOTE_LOSS, homeless - losses->homeless_noted,
                       "records were dropped because their threads got no buffer: more than %d "
                       "threads recorded at once, or memory ran out",
                       GW_MAX_THREADS);
    if (losses->unkept > losses->unkept_noted)
        gw_record_note(
            GW_NOTE_LOSS, losses->unkept - losses->unkept_noted,
            "records were lost because the trace could not be kept in %s: %s; free space "
            "there, or choose another folder with -o",
            folder, strerror(losses->error));
    losses->dropped_noted = dropped;
    losses->homeless_noted = homeless;
    losses->unkept_noted = losses->unkept;
    losses->dropped_at_disk = 0;
    losses->note_interval = gw_min(gw_max(losses->note_interval * 2, GW_SECOND), 3600 * GW_SECOND);
    losses->next_note = gw_now() + losses->note_interval;
}

int64_t gw_losses_total(const gw_losses *losses)
{
    return losses->unkept + gw_buffers_dropped() + gw_buffers_homeless();
}
