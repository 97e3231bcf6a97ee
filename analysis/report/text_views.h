/* Which columns of each table the text shows, under which headings, and how many rows. */
#ifndef GW_ANALYSIS_REPORT_TEXT_VIEWS_H
#define GW_ANALYSIS_REPORT_TEXT_VIEWS_H

#include "analysis/report/results.h"

/* Rows of a table that --section names. */
enum {
    GW_SECTION_ROWS = 40
};

typedef struct {
    const char *columns; /* as gw_print_table() takes them; NULL for all */
    const char *more;    /* a second table, shown only when the section is named */
    size_t default_rows; /* 0 keeps it out of the default report */
} gw_text_view;

extern const gw_text_view gw_text_views[GW_RESULT_COUNT];

#endif
