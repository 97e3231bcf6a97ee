#include "wrapper/nccl/hook.h"

#include <stdlib.h>
#include <string.h>

#define HOOK "NCCL_PROFILER_PLUGIN"
#define SONAME "libgpuwrap.so"

void gw_nccl_hook_drop_path(void)
{
    const char *path = getenv(HOOK);
    /* Other threads may go on reading, as glibc swaps one pointer to change a variable. */
    if (path && strstr(path, SONAME))
        setenv(HOOK, SONAME, 1);
}
