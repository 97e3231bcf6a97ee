#include "merge/import/call_kind.h"

#include <stdbool.h>
#include <string.h>

gw_call_kind gw_call_kind_of_name(const char *name)
{
    if (strstr(name, "Launch") || strstr(name, "Memset"))
        return GW_CALL_LAUNCH;
    if (strstr(name, "Memcpy"))
        return GW_CALL_COPY;
    bool waits = strstr(name, "Synchronize") || strcmp(name, "cudaFree") == 0 ||
                 strcmp(name, "cudaFreeHost") == 0;
    return waits ? GW_CALL_SYNC : GW_CALL_OTHER;
}
