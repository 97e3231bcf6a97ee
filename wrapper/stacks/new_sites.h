/* A thread that finds a new call site gets its number at once, and leaves the names to ours. */
#ifndef GW_WRAPPER_STACKS_NEW_SITES_H
#define GW_WRAPPER_STACKS_NEW_SITES_H

#include "wrapper/stacks/paths.h"

typedef struct gw_new_site {
    struct gw_new_site *next;
    int64_t path;
    uint32_t unloads;
    bool is_whole;
    size_t count;
    uintptr_t returns[GW_MAX_NATIVE_FRAMES];
    gw_python_path python;
} gw_new_site;

/* For any thread. Takes over a site from malloc(), with `python` and the return addresses filled
 * in. Equal hashes get equal numbers; GW_NULL once there are too many. */
int64_t gw_new_site_number(uint64_t hash, gw_new_site *site);

/* Adds the sites that have been numbered since the last call to the frames. */
void gw_new_sites_resolve(void);

#endif
