/* Messages for the user, on stderr. */
#ifndef GW_BASE_LOG_H
#define GW_BASE_LOG_H

#include "base/error.h"

/* Prints "gpuwrap: TEXT\n" in one write, so that ranks never interleave within a message. Control
 * characters other than newline become '?'. Allocates nothing and keeps errno. */
void gw_log(const char *format, ...) GW_PRINTF(1, 2);

#endif
