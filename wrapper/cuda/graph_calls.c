#include "wrapper/cuda/graph_calls.h"

#include <string.h>

#include "base/number.h"
#include "wrapper/cuda/activity.h"
#include "wrapper/cuda/detaching.h"
#include "wrapper/cuda/devices.h"
#include "wrapper/cuda/graph_edges.h"
#include "wrapper/cuda/graph_sampling.h"
#include "wrapper/cuda/session.h"

enum {
    UPLOADING_FLAGS = CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD | CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH
};

/* Of the functions that name an executable graph first. */
static CUgraphExec executable_of(const CUpti_CallbackData *call)
{
    return GW_ARGUMENTS(cuGraphLaunch, call)->hGraph;
}

static uint64_t instantiation_flags(const CUpti_CallbackData *call)
{
    if (strstr(call->functionName, "WithParams"))
        return GW_ARGUMENTS(cuGraphInstantiateWithParams, call)->instantiateParams->flags;
    return strstr(call->functionName, "WithFlags")
               ? GW_ARGUMENTS(cuGraphInstantiateWithFlags, call)->flags
               : 0;
}

bool gw_graph_calls_enter(gw_call_role what, const CUpti_CallbackData *call, bool is_traced)
{
    if (what == GW_ROLE_GRAPH_LAUNCH)
        return gw_graph_sampling_launching(executable_of(call), call->correlationId, is_traced,
                                           gw_activity_launches());
    if (what == GW_ROLE_BEGIN_CAPTURE) {
        gw_detaching_count_captures(1);
    } else if (what == GW_ROLE_INSTANTIATE) {
        gw_graph_edges_instantiating();
        gw_graph_sampling_instantiating(gw_cuda_owns_activity());
    } else if (what == GW_ROLE_UPDATE || what == GW_ROLE_CHANGE) {
        gw_graph_sampling_change(executable_of(call), call->correlationId);
    } else if (what == GW_ROLE_UPLOAD) {
        gw_detaching_stay(GW_STAYS_FOR_KIND_OF_GRAPH);
    } else if (what == GW_ROLE_DESTROY) {
        gw_graph_edges_forget(executable_of(call));
        gw_graph_sampling_forget(executable_of(call));
    }
    return false;
}

void gw_graph_calls_leave(gw_call_role what, const CUpti_CallbackData *call, int64_t recorded_at)
{
    bool succeeded = gw_cupti_driver_result(call) == CUDA_SUCCESS;
    if (what == GW_ROLE_INSTANTIATE) {
        const cuGraphInstantiateWithFlags_params *given =
            GW_ARGUMENTS(cuGraphInstantiateWithFlags, call);
        CUgraphExec made = succeeded ? *given->phGraphExec : NULL;
        int64_t kernels = gw_graph_edges_instantiated(made, given->hGraph);
        gw_graph_sampling_instantiated(made, kernels, call->correlationId);
        if (made && (kernels == GW_NULL || instantiation_flags(call) & UPLOADING_FLAGS))
            gw_detaching_stay(GW_STAYS_FOR_KIND_OF_GRAPH);
    } else if (what == GW_ROLE_END_CAPTURE || (what == GW_ROLE_BEGIN_CAPTURE && !succeeded)) {
        gw_detaching_count_captures(-1);
    } else if (what == GW_ROLE_GRAPH_LAUNCH) {
        gw_graph_sampling_launched();
        gw_cuda_note_graph_launch();
        gw_activity_expect_graph();
        if (recorded_at != GW_NULL && gw_device_context_is_traced(call->context))
            gw_graph_edges_write(executable_of(call), recorded_at);
    }
}
