/* Quantities as users write and read them. Blind to the locale.
 *
 * A parser takes the whole text, sets its result only on success, and fails with GW_USAGE and a
 * message that quotes the text, before which the caller names the option. */
#ifndef GW_BASE_UNITS_H
#define GW_BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* Times are nanoseconds. */
#define GW_MILLISECOND INT64_C(1000000)
#define GW_SECOND (1000 * GW_MILLISECOND)

/* "250ms", "1.5s", "10m", "2h", also ns, us, min and d. A bare number is seconds. */
gw_status gw_parse_duration(const char *text, int64_t *nanoseconds);

/* "4096", "64K", "1.5GiB", "10MB". K, M, G, T and KiB... count in 1024s; kB, MB... in 1000s. */
gw_status gw_parse_size(const char *text, int64_t *bytes);

/* "5%" gives 0.05, and so does "0.05". More than 100% needs its sign. */
gw_status gw_parse_percentage(const char *text, double *fraction);

/* A whole number from `least` to `most`, neither of them negative. */
gw_status gw_parse_count(const char *text, int64_t least, int64_t most, int64_t *count);

/* 1, on, yes or true; 0, off, no or false. */
gw_status gw_parse_switch(const char *text, bool *on);

/* Reads the digits at `*text` and moves past them. GW_NULL if there are none, or too many. */
int64_t gw_scan_count(const char **text);

/* Returned by value: printf("%s", gw_show_duration(ns).text). */
typedef struct {
    char text[32];
} gw_shown;

/* Three significant digits at most, as in "12.1 ms", "64 MiB" and "31%"; "unknown" for GW_NULL and
 * NaN. */
gw_shown gw_show_duration(int64_t nanoseconds);
gw_shown gw_show_size(int64_t bytes);
gw_shown gw_show_percentage(double fraction);

#endif
