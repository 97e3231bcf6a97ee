/* Reads call paths: the run's tree, and one rank's time in it. Memory grows with the number of
 * distinct paths, and not with the run's length. */
#ifndef GW_ANALYSIS_LOAD_PATHS_H
#define GW_ANALYSIS_LOAD_PATHS_H

#include "analysis/load/input.h"
#include "analysis/model/hang.h"
#include "analysis/model/marks.h"
#include "analysis/model/profile.h"

/* frames.c: the input's `tree`, which stays empty in a run without call paths. */
gw_status gw_load_call_tree(gw_input *input);

static inline bool gw_has_paths(const gw_input *input)
{
    return input->tree.paths.count > 0;
}

/* Each process numbers its paths by itself. */
static inline uint64_t gw_path_key(int64_t process, int64_t number)
{
    return (uint64_t)process << 32 | (uint32_t)number;
}

/* call_sites.c: the marks' `sites`, `first_call` and `call_sites`. */
gw_status gw_load_call_sites(const gw_input *input, gw_marks *marks);

/* One rank's paths. Close them also after a failure. */
typedef struct {
    const gw_input *input;
    size_t rank;
    gw_map numbers; /* to the tree's, from those of the rank's processes */
    int64_t thread; /* the one that drives the rank, once gw_read_calls() has found it */
} gw_rank_paths;

gw_status gw_rank_paths_open(gw_rank_paths *paths, const gw_input *input, size_t rank);
void gw_rank_paths_close(gw_rank_paths *paths);

/* frames.c: the tree's number for a row's `path`, or GW_NONE. */
int32_t gw_rank_path(const gw_rank_paths *paths, int64_t process, int64_t number);

static inline bool gw_drives_rank(const gw_rank_paths *paths, int64_t process, int64_t thread)
{
    return process == paths->input->ranks.items[paths->rank].process && thread == paths->thread;
}

/* samples.c: finds the rank's `thread`, and counts by path its calls to MPI and CUDA in a stretch:
 * all of them, and those that synchronise. */
gw_status gw_read_calls(gw_rank_paths *paths, gw_stretch during, gw_path_times *calls,
                        gw_path_times *syncs);

/* samples.c: the driving thread's time by path and state, and that of the other threads. */
typedef struct {
    const gw_stretches *during; /* NULL for all the time that is read */
    bool by_instant; /* a sample counts in full if it was taken then, not by its overlap */
    gw_path_times *host, *beside;
    gw_path_times *outside; /* NULL, or for the driving thread's other time */
} gw_sample_sums;

gw_status gw_read_samples(const gw_rank_paths *paths, const gw_sample_sums *sums);

/* samples.c: a profile's `paths`. */
gw_status gw_read_path_profile(const gw_input *input, gw_profile *profile);

/* launches.c: the time of kernels and copies by name and by the path of their launch. Only some
 * launches have a path; the others are shared out as those of the same name are. */
gw_status gw_read_launches(const gw_rank_paths *paths, const gw_stretches *during,
                           gw_path_times *times);

/* standstills.c: each standing's `threads`, `samples` and `calls`. */
gw_status gw_load_stacks(const gw_input *input, gw_hang *hang);

#endif
