/* Who this process is: its place in the job, where its trace goes, and the rows that say so. */
#ifndef GW_WRAPPER_CORE_IDENTITY_H
#define GW_WRAPPER_CORE_IDENTITY_H

#include <limits.h>

#include "format/schema.h"
#include "job/job.h"

typedef struct {
    gw_job job;
    bool selected; /* by --ranks */
    int64_t pid;
    int64_t started, wall;
    char host[HOST_NAME_MAX + 1];
    char folder[PATH_MAX]; /* absolute */
} gw_identity;

/* Both fail if the folder's pattern cannot be filled in. */
gw_status gw_identity_find(gw_identity *identity);
gw_status gw_identity_correct(gw_identity *identity, int64_t rank, int64_t size);

/* The lowest rank that --ranks selects, and how many it selects: GW_NULL if that is not known. */
int64_t gw_identity_first_rank(void);
int64_t gw_identity_rank_count(const gw_identity *identity);

/* Records the process row, with the cores that the calling thread may run on. */
void gw_identity_record(const gw_identity *identity);

/* Records the environment variables of a fixed list. */
void gw_identity_record_settings(void);

/* The host's wall clock, in nanoseconds since 1970. */
int64_t gw_wall_clock(void);

#endif
