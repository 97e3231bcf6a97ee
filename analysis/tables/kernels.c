/* Kernels across ranks. The mean is over all ranks of the roles that run a kernel, so that one
 * which only some of a role's ranks run shows as imbalance, and one of another pipeline stage does
 * not. */
#include "analysis/tables/study.h"

static void add_rank(gw_study *study, size_t rank, const int64_t *role_sizes, gw_map *rows,
                     gw_map *roles_seen)
{
    const gw_lane *lane = &study->graph.lanes[rank];
    GW_EACH (kernel, &lane->kernels.all) {
        size_t at = gw_map_number(rows, (uint64_t)kernel->name);
        if (at == gw_result_count(study->results, GW_R_KERNELS))
            *(gw_kernel_result *)gw_result_add(study->results, GW_R_KERNELS) = (gw_kernel_result){
                .name = gw_study_text(study, kernel->name),
                .nccl = kernel->doing == GW_DOING_NCCL,
                .max_ns = -1,
            };
        gw_kernel_result *row = gw_result_row(study->results, GW_R_KERNELS, at);
        if (gw_first_sight(roles_seen, at << 16 | (size_t)lane->role))
            row->ranks += role_sizes[lane->role];
        row->launches += kernel->count;
        row->total_ns += kernel->time;
        if (kernel->time > row->max_ns) {
            row->max_ns = kernel->time;
            row->max_rank = gw_input_number(&study->input, rank);
        }
    }
}

gw_status gw_tabulate_kernels(gw_study *study)
{
    size_t count = study->graph.rank_count;
    int64_t *role_sizes = gw_allocate(count, sizeof *role_sizes);
    for (size_t rank = 0; rank < count; rank++)
        role_sizes[study->graph.lanes[rank].role] += gw_input_shows(&study->input, rank);
    gw_map rows = {0}, roles_seen = {0};
    for (size_t rank = 0; rank < count; rank++)
        if (gw_input_shows(&study->input, rank))
            add_rank(study, rank, role_sizes, &rows, &roles_seen);
    gw_map_free(&rows);
    gw_map_free(&roles_seen);
    free(role_sizes);

    gw_table *table = &study->results->tables[GW_R_KERNELS];
    for (size_t i = 0; i < table->row_count; i++) {
        gw_kernel_result *row = gw_result_row(study->results, GW_R_KERNELS, i);
        row->mean_ns = row->total_ns / gw_max(1, row->ranks);
        row->imbalance = gw_ratio(row->max_ns, row->total_ns) * (double)row->ranks - 1;
        row->excess_ns = row->nccl ? GW_NULL : row->max_ns - row->mean_ns;
    }
    gw_table_sort_down(table, GW_COLUMN(gw_kernel_result, total_ns));
    gw_table_sort_down(table, GW_COLUMN(gw_kernel_result, excess_ns));
    return GW_OK;
}
