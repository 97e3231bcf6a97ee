/* The line of code behind a finding. A location has no place where none explains half of it. */
#ifndef GW_ANALYSIS_DIAGNOSE_WHERE_H
#define GW_ANALYSIS_DIAGNOSE_WHERE_H

#include "analysis/model/hang.h"
#include "analysis/model/profile.h"

/* The first `late` profiles are to be explained, together. Any others are the peers of the one, or
 * one peer for each of several. */
typedef struct {
    const gw_profile *profiles;
    size_t count, late;
} gw_compared;

/* `time` is how much there is to explain, or 0 for all that the profiles were asked for. */
gw_location gw_locate_host_time(const gw_compared *compared, int64_t time);

/* The same from the seconds around a long run's segment, which may itself be too short for samples.
 * `lateness` is the share of the time to explain. Both halves must agree, so that another phase's
 * difference is not taken for it. */
gw_location gw_locate_around(const gw_compared *compared, double lateness);

/* The launch of the kernel or copy of that name, or of all kernels or copies if it is GW_NULL. */
gw_location gw_locate_work(const gw_compared *compared, gw_doing doing, int64_t name, int64_t time);

/* The line that makes the most calls that synchronise. */
gw_location gw_locate_syncs(const gw_compared *compared);

/* Each thread's `where`. */
void gw_locate_threads(const gw_call_tree *tree, gw_hang *hang);

#endif
