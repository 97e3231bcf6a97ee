/* Merges traces that the input describes. Checksums would stop nearly every mutation of a real
 * file, so the input is a list of things to write: sound rows, raw bytes, and blocks with any
 * payload under sound checksums. A stand-in for the run file checks what comes out. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "format/gwt_private.h"
#include "format/run_slab.h"
#include "merge/merge.h"

enum {
    MAX_FILES = 4,
    MAX_ROWS = 4,
};

static struct {
    const uint8_t *at, *end;
} input;

static struct {
    int64_t rows[GW_KIND_COUNT], rank[GW_KIND_COUNT];
    int64_t process, communicator, kernel, call, text; /* the largest that were referred to */
} written;

static void require(bool holds)
{
    if (!holds)
        abort();
}

static uint8_t take(void)
{
    return input.at < input.end ? *input.at++ : 0;
}

/* Mostly small, so that keys and numbers meet. */
static int64_t take_value(gw_type type)
{
    static const int64_t extremes[] = {GW_NULL, GW_NULL,   GW_NULL,       -1,
                                       1 << 20, INT64_MAX, INT64_MIN + 1, INT64_C(1) << 61};
    uint8_t byte = take();
    if (byte >= 256 - GW_COUNT_OF(extremes))
        return extremes[255 - byte];
    if (type == GW_TYPE_TIME || type == GW_TYPE_DURATION)
        return (int64_t)byte << byte % 4 * 10;
    return byte < 224 ? byte % 2 : byte - 224;
}

static void put(FILE *file, const void *bytes, size_t size)
{
    require(fwrite(bytes, 1, size, file) == size);
}

static void put_rows(FILE *file, gw_gwt_encoder *encoder, gw_kind kind, size_t count)
{
    const gw_schema *schema = &gw_schemas[kind];
    int64_t rows[MAX_ROWS * GW_MAX_COLUMNS];
    for (size_t i = 0; i < count * schema->column_count; i++)
        rows[i] = take_value(schema->columns[i % schema->column_count].type);
    gw_bytes block;
    require(gw_gwt_encode_rows(encoder, kind, rows, count, &block) == GW_OK);
    put(file, block.bytes, block.size);
}

static void put_bytes(FILE *file, bool as_block)
{
    uint8_t raw[UINT8_MAX], size = take();
    for (size_t i = 0; i < size; i++)
        raw[i] = take();
    if (!as_block) {
        put(file, raw, size);
        return;
    }
    uint8_t header[GW_GWT_BLOCK_HEADER_SIZE], packed[ZSTD_COMPRESSBOUND(UINT8_MAX)];
    gw_gwt_block block = {.kind = take() % (GW_KIND_COUNT + 2U), .raw_size = size};
    block.kind = block.kind > GW_KIND_COUNT ? GW_GWT_STRINGS : block.kind;
    block.columns = take() % 64U;
    block.rows = take() % 8U;
    block.first = take();
    block.last = block.first + block.rows - 1;
    block.stored_size = (uint32_t)ZSTD_compress(packed, sizeof packed, raw, size, 1);
    gw_gwt_block_write(header, &block);
    put(file, header, sizeof header);
    put(file, packed, block.stored_size);
}

static void write_trace(const char *path, gw_gwt_encoder *encoder)
{
    static char *const texts[] = {"_Z15ncclDevKernel_Av", "a", "", "_Z1fPi", "\xff"};
    FILE *file = fopen(path, "we");
    if (!file)
        abort();
    uint8_t header[GW_GWT_HEADER_SIZE];
    gw_gwt_header_write(header);
    put(file, header, sizeof header);
    gw_bytes block;
    gw_gwt_encode_strings(encoder, 0, texts, GW_COUNT_OF(texts), &block, &(size_t){0});
    put(file, block.bytes, block.size);
    put_rows(file, encoder, GW_PROCESSES, 1);
    for (uint8_t step; (step = take()) >= 16;)
        if (step < 32)
            put_bytes(file, step % 2);
        else
            put_rows(file, encoder, step < 96 ? GW_OPERATIONS : step % GW_KIND_COUNT,
                     1 + take() % MAX_ROWS);
    require(fclose(file) == 0);
}

static void check_row(gw_kind kind, const int64_t *row)
{
    const gw_schema *schema = &gw_schemas[kind];
    for (size_t i = 0; i < schema->column_count; i++)
        if (schema->columns[i].type == GW_TYPE_TEXT)
            written.text = gw_max(written.text, row[i]);
        else if (strcmp(schema->columns[i].name, "process") == 0)
            written.process = gw_max(written.process, row[i]);
        else if (strcmp(schema->columns[i].name, "communicator") == 0)
            written.communicator = gw_max(written.communicator, row[i]);
    if (gw_schema_is_per_rank(kind)) {
        require(!written.rows[kind] || row[0] >= written.rank[kind]);
        written.rank[kind] = row[0];
    }
    if (kind == GW_OPERATIONS) {
        const gw_operation_row *operation = (const gw_operation_row *)row;
        int64_t *largest = operation->library == GW_LIBRARY_NCCL ? &written.kernel : &written.call;
        *largest = gw_max(*largest, operation->interval);
        require(operation->end == GW_NULL || operation->end >= operation->start);
    }
    written.rows[kind]++;
}

gw_status gw_run_create(const char *path, gw_run **run)
{
    (void)path;
    *run = NULL;
    written = (__typeof__(written)){
        .process = -1, .communicator = -1, .kernel = -1, .call = -1, .text = -1};
    return GW_OK;
}

gw_status gw_run_append(gw_run *run, gw_kind kind, const void *rows, size_t count)
{
    (void)run;
    for (size_t i = 0; i < count; i++)
        check_row(kind, (const int64_t *)rows + i * gw_schemas[kind].column_count);
    return GW_OK;
}

gw_status gw_run_append_slab(gw_run *run, const gw_slab *slab)
{
    int64_t *rows = gw_slab_rows(slab);
    gw_status status = gw_run_append(run, slab->kind, rows, slab->count);
    free(rows);
    return status;
}

gw_status gw_run_seal(gw_run *run, gw_strings *strings)
{
    (void)run;
    require(written.text < (int64_t)strings->count && written.rows[GW_RANKS] > 0);
    require(written.process < written.rows[GW_PROCESSES]);
    require(written.communicator < written.rows[GW_COMMUNICATORS]);
    require(written.kernel < written.rows[GW_KERNELS] && written.call < written.rows[GW_MPI_CALLS]);
    return GW_OK;
}

gw_status gw_run_create_nameless(const char *folder, gw_run **run)
{
    return gw_run_create(folder, run);
}

void gw_run_close(gw_run *run)
{
    (void)run;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = (__typeof__(input)){data, data + size};
    const char *parent = getenv("TMPDIR");
    char *folder = gw_format("%s/gpuwrap-fuzz-XXXXXX", parent ? parent : "/tmp");
    gw_gwt_encoder *encoder = gw_gwt_encoder_new();
    require(mkdtemp(folder) && encoder);
    char *paths[MAX_FILES];
    size_t count = 0;
    for (; count < MAX_FILES && input.at < input.end; count++)
        write_trace(paths[count] = gw_format("%s/rank%zu.gwt", folder, count), encoder);
    gw_gwt_encoder_free(encoder);

    /* Every refusal names a file. */
    gw_merge_request request = {.operands = &folder, .operand_count = 1, .output = folder};
    require(gw_merge_traces(&request, &(gw_run *){NULL}) == GW_OK ||
            strstr(gw_error_message(), folder));
    while (count > 0) {
        unlink(paths[--count]);
        free(paths[count]);
    }
    require(rmdir(folder) == 0);
    free(folder);
    return 0;
}
