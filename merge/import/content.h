/* What a file holds, told by its first bytes. Only formats that have no mark of their own, and that
 * gpuwrap does not read, are told by their names. */
#ifndef GW_MERGE_IMPORT_CONTENT_H
#define GW_MERGE_IMPORT_CONTENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef enum {
    GW_FILE_OTHER,
    GW_FILE_GWT,
    GW_FILE_JSON,
    GW_FILE_SQLITE,  /* which may be an export of Nsight Systems */
    GW_FILE_ARCHIVE, /* zip or tar */
    GW_FILE_PACKED,  /* compressed, and to be unpacked before it can be read: anything but JSON */
    GW_FILE_NEWER,
    GW_FILE_STUB, /* ends before its kind shows, and by its bytes or name was to be a trace */
    GW_FILE_UNREADABLE,
    GW_FILE_HDF5,
    GW_FILE_FOLDER,
    GW_FILE_REPEATED,
    /* Other tools' files that are not read. */
    GW_FILE_NSYS_REP,
    GW_FILE_NSYS_STREAM,
    GW_FILE_NCU_REP,
    GW_FILE_NVPROF,
    GW_FILE_FLIGHT_RECORDER,
    GW_FILE_OTF2,
    GW_FILE_XPLANE,
    GW_FILE_CONTENT_COUNT
} gw_file_content;

enum {
    GW_CONTENT_START_SIZE = 4096
};

typedef struct {
    gw_file_content kind;
    bool is_sure;     /* JSON has shown a key of a trace; what is packed has shown its kind */
    int error;        /* an errno, if it is unreadable */
    uint32_t version; /* of a .gwt */
} gw_content;

/* From up to GW_CONTENT_START_SIZE bytes; all that is compressed is GW_FILE_PACKED. */
gw_content gw_content_of_start(const char *name, const char *start, size_t size);

/* Of the regular file at `path`, which the user knows as `name`. It looks inside what is
 * compressed, and at the tables of an SQLite file. */
gw_content gw_content_of_file(const char *path, const char *name);

/* For a file of another tool that is not read, a sentence to free: what it is, and what to do. */
char *gw_content_refusal(gw_file_content kind, const char *name);

#endif
