/* The analysis's output: the tables of result_columns.h. Renderers need nothing else. */
#ifndef GW_ANALYSIS_REPORT_RESULTS_H
#define GW_ANALYSIS_REPORT_RESULTS_H

#include "analysis/diagnose/verdicts.h"
#include "analysis/report/result_columns.h"
#include "analysis/statistics.h"
#include "format/run_file.h"

#define GW_RESULT_CONSTANT(constant, ...) constant,
typedef enum {
    GW_RESULT_TABLES(GW_RESULT_CONSTANT) GW_RESULT_COUNT
} gw_result_id;

/* gw_verdict_result, gw_rank_result and so on: a row's cells by name. */
#define GW_FIELD_INTEGER int64_t
#define GW_FIELD_BOOLEAN int64_t
#define GW_FIELD_REAL double
#define GW_FIELD_TEXT char *
#define GW_FIELD_RANKS char *
#define GW_RESULT_FIELD(name, type, unit, help) _Alignas(sizeof(gw_cell)) GW_FIELD_##type name;
#define GW_RESULT_STRUCT(constant, type, name, shape, COLUMNS, help) \
    typedef struct {                                                 \
        COLUMNS(GW_RESULT_FIELD)                                     \
    } gw_##type##_result;
GW_RESULT_TABLES(GW_RESULT_STRUCT)

/* The values of a verdict's `kind`. */
extern const char *const gw_verdict_names[GW_VERDICT_COUNT];

/* How a table appears in JSON. An object has exactly one row. */
typedef enum {
    GW_SHAPE_LIST,
    GW_SHAPE_OBJECT,
    GW_SHAPE_STRINGS,
} gw_result_shape;

extern const gw_table_layout gw_result_layouts[GW_RESULT_COUNT];
extern const gw_result_shape gw_result_shapes[GW_RESULT_COUNT];

typedef struct {
    gw_table tables[GW_RESULT_COUNT];
} gw_results;

/* Lists start empty, and objects with their one row of unknowns. */
void gw_results_init(gw_results *results);
void gw_results_free(gw_results *results);

gw_status gw_results_store(const gw_results *results, gw_run *run);

/* Fills freshly initialised results with those that the merge stored. */
gw_status gw_results_load(gw_results *results, gw_run *run);

/* Appends a row of unknowns, valid until the table's next. The table frees the texts put in it. */
static inline void *gw_result_add(gw_results *results, gw_result_id id)
{
    return gw_table_add_row(&results->tables[id]);
}

static inline void *gw_result_row(const gw_results *results, gw_result_id id, size_t row)
{
    return gw_table_row(&results->tables[id], row);
}

static inline size_t gw_result_count(const gw_results *results, gw_result_id id)
{
    return results->tables[id].row_count;
}

/* The rows of `ranks` with the most excess, the worst first; to free. */
gw_numbers gw_slowest_ranks(const gw_results *results, size_t most);

/* A copy of a text for a cell; NULL for NULL or an empty one. */
char *gw_result_text(const char *text);

/* Rank numbers in the given order, for a cell; NULL if there are none. */
char *gw_result_ranks(const gw_numbers *ranks);

/* Adds an item, unless it is NULL, to a cell that holds a list or is still NULL. */
void gw_result_append(char **cell, const char *separator, const char *item);

#endif
