/* Turns the calls that PyTorch's profiler traced, of Python's functions and of its operators, into
 * the frames and samples that a recorder would have written. */
#ifndef GW_MERGE_IMPORT_STACKS_H
#define GW_MERGE_IMPORT_STACKS_H

#include "base/strings.h"
#include "format/gwt_file.h"
#include "merge/import/capture.h"

typedef struct {
    int64_t start, end, thread;
    int32_t name; /* a text of the capture */
    bool is_python;
} gw_traced_call;

typedef struct gw_stacks gw_stacks;

/* The frames go to `file`, with the names in `texts`. */
gw_stacks *gw_stacks_new(gw_gwt_file *file, const gw_strings *texts) GW_NEVER_NULL;
void gw_stacks_free(gw_stacks *stacks);

/* In any order. Memory is bounded: of too many calls the shortest are forgotten, and their time is
 * their callers'. */
void gw_stacks_add(gw_stacks *stacks, const gw_traced_call *call);

/* After the last call: writes the samples that lie within `during`, with `base` added to their
 * stamps. Paths are numbered from `first_path`. */
void gw_stacks_write(gw_stacks *stacks, gw_extent during, int64_t base, int64_t first_path);

/* Then: the number of the path that a thread was in at a time, or GW_NULL. */
int64_t gw_stacks_path_at(gw_stacks *stacks, int64_t thread, int64_t time);

enum {
    GW_IMPORT_MAX_PATHS = 1 << 18 /* of a capture; deeper ones count as their callers */
};

/* Cuts the address off a name such as `<built-in method item of Tensor object at 0x7f08>`, which
 * would make every object's method a function of its own. */
size_t gw_traced_name_length(const char *name);

#endif
