#include "wrapper/stacks/new_sites.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/map.h"

enum {
    MOST_SITES = 1 << 16
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gw_map paths;
static gw_new_site *_Atomic waiting;

int64_t gw_new_site_number(uint64_t hash, gw_new_site *site)
{
    site->unloads = gw_unloads;
    hash = gw_hash_mix(hash, gw_site_epoch);
    pthread_mutex_lock(&lock);
    int64_t path = gw_map_get(&paths, hash);
    if (path == GW_NULL && paths.count < MOST_SITES) {
        path = site->path = gw_frames_reserve();
        gw_map_put(&paths, hash, path);
        site->next = waiting;
        waiting = site;
        site = NULL;
    }
    pthread_mutex_unlock(&lock);
    free(site);
    return path;
}

static void resolve(const gw_new_site *site)
{
    gw_native_stack native = {0};
    for (gw_module *module; native.count < site->count &&
                            (module = gw_module_at(site->returns[native.count] - 1, site->unloads));
         native.count++) {
        module->has_site = true;
        native.frames[native.count] =
            (gw_native_frame){module, site->returns[native.count] - 1 - module->bias};
    }
    native.is_whole = site->is_whole && native.count == site->count;
    gw_path_of_site(&site->python, &native, site->path);
}

void gw_new_sites_resolve(void)
{
    if (!waiting)
        return;
    pthread_mutex_lock(&lock);
    gw_new_site *next = atomic_exchange(&waiting, NULL);
    pthread_mutex_unlock(&lock);
    for (gw_new_site *site; (site = next); free(site)) {
        next = site->next;
        resolve(site);
    }
}
