/* The function, file and line of Python's frames. */
#ifndef GW_WRAPPER_STACKS_PYTHON_CODE_H
#define GW_WRAPPER_STACKS_PYTHON_CODE_H

#include "wrapper/stacks/frames.h"
#include "wrapper/stacks/python.h"

/* Innermost first. A path that lacks its outer frames ends with GW_NO_PLACE. */
typedef struct {
    size_t count;
    gw_place_id places[GW_MAX_PYTHON_FRAMES + 1];
} gw_python_path;

/* Of a stack that was read a moment ago, so that some of its code may be gone. */
void gw_python_path_of(const gw_python_stack *stack, gw_python_path *path);

/* For any thread, of its own stack. */
void gw_python_own_path(const gw_python_stack *stack, gw_python_path *path);

#endif
