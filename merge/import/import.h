/* Turns PyTorch profiler JSON into .gwt, so that the rest of the merge knows one format. */
#ifndef GW_MERGE_IMPORT_IMPORT_H
#define GW_MERGE_IMPORT_IMPORT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Whether the file's content, plain or gzipped, begins like a JSON trace. */
bool gw_import_recognises(const char *path);

typedef struct {
    const char *path; /* given */
    char *copy;       /* given: what to read in its place, or NULL */
    char *converted;  /* a .gwt in `scratch`, to free; NULL if it was JSON but no trace */
} gw_import_file;

/* Converts the files of one job, in the order that the user gave them, on all cores and in bounded
 * memory. Ranks, communicators and ordinals agree across the results, and warnings are notes in
 * them. The caller owns the folder `scratch` and removes what is in it. */
gw_status gw_import_convert(gw_import_file *files, size_t count, const char *scratch);

#endif
