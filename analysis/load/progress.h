/* Reads /progress and the counters of /heartbeats, in memory that does not grow with the run. */
#ifndef GW_ANALYSIS_LOAD_PROGRESS_H
#define GW_ANALYSIS_LOAD_PROGRESS_H

#include "analysis/load/input.h"
#include "analysis/model/growth.h"
#include "analysis/model/spans.h"

/* One count of one rank, which stands for the job. */
typedef struct {
    gw_spans spans; /* between the windows, since those slow the job */
    gw_windows windows;
} gw_job_progress;

/* Whether the run was recorded with --watch. */
static inline bool gw_is_watched(const gw_input *input)
{
    return gw_run_rows(input->run, GW_PROGRESS).count > 0;
}

/* Both are empty unless the run was watched. Free them also after a failure. */
gw_status gw_load_progress(const gw_input *input, gw_job_progress *collectives,
                           gw_job_progress *calls);
void gw_job_progress_free(gw_job_progress *progress);

/* The pace at which a rank began its operations, for a run that has neither progress nor steps. */
gw_status gw_load_operation_spans(const gw_input *input, size_t rank, gw_spans *spans);

/* It reads only the rows at the ends of the stretch. */
gw_status gw_load_growth(const gw_input *input, size_t rank, gw_stretch during, gw_growth *growth);

/* What the rank's wall clock read at a time; GW_NULL if that is not known. */
gw_status gw_load_wall_clock(const gw_input *input, size_t rank, int64_t time, int64_t *wall);

/* A heartbeat's counters, of which `cpu` must be known. */
gw_counters gw_counters_of(const gw_heartbeat_row *row);

#endif
