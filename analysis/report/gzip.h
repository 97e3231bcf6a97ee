/* Compresses what is printed, as it is printed. */
#ifndef GW_ANALYSIS_REPORT_GZIP_H
#define GW_ANALYSIS_REPORT_GZIP_H

#include <stdio.h>

/* A stream that writes gzip to `out`. Closing it leaves `out` open, with any failure in its
 * ferror(). */
FILE *gw_gzip_open(FILE *out);

#endif
