/* Mends what PyTorch's profiler gets wrong in its JSON: it writes names without escaping them, and
 * leaves gaps.
 * Pure. */
#ifndef GW_MERGE_IMPORT_PYTORCH_REPAIR_H
#define GW_MERGE_IMPORT_PYTORCH_REPAIR_H

#include "base/vector.h"

typedef GW_VEC(char) gw_json_text;

void gw_json_append(gw_json_text *to, const char *text, size_t length);

/* Appends `text` with its quotes paired, its strings' control bytes escaped, its gaps closed, and
 * '?' for each byte that is not UTF-8. If `is_event`, all up to the key that follows "name" is
 * taken for the name. */
void gw_json_append_repaired(gw_json_text *to, const char *text, size_t length, bool is_event);

/* The end of the spaces at `at`. */
static inline const char *gw_json_after_spaces(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

/* If `at` begins a key of letters and its colon, the value's start; otherwise NULL. */
const char *gw_json_after_key(const char *at, const char *end);

#endif
