/* Turns PyTorch profiler JSON and Nsight Systems' SQLite exports into .gwt, so that the rest of the
 * merge knows one format. */
#ifndef GW_MERGE_IMPORT_IMPORT_H
#define GW_MERGE_IMPORT_IMPORT_H

#include "base/vector.h"
#include "format/enums.h"
#include "merge/import/content.h"

typedef struct {
    const char *path;        /* to read */
    const char *name;        /* for the user */
    gw_file_content content; /* GW_FILE_JSON, which may be compressed, or GW_FILE_SQLITE */
} gw_import_file;

/* One capture window of one rank. A file that turns out to be no trace has none. */
typedef struct {
    size_t file;
    char *converted; /* a .gwt in `scratch`; NULL if it is no part of the job... */
    char *reason;    /* ...for this reason */
    gw_note_kind gravity;
} gw_import_result;

typedef GW_VEC(gw_import_result) gw_import_results;

/* Converts the files of one job, in the order that the user gave them, on all cores. Ranks,
 * communicators and ordinals agree across the results, which are in the order of the files with
 * each one's omissions last, and warnings are notes in them. The caller owns the folder `scratch`
 * and removes what is in it. */
gw_status gw_import_convert(const gw_import_file *files, size_t count, const char *scratch,
                            gw_import_results *results);

void gw_import_results_free(gw_import_results *results);

#endif
