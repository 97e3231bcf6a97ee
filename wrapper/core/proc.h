/* The files of the process and its threads in /proc, kept open between readings. */
#ifndef GW_WRAPPER_CORE_PROC_H
#define GW_WRAPPER_CORE_PROC_H

#include "wrapper/core/descriptor.h"

typedef char gw_proc_text[1024];

/* Reads a thread's file, or with thread 0 the process's. */
bool gw_proc_read(gw_descriptor *file, int64_t thread, const char *name, gw_proc_text text);

/* Reads `stat`, and returns it from the state on; NULL if it cannot be read. */
const char *gw_proc_read_stat(gw_descriptor *file, int64_t thread, gw_proc_text text);

/* The count after that many spaces; 0 if there is none. */
int64_t gw_proc_field(const char *text, int index);

#endif
