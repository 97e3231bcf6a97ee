/* The function, file and line of Python's frames. */
#ifndef GW_WRAPPER_STACKS_PYTHON_CODE_H
#define GW_WRAPPER_STACKS_PYTHON_CODE_H

#include "wrapper/stacks/frames.h"
#include "wrapper/stacks/python.h"

/* Gives the places of the frames, innermost first, up to the first whose code is gone, and returns
 * their number. */
size_t gw_python_places(const gw_python_stack *stack, gw_place_id *places);

#endif
