/* Turns one rank's process groups into communicators whose identity all their members agree on. */
#ifndef GW_MERGE_IMPORT_GROUPS_H
#define GW_MERGE_IMPORT_GROUPS_H

#include "merge/import/capture.h"
#include "merge/import/collective.h"

typedef struct {
    int64_t identity;
    const char *name; /* or NULL */
    int64_t size;
    int64_t member;                  /* this rank's number in it; GW_NULL if that cannot be told */
    GW_VEC(int64_t) ranks;           /* of the first members, or of all */
    int64_t stride;                  /* from one member's rank to the next, if it is constant */
    const gw_membership *membership; /* or NULL */
} gw_process_group;

/* Start one with the first four fields set. */
typedef struct {
    int64_t rank, job_size;
    const gw_capture *capture;
    const gw_strings *texts;
    GW_VEC(gw_collective) configured; /* from pg_config */
    GW_VEC(gw_process_group) found;
    gw_map by_description;
} gw_process_groups;

/* The index in `found` of the collective's group: that of the whole job if it names none. */
size_t gw_process_groups_find(gw_process_groups *groups, const gw_collective *collective);

/* A rank's number in the group, or GW_NULL. */
int64_t gw_process_group_member(const gw_process_group *group, int64_t rank);

void gw_process_groups_free(gw_process_groups *groups);

#endif
