#include "format/run_slab.h"

#include "base/log.h"
#include "base/parallel.h"
#include "format/run_file_private.h"

typedef struct {
    gw_slab *slab;
    const gw_schema *schema;
    const int64_t *rows;
} packing;

/* Columns that lie in one cache line are taken out of the rows together. */
enum {
    GROUP = 4,
    STRIDE = GW_CHUNK_ROWS + 8,
};

static void pack_group(void *context, size_t group)
{
    const packing *work = context;
    size_t width = work->schema->column_count, first = group * GROUP;
    size_t count = width - first < GROUP ? width - first : GROUP;
    int64_t *values = gw_reallocate(NULL, count * STRIDE, sizeof *values);
    for (size_t row = 0; row < GW_CHUNK_ROWS; row++)
        for (size_t i = 0; i < count; i++)
            values[i * STRIDE + row] = work->rows[row * width + first + i];
    for (size_t i = 0; i < count; i++)
        work->slab->columns[first + i] = gw_chunk_pack(
            values + i * STRIDE, GW_CHUNK_ROWS, gw_run_width(&work->schema->columns[first + i]));
    free(values);
}

void gw_slab_pack(gw_slab *slab, gw_kind kind, const int64_t *rows)
{
    *slab = (gw_slab){0};
    gw_parallel_for((gw_schemas[kind].column_count + GROUP - 1) / GROUP, pack_group,
                    &(packing){slab, &gw_schemas[kind], rows});
}

void gw_slab_free(gw_slab *slab)
{
    for (size_t i = 0; i < GW_MAX_COLUMNS; i++)
        free(slab->columns[i].bytes);
}

int64_t *gw_slab_column(const gw_slab *slab, gw_kind kind, size_t column)
{
    int64_t *values = gw_reallocate(NULL, GW_CHUNK_ROWS, sizeof *values);
    if (!gw_chunk_unpack(slab->columns[column], GW_CHUNK_ROWS,
                         gw_run_width(&gw_schemas[kind].columns[column]), values)) {
        gw_log("rows of /%s were damaged in memory or in transit; merge again",
               gw_schemas[kind].name);
        exit(GW_FAILED);
    }
    return values;
}

int64_t *gw_slab_rows(const gw_slab *slab, gw_kind kind)
{
    size_t width = gw_schemas[kind].column_count;
    int64_t *rows = gw_reallocate(NULL, GW_CHUNK_ROWS * width, sizeof *rows);
    for (size_t column = 0; column < width; column++) {
        int64_t *values = gw_slab_column(slab, kind, column);
        for (size_t row = 0; row < GW_CHUNK_ROWS; row++)
            rows[row * width + column] = values[row];
        free(values);
    }
    return rows;
}
