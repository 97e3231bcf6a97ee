/* CPython's threads and their frames, read without the GIL. Only where `gw_python.minor` is set. */
#ifndef GW_WRAPPER_STACKS_PYTHON_H
#define GW_WRAPPER_STACKS_PYTHON_H

#include "wrapper/stacks/peek.h"
#include "wrapper/stacks/python_layout.h"

enum {
    GW_MAX_PYTHON_FRAMES = 192
};

typedef struct {
    uintptr_t code;
    uintptr_t instruction; /* its address; before 3.11, f_lasti */
} gw_python_frame;

typedef struct {
    size_t count;
    bool is_cut;
    gw_python_frame frames[GW_MAX_PYTHON_FRAMES]; /* innermost first */
} gw_python_stack;

/* The stack of a PyThreadState, which may be 0 or gone. Safe in a signal handler, as is the next.
 */
void gw_python_read_stack(uintptr_t thread, gw_peek_cache *cache, gw_python_stack *stack);
bool gw_python_is_collecting(uintptr_t thread);

/* For any thread: its own stack, with no system call. Returns a hash of it, or 0 if it is empty. */
uint64_t gw_python_own_stack(gw_python_stack *stack);

/* Calls back with each PyThreadState, the oldest last, and the kernel's id for its thread. */
void gw_python_each_thread(void (*see)(int64_t id, uintptr_t thread));

/* The kernel's id for the thread that holds the GIL, or 0. */
int64_t gw_python_gil_holder(void);

/* Whether a thread that sleeps on this futex waits for the GIL. */
bool gw_python_is_gil(uintptr_t futex);

#endif
