/* The files that the operands name, and what each holds.
 *
 * Members of the team that see the same files have one "view", known by the first of them. */
#ifndef GW_MERGE_LISTING_H
#define GW_MERGE_LISTING_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"
#include "merge/import/content.h"

enum {
    GW_LISTING_MAX_DEPTH = 4 /* of the folders that are searched below an operand */
};

typedef struct {
    char *path;
    char *copy; /* what the leader reads in its place, or NULL */
    size_t operand;
    bool named; /* by the user, and not just found in a folder */
    int holder; /* a member that sees it */
    gw_content content;
    uint64_t identity; /* equal for two names of one file */
} gw_listed_file;

typedef GW_VEC(gw_listed_file) gw_listing;

/* Called by all, and gives all the same list. `views` gets each member's view. An operand need
 * only exist for one member. Free the list also after a failure. */
gw_status gw_listing_make(char *const *operands, size_t count, int *views, gw_listing *files);
void gw_listing_free(gw_listing *files);

/* The same for one operand and one process, with no contents. Returns an errno, or 0. */
int gw_listing_of_names(const char *path, gw_listing *files);

/* Whether there is a trace of any tool, or an archive, at `path`. */
bool gw_file_is_trace(const char *path);

/* Archives, and files that have not shown what they are, do not count. */
bool gw_file_is_surely_trace(const gw_listed_file *file);

/* If `path` is a folder that holds a run.h5 and no trace, the path of that, to free; or NULL. */
char *gw_folder_lone_run(const char *path);

#endif
