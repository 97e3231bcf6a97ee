/* The output folder, up to the moment when the program starts. */
#ifndef GW_LAUNCHER_FOLDER_H
#define GW_LAUNCHER_FOLDER_H

#include <limits.h>

#include "job/job.h"

typedef struct {
    char path[PATH_MAX]; /* absolute */
    bool is_final;       /* else its name has a rank that a launcher further down is yet to give */
    bool replaces_file;  /* one of nvprof's, with --force */
} gw_folder;

/* Also sets GPUWRAP_OUTPUT to a pattern that holds wherever the program changes folder to. */
gw_status gw_folder_choose(const gw_settings *settings, const gw_job *job, gw_folder *folder);

/* The same for another path with patterns, given as `settings->output`, and its variable. */
gw_status gw_folder_resolve(const gw_settings *settings, const gw_job *job, const char *variable,
                            gw_folder *folder);

/* Whether it could be created and written. Changes nothing. Sets the room left there, or GW_NULL.
 */
gw_status gw_folder_probe(const gw_folder *folder, int64_t *free_bytes);

/* Creates it, with its parents, if its name is final. */
gw_status gw_folder_create(const gw_folder *folder);

#endif
