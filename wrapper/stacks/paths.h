/* Joins a thread's Python and native frames into a path, without those that tell a user nothing. */
#ifndef GW_WRAPPER_STACKS_PATHS_H
#define GW_WRAPPER_STACKS_PATHS_H

#include "wrapper/stacks/native.h"
#include "wrapper/stacks/python_code.h"

/* Unwinds as much of the native stack as goes with that Python stack. */
void gw_path_unwind(const gw_thread_context *context, const gw_python_stack *python,
                    gw_native_stack *native);

/* The path's number, or GW_NULL. Either stack may be empty. */
int64_t gw_path_of_sample(const gw_python_stack *python, const gw_native_stack *native);

/* Gives the number `reserved` to the path up to the call of MPI, NCCL or CUDA. */
void gw_path_of_site(const gw_python_path *python, const gw_native_stack *native, int64_t reserved);

#endif
