#include "analysis/report/results.h"

#include "analysis/report/phrase.h"

#define COLUMN(name, type, unit, help) {#name, GW_CELL_##type, unit, help},
#define COLUMNS_OF(constant, type, name, shape, COLUMNS, help) \
    static const gw_table_column type##_columns[] = {COLUMNS(COLUMN)};
GW_RESULT_TABLES(COLUMNS_OF)

#define LAYOUT(constant, type, name, shape, COLUMNS, help) \
    {name, help, type##_columns, GW_COUNT_OF(type##_columns)},
const gw_table_layout gw_result_layouts[GW_RESULT_COUNT] = {GW_RESULT_TABLES(LAYOUT)};

#define SHAPE(constant, type, name, shape, COLUMNS, help) GW_SHAPE_##shape,
const gw_result_shape gw_result_shapes[GW_RESULT_COUNT] = {GW_RESULT_TABLES(SHAPE)};

#define VERDICT_NAME(constant, name) name,
const char *const gw_verdict_names[] = {GW_VERDICTS(VERDICT_NAME)};

static void give_object_its_row(gw_results *results, gw_result_id id)
{
    if (gw_result_shapes[id] == GW_SHAPE_OBJECT && gw_result_count(results, id) == 0)
        gw_result_add(results, id);
}

void gw_results_init(gw_results *results)
{
    for (gw_result_id id = 0; id < GW_RESULT_COUNT; id++) {
        results->tables[id] = (gw_table){.layout = &gw_result_layouts[id]};
        give_object_its_row(results, id);
    }
}

void gw_results_free(gw_results *results)
{
    for (gw_result_id id = 0; id < GW_RESULT_COUNT; id++)
        gw_table_free(&results->tables[id]);
}

gw_status gw_results_store(const gw_results *results, gw_run *run)
{
    gw_status status = GW_OK;
    for (gw_result_id id = 0; id < GW_RESULT_COUNT && status == GW_OK; id++)
        status = gw_run_store_result(run, &results->tables[id]);
    return status;
}

gw_status gw_results_load(gw_results *results, gw_run *run)
{
    gw_status status = GW_OK;
    for (gw_result_id id = 0; id < GW_RESULT_COUNT && status == GW_OK; id++) {
        gw_table_free(&results->tables[id]);
        status = gw_run_load_result(run, &results->tables[id]);
        give_object_its_row(results, id);
    }
    return status;
}

char *gw_result_text(const char *text)
{
    return text && *text ? gw_copy_text(text) : NULL;
}

char *gw_result_ranks(const gw_numbers *ranks)
{
    /* A rank that is compared GPU by GPU may come several times. */
    gw_numbers distinct = {0};
    gw_map seen = {0};
    GW_EACH (rank, ranks)
        if (gw_set_add(&seen, (uint64_t)*rank))
            gw_push(&distinct, *rank);
    char *list = distinct.count ? gw_fold_ranks(distinct.items, distinct.count) : NULL;
    gw_map_free(&seen);
    free(distinct.items);
    return list;
}

void gw_result_append(char **cell, const char *separator, const char *item)
{
    if (!item)
        return;
    char *longer = *cell ? gw_format("%s%s%s", *cell, separator, item) : gw_result_text(item);
    free(*cell);
    *cell = longer;
}

static int compare_excess(const void *left, const void *right, void *results)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    const gw_rank_result *x = gw_result_row(results, GW_R_RANKS, (size_t)a);
    const gw_rank_result *y = gw_result_row(results, GW_R_RANKS, (size_t)b);
    return x->excess_ns != y->excess_ns ? gw_compare(y->excess_ns, x->excess_ns) : gw_compare(a, b);
}

gw_numbers gw_slowest_ranks(const gw_results *results, size_t most)
{
    gw_numbers rows = {0};
    for (size_t i = 0; i < gw_result_count(results, GW_R_RANKS); i++)
        if (((const gw_rank_result *)gw_result_row(results, GW_R_RANKS, i))->excess_ns != GW_NULL)
            gw_push(&rows, (int64_t)i);
    if (rows.items)
        qsort_r(rows.items, rows.count, sizeof *rows.items, compare_excess, (void *)results);
    rows.count = rows.count < most ? rows.count : most;
    return rows;
}
