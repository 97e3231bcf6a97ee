/* Places in the code, in words. Each text is the caller's to free. */
#ifndef GW_ANALYSIS_REPORT_PLACES_H
#define GW_ANALYSIS_REPORT_PLACES_H

#include "analysis/load/path_totals.h"

/* Without its parameters, and at most `width` wide. Stripped code gives its module, and its offset
 * too if the line is asked for. */
char *gw_name_function(const gw_place *place, bool with_line, size_t width) GW_NEVER_NULL;

/* As in "train.py:61" or "liblammps.so.0"; NULL if the function's name says all that is known. */
char *gw_name_source(const gw_place *place, bool with_line);

/* As in "decode_sample (train.py:61)". */
char *gw_name_place(const gw_place *place, bool with_line) GW_NEVER_NULL;

/* The function of a total, or its label. */
char *gw_name_total(const gw_path_total *total) GW_NEVER_NULL;

#endif
