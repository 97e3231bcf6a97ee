/* What the files of the stand-in libcuda share. */
#ifndef STAND_IN_DRIVER_H
#define STAND_IN_DRIVER_H

#include "tests/cuda/stand_in/gpu.h"

/* These bracket a call, and tell the tool of it. */
void enter(const char *name, const char *from_runtime, const void *parameters, const char *kernel);
CUresult leave_with(CUresult outcome);

static inline CUresult leave(void)
{
    return leave_with(CUDA_SUCCESS);
}

unsigned current_correlation(void);
CUstream stream_of(CUstream handle);

/* A null context is the current one. */
void tell_of_resource(CUpti_CallbackId id, CUcontext context, CUpti_GraphData graph);

CUgraphNode capture(CUstream stream, work content);
void add_to_set(node_set *set, CUgraphNode node);

/* The calls that only hand something back. */
#define ANSWER(function, parameters, statement) \
    CUresult function parameters                \
    {                                           \
        statement;                              \
        return CUDA_SUCCESS;                    \
    }

#endif
