/* The files that the operands name, and what each holds, which is told by content, never by name.
 *
 * Members of the team that see the same files have one "view", known by the first of them. */
#ifndef GW_MERGE_LISTING_H
#define GW_MERGE_LISTING_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

typedef enum {
    GW_FILE_OTHER,
    GW_FILE_GWT,
    GW_FILE_JSON,
    GW_FILE_NEWER,
    GW_FILE_STUB, /* ends within a .gwt's header */
    GW_FILE_UNREADABLE,
    GW_FILE_HDF5,
    GW_FILE_SQLITE,
    GW_FILE_FOLDER,
    GW_FILE_REPEATED,
} gw_file_content;

typedef struct {
    char *path;
    size_t operand;
    bool named; /* by the user, and not just found in a folder */
    int holder; /* a member that sees it */
    gw_file_content content;
    int error;
    uint32_t version;
    uint64_t identity; /* equal for two names of one file */
} gw_listed_file;

typedef GW_VEC(gw_listed_file) gw_listing;

/* Called by all, and gives all the same list. `views` gets each member's view. An operand need
 * only exist for one member. Free the list also after a failure. */
gw_status gw_listing_make(char *const *operands, size_t count, int *views, gw_listing *files);
void gw_listing_free(gw_listing *files);

/* Whether there is a trace of either format at `path`. */
bool gw_file_is_trace(const char *path);

#endif
