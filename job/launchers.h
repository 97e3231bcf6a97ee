/* What each job launcher tells its ranks. For job/job.c. */
#ifndef GW_JOB_LAUNCHERS_H
#define GW_JOB_LAUNCHERS_H

#include <stdbool.h>
#include <stddef.h>

/* Members name environment variables unless they say otherwise. A list has spaces between its
 * names. Any member but `name`, `rank` and `prefix` may be NULL. */
typedef struct {
    const char *name;   /* for people */
    const char *marker; /* set only by this launcher; without one, `rank` is enough */
    const char *rank, *size, *local_rank, *local_size; /* lists: the first that is set counts */
    const char *node;     /* picks this host's entry from a `local_size` such as "4(x2),3" */
    const char *starters; /* list of how the names of the processes that start ranks begin */
    const char *prefix;   /* text that begins the job key */
    const char *key;      /* list: all that are set make up the rest of the key */
    const char *port;     /* option of the starter whose value ends with a port, for the key */
    const char *restarts; /* counts the starts that one key has had */

    bool scripted; /* its starter goes by no sure name: it is the ancestor without `local_rank` */
    bool key_repeats;      /* from job to job, so the scheduler's job id is added */
    bool restarts_by_host; /* hosts may disagree on the count of restarts */
} gw_launcher;

/* In the order in which they are believed when the ancestors do not tell which is innermost. */
extern const gw_launcher gw_launchers[];
extern const size_t gw_launcher_count;

/* The list of variables that hold a scheduler's job id. */
extern const char gw_scheduler_job_variables[];

#endif
