/* Finds and opens CUPTI at run time, so that one build serves CUDA 12 and 13. */
#ifndef GW_WRAPPER_CUDA_LIBCUPTI_H
#define GW_WRAPPER_CUDA_LIBCUPTI_H

#include <cupti.h>
#include <stdbool.h>

#include "base/error.h"

/* clang-format off */
#define GW_CUPTI_FUNCTIONS(X) \
    X(ActivityDisable) \
    X(ActivityEnable) \
    X(ActivityFlushAll) \
    X(ActivityFlushPeriod) \
    X(ActivityGetNextRecord) \
    X(ActivityGetNumDroppedRecords) \
    X(ActivityRegisterCallbacks) \
    X(ActivityRegisterTimestampCallback) \
    X(ActivitySetAttribute) \
    X(EnableCallback) \
    X(Finalize) \
    X(GetCallbackName) \
    X(GetDeviceId) \
    X(GetGraphNodeId) \
    X(GetResultString) \
    X(GetStreamIdEx) \
    X(GetVersion) \
    X(Subscribe) \
    X(Unsubscribe)
/* clang-format on */

#define GW_CUPTI_MEMBER(name) __typeof__(cupti##name) *name; /* NOLINT(*-macro-parentheses) */
typedef struct {
    GW_CUPTI_FUNCTIONS(GW_CUPTI_MEMBER)
    CUptiResult (*GetGraphExecId)(CUgraphExec executable, uint32_t *id); /* NULL before 12.3 */
} gw_cupti_functions;

/* gw_cupti.GetVersion is cuptiGetVersion, and so on. */
extern gw_cupti_functions gw_cupti;

/* Fills in gw_cupti from the first copy for which `attach` succeeds: the one `named`, or else the
 * one that the program has loaded, or else any in the usual places. */
gw_status gw_cupti_open(const char *named, CUptiResult (*attach)(void));

/* CUPTI's name for a result. */
const char *gw_cupti_result_name(CUptiResult result);

/* A callback's parameters. Every variant of a function begins with the same ones, so the name of
 * one serves for all. */
#define GW_ARGUMENTS(name, call) ((const name##_params *)(call)->functionParams)

/* At the exit of a function. The runtime's results are other numbers, but 0 is success there too.
 */
static inline CUresult gw_cupti_driver_result(const CUpti_CallbackData *call)
{
    return call->functionReturnValue ? *(const CUresult *)call->functionReturnValue : CUDA_SUCCESS;
}

enum {
    GW_CUPTI_MOST_IDS = 2048 /* of a domain's functions; CUDA 13.0 has 807 */
};

/* Becomes CUPTI's subscriber, with the callbacks that were enabled before it was detached. */
CUptiResult gw_cupti_subscribe(CUpti_CallbackFunc callback);

void gw_cupti_unsubscribe(void);

/* For the domains of the driver, the runtime and resources. */
void gw_cupti_enable(bool on, CUpti_CallbackDomain domain, CUpti_CallbackId id);

/* Enables the callback of each function of the domain that `wants` takes, by its plain name. Ids
 * differ between releases of CUDA, and names do not. */
void gw_cupti_enable_functions(CUpti_CallbackDomain domain,
                               bool (*wants)(void *data, CUpti_CallbackId id, const char *name),
                               void *data);

/* Without endings such as _v2 and _ptsz. */
void gw_cupti_plain_name(const char *name, char *plain, size_t size);

/* CUPTI numbers the calls from 1 each time that it is attached. This numbers them on. */
extern _Atomic int64_t gw_cupti_earlier_calls;
static inline int64_t gw_cupti_correlation(uint32_t id)
{
    return gw_cupti_earlier_calls + id;
}

#endif
