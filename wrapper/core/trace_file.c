#include "wrapper/core/trace_file.h"

#include <errno.h>
#include <string.h>

#include "base/units.h"
#include "wrapper/core/buffers.h"
#include "wrapper/core/texts.h"
#include "wrapper/core/window.h"

enum {
    TEXTS_AT_ONCE = 1024,
    PARTS_PER_KEPT_TIME = 4,
};

static _Atomic int64_t files_begun;

int64_t gw_trace_files_begun(void)
{
    return files_begun;
}

static bool append(gw_trace_file *file, gw_status encoded, const gw_bytes *block, bool essential)
{
    gw_losses_enter_disk(&file->losses);
    errno = ENOMEM;
    bool written = encoded == GW_OK && gw_output_append(&file->output, *block, essential);
    if (!written)
        file->losses.error = errno;
    gw_losses_leave_disk(&file->losses);
    return written;
}

static bool write_texts(gw_trace_file *file)
{
    char *texts[TEXTS_AT_ONCE];
    for (size_t count; (count = gw_texts_get(file->texts_written, texts, TEXTS_AT_ONCE));) {
        gw_bytes block;
        size_t taken = 0;
        if (!append(file,
                    gw_gwt_encode_strings(file->encoder, file->texts_written, texts, count, &block,
                                          &taken),
                    &block, true))
            return false;
        file->texts_written += (int64_t)taken;
    }
    return true;
}

static void write_descriptions(gw_trace_file *file, gw_kind kind)
{
    gw_gathered_rows *rows = &file->rows[kind];
    gw_bytes block;
    if (rows->written < rows->count &&
        append(file,
               gw_gwt_encode_rows(file->encoder, kind, gw_gathered_row(file, kind, rows->written),
                                  rows->count - rows->written, &block),
               &block, true))
        rows->written = rows->count;
}

/* A loss is told once; of the process and the window, only the latest row still holds. */
static bool is_repeated(gw_trace_file *file, gw_kind kind, size_t index)
{
    const gw_gathered_rows *rows = &file->rows[kind];
    if (index >= rows->written)
        return true;
    if (kind == GW_NOTES)
        return ((const gw_note_row *)gw_gathered_row(file, kind, index))->kind != GW_NOTE_LOSS;
    return (kind != GW_PROCESSES && kind != GW_WINDOWS) || index + 1 == rows->written;
}

static void repeat_descriptions(gw_trace_file *file, gw_kind kind)
{
    size_t kept = 0;
    for (size_t i = 0; i < file->rows[kind].count; i++)
        if (is_repeated(file, kind, i))
            memmove(gw_gathered_row(file, kind, kept++), gw_gathered_row(file, kind, i),
                    gw_schemas[kind].column_count * sizeof(int64_t));
    file->rows[kind].count = kept;
    file->rows[kind].written = 0;
}

static bool open_part(gw_trace_file *file)
{
    if (gw_now() < file->next_open)
        return false;
    gw_losses_enter_disk(&file->losses);
    bool opened = gw_output_open(&file->output);
    gw_losses_leave_disk(&file->losses);
    if (!opened) {
        file->losses.error = errno;
        file->next_open = gw_now() + GW_SECOND;
        return false;
    }
    file->texts_written = file->rows_in_part = 0;
    file->part_began = gw_now();
    files_begun++;
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        if (!gw_kind_is_bulk(kind))
            repeat_descriptions(file, kind);
    return true;
}

void gw_trace_file_close(gw_trace_file *file)
{
    gw_losses_enter_disk(&file->losses);
    gw_output_close(&file->output, gw_now());
    gw_losses_leave_disk(&file->losses);
}

/* Texts and the process go first, so that every prefix of the file makes sense. */
static bool prepare_file(gw_trace_file *file)
{
    if (!file->identity.selected || (!file->output.is_open && !open_part(file)))
        return false;
    bool has_texts = write_texts(file);
    write_descriptions(file, GW_PROCESSES);
    return has_texts;
}

static void stop_at_size(gw_trace_file *file, int64_t limit)
{
    file->is_full = true;
    gw_record_note(GW_NOTE_LOSS, GW_NULL,
                   "recording stopped when the trace reached %s; raise --max-size, or use "
                   "--keep-last to keep the end instead",
                   gw_show_size(limit).text);
    gw_window_close_for_good();
}

/* Under --max-size a block that does not fit is halved, so that the room gets used. */
static size_t write_bulk(gw_trace_file *file, gw_kind kind, size_t count)
{
    int64_t limit = gw_known_or(gw_recorder_settings()->max_size, INT64_MAX);
    for (; count > 0; count /= 2) {
        gw_bytes block = {0};
        gw_status encoded =
            gw_gwt_encode_rows(file->encoder, kind, gw_gathered_row(file, kind, 0), count, &block);
        if (gw_output_size(&file->output) + (int64_t)block.size <= limit)
            return append(file, encoded, &block, false) ? count : 0;
        if (!file->is_full)
            stop_at_size(file, limit);
    }
    return 0;
}

static void count_work(gw_trace_file *file, size_t rows, size_t written)
{
    file->rows_in_part += (int64_t)written;
    if (file->identity.selected && !file->is_full)
        file->losses.unkept += (int64_t)(rows - written);
}

void gw_trace_file_write_packed(gw_trace_file *file, gw_kind kind)
{
    gw_packed_block *packed = file->rows[kind].packed;
    size_t count = packed ? gw_packed_block_rows(packed) : 0;
    if (count == 0)
        return;
    gw_bytes block;
    bool written =
        !file->is_full && prepare_file(file) &&
        append(file, gw_packed_block_encode(packed, file->encoder, &block), &block, false);
    count_work(file, count, written ? count : 0);
    gw_packed_block_clear(packed);
}

void gw_trace_file_write(gw_trace_file *file, gw_kind kind)
{
    gw_gathered_rows *rows = &file->rows[kind];
    gw_trace_file_write_packed(file, kind);
    if (rows->written == rows->count)
        return;
    if (!gw_kind_is_bulk(kind)) {
        prepare_file(file);
        if (file->output.is_open)
            write_descriptions(file, kind);
        return;
    }
    size_t written = !file->is_full && prepare_file(file) ? write_bulk(file, kind, rows->count) : 0;
    if (kind != GW_HEARTBEATS && kind != GW_OPEN_CALLS && kind != GW_PROGRESS && kind != GW_ISSUED)
        count_work(file, rows->count, written);
    rows->count = 0;
}

/* Age is measured from the last work, so that a hang does not push out what led to it. */
void gw_trace_file_rotate(gw_trace_file *file, int64_t last_work, int64_t kept_time)
{
    if (!file->output.is_open || last_work < file->part_began + kept_time / PARTS_PER_KEPT_TIME)
        return;
    gw_trace_file_close(file);
    if (!prepare_file(file))
        return;
    gw_losses_enter_disk(&file->losses);
    bool has_dropped = gw_output_drop_older(&file->output, last_work - kept_time);
    gw_losses_leave_disk(&file->losses);
    if (!has_dropped || file->has_dropped_parts)
        return;
    file->has_dropped_parts = true;
    gw_record_note(GW_NOTE_INFO, GW_NULL,
                   "only the last %s of the trace were kept, as --keep-last asked",
                   gw_show_duration(kept_time).text);
}
