/* What the stand-ins for the CUDA driver, CUPTI and NCCL know of each other. They behave as CUDA
 * 13.0 and NCCL 2.28 were seen to, and otherwise as NCCL's source says. */
#ifndef STAND_IN_GPU_H
#define STAND_IN_GPU_H

#include <cupti.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* A kernel's first argument is how many nanoseconds it runs, unless it has `end_of`. That is polled
 * with the argument, and gives the kernel's end once it is known, or 0. */
struct CUfunc_st {
    const char *name;
    int64_t (*end_of)(void *argument, int64_t start, bool first_poll);
};

struct CUctx_st {
    int device;
    bool alive;
};

/* A kernel, copy, memset or host function. Never freed. */
typedef struct work {
    CUpti_ActivityKind kind; /* invalid for a host function */
    CUfunction kernel;
    CUhostFn host_function;
    void *argument;
    uint64_t bytes, node;
    unsigned blocks, threads, device, stream, correlation;
    int64_t queued, start;
    _Atomic int64_t end;
    struct work *next;
} work;

struct CUstream_st {
    unsigned id, device;
    CUgraph capturing;
    work *first, *last;
    int64_t free_since;
};

struct CUgraphNode_st {
    work content;
};

struct CUgraph_st {
    uint64_t id;
    size_t count;
    CUgraphNode nodes[64];
};

/* Set by CUPTI. */
typedef struct {
    void (*on_call)(CUpti_CallbackDomain domain, CUpti_CallbackData *call);
    void (*on_resource)(CUpti_CallbackId id, CUpti_ResourceData *resource);
    void (*on_work)(const work *queued);
} gpu_tool;

extern gpu_tool gpu_attached_tool;

int64_t gpu_now(void);
CUstream gpu_new_stream(int device);
void gpu_queue(CUstream stream, work content);

/* Both are for one stream, or with NULL for all. */
bool gpu_is_busy(CUstream stream);
void gpu_drain(CUstream stream);

static inline bool variable_is(const char *name, const char *value)
{
    const char *found = getenv(name);
    return found && strcmp(found, value) == 0;
}

/* Zeroed, and kept for the life of the process. */
void *keep(size_t size);

#endif
