/* Between the passes: settles what the files of a job must agree on. Pure: no files. */
#ifndef GW_MERGE_IMPORT_PLAN_H
#define GW_MERGE_IMPORT_PLAN_H

#include "merge/import/job.h"

/* Fails if the sources' captures are not of one job, or differ about one window. Free the job also
 * then. */
gw_status gw_import_job_plan(const gw_import_source *sources, size_t count, gw_import_job *job);
void gw_import_job_free(gw_import_job *job);

#endif
