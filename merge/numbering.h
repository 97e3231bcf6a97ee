/* Finds the names that count up for ever, as `step 812` does. Each is used for a moment only, so a
 * reader of a growing file need not keep the old ones. */
#ifndef GW_MERGE_NUMBERING_H
#define GW_MERGE_NUMBERING_H

#include "base/map.h"

/* Start one as {0}. Both are by a name without its digits. */
typedef struct {
    gw_map rises;   /* blocks in a row that brought a higher number */
    gw_map numbers; /* the latest */
} gw_numbering;

/* Takes in a file's next block of texts, and tells whether all of them are such names. */
bool gw_are_numbered(gw_numbering *numbering, const char *texts, size_t count);

void gw_numbering_free(gw_numbering *numbering);

#endif
