#include "job/pattern.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The value of the field after a '%', which it moves past; it may lie in `room`. NULL on failure.
 */
static const char *field_value(const char **pattern, char *room, size_t size)
{
    const char *field = (*pattern)++;
    if (*field == '%')
        return "%";
    if (*field == 'p') {
        snprintf(room, size, "%d", (int)getpid());
        return room;
    }
    if (*field == 'h')
        return gethostname(room, size) == 0 ? room : "host";
    const char *end = strncmp(field, "q{", 2) == 0 ? strchr(field, '}') : NULL;
    if (!end) {
        gw_error_set("only %%p, %%h, %%q{VARIABLE} and %%%% are known");
        return NULL;
    }
    *pattern = end + 1;
    snprintf(room, size, "%.*s", (int)(end - field - 2), field + 2);
    const char *value = getenv(room);
    return value ? value : "unset";
}

gw_status gw_pattern_fill(const char *pattern, char *path, size_t size)
{
    size_t used = 0;
    for (const char *at = pattern; *at && used < size;) {
        char room[NAME_MAX + 1] = {*at++};
        const char *piece = room[0] == '%' ? field_value(&at, room, sizeof room) : room;
        if (!piece)
            return gw_fail_usage("output folder %s: %s", pattern, gw_error_message());
        used += (size_t)snprintf(path + used, size - used, "%s", piece);
    }
    if (used == 0 || used >= size)
        return gw_fail_usage("the output folder's name is %s", used ? "too long" : "empty");
    return GW_OK;
}
