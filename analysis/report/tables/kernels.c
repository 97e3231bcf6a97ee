/* Kernels across ranks. The mean is over all ranks of the roles that run a kernel, so that one
 * which only some of a role's ranks run shows as imbalance, and one of another pipeline stage does
 * not. */
#include "analysis/report/tables/tables.h"

/* The ranks that keep no step count as one more role. */
static size_t role_of(const gw_analysis *a, size_t rank)
{
    return (size_t)GW_SUM_ROWS(a->summary, rank)[rank].best.replica + 1;
}

/* The sums come in order of name. */
static void add_kernels(const gw_analysis *a, const int64_t *role_sizes)
{
    gw_map roles_seen = {0};
    gw_kernel_result *row = NULL;
    int64_t name = GW_NULL;
    GW_EACH_SUM (kernel, a->summary, kernel) {
        size_t rank = (size_t)kernel->key.rank;
        if (!gw_input_shows(&a->input, rank))
            continue;
        if (!row || kernel->key.name != name) {
            name = kernel->key.name;
            row = gw_result_add(a->results, GW_R_KERNELS);
            *row = (gw_kernel_result){
                .name = gw_cell_text(a, name), .nccl = kernel->best.communicates, .max_ns = -1};
        }
        if (gw_set_add(&roles_seen, gw_hash_mix((uint64_t)name, role_of(a, rank))))
            row->ranks += role_sizes[role_of(a, rank)];
        row->launches += kernel->sum.count;
        row->estimated += kernel->sum.estimated;
        row->total_ns += kernel->sum.time;
        if (kernel->sum.time > row->max_ns) {
            row->max_ns = kernel->sum.time;
            row->max_rank = gw_input_number(&a->input, rank);
            row->max_gpu = gw_input_gpu_number(&a->input, rank);
        }
    }
    gw_map_free(&roles_seen);
}

gw_status gw_tabulate_kernels(const gw_analysis *a)
{
    size_t count = a->model.ranks.count;
    int64_t *role_sizes = gw_allocate(count + 1, sizeof *role_sizes);
    for (size_t rank = 0; rank < count; rank++)
        role_sizes[role_of(a, rank)] += gw_input_shows(&a->input, rank);
    add_kernels(a, role_sizes);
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
