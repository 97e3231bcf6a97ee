/* nvprof's tables at the end of a process: it runs gpuwrap-report on its own trace, and so needs
 * neither the other ranks nor a folder that it shares with them. */
#ifndef GW_WRAPPER_CORE_TABLES_H
#define GW_WRAPPER_CORE_TABLES_H

#include "wrapper/core/output.h"

/* The summary that nobody asked for is only for a process that has started CUDA. */
void gw_tables_see_cuda(void);

/* Once the trace is closed. May block on the disk. */
void gw_tables_prepare(const gw_identity *identity, const gw_output *output);

/* Prints what was prepared, once. Safe in a signal handler. */
void gw_tables_print(void);

#endif
