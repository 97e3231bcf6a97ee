#include "wrapper/nccl/hook.h"

#include <stdlib.h>
#include <string.h>

#include "job/settings.h"

void gw_nccl_hook_drop_path(void)
{
    const char *path = getenv(GW_NCCL_HOOK_VARIABLE);
    /* Other threads may go on reading, as glibc swaps one pointer to change a variable. */
    if (path && strstr(path, GW_LIBRARY_FILE))
        setenv(GW_NCCL_HOOK_VARIABLE, GW_LIBRARY_FILE, 1);
}
