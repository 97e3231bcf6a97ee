/* MPI-IO by file. As in IOR, a bandwidth is all ranks' bytes over the slowest rank's time. */
#include "analysis/report/tables/tables.h"

typedef struct {
    int64_t name;
    gw_numbers ranks;
    int64_t calls[GW_FILE_USES], bytes[GW_FILE_USES], longest[GW_FILE_USES];
    int64_t wait;
} file_sums;

static void add_rank(file_sums *file, const gw_file_sum *rank)
{
    gw_push(&file->ranks, rank->key.rank);
    for (gw_file_use use = 0; use < GW_FILE_USES; use++) {
        file->calls[use] += rank->sum.calls[use];
        file->bytes[use] += rank->sum.bytes[use];
        file->longest[use] = gw_max(file->longest[use], rank->sum.time[use]);
    }
    file->wait += rank->sum.wait;
}

static int64_t whole_time(const file_sums *file)
{
    return file->longest[GW_FILE_READING] + file->longest[GW_FILE_WRITING] +
           file->longest[GW_FILE_OTHER];
}

static int compare_time(const void *left, const void *right)
{
    const file_sums *a = left, *b = right;
    int order = gw_compare(whole_time(b), whole_time(a));
    return order ? order : gw_compare(a->name, b->name);
}

static int64_t if_used(const file_sums *file, gw_file_use how, int64_t value)
{
    return file->calls[how] ? value : GW_NULL;
}

static void add_row(const gw_analysis *a, const file_sums *file)
{
    *(gw_file_result *)gw_result_add(a->results, GW_R_FILES) = (gw_file_result){
        .name = gw_cell_text(a, file->name),
        .ranks = gw_cell_ranks(a, &file->ranks),
        .reads = file->calls[GW_FILE_READING],
        .read_bytes = file->bytes[GW_FILE_READING],
        .read_ns = if_used(file, GW_FILE_READING, file->longest[GW_FILE_READING]),
        .read_bandwidth = gw_ratio(file->bytes[GW_FILE_READING], file->longest[GW_FILE_READING]),
        .writes = file->calls[GW_FILE_WRITING],
        .write_bytes = file->bytes[GW_FILE_WRITING],
        .write_ns = if_used(file, GW_FILE_WRITING, file->longest[GW_FILE_WRITING]),
        .write_bandwidth = gw_ratio(file->bytes[GW_FILE_WRITING], file->longest[GW_FILE_WRITING]),
        .other_ns = if_used(file, GW_FILE_OTHER, file->longest[GW_FILE_OTHER]),
        .wait_ns = a->model.aligned ? file->wait : GW_NULL,
    };
}

gw_status gw_tabulate_files(const gw_analysis *a)
{
    GW_VEC(file_sums) files = {0};
    GW_EACH_SUM (row, a->summary, file) {
        if (!gw_input_shows(&a->input, (size_t)row->key.rank))
            continue;
        if (!files.count || files.items[files.count - 1].name != row->key.name)
            gw_push(&files, {.name = row->key.name});
        add_rank(&files.items[files.count - 1], row);
    }
    gw_sort(files.items, files.count, sizeof *files.items, compare_time);
    GW_EACH (file, &files) {
        add_row(a, file);
        free(file->ranks.items);
    }
    free(files.items);
    return GW_OK;
}
