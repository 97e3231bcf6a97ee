#include "wrapper/core/window_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "base/units.h"
#include "wrapper/core/descriptor.h"

#define REQUEST_FILE ".next-window"
#define DEMAND_FILE "open-window"
#define LONGEST_DEMAND (3600 * GW_SECOND)

typedef struct {
    gw_window_request request;
    uint64_t hash;
} stored_request;

typedef struct {
    char text[PATH_MAX + sizeof REQUEST_FILE];
} path;

static path path_of(const char *folder, const char *name)
{
    path joined;
    snprintf(joined.text, sizeof joined.text, "%s/%s", folder, name);
    return joined;
}

/* Anew each time, since NFS looks for changes only then. Others may be able to put files there. */
static bool open_own(gw_descriptor *file, const char *folder, const char *name, int flags)
{
    if (!gw_descriptor_open(file, path_of(folder, name).text, flags | O_NONBLOCK))
        return false;
    if (gw_file_is_own(file->number))
        return true;
    gw_descriptor_close(file);
    return false;
}

/* How many bytes were read, or -1. */
static ssize_t read_own(const char *folder, const char *name, void *bytes, size_t size)
{
    gw_descriptor file = {0};
    if (!open_own(&file, folder, name, O_RDONLY))
        return -1;
    ssize_t got = pread(file.number, bytes, size, 0);
    gw_descriptor_close(&file);
    return got;
}

void gw_window_file_write(const char *folder, const gw_window_request *request)
{
    stored_request stored = {*request, gw_hash_bytes(request, sizeof *request)};
    gw_descriptor file = {0};
    if (!open_own(&file, folder, REQUEST_FILE, O_WRONLY | O_CREAT) ||
        pwrite(file.number, &stored, sizeof stored, 0) != sizeof stored)
        GW_RECORD_NOTE_ONCE(GW_NOTE_WARNING,
                            "the other ranks were not told of a window, as " REQUEST_FILE
                            " cannot be written in the output folder; make room there, or delete "
                            "that file");
    gw_descriptor_close(&file);
}

bool gw_window_file_read(const char *folder, gw_window_request *request)
{
    stored_request stored;
    if (read_own(folder, REQUEST_FILE, &stored, sizeof stored) != sizeof stored)
        return false;
    *request = stored.request;
    return stored.hash == gw_hash_bytes(request, sizeof *request);
}

void gw_window_file_remove(const char *folder)
{
    unlink(path_of(folder, REQUEST_FILE).text);
}

int64_t gw_window_file_take_demand(const char *folder)
{
    char text[64] = "";
    if (read_own(folder, DEMAND_FILE, text, sizeof text - 1) < 0 ||
        unlink(path_of(folder, DEMAND_FILE).text) != 0)
        return GW_NULL;
    int64_t length = 0;
    text[strcspn(text, "\r\n")] = '\0';
    if (*text && gw_parse_duration(text, &length) != GW_OK)
        GW_RECORD_NOTE_ONCE(GW_NOTE_WARNING,
                            "the file " DEMAND_FILE " held no time such as 30s, so the window has "
                            "its usual length");
    return gw_min(length, LONGEST_DEMAND);
}
