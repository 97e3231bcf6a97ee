/* Numbers in text, read exactly: a double cannot hold nanoseconds since 1970. */
#ifndef GW_MERGE_IMPORT_DECIMAL_H
#define GW_MERGE_IMPORT_DECIMAL_H

#include <stddef.h>

#include "base/number.h"

/* No result reaches this size, so two of them can be added or subtracted. */
#define GW_DECIMAL_LIMIT (INT64_C(1) << 62)

/* A JSON number times 10^`shift`, rounded to nearest; GW_NULL if it is no number or too large. */
int64_t gw_decimal_parse(const char *text, size_t length, int shift);

/* The next run of digits, which `*cursor` moves past; GW_NULL if there is none or it is too large.
 */
int64_t gw_decimal_next(const char **cursor);

/* The product; GW_NULL if a factor is unknown or negative, or the result too large. */
int64_t gw_decimal_times(int64_t a, int64_t b);

#endif
