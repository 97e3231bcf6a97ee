/* Of a sleeping thread the kernel tells only the stack pointer and the instruction. Code that was
 * built with a frame pointer needs that too, so it is looked for on the stack. */
#ifndef GW_WRAPPER_STACKS_FRAME_POINTER_H
#define GW_WRAPPER_STACKS_FRAME_POINTER_H

#include "wrapper/stacks/native.h"

/* 0 outside what can be read. */
static inline uintptr_t gw_stack_word(const gw_thread_context *stack, uintptr_t address)
{
    uintptr_t word = 0, index = (address - stack->sp) / sizeof word;
    if (stack->in_place)
        gw_peek_cached(stack->in_place, address, &word);
    else if (index < stack->copied_words)
        word = stack->copy[index];
    return word;
}

/* That of the function `at`, whose stack pointer is `sp`. 0 rather than a guess. */
uintptr_t gw_frame_pointer_find(const gw_thread_context *stack, gw_native_frame at, uintptr_t sp);

#endif
