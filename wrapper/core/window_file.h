/* The two files in the output folder through which windows of --watch are asked for. The user makes
 * `open-window`. The first rank writes `.next-window`, which the others read again and again. */
#ifndef GW_WRAPPER_CORE_WINDOW_FILE_H
#define GW_WRAPPER_CORE_WINDOW_FILE_H

#include "wrapper/core/window.h"

typedef struct {
    int64_t serial; /* differs from that of any earlier request */
    gw_planned_window window;
} gw_window_request;

void gw_window_file_write(const char *folder, const gw_window_request *request);

/* False if there is none, or it is half written. */
bool gw_window_file_read(const char *folder, gw_window_request *request);

void gw_window_file_remove(const char *folder);

/* Deletes the user's file, and returns the length of time that it holds, or else 0. GW_NULL if
 * there is no such file. */
int64_t gw_window_file_take_demand(const char *folder);

#endif
