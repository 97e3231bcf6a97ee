/* The other side of gw_call_path(), whose threads get a number at once and leave the rest to us. */
#ifndef GW_WRAPPER_STACKS_SITES_H
#define GW_WRAPPER_STACKS_SITES_H

#include <stdbool.h>
#include <stdint.h>

/* These two are for a thread of the program. The first loads a library. */
void gw_sites_start(void);
void gw_sites_stop(void);

/* Adds the paths that have been numbered since the last call to the frames. */
void gw_sites_resolve(void);

/* Calls back with the threads that have made their first call since the last time. */
void gw_sites_each_new_thread(void (*see)(int64_t id));

#endif
