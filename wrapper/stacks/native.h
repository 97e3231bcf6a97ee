/* What takes libdw: unwinding native stacks, and the names in them. */
#ifndef GW_WRAPPER_STACKS_NATIVE_H
#define GW_WRAPPER_STACKS_NATIVE_H

#include "wrapper/stacks/frames.h"
#include "wrapper/stacks/modules.h"
#include "wrapper/stacks/peek.h"

enum {
    GW_MAX_NATIVE_FRAMES = 128,
    GW_MAX_INLINED = 16,
};

/* An instruction: the one that was running, or the last byte of a call. */
typedef struct {
    gw_module *module;
    uintptr_t offset;
} gw_native_frame;

typedef struct {
    size_t count;
    bool is_whole;                                /* it reaches the thread's first frame */
    gw_native_frame frames[GW_MAX_NATIVE_FRAMES]; /* innermost first */
} gw_native_stack;

/* A thread at one moment. */
typedef struct {
    uintptr_t pc, sp;
    uintptr_t fp, link; /* 0 if they are not known */
    uint32_t unloads;   /* gw_unloads then */
    /* The stack from `sp` on; or a cache for reading it in place, while the thread sleeps. */
    const uintptr_t *copy;
    size_t copied_words;
    gw_peek_cache *in_place;
} gw_thread_context;

/* Without the signature that Arm may put into a return address. */
static inline uintptr_t gw_code_address(uintptr_t word)
{
    return word & (((uintptr_t)1 << 48) - 1);
}

/* On a thread of the program, which cannot fork meanwhile. False, with a note, without libdw. */
bool gw_native_load(void);

/* Stops before the first frame in `end`, unless that is NULL. */
void gw_native_unwind(const gw_thread_context *context, const gw_module *end,
                      gw_native_stack *stack);

/* The text of the function's symbol, or GW_NULL. */
int64_t gw_native_symbol(gw_native_frame frame);

/* Sets function, file and line, first for the functions that were inlined there, and returns for
 * how many: none without debug information. */
size_t gw_native_lines(gw_native_frame frame, gw_code_place places[GW_MAX_INLINED]);
bool gw_native_has_lines(gw_module *module);

#endif
