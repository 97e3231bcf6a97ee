/* Names what ran on the critical path. */
#include "analysis/report/tables/tables.h"

/* Kernels and copies with less of the path than one part in this many are added up for each rank.
 */
enum {
    FINEST = 1000
};

static void add_row(const gw_analysis *a, const gw_critical_sum *of, int64_t name, int64_t time)
{
    static const char *const kinds[] = {[GW_DOING_COMPUTE] = "kernel",
                                        [GW_DOING_COPY] = "copy",
                                        [GW_DOING_NCCL] = "transfer",
                                        [GW_DOING_HOST] = "host"};
    bool is_io = of->key.doing == GW_DOING_NCCL && gw_operation_is_file_io(name);
    const char *text = of->key.doing == GW_DOING_NCCL ? gw_enum_name(&gw_operation_kind_enum, name)
                                                      : gw_input_text(&a->input, name);
    *(gw_critical_path_result *)gw_result_add(a->results, GW_R_CRITICAL_PATH) =
        (gw_critical_path_result){gw_input_number(&a->input, (size_t)of->key.rank),
                                  gw_copy_text(is_io ? "file_io" : kinds[of->key.doing]),
                                  gw_result_text(text),
                                  time,
                                  gw_ratio(time, a->whole->judged_time),
                                  gw_input_gpu_number(&a->input, (size_t)of->key.rank)};
}

gw_status gw_tabulate_critical_path(const gw_analysis *a)
{
    int64_t lesser = 0;
    GW_EACH_SUM (row, a->summary, critical) {
        if (row->key.doing <= GW_DOING_COPY && row->sum.time < a->whole->judged_time / FINEST)
            lesser += row->sum.time;
        else
            add_row(a, row, row->key.name, row->sum.time);
        bool goes_on = (const void *)(row + 1) < gw_sums_end(GW_SUMS(a->summary, critical)) &&
                       row[1].key.rank == row->key.rank && row[1].key.doing == row->key.doing;
        if (lesser && !goes_on) {
            add_row(a, row, GW_NULL, lesser);
            lesser = 0;
        }
    }
    gw_table_sort_down(&a->results->tables[GW_R_CRITICAL_PATH],
                       GW_COLUMN(gw_critical_path_result, time_ns));
    return GW_OK;
}
