#include "analysis/report/recording.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "merge/listing.h"

enum {
    START_SIZE = 1 << 16
};

/* The first bytes, unpacked if it is a gzip file, without white space and with a closing zero.
 * Returns whether they are all that it has. */
static bool read_start(const char *path, char start[START_SIZE])
{
    gzFile file = gzopen(path, "rb");
    int size = file ? gzread(file, start, START_SIZE - 1) : -1;
    bool is_whole = gzclose(file) == Z_OK && size >= 0 && size < START_SIZE - 1;
    char *kept = start;
    for (int i = 0; i < size; i++)
        if (!isspace((unsigned char)start[i]))
            *kept++ = start[i];
    *kept = '\0';
    return is_whole;
}

static bool begins(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The merge would try any JSON. This is a report, an export of ours, or has no events. */
static bool is_other_json(const char *start, bool is_whole)
{
    return begins(start, "{\"schema\":") ||
           begins(start, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"start_ns\":") ||
           (is_whole && (*start == '{' || *start == '[') && !strstr(start, "\"traceEvents\"") &&
            !strstr(start, "\"ph\""));
}

gw_recording gw_recording_at(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return GW_NO_RECORDING;
    /* By its name too: it may be damaged, or not yet have its header. */
    const char *ending = strrchr(path, '.');
    if (ending && strcmp(ending, ".gwt") == 0)
        return GW_RECORDING_GWT;

    char start[START_SIZE];
    bool is_whole = read_start(path, start);
    if (begins(start, "\211HDF") || begins(start, "SQLiteformat3"))
        return GW_RECORDING_DATABASE;
    return gw_file_is_trace(path) && !is_other_json(start, is_whole) ? GW_RECORDING_OTHER_TRACE
                                                                     : GW_NO_RECORDING;
}
