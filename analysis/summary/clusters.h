/* Replays cost far more than sums, and a long run mostly repeats itself. So segments whose ledgers
 * are alike form a cluster, and the most typical one of each is replayed for all. */
#ifndef GW_ANALYSIS_SUMMARY_CLUSTERS_H
#define GW_ANALYSIS_SUMMARY_CLUSTERS_H

#include "analysis/baseline/suspects.h"
#include "analysis/summary/summary.h"

typedef struct {
    size_t segment;  /* the one that stands for it */
    int64_t time;    /* judged, in all its segments */
    double distance; /* the share of the time in which that one differs from their mean */
} gw_cluster;

typedef GW_VEC(gw_cluster) gw_clusters;

/* The longest first; none if no segment has a judged step. */
gw_clusters gw_find_clusters(const gw_summary *summary, const gw_suspects *suspects);

#endif
