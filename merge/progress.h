/* One line of progress on stderr, if that is a terminal. */
#ifndef GW_MERGE_PROGRESS_H
#define GW_MERGE_PROGRESS_H

#include <stdint.h>

/* Nothing is shown until this is called. */
void gw_progress_enable(void);

/* Starts a step with `total` units of work, or with 0 one that cannot be measured. */
void gw_progress_step(const char *name, int64_t total);

/* May be called from any thread. */
void gw_progress_add(int64_t done);

/* Clears the line, so that something else can be printed. */
void gw_progress_clear(void);

#endif
