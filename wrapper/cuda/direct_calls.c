#include "wrapper/cuda/direct_calls.h"

#include <errno.h>

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/calls.h"
#include "wrapper/cuda/detaching.h"
#include "wrapper/cuda/imports.h"
#include "wrapper/cuda/session.h"

typedef enum {
    WAITS,
    LAUNCHES_GRAPH,
    MAKES_GRAPH, /* or changes one */
} purpose;

/* clang-format off */
#define EITHER_STREAM(X, name, what) X(name, what) X(name##_ptsz, what)
#define FUNCTIONS(X) \
    X(cudaDeviceSynchronize, WAITS) X(cuCtxSynchronize, WAITS) \
    X(cudaEventSynchronize, WAITS) X(cuEventSynchronize, WAITS) \
    EITHER_STREAM(X, cudaStreamSynchronize, WAITS) EITHER_STREAM(X, cuStreamSynchronize, WAITS) \
    X(cudaMemcpy, WAITS) X(cudaMemcpy_ptds, WAITS) X(cuMemcpyDtoH_v2, WAITS) \
    EITHER_STREAM(X, cudaMemcpyAsync, WAITS) \
    EITHER_STREAM(X, cudaGraphLaunch, LAUNCHES_GRAPH) EITHER_STREAM(X, cuGraphLaunch, LAUNCHES_GRAPH) \
    EITHER_STREAM(X, cudaStreamBeginCapture, MAKES_GRAPH) EITHER_STREAM(X, cuStreamBeginCapture_v2, MAKES_GRAPH) \
    EITHER_STREAM(X, cudaStreamBeginCaptureToGraph, MAKES_GRAPH) EITHER_STREAM(X, cuStreamBeginCaptureToGraph, MAKES_GRAPH) \
    X(cudaGraphInstantiate, MAKES_GRAPH) \
    X(cudaGraphInstantiateWithFlags, MAKES_GRAPH) X(cuGraphInstantiateWithFlags, MAKES_GRAPH) \
    EITHER_STREAM(X, cudaGraphInstantiateWithParams, MAKES_GRAPH) EITHER_STREAM(X, cuGraphInstantiateWithParams, MAKES_GRAPH) \
    X(cudaGraphClone, MAKES_GRAPH) X(cuGraphClone, MAKES_GRAPH) \
    X(cudaGraphAddChildGraphNode, MAKES_GRAPH) X(cuGraphAddChildGraphNode, MAKES_GRAPH) \
    X(cudaGraphExecUpdate, MAKES_GRAPH) X(cuGraphExecUpdate_v2, MAKES_GRAPH) \
    X(cudaGraphDestroy, MAKES_GRAPH) X(cuGraphDestroy, MAKES_GRAPH) \
    X(cudaGraphExecDestroy, MAKES_GRAPH) X(cuGraphExecDestroy, MAKES_GRAPH)
/* clang-format on */

/* None has more than six arguments, and all are integers or pointers, which go in registers. */
#define PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f

typedef struct {
    void *_Atomic target;
    int64_t name;
    purpose purpose;
} function;

static int pass_on(const function *called, PARAMETERS)
{
    int (*target)(PARAMETERS) = (int (*)(PARAMETERS))(void *)called->target;
    if (gw_calls_is_in_direct_call() || (called->purpose == MAKES_GRAPH && !gw_cuda_is_client()))
        return target(a, b, c, d, e, f);
    int saved_errno = errno;
    if (called->purpose == MAKES_GRAPH)
        gw_detaching_forbid();
    gw_calls_enter_directly(called->purpose == MAKES_GRAPH ? GW_NULL : called->name,
                            called->purpose == LAUNCHES_GRAPH && gw_cuda_is_client() ? a : NULL);
    errno = saved_errno;
    int result = target(a, b, c, d, e, f);
    saved_errno = errno;
    gw_calls_leave_directly(result == 0);
    if (called->purpose == MAKES_GRAPH)
        gw_detaching_allow();
    errno = saved_errno;
    return result;
}

#define DEFINE_HOOK(name, what)                             \
    static function function_##name = {.purpose = (what)};  \
    static int hook_##name(PARAMETERS)                      \
    {                                                       \
        return pass_on(&function_##name, a, b, c, d, e, f); \
    }
FUNCTIONS(DEFINE_HOOK)

void gw_direct_calls_catch(void)
{
#define IMPORT(name, what) {#name, (void *)hook_##name, &function_##name.target},
    static const gw_import imports[] = {FUNCTIONS(IMPORT)};
    static bool are_named;
    if (!gw_detaching_needs_direct_calls())
        return;
    for (size_t i = 0; i < GW_COUNT_OF(imports) && !are_named; i++) {
        char plain[64];
        gw_cupti_plain_name(imports[i].name, plain, sizeof plain);
        ((function *)imports[i].target)->name = gw_record_text(plain);
    }
    are_named = true;
    gw_imports_redirect(imports, GW_COUNT_OF(imports));
}
