#include "wrapper/mpi/nesting.h"

#include <errno.h>
#include <execinfo.h>

#include "wrapper/mpi/call.h"
#include "wrapper/mpi/symbols.h"

enum {
    MOST_FRAMES = 128
};

/* How far the stack has grown since the call began. Not above 0 if its frame is gone. */
GW_INLINE intptr_t depth_in(const gw_mpi_thread *thread)
{
    return (intptr_t)(thread->call_frame - (uintptr_t)__builtin_frame_address(0));
}

/* Whether a frame of this library lies further up the stack than those that are running. */
static bool stack_holds_call(void)
{
    int saved = errno;
    gw_definition ours = gw_own_object();
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES), entries = 0;
    bool was_ours = false;
    for (int i = 0; i < count; i++) {
        bool is_ours = ours.begin <= (uintptr_t)frames[i] && (uintptr_t)frames[i] < ours.end;
        entries += is_ours && !was_ours;
        was_ours = is_ours;
    }
    errno = saved;
    return entries != 1 || count == MOST_FRAMES;
}

bool gw_mpi_is_nested(uintptr_t caller)
{
    gw_mpi_thread *thread = gw_mpi_known_thread();
    intptr_t depth = depth_in(thread);
    uint64_t site = gw_hash_mix(caller, (uint64_t)depth);
    uint64_t *slot = &thread->nesting.sites[site >> (64 - GW_NESTING_SLOT_BITS)];
    if (*slot == site || (depth > 0 && stack_holds_call())) {
        *slot = site;
        return true;
    }
    gw_mpi_set_call_aside();
    gw_call_leave();
    GW_RECORD_NOTE_ONCE(GW_NOTE_LOSS,
                        "the program left an MPI call by a jump or an exception, so that call is "
                        "missing, and later ones like it may be matched wrongly");
    return false;
}

void gw_mpi_set_call_aside(void)
{
    gw_mpi_thread *thread = gw_mpi_known_thread();
    gw_mpi_scratch in_use = thread->scratch;
    thread->scratch = thread->set_aside;
    thread->set_aside = in_use;
    thread->call = NULL;
}

bool gw_mpi_is_in_call(void)
{
    const gw_mpi_thread *thread = gw_mpi_known_thread();
    return thread && thread->call && depth_in(thread) > 0;
}
