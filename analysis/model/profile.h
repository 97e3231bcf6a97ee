/* What a rank ran during some stretches of time. The model does not keep names, so the few ranks
 * that need explaining are read a second time. */
#ifndef GW_ANALYSIS_MODEL_PROFILE_H
#define GW_ANALYSIS_MODEL_PROFILE_H

#include "analysis/model/path_times.h"

/* Empty in a run without call paths. */
typedef struct {
    const gw_call_tree *tree;
    gw_path_times host, beside; /* during `on_host`: the thread that drives the rank, and others */
    gw_path_times gpu;          /* during `on_gpu` */
    gw_path_times around[2];    /* in a long run: all of `host` in each half of a longer time */
    gw_path_times calls, syncs; /* counts of calls to MPI and CUDA about then */
} gw_path_profile;

typedef struct {
    size_t rank;
    gw_stretches on_gpu, on_host; /* what is asked for; either may be empty */
    bool exclusive;               /* time in which kernels overlap goes to the first alone */
    bool without_peers;           /* it will not be compared with others */
    bool paths_only;              /* nothing is needed but what explains `paths` */
    gw_path_profile paths;
    gw_tallies work;          /* kernels and copies during `on_gpu` */
    gw_tallies openings;      /* ranges and CUDA calls during `on_host`, by their stems' hashes */
    gw_map opening_names;     /* a name for each of those */
    double throttled;         /* share of the samples in `on_gpu` with a lowered clock */
    double clock, top_clock;  /* NaN without samples */
    int64_t throttle_reasons; /* NVML's bits */
} gw_profile;

/* Fills several profiles. */
typedef struct {
    gw_status (*fill)(const void *context, gw_profile *profiles, size_t count);
    const void *context;
} gw_profiler;

static inline void gw_profile_free(gw_profile *profile)
{
    free(profile->on_gpu.items);
    free(profile->on_host.items);
    gw_tallies_free(&profile->work);
    gw_tallies_free(&profile->openings);
    gw_map_free(&profile->opening_names);
    gw_path_times_free(&profile->paths.host);
    gw_path_times_free(&profile->paths.beside);
    gw_path_times_free(&profile->paths.gpu);
    gw_path_times_free(&profile->paths.around[0]);
    gw_path_times_free(&profile->paths.around[1]);
    gw_path_times_free(&profile->paths.calls);
    gw_path_times_free(&profile->paths.syncs);
}

#endif
