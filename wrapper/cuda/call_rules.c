#include "wrapper/cuda/call_rules.h"

#include <fnmatch.h>

#include "base/number.h"
#include "format/schema.h"

/* The first that fits holds. Every runtime call goes through the driver with the same correlation,
 * so launches, which are many, are only heard there. */
static const gw_call_rule rules[] = {
    {"cuLaunchKernelEx", GW_CALL_LAUNCH, GW_ROLE_KERNEL_EX},
    {"cuLaunch?(Cooperative)Kernel", GW_CALL_LAUNCH, GW_ROLE_KERNEL},
    {"cuLaunchCooperativeKernelMultiDevice", GW_CALL_LAUNCH, GW_ROLE_PLAIN},
    {"cuGraphLaunch", GW_CALL_LAUNCH, GW_ROLE_GRAPH_LAUNCH},
    {"cuMemsetD*", GW_CALL_LAUNCH, GW_ROLE_PLAIN},
    {"cu?(da)Memcpy*", GW_CALL_COPY, GW_ROLE_COPY},
    {"cu?(da)@(Ctx|Device|Thread|Stream|Event)Synchronize", GW_CALL_SYNC, GW_ROLE_PLAIN},
    {"cuda@(Malloc|Free)*Async", GW_NO_ROW, GW_ROLE_PLAIN},
    {"cuda@(Malloc*|Free*|HostAlloc|HostRegister|HostUnregister|DeviceReset)", GW_CALL_SYNC,
     GW_ROLE_PLAIN},
    {"cuMem@(Alloc?(Pitch|Host|Managed)|Free?(Host)|Host@(Alloc|Register|Unregister))",
     GW_CALL_SYNC, GW_ROLE_PLAIN},
    {"cu@(CtxDestroy|DevicePrimaryCtxReset)", GW_CALL_SYNC, GW_ROLE_PLAIN},
    {"cuLaunchHostFunc", GW_NO_ROW, GW_ROLE_HOST_FUNCTION},
    {"cuGraphAddHostNode", GW_NO_ROW,
     GW_ROLE_HOST_NODE}, /* how NCCL before 2.26 captures a host function */
    {"cuStreamBeginCapture*", GW_NO_ROW, GW_ROLE_BEGIN_CAPTURE},
    {"cuStreamEndCapture", GW_NO_ROW, GW_ROLE_END_CAPTURE},
    {"cuGraphInstantiate*", GW_NO_ROW, GW_ROLE_INSTANTIATE},
    {"cuGraphExecUpdate", GW_NO_ROW, GW_ROLE_UPDATE},
    {"cuGraph@(Exec*SetParams|NodeSetEnabled)", GW_NO_ROW, GW_ROLE_CHANGE},
    {"cuGraphUpload", GW_NO_ROW, GW_ROLE_UPLOAD},
    {"cuGraphExecDestroy", GW_NO_ROW, GW_ROLE_DESTROY},
    {"cuProfilerStart", GW_NO_ROW, GW_ROLE_PROFILER_START},
    {"cuProfilerStop", GW_NO_ROW, GW_ROLE_PROFILER_STOP},
};

const gw_call_rule *gw_call_rule_for(const char *name)
{
    for (const gw_call_rule *each = rules; each < rules + GW_COUNT_OF(rules); each++)
        if (fnmatch(each->pattern, name, FNM_EXTMATCH) == 0)
            return each;
    return NULL;
}
