#include "wrapper/core/parts.h"

#include <errno.h>
#include <string.h>

#include "wrapper/core/threads.h"

typedef struct {
    gw_recorder_part calls;
    gw_bell bell;
    atomic_bool is_ready, is_served, wants_last;
} served_part;

static served_part parts[GW_MAX_RECORDER_PARTS];
static atomic_size_t places_taken;
static atomic_bool retired;

static void *serve(void *argument)
{
    served_part *part = argument;
    for (uint32_t ticket; gw_bell_listen(&part->bell, GW_NEVER, &ticket);) {
        bool last = atomic_exchange(&part->wants_last, false);
        if (!retired)
            part->calls.flush(last);
        gw_bell_answer(&part->bell, ticket);
    }
    return NULL;
}

void gw_recorder_add_part(const gw_recorder_part *part)
{
    size_t place = places_taken++;
    if (place >= GW_MAX_RECORDER_PARTS)
        return;
    int saved = errno;
    served_part *added = &parts[place];
    added->calls = *part;
    added->is_ready = true;
    added->is_served = part->flush && gw_thread_start("gpuwrap-flush", serve, added);
    if (part->flush && !added->is_served)
        gw_record_note(GW_NOTE_LOSS, GW_NULL,
                       "no thread could be started to collect records; raise the limit on "
                       "processes (ulimit -u)");
    errno = saved;
}

gw_flush gw_parts_begin_flush(bool last)
{
    gw_flush flush = {.count = retired ? 0 : GW_MAX_RECORDER_PARTS};
    for (size_t i = 0; i < flush.count; i++) {
        if (!parts[i].is_served)
            continue;
        if (last)
            parts[i].wants_last = true;
        flush.tickets[i] = gw_bell_ring(&parts[i].bell);
    }
    return flush;
}

bool gw_parts_wait(const gw_flush *flush, int64_t deadline)
{
    bool done = true;
    for (size_t i = 0; i < flush->count; i++)
        done &= gw_bell_wait(&parts[i].bell, flush->tickets[i], deadline);
    return done;
}

void gw_parts_retire(void)
{
    retired = true;
}

bool gw_parts_prepare_window(void)
{
    for (size_t i = 0; i < GW_MAX_RECORDER_PARTS && !retired; i++)
        if (parts[i].is_ready && parts[i].calls.prepare_window && !parts[i].calls.prepare_window())
            return false;
    return true;
}

void gw_parts_tell_window(bool on)
{
    for (size_t i = 0; i < GW_MAX_RECORDER_PARTS && !retired; i++)
        if (parts[i].is_ready && parts[i].calls.window_changed)
            parts[i].calls.window_changed(on);
}

void gw_parts_forget(void)
{
    memset(parts, 0, sizeof parts);
    places_taken = 0;
    retired = false;
}
