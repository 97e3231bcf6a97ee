/* The warnings of a merge and those of its traces: kept for /notes, and printed at the end. */
#ifndef GW_MERGE_NOTES_H
#define GW_MERGE_NOTES_H

#include "format/run_file.h"

/* Start one with only `strings`, the run's pool. For one thread at a time. */
typedef struct {
    gw_strings *strings;
    GW_VEC(gw_note_row) rows;
} gw_notes;

/* `rank` is GW_NULL unless one rank is concerned, which the text then does not name. */
void gw_notes_add(gw_notes *notes, gw_note_kind kind, int64_t rank, const char *format, ...)
    GW_PRINTF(4, 5);

/* Adds "BEFORE a, b, c and 7 more", with the first few of `names`. Nothing if there are none. */
void gw_notes_add_list(gw_notes *notes, gw_note_kind kind, const char *before, char *const *names,
                       size_t count);

gw_status gw_notes_store(gw_notes *notes, gw_run *run);

/* Prints each text once, with the ranks that have it. Of the notes that only inform, it prints the
 * merge's own. */
void gw_notes_print(gw_notes *notes);

#endif
