/* Unpacks the traces in a zip or tar archive, or a compressed one that must be read out of order,
 * into a scratch folder. It streams, and never uses a member's name as a path. */
#ifndef GW_MERGE_IMPORT_ARCHIVE_H
#define GW_MERGE_IMPORT_ARCHIVE_H

#include "base/vector.h"
#include "merge/import/content.h"

enum {
    GW_ARCHIVE_MAX_MEMBERS = 1 << 20,
    GW_ARCHIVE_MAX_NESTING = 4,
    GW_ARCHIVE_MAX_GROWTH = 500,       /* bytes written for each byte of the file given... */
    GW_ARCHIVE_FREE_BYTES = 256 << 20, /* ...beyond these */
};

typedef struct {
    char *name; /* for the user, as in "traces.zip/rank0.json" */
    char *path; /* in the scratch folder; NULL if it is no trace, and so was not unpacked */
    gw_content content;
} gw_archive_member;

typedef struct {
    GW_VEC(gw_archive_member) members; /* none is itself an archive; hidden ones are left out */
    bool cut; /* the file ends early, so members may be missing, and the last may be cut short */
} gw_archive;

/* For a file at `path` whose content is GW_FILE_ARCHIVE or GW_FILE_PACKED. Free the result also
 * after a failure; the caller empties `scratch`. */
gw_status gw_archive_unpack(const char *path, const char *name, gw_file_content kind,
                            const char *scratch, gw_archive *unpacked);

void gw_archive_free(gw_archive *unpacked);

#endif
