#include "format/gwt_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/vector.h"

typedef struct {
    int64_t *items;
    size_t count, capacity; /* in rows */
} pending_rows;

struct gw_gwt_file {
    char *name;
    int descriptor;
    char *failure;
    gw_gwt_encoder *encoder;
    gw_strings texts;
    size_t texts_written;
    pending_rows pending[GW_KIND_COUNT];
};

static void keep_failure(gw_gwt_file *file, const char *cause)
{
    if (!file->failure)
        file->failure = gw_copy_text(cause);
}

static void write_bytes(gw_gwt_file *file, gw_bytes data)
{
    for (size_t done = 0; done < data.size && !file->failure;) {
        ssize_t written = write(file->descriptor, data.bytes + done, data.size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            keep_failure(file, strerror(errno));
    }
}

static void write_texts(gw_gwt_file *file)
{
    while (file->texts_written < file->texts.count && !file->failure) {
        size_t first = file->texts_written, taken;
        gw_bytes block;
        if (gw_gwt_encode_strings(file->encoder, (int64_t)first, file->texts.texts + first,
                                  file->texts.count - first, &block, &taken) != GW_OK) {
            keep_failure(file, gw_error_message());
            return;
        }
        write_bytes(file, block);
        file->texts_written += taken;
    }
}

/* Texts go first, so that every prefix of the file defines those that it uses. */
static void write_rows(gw_gwt_file *file, gw_kind kind)
{
    pending_rows *rows = &file->pending[kind];
    write_texts(file);
    if (rows->count > 0 && !file->failure) {
        gw_bytes block;
        if (gw_gwt_encode_rows(file->encoder, kind, rows->items, rows->count, &block) == GW_OK)
            write_bytes(file, block);
        else
            keep_failure(file, gw_error_message());
    }
    rows->count = 0;
}

gw_status gw_gwt_file_create(const char *path, gw_gwt_file **file)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return gw_fail("cannot create %s: %s", path, strerror(errno));
    gw_gwt_file *made = gw_allocate(1, sizeof *made);
    made->name = gw_copy_text(path);
    made->descriptor = descriptor;
    made->encoder = gw_gwt_encoder_new();
    if (!made->encoder)
        gw_out_of_memory();
    uint8_t header[GW_GWT_HEADER_SIZE];
    gw_gwt_header_write(header);
    write_bytes(made, (gw_bytes){header, sizeof header});
    *file = made;
    return GW_OK;
}

int64_t gw_gwt_file_text(gw_gwt_file *file, const char *text)
{
    return gw_intern(&file->texts, text, GW_GWT_MAX_TEXT);
}

static int64_t *next_row(gw_gwt_file *file, gw_kind kind)
{
    pending_rows *rows = &file->pending[kind];
    size_t width = gw_schemas[kind].column_count;
    if (rows->count == GW_GWT_MAX_ROWS)
        write_rows(file, kind);
    rows->items =
        gw_vector_grow(rows->items, rows->count, &rows->capacity, width * sizeof(int64_t));
    return rows->items + width * rows->count++;
}

void *gw_gwt_file_add(gw_gwt_file *file, gw_kind kind)
{
    int64_t *row = next_row(file, kind);
    gw_row_clear(kind, row);
    return row;
}

void gw_gwt_file_append(gw_gwt_file *file, gw_kind kind, const void *rows, size_t count)
{
    size_t width = gw_schemas[kind].column_count;
    for (size_t i = 0; i < count; i++)
        memcpy(next_row(file, kind), (const int64_t *)rows + i * width, width * sizeof(int64_t));
}

void gw_gwt_file_flush(gw_gwt_file *file)
{
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        write_rows(file, kind);
}

gw_status gw_gwt_file_close(gw_gwt_file *file)
{
    gw_gwt_file_flush(file);
    if (close(file->descriptor) != 0)
        keep_failure(file, strerror(errno));
    gw_status status = GW_OK;
    if (file->failure)
        status = gw_fail("cannot write %s: %s; check the space and permissions there", file->name,
                         file->failure);
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        free(file->pending[kind].items);
    gw_strings_free(&file->texts);
    gw_gwt_encoder_free(file->encoder);
    free(file->failure);
    free(file->name);
    free(file);
    return status;
}
