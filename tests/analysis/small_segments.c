/* Linked before the analysis, this makes a gpuwrap-report to which a short run is a long one. */
#define gw_policy usual_policy
#include "analysis/policy.c" /* NOLINT(bugprone-suspicious-include) */
#undef gw_policy

gw_thresholds gw_policy;

__attribute__((constructor)) static void shrink_segments(void)
{
    gw_policy = usual_policy;
    gw_policy.in_one_piece = gw_policy.small_segment = gw_policy.large_segment = 1 << 13;
    gw_policy.chunk_rows = 0; /* as if it had many ranks */
}
