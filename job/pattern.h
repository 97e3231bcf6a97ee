/* Paths that differ from process to process, as -o and --log-file take them. */
#ifndef GW_JOB_PATTERN_H
#define GW_JOB_PATTERN_H

#include <stddef.h>

#include "base/error.h"

/* Fills in %p, %h, %q{VARIABLE} and %%. A variable that is not set gives "unset", so that no trace
 * is lost for it. */
gw_status gw_pattern_fill(const char *pattern, char *path, size_t size);

#endif
