/* The frame pointer lies just below the return address. But a function's unused variables hold the
 * return addresses of earlier calls, so the prologue is read to skip them. The instructions are
 * x86-64's; on Arm, the function that sleeps has saved the frame pointer wherever it is needed. */
#include "wrapper/stacks/frame_pointer.h"

#include <string.h>

enum {
    PROLOGUE = 96,
    LONGEST_FUNCTION = 16 << 10,
    NEAR_WORDS = 12, /* saved registers, and the padding of an aligned frame */
    FAR_WORDS = 1 << 15,
    LONGEST_CALL = 7,
    THROUGH_POINTER = 1, /* in place of a call's target */
};

static uintptr_t plus_distance(uintptr_t end, const uint8_t *bytes)
{
    int32_t distance;
    memcpy(&distance, bytes, sizeof distance);
    return end + (uintptr_t)(intptr_t)distance;
}

/* What the function's first `sub $N,%rsp` takes, or its `add $-128,%rsp`. */
static uintptr_t size_of_variables(uintptr_t function, uintptr_t pc)
{
    uint8_t code[PROLOGUE];
    size_t size = (size_t)gw_min((int64_t)(pc - function), sizeof code);
    if (!gw_peek(function, code, size))
        return 0;
    for (size_t i = 0; i + 4 <= size; i++) {
        if (memcmp(code + i, "\x48\x83\xec", 3) == 0 ||
            memcmp(code + i, "\x48\x83\xc4\x80", 4) == 0)
            return code[i + 3];
        if (memcmp(code + i, "\x48\x81\xec", 3) == 0 && i + 7 <= size)
            return plus_distance(0, code + i + 3);
    }
    return 0;
}

/* Whether a `sub %reg,%rsp` or a `mov %reg,%rsp` comes before the instruction, as for alloca().
 * That of %rbp is an epilogue. */
static bool may_have_grown(uintptr_t function, uintptr_t pc)
{
    static uint8_t code[LONGEST_FUNCTION];
    size_t size = pc - function;
    if (size > sizeof code || !gw_peek(function, code, size))
        return true;
    for (size_t i = 0; i + 3 <= size; i++)
        if ((code[i] & 0xfb) == 0x48 && (code[i + 1] == 0x29 || code[i + 1] == 0x89) &&
            (code[i + 2] & 0xc7) == 0xc4 && memcmp(code + i, "\x48\x89\xec", 3) != 0)
            return true;
    return false;
}

/* An entry of the PLT is a `jmp *N(%rip)`, perhaps after an endbr64 and a prefix. */
static uintptr_t beyond_plt(uintptr_t target)
{
    uint8_t code[11];
    if (!gw_peek(target, code, sizeof code))
        return target;
    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    at += code[at] == 0xf2;
    if (code[at] != 0xff || code[at + 1] != 0x25)
        return target;
    return gw_peek_word(plus_distance(target + at + 6, code + at + 2));
}

/* The target of the call that returns to this address; 0 if there is no call. */
static uintptr_t called_before(uintptr_t address)
{
    uint8_t code[LONGEST_CALL], *end = code + sizeof code;
    if (!gw_modules_hold(address) || !gw_peek(address - sizeof code, code, sizeof code))
        return 0;
    if (end[-5] == 0xe8 && gw_modules_hold(plus_distance(address, end - 4)))
        return beyond_plt(plus_distance(address, end - 4));
    if (end[-6] == 0xff && end[-5] == 0x15)
        return gw_peek_word(plus_distance(address, end - 4));
    for (const uint8_t *at = code; at < end - 1; at++)
        if (at[0] == 0xff && (at[1] >> 3 & 7) == 2)
            return THROUGH_POINTER;
    return 0;
}

/* With `function` 0, the return from any call will do. */
static uintptr_t search(const gw_thread_context *stack, uintptr_t from, size_t words,
                        uintptr_t function)
{
    for (uintptr_t fp = from; fp < from + words * sizeof fp; fp += sizeof fp) {
        uintptr_t target = called_before(gw_stack_word(stack, fp + sizeof fp));
        if (target && (!function || target == function))
            return fp;
        if (stack->in_place && !stack->in_place->address)
            break;
    }
    return 0;
}

uintptr_t gw_frame_pointer_find(const gw_thread_context *stack, gw_native_frame at, uintptr_t sp)
{
#ifndef __x86_64__
    return 0;
#endif
    uintptr_t function = at.module->bias + gw_module_function_start(at.module, at.offset);
    uintptr_t above = sp + size_of_variables(function, at.module->bias + at.offset);
    /* A call through a pointer, or a jump from another function, does not name this one. Further
     * up, as after alloca(), only a call that does is evidence. */
    uintptr_t found = search(stack, above, NEAR_WORDS, function);
    if (!found && !may_have_grown(function, at.module->bias + at.offset))
        found = search(stack, above, NEAR_WORDS, 0);
    return found ? found : search(stack, sp, FAR_WORDS, function);
}
