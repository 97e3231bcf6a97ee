/* Which of CUDA's functions are heard, and as what. */
#ifndef GW_WRAPPER_CUDA_CALL_RULES_H
#define GW_WRAPPER_CUDA_CALL_RULES_H

/* What a function means beyond its row. */
typedef enum {
    GW_ROLE_PLAIN,
    GW_ROLE_KERNEL,
    GW_ROLE_KERNEL_EX,
    GW_ROLE_COPY,
    GW_ROLE_GRAPH_LAUNCH,
    GW_ROLE_HOST_FUNCTION,
    GW_ROLE_HOST_NODE,
    GW_ROLE_BEGIN_CAPTURE,
    GW_ROLE_END_CAPTURE,
    GW_ROLE_INSTANTIATE,
    GW_ROLE_UPDATE,
    GW_ROLE_CHANGE,
    GW_ROLE_UPLOAD,
    GW_ROLE_DESTROY,
    GW_ROLE_PROFILER_START,
    GW_ROLE_PROFILER_STOP,
} gw_call_role;

enum {
    GW_NO_ROW = -1
};

typedef struct {
    const char *pattern; /* for the name without endings such as _v2 and _ptsz */
    int kind;            /* a gw_call_kind, or GW_NO_ROW */
    gw_call_role role;
} gw_call_rule;

/* NULL for a function of no interest. */
const gw_call_rule *gw_call_rule_for(const char *name);

#endif
