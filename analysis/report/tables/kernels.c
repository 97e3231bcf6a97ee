/* Kernels across ranks. The mean is over all ranks of the roles that run a kernel, so that one
 * which only some of a role's ranks run shows as imbalance, and one of another pipeline stage does
 * not. */
#include "analysis/report/tables/tables.h"

/* The ranks that keep no step count as one more role. */
static size_t role_of(const gw_analysis *a, size_t rank)
{
    return (size_t)a->peers.replicas.of_rank[rank] + 1;
}

static void add_rank(const gw_analysis *a, size_t rank, const int64_t *role_sizes, gw_map *rows,
                     gw_map *roles_seen)
{
    GW_EACH (kernel, &a->model.ranks.items[rank].kernels.all) {
        size_t at = gw_map_number(rows, (uint64_t)kernel->name);
        if (at == gw_result_count(a->results, GW_R_KERNELS))
            *(gw_kernel_result *)gw_result_add(a->results, GW_R_KERNELS) = (gw_kernel_result){
                .name = gw_cell_text(a, kernel->name),
                .nccl = kernel->doing == GW_DOING_NCCL,
                .max_ns = -1,
            };
        gw_kernel_result *row = gw_result_row(a->results, GW_R_KERNELS, at);
        if (gw_set_add(roles_seen, at << 32 | role_of(a, rank)))
            row->ranks += role_sizes[role_of(a, rank)];
        row->launches += kernel->count;
        row->total_ns += kernel->time;
        if (kernel->time > row->max_ns) {
            row->max_ns = kernel->time;
            row->max_rank = gw_input_number(&a->input, rank);
        }
    }
}

gw_status gw_tabulate_kernels(const gw_analysis *a)
{
    size_t count = a->model.ranks.count;
    int64_t *role_sizes = gw_allocate(count + 1, sizeof *role_sizes);
    for (size_t rank = 0; rank < count; rank++)
        role_sizes[role_of(a, rank)] += gw_input_shows(&a->input, rank);
    gw_map rows = {0}, roles_seen = {0};
    for (size_t rank = 0; rank < count; rank++)
        if (gw_input_shows(&a->input, rank))
            add_rank(a, rank, role_sizes, &rows, &roles_seen);
    gw_map_free(&rows);
    gw_map_free(&roles_seen);
    free(role_sizes);

    gw_table *table = &a->results->tables[GW_R_KERNELS];
    for (size_t i = 0; i < table->row_count; i++) {
        gw_kernel_result *row = gw_result_row(a->results, GW_R_KERNELS, i);
        row->mean_ns = row->total_ns / gw_max(1, row->ranks);
        row->imbalance = gw_ratio(row->max_ns, row->total_ns) * (double)row->ranks - 1;
        row->excess_ns = row->nccl ? GW_NULL : row->max_ns - row->mean_ns;
    }
    gw_table_sort_down(table, GW_COLUMN(gw_kernel_result, total_ns));
    gw_table_sort_down(table, GW_COLUMN(gw_kernel_result, excess_ns));
    return GW_OK;
}
