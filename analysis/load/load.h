/* The stage that reads a run file into plain data. */
#ifndef GW_ANALYSIS_LOAD_LOAD_H
#define GW_ANALYSIS_LOAD_LOAD_H

#include "analysis/load/input.h"
#include "analysis/model/hang.h"
#include "analysis/model/marks.h"
#include "analysis/model/profile.h"

/* The run's texts that mean something to the analysis, by their numbers. */
typedef struct {
    gw_map collectives;                /* kernels in which ranks meet: the kind of operation */
    gw_map optimizers;                 /* kernels that update a model's weights */
    gw_map asked_calls, asked_kernels; /* by --step-at */
} gw_names;

/* marks.c. Free them also after a failure. */
gw_status gw_find_names(const gw_input *input, gw_names *names);
void gw_names_free(gw_names *names);

/* marks.c: the first rank that communicates about as much as most do: not a master, and not a
 * bystander. */
size_t gw_choose_typical_rank(const gw_input *input);

/* marks.c: fails, for a run in which --step-at found only so many. */
gw_status gw_refuse_step_at(const gw_input *input, size_t found);

/* marks.c. Free them also after a failure. */
gw_status gw_load_marks(const gw_input *input, const gw_names *names, gw_marks *marks);
void gw_marks_free(gw_marks *marks);

/* load.c: a finished model, which refers to the input. Free it also after a failure. */
gw_status gw_load_model(const gw_input *input, const gw_names *names, const gw_marks *marks,
                        gw_model *model);

/* profile.c: a gw_profiler's `fill`, whose context is a gw_input. */
gw_status gw_load_profiles(const void *input, gw_profile *profiles, size_t count);

/* standing.c: the rest of each gw_standing, whose `seen` and `progress` are set. */
gw_status gw_load_standings(const gw_input *input, gw_hang *hang);

/* issued.c: brings each `progress` up to date by what --watch counted between windows. */
gw_status gw_load_last_moves(const gw_input *input, gw_hang *hang);

/* issued.c: adds `issued` to the standings, and what they are stuck in by that. */
gw_status gw_load_issued(const gw_input *input, gw_hang *hang);

/* attendance.c: `stuck`, from the standings. */
gw_status gw_take_attendance(const gw_input *input, gw_hang *hang);

#endif
