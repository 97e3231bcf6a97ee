/* Result tables in aligned columns that fit the page. */
#ifndef GW_ANALYSIS_REPORT_TEXT_TABLE_H
#define GW_ANALYSIS_REPORT_TEXT_TABLE_H

#include "analysis/report/report.h"

/* A cell as people read it, "-" if it is unknown, in at most `width` columns. To be freed. */
char *gw_show_cell(const gw_report *report, gw_cell cell, const gw_table_column *column,
                   size_t width);

/* `columns` names them, separated by commas, each as `name` or `name=heading`. One with a '?'
 * before it is left out if it holds only zeros and unknowns. One with a '+' holds changes, which
 * get a sign. NULL gives all. Texts are shortened to fit. */
void gw_print_table(FILE *out, const gw_report *report, const gw_table *table, const char *columns,
                    const size_t *rows, size_t row_count);

#endif
