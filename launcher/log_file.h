/* The file that --log-file names, up to the moment when the program starts. */
#ifndef GW_LAUNCHER_LOG_FILE_H
#define GW_LAUNCHER_LOG_FILE_H

#include "launcher/folder.h"

typedef struct {
    char path[PATH_MAX]; /* absolute; empty if there is no file for this gpuwrap to empty */
} gw_log_file;

/* Fails unless it can be written once `output` has been created. Changes no file. */
gw_status gw_log_file_choose(const gw_settings *settings, const gw_job *job,
                             const gw_folder *output, gw_log_file *log);

gw_status gw_log_file_empty(const gw_log_file *log);

#endif
