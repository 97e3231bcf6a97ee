/* GPUs' UUIDs as text, with or without "GPU-" or "MIG-". */
#ifndef GW_GPU_UUID_H
#define GW_GPU_UUID_H

#include <stdbool.h>
#include <stddef.h>
#include <strings.h>

/* The length of "GPU-" or "MIG-" at its start; 0 if it has neither. */
static inline size_t gw_uuid_prefix(const char *text)
{
    return strncasecmp(text, "GPU-", 4) == 0 || strncasecmp(text, "MIG-", 4) == 0 ? 4 : 0;
}

/* Whether `name` is the beginning of `uuid`, leaving out the prefix of both. */
static inline bool gw_uuid_begins_with(const char *uuid, const char *name, size_t length)
{
    size_t skip = gw_uuid_prefix(name);
    return length > skip &&
           strncasecmp(uuid + gw_uuid_prefix(uuid), name + skip, length - skip) == 0;
}

#endif
