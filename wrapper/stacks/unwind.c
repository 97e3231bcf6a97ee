/* Unwinds another thread's stack. libdw reads the call frame information; what it says of the three
 * registers that matter is kept for each instruction, so that a frame costs one lookup. */
#include <dwarf.h>
#include <stdlib.h>

#include "base/map.h"
#include "wrapper/stacks/frame_pointer.h"
#include "wrapper/stacks/objects.h"

enum {
#ifdef __x86_64__
    SP_REGISTER = 7,
    FP_REGISTER = 6,
#else
    SP_REGISTER = 31,
    FP_REGISTER = 29,
#endif
    MOST_RULES = 1 << 17
};

typedef enum {
    UNKNOWN,
    UNDEFINED,
    UNCHANGED,
    FROM_CFA,
    FROM_SP,
    FROM_FP,
} base;

/* How to get a value of the caller's. */
typedef struct {
    uint8_t base;
    bool is_in_memory;
    int32_t offset;
} location;

typedef struct {
    location cfa, pc, fp;
    bool is_signal;
} rule;

static uint8_t base_for(Dwarf_Word number)
{
    return number == SP_REGISTER ? FROM_SP : number == FP_REGISTER ? FROM_FP : UNKNOWN;
}

static location translate(const Dwarf_Op *steps, size_t count, bool is_in_memory)
{
    location found = {.is_in_memory = is_in_memory};
    for (const Dwarf_Op *step = steps; step < steps + count; step++) {
        if (step->atom == DW_OP_call_frame_cfa) {
            found.base = FROM_CFA;
        } else if (step->atom == DW_OP_bregx) {
            found.base = base_for(step->number);
            found.offset = (int32_t)step->number2;
        } else if (step->atom >= DW_OP_breg0 && step->atom <= DW_OP_breg31) {
            found.base = base_for(step->atom - DW_OP_breg0);
            found.offset = (int32_t)step->number;
        } else if (step->atom == DW_OP_plus_uconst) {
            found.offset = (int32_t)((uint32_t)found.offset + (uint32_t)step->number);
        } else if (step->atom == DW_OP_deref && !found.is_in_memory) {
            found.is_in_memory = true;
        } else {
            /* Only the entries of x86-64's PLT shift, and they have pushed nothing once bound. */
            return step->atom == DW_OP_lit15 ? (location){FROM_SP, false, 8} : (location){0};
        }
    }
    return found;
}

static location register_location(Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3], *steps;
    size_t count;
    if (gw_libdw.dwarf_frame_register(frame, number, room, &steps, &count) != 0)
        return (location){0};
    return count ? translate(steps, count, true)
                 : (location){.base = steps ? UNDEFINED : UNCHANGED};
}

static rule read_rule(gw_native_frame at)
{
    const gw_module_files *object = gw_module_files_of(at.module);
    rule found = {0};
    Dwarf_Frame *frame;
    Dwarf_Op *steps;
    size_t count;
    if (!object || gw_libdw.dwarf_cfi_addrframe(object->frames, at.offset, &frame) != 0)
        return found;
    found.pc =
        register_location(frame, gw_libdw.dwarf_frame_info(frame, NULL, NULL, &found.is_signal));
    found.fp = register_location(frame, FP_REGISTER);
    if (gw_libdw.dwarf_frame_cfa(frame, &steps, &count) == 0)
        found.cfa = translate(steps, count, false);
    free(frame);
    return found;
}

static const rule *rule_at(gw_native_frame at)
{
    static rule rules[MOST_RULES];
    static gw_map known;
    uint64_t key = gw_hash_mix((uintptr_t)at.module, at.offset);
    int64_t place = gw_map_get(&known, key);
    if (place == GW_NULL) {
        if (known.count == MOST_RULES)
            gw_map_free(&known);
        place = (int64_t)known.count;
        rules[place] = read_rule(at);
        gw_map_put(&known, key, place);
    }
    return &rules[place];
}

/* 0 if it is not known. */
static uintptr_t value_of(location where, const gw_thread_context *stack,
                          const gw_thread_context *now, uintptr_t cfa)
{
    uintptr_t from = where.base == FROM_CFA  ? cfa
                     : where.base == FROM_SP ? now->sp
                     : where.base == FROM_FP ? now->fp
                                             : 0;
    uintptr_t address = from ? from + (uintptr_t)(intptr_t)where.offset : 0;
    return where.is_in_memory ? gw_stack_word(stack, address) : address;
}

/* Makes `now` the caller's registers. */
static bool step_out(const gw_thread_context *stack, gw_native_frame at, const rule *how,
                     gw_thread_context *now)
{
    if (how->cfa.base == FROM_FP && !now->fp)
        now->fp = gw_frame_pointer_find(stack, at, now->sp);
    uintptr_t cfa = value_of(how->cfa, stack, now, 0);
    uintptr_t pc = how->pc.base == UNCHANGED ? now->link : value_of(how->pc, stack, now, cfa);
    /* An epilogue that has popped it leaves it below the stack, and in its register. */
    bool is_popped =
        how->fp.base == FROM_CFA && cfa + (uintptr_t)(intptr_t)how->fp.offset < now->sp;
    uintptr_t fp =
        how->fp.base == UNCHANGED || is_popped ? now->fp : value_of(how->fp, stack, now, cfa);
    if (!pc || cfa < now->sp)
        return false;
    *now = (gw_thread_context){.pc = gw_code_address(pc), .sp = cfa, .fp = fp};
    return true;
}

void gw_native_unwind(const gw_thread_context *context, const gw_module *end,
                      gw_native_stack *stack)
{
    gw_thread_context now = *context;
    stack->count = 0;
    stack->is_whole = false;
    for (bool has_called = false; stack->count < GW_MAX_NATIVE_FRAMES;) {
        uintptr_t address = now.pc - has_called;
        gw_module *module = gw_module_at(address, context->unloads);
        if (!module || module == end)
            return;
        gw_native_frame at = stack->frames[stack->count++] =
            (gw_native_frame){module, address - module->bias};
        const rule *how = rule_at(at);
        stack->is_whole = how->pc.base == UNDEFINED && has_called;
        if (!step_out(context, at, how, &now))
            return;
        has_called = !how->is_signal;
    }
}
