/* native.h for a build without libdw. */
#include "wrapper/core/recorder.h"
#include "wrapper/stacks/native.h"

bool gw_native_load(void)
{
    gw_record_note(
        GW_NOTE_INFO, GW_NULL,
        "C, C++ and Fortran have no stacks or names, as gpuwrap was built without libdw");
    return false;
}

void gw_native_unwind(const gw_thread_context *context, const gw_module *end,
                      gw_native_stack *stack)
{
    (void)context, (void)end;
    stack->count = 0;
    stack->is_whole = false;
}

int64_t gw_native_symbol(gw_native_frame frame)
{
    (void)frame;
    return GW_NULL;
}

size_t gw_native_lines(gw_native_frame frame, gw_code_place places[GW_MAX_INLINED])
{
    (void)frame, (void)places;
    return 0;
}

bool gw_native_has_lines(gw_module *module)
{
    (void)module;
    return false;
}
