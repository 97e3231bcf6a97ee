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
    int64_t head_start; /* on the work before it, as with a programmatic dependent launch */
};

struct CUctx_st {
    int device;
    bool alive;
};

/* A kernel, copy, memset or host function; or else a mark, which takes no time. Never freed. */
typedef struct work {
    CUpti_ActivityKind kind; /* invalid for a host function or a mark */
    CUfunction kernel;
    CUhostFn host_function;
    void *argument;
    uint64_t bytes, node;
    unsigned blocks, threads, device, stream, correlation, to_device;
    bool within_gpu;          /* of a copy */
    const struct work *after; /* on another stream */
    const struct work *entry; /* of a graph's replay, which this ends */
    int64_t queued, start;
    _Atomic int64_t end;
    struct work *next;
} work;

typedef struct {
    size_t count;
    CUgraphNode items[8];
} node_set;

struct CUstream_st {
    unsigned id, device;
    bool is_blocking;
    CUgraph capturing;
    node_set tips; /* what the next node that is captured will depend on */
    work *first, *last;
    int64_t free_since;
};

struct CUgraphNode_st {
    work content;
    CUgraph child;
    node_set before;
    work *queued; /* by the latest launch */
    CUstream queued_on;
};

struct CUgraph_st {
    uint64_t id;
    CUstream origin; /* while it is being captured */
    size_t count;
    CUgraphNode nodes[64];
    bool can_be_whole, is_spoilt;  /* CUPTI's, of an executable one */
    unsigned traced_in, traced_by; /* an attachment, and a correlation */
};

/* Set by CUPTI. */
typedef struct {
    void (*on_call)(CUpti_CallbackDomain domain, CUpti_CallbackData *call);
    void (*on_resource)(CUpti_CallbackId id, CUpti_ResourceData *resource);
    void (*on_work)(const work *queued);
    void (*on_graph)(CUgraph executable, bool is_launched);
} gpu_tool;

extern gpu_tool gpu_attached_tool;
extern _Atomic unsigned gpu_last_correlation;
extern _Atomic bool gpu_holds_calls;

int64_t gpu_now(void);
CUstream gpu_new_stream(int device);

/* Turns the null handle into the GPU's legacy default stream. */
CUstream gpu_stream(CUstream handle, int device);
work *gpu_queue(CUstream stream, work content);
void gpu_end_capture(CUgraph graph);

enum {
    ALL_GPUS = -1
};

/* A mark behind all work that the GPU has been given. */
const work *gpu_mark_all(int device);
bool gpu_is_busy(int device);
void gpu_drain(int device);

static inline bool variable_is(const char *name, const char *value)
{
    const char *found = getenv(name);
    return found && strcmp(found, value) == 0;
}

/* Zeroed, and kept for the life of the process. */
void *keep(size_t size);

#endif
