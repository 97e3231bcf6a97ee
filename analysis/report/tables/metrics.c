/* What --metrics measured: each kernel's metrics over its launches on all ranks, and the view of
 * the memory system that some of them give. */
#include <string.h>

#include "analysis/policy.h"
#include "analysis/report/tables/tables.h"
#include "gpu/metrics.h"

static double value_of(const gw_metric_row *row)
{
    double exponent = (double)gw_known_or(row->exponent, 0), digits = (double)row->digits;
    return exponent < 0 ? digits / pow(10, -exponent) : digits * pow(10, exponent);
}

static gw_metric_result new_row(const gw_analysis *a, const gw_metric_row *row)
{
    const char *name = gw_input_text(&a->input, row->name);
    const gw_metric *named = gw_metric_find(name);
    return (gw_metric_result){.kernel = gw_cell_text(a, row->kernel),
                              .metric = gw_result_text(name),
                              .unit = gw_cell_text(a, row->unit),
                              .min = INFINITY,
                              .max = -INFINITY,
                              .substitute = gw_result_text(named ? named->substitute : NULL)};
}

/* Leaves sums in `mean` and `time_ns`. */
static gw_status add_rank(const gw_analysis *a, size_t rank, gw_map *rows)
{
    gw_map seen = {0};
    gw_cursor *cursor = gw_input_cursor(&a->input, GW_METRICS, rank, GW_ALL_COLUMNS);
    for (const gw_metric_row *row; (row = gw_cursor_next(cursor));) {
        const char *name = gw_input_text(&a->input, row->name);
        double value = value_of(row);
        if (!name || !*name || row->digits == GW_NULL || !isfinite(value) ||
            !gw_input_includes(&a->input, row->start, row->end) ||
            !gw_input_selects(&a->input, rank, row->start))
            continue;
        size_t at = gw_map_number(rows, gw_hash_mix((uint64_t)row->kernel, (uint64_t)row->name));
        if (at == gw_result_count(a->results, GW_R_METRICS))
            *(gw_metric_result *)gw_result_add(a->results, GW_R_METRICS) = new_row(a, row);
        gw_metric_result *sum = gw_result_row(a->results, GW_R_METRICS, at);
        sum->ranks += gw_set_add(&seen, at);
        sum->launches++;
        sum->time_ns += row->end - row->start;
        sum->mean += value;
        sum->min_rank = value < sum->min ? row->rank : sum->min_rank;
        sum->max_rank = value > sum->max ? row->rank : sum->max_rank;
        sum->min = fmin(sum->min, value);
        sum->max = fmax(sum->max, value);
    }
    gw_map_free(&seen);
    return gw_cursor_close(cursor);
}

static bool is_same_kernel(const gw_metric_result *a, const gw_metric_result *b)
{
    return strcmp(a->kernel ? a->kernel : "", b->kernel ? b->kernel : "") == 0;
}

/* The rows of one kernel. */
typedef struct {
    const gw_metric_result *first;
    size_t count;
} kernel_rows;

static double mean_of(kernel_rows rows, const char *metric)
{
    for (const gw_metric_result *row = rows.first; row < rows.first + rows.count; row++)
        if (strcmp(row->metric, metric) == 0)
            return row->mean;
    return NAN;
}

static int64_t bytes_of(kernel_rows rows, const char *metric)
{
    double mean = mean_of(rows, metric);
    return mean >= 0 && mean < 1e18 ? llround(mean) : GW_NULL;
}

static const char *bound_of(const gw_memory_result *view)
{
    if (isnan(view->l1_of_peak + view->l2_of_peak + view->dram_of_peak + view->compute_of_peak))
        return NULL;
    double memory = fmax(view->l1_of_peak, fmax(view->l2_of_peak, view->dram_of_peak));
    if (fmax(memory, view->compute_of_peak) < gw_policy.busy_unit)
        return "latency";
    return memory >= view->compute_of_peak ? "memory" : "compute";
}

static void add_memory_view(const gw_analysis *a, kernel_rows rows)
{
    gw_memory_result view = {.time_ns = rows.first->time_ns,
                             .l1_bytes = bytes_of(rows, "l1_bytes"),
                             .l2_bytes = bytes_of(rows, "l2_bytes"),
                             .dram_bytes = bytes_of(rows, "dram_bytes"),
                             .l1_hit_rate = mean_of(rows, "tex_cache_hit_rate") / 100,
                             .l2_hit_rate = mean_of(rows, "l2_hit_rate") / 100,
                             .l1_of_peak = mean_of(rows, "l1_of_peak") / 100,
                             .l2_of_peak = mean_of(rows, "l2_of_peak") / 100,
                             .dram_of_peak = mean_of(rows, "dram_of_peak") / 100,
                             .compute_of_peak = mean_of(rows, "compute_of_peak") / 100};
    if (view.dram_bytes == GW_NULL && !bound_of(&view))
        return;
    view.kernel = gw_result_text(rows.first->kernel);
    view.bound = gw_result_text(bound_of(&view));
    *(gw_memory_result *)gw_result_add(a->results, GW_R_MEMORY) = view;
}

gw_status gw_tabulate_metrics(const gw_analysis *a)
{
    gw_status status = GW_OK;
    gw_map places = {0};
    for (size_t rank = 0; rank < a->input.ranks.count && status == GW_OK; rank++)
        if (gw_input_shows(&a->input, rank))
            status = add_rank(a, rank, &places);
    gw_map_free(&places);

    gw_table *table = &a->results->tables[GW_R_METRICS];
    for (size_t i = 0; i < table->row_count; i++) {
        gw_metric_result *row = gw_result_row(a->results, GW_R_METRICS, i);
        row->mean /= (double)row->launches;
        row->time_ns /= row->launches;
    }
    gw_table_sort_down(table, GW_COLUMN(gw_metric_result, time_ns));
    for (size_t i = 0; i < table->row_count;) {
        kernel_rows rows = {gw_result_row(a->results, GW_R_METRICS, i), 1};
        while (++i < table->row_count && is_same_kernel(rows.first, rows.first + rows.count))
            rows.count++;
        add_memory_view(a, rows);
    }
    return status;
}
