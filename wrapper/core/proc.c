#include "wrapper/core/proc.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "base/units.h"

bool gw_proc_read(gw_descriptor *file, int64_t thread, const char *name, gw_proc_text text)
{
    if (!gw_descriptor_is_ours(file)) {
        if (thread)
            snprintf(text, sizeof(gw_proc_text), "/proc/self/task/%" PRId64 "/%s", thread, name);
        else
            snprintf(text, sizeof(gw_proc_text), "/proc/self/%s", name);
        if (!gw_descriptor_open(file, text, O_RDONLY))
            return false;
    }
    ssize_t size = pread(file->number, text, sizeof(gw_proc_text) - 1, 0);
    text[gw_max(size, 0)] = '\0';
    return size > 0;
}

int64_t gw_proc_field(const char *text, int index)
{
    for (int i = 0; text && i < index; i++)
        if ((text = strchr(text, ' ')))
            text++;
    return text ? gw_known_or(gw_scan_count(&text), 0) : 0;
}

const char *gw_proc_read_stat(gw_descriptor *file, int64_t thread, gw_proc_text text)
{
    const char *name_end = gw_proc_read(file, thread, "stat", text) ? strrchr(text, ')') : NULL;
    return name_end && name_end[1] ? name_end + 2 : NULL;
}
