#include "wrapper/core/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/units.h"
#include "wrapper/core/buffers.h"
#include "wrapper/core/losses.h"
#include "wrapper/core/output.h"
#include "wrapper/core/packed_block.h"
#include "wrapper/core/tables.h"
#include "wrapper/core/texts.h"
#include "wrapper/core/threads.h"
#include "wrapper/core/window.h"

enum {
    BLOCK_ROWS = 4096,
    PACKED_RESERVE = 4 << 20, /* more than two blocks of packed rows can take */
    TEXTS_AT_ONCE = 1024,
    PARTS_PER_KEPT_TIME = 4,
};

/* Bulk rows leave once they are written or lost. The others wait until they can be written, and
 * then stay, as far as there is room, for the next file. */
typedef struct {
    int64_t *values;
    size_t count, written;
    gw_packed_block *packed; /* more rows, or NULL */
} gathered_rows;

static struct {
    gw_identity identity;
    void (*take)(gw_kind kind, const void *row);
    gw_gwt_encoder *encoder;
    gw_output output;
    gathered_rows rows[GW_KIND_COUNT];
    int64_t texts_written;
    int64_t rows_in_part, part_began, last_work;
    bool is_full, has_dropped_parts;

    gw_losses losses;
    int64_t next_open;
} trace;

static _Atomic int64_t told_last_work, files_begun;

static int64_t *row_at(gw_kind kind, size_t index)
{
    return trace.rows[kind].values + index * gw_schemas[kind].column_count;
}

bool gw_trace_start(void (*take)(gw_kind kind, const void *row))
{
    gw_descriptor_close(&trace.output.file);
    memset(&trace, 0, sizeof trace);
    trace.take = take;
    trace.last_work = GW_NULL;
    trace.encoder = gw_gwt_encoder_new();
    return trace.encoder != NULL;
}

void gw_trace_set_identity(const gw_identity *identity)
{
    trace.identity = *identity;
    gw_output_set_identity(&trace.output, identity);
}

static bool append(gw_status encoded, const gw_bytes *block, bool essential)
{
    gw_losses_enter_disk(&trace.losses);
    errno = ENOMEM;
    bool written = encoded == GW_OK && gw_output_append(&trace.output, *block, essential);
    if (!written)
        trace.losses.error = errno;
    gw_losses_leave_disk(&trace.losses);
    return written;
}

static bool write_texts(void)
{
    char *texts[TEXTS_AT_ONCE];
    for (size_t count; (count = gw_texts_get(trace.texts_written, texts, TEXTS_AT_ONCE));) {
        gw_bytes block;
        size_t taken = 0;
        if (!append(gw_gwt_encode_strings(trace.encoder, trace.texts_written, texts, count, &block,
                                          &taken),
                    &block, true))
            return false;
        trace.texts_written += (int64_t)taken;
    }
    return true;
}

static void write_descriptions(gw_kind kind)
{
    gathered_rows *rows = &trace.rows[kind];
    gw_bytes block;
    if (rows->written < rows->count &&
        append(gw_gwt_encode_rows(trace.encoder, kind, row_at(kind, rows->written),
                                  rows->count - rows->written, &block),
               &block, true))
        rows->written = rows->count;
}

/* A loss is told once; of the process and the window, only the latest row still holds. */
static bool is_repeated(gw_kind kind, size_t index)
{
    const gathered_rows *rows = &trace.rows[kind];
    if (index >= rows->written)
        return true;
    if (kind == GW_NOTES)
        return ((const gw_note_row *)row_at(kind, index))->kind != GW_NOTE_LOSS;
    return (kind != GW_PROCESSES && kind != GW_WINDOWS) || index + 1 == rows->written;
}

static void repeat_descriptions(gw_kind kind)
{
    size_t kept = 0;
    for (size_t i = 0; i < trace.rows[kind].count; i++)
        if (is_repeated(kind, i))
            memmove(row_at(kind, kept++), row_at(kind, i),
                    gw_schemas[kind].column_count * sizeof(int64_t));
    trace.rows[kind].count = kept;
    trace.rows[kind].written = 0;
}

static bool open_part(void)
{
    if (gw_now() < trace.next_open)
        return false;
    gw_losses_enter_disk(&trace.losses);
    bool opened = gw_output_open(&trace.output);
    gw_losses_leave_disk(&trace.losses);
    if (!opened) {
        trace.losses.error = errno;
        trace.next_open = gw_now() + GW_SECOND;
        return false;
    }
    trace.texts_written = trace.rows_in_part = 0;
    trace.part_began = gw_now();
    files_begun++;
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        if (!gw_kind_is_bulk(kind))
            repeat_descriptions(kind);
    return true;
}

static void close_part(void)
{
    gw_losses_enter_disk(&trace.losses);
    gw_output_close(&trace.output, gw_now());
    gw_losses_leave_disk(&trace.losses);
}

/* Texts and the process go first, so that every prefix of the file makes sense. */
static bool prepare_file(void)
{
    if (!trace.identity.selected || (!trace.output.is_open && !open_part()))
        return false;
    bool has_texts = write_texts();
    write_descriptions(GW_PROCESSES);
    return has_texts;
}

static void stop_at_size(int64_t limit)
{
    trace.is_full = true;
    gw_record_note(GW_NOTE_LOSS, GW_NULL,
                   "recording stopped when the trace reached %s; raise --max-size, or use "
                   "--keep-last to keep the end instead",
                   gw_show_size(limit).text);
    gw_window_close_for_good();
}

/* Under --max-size a block that does not fit is halved, so that the room gets used. */
static size_t write_bulk(gw_kind kind, size_t count)
{
    int64_t limit = gw_known_or(gw_recorder_settings()->max_size, INT64_MAX);
    for (; count > 0; count /= 2) {
        gw_bytes block = {0};
        gw_status encoded = gw_gwt_encode_rows(trace.encoder, kind, row_at(kind, 0), count, &block);
        if (gw_trace_size() + (int64_t)block.size <= limit)
            return append(encoded, &block, false) ? count : 0;
        if (!trace.is_full)
            stop_at_size(limit);
    }
    return 0;
}

static void count_work(size_t rows, size_t written)
{
    trace.rows_in_part += (int64_t)written;
    if (trace.identity.selected && !trace.is_full)
        trace.losses.unkept += (int64_t)(rows - written);
}

static void write_packed(gw_kind kind)
{
    gw_packed_block *packed = trace.rows[kind].packed;
    size_t count = packed ? gw_packed_block_rows(packed) : 0;
    if (count == 0)
        return;
    gw_bytes block;
    bool written = !trace.is_full && prepare_file() &&
                   append(gw_packed_block_encode(packed, trace.encoder, &block), &block, false);
    count_work(count, written ? count : 0);
    gw_packed_block_clear(packed);
}

static void write_rows(gw_kind kind)
{
    gathered_rows *rows = &trace.rows[kind];
    write_packed(kind);
    if (rows->written == rows->count)
        return;
    if (!gw_kind_is_bulk(kind)) {
        prepare_file();
        if (trace.output.is_open)
            write_descriptions(kind);
        return;
    }
    size_t written = !trace.is_full && prepare_file() ? write_bulk(kind, rows->count) : 0;
    if (kind != GW_HEARTBEATS && kind != GW_OPEN_CALLS)
        count_work(rows->count, written);
    rows->count = 0;
}

static int64_t time_of_work(gw_kind kind, const void *row)
{
    const gw_cuda_call_row *cuda_call = row;
    const gw_mpi_call_row *mpi_call = row;
    switch (kind) {
    case GW_KERNELS:
        return ((const gw_kernel_row *)row)->end;
    case GW_COPIES:
        return ((const gw_copy_row *)row)->end;
    case GW_CUDA_CALLS:
        return cuda_call->kind == GW_CALL_OTHER ? GW_NULL : cuda_call->end;
    case GW_MPI_CALLS:
        return mpi_call->calls > 1 ? GW_NULL : mpi_call->end;
    case GW_OPERATIONS:
        return ((const gw_operation_row *)row)->posted;
    default:
        return GW_NULL;
    }
}

/* Adds the count to an equal note that is still waiting. */
static bool fold_note(const gw_note_row *note)
{
    for (size_t i = trace.rows[GW_NOTES].written; i < trace.rows[GW_NOTES].count; i++) {
        gw_note_row *waiting = (gw_note_row *)row_at(GW_NOTES, i);
        if (waiting->text == note->text && waiting->kind == note->kind &&
            (waiting->count == GW_NULL) == (note->count == GW_NULL)) {
            waiting->count += gw_known_or(note->count, 0);
            return true;
        }
    }
    return false;
}

static bool make_room(gw_kind kind)
{
    gathered_rows *rows = &trace.rows[kind];
    if (!rows->values)
        rows->values = malloc(BLOCK_ROWS * gw_schemas[kind].column_count * sizeof(int64_t));
    if (rows->count == BLOCK_ROWS)
        write_rows(kind);
    /* Of too many descriptions, later files repeat the earliest: those of the lasting things. */
    if (rows->written == BLOCK_ROWS)
        rows->count = rows->written = BLOCK_ROWS / 2;
    return rows->values && rows->count < BLOCK_ROWS;
}

void gw_trace_add(gw_kind kind, const void *row)
{
    gathered_rows *rows = &trace.rows[kind];
    if (kind == GW_NOTES && fold_note(row))
        return;
    if ((!rows->values || rows->count == BLOCK_ROWS) && !make_room(kind)) {
        trace.losses.unkept++;
        return;
    }
    memcpy(row_at(kind, rows->count++), row, gw_schemas[kind].column_count * sizeof(int64_t));
    trace.last_work = gw_max(trace.last_work, time_of_work(kind, row));
}

static const gw_packed_operation *unpack_one(gw_packed_rows *packed)
{
    if (gw_packed_form(packed) == GW_PACKED_CALL) {
        gw_mpi_call_row call;
        gw_unpack_call(gw_packed_take(packed, sizeof(gw_packed_call)), &call);
        gw_trace_add(GW_MPI_CALLS, &call);
        return NULL;
    }
    const gw_packed_operation *operation = gw_packed_take(packed, sizeof *operation);
    gw_operation_row row;
    gw_unpack_operation(operation, &row);
    gw_trace_add(GW_OPERATIONS, &row);
    return operation;
}

static gw_packed_block *packed_block_with_room(gw_kind kind)
{
    gw_packed_block **block = &trace.rows[kind].packed;
    if (!*block)
        *block = gw_packed_block_new(kind);
    else if (gw_packed_block_rows(*block) == GW_PACKED_BLOCK_ROWS)
        write_packed(kind);
    return *block;
}

const gw_packed_operation *gw_trace_add_packed(gw_packed_rows *packed)
{
    gw_packed_block *calls = packed_block_with_room(GW_MPI_CALLS);
    gw_packed_block *operations = packed_block_with_room(GW_OPERATIONS);
    /* Only whole rows can be halved to fit what room is left. */
    int64_t limit = gw_known_or(gw_recorder_settings()->max_size, INT64_MAX);
    if (!calls || !operations || (!trace.is_full && gw_trace_size() > limit - PACKED_RESERVE)) {
        write_packed(GW_MPI_CALLS);
        write_packed(GW_OPERATIONS);
        return unpack_one(packed);
    }
    const gw_packed_operation *last = gw_packed_blocks_fill(calls, operations, packed);
    trace.last_work = gw_max(
        trace.last_work, gw_max(gw_packed_block_latest(calls), gw_packed_block_latest(operations)));
    return last;
}

/* Age is measured from the last work, so that a hang does not push out what led to it. */
static void rotate(int64_t kept_time)
{
    if (!trace.output.is_open ||
        trace.last_work < trace.part_began + kept_time / PARTS_PER_KEPT_TIME)
        return;
    close_part();
    if (!prepare_file())
        return;
    gw_losses_enter_disk(&trace.losses);
    bool has_dropped = gw_output_drop_older(&trace.output, trace.last_work - kept_time);
    gw_losses_leave_disk(&trace.losses);
    if (!has_dropped || trace.has_dropped_parts)
        return;
    trace.has_dropped_parts = true;
    gw_record_note(GW_NOTE_INFO, GW_NULL,
                   "only the last %s of the trace were kept, as --keep-last asked",
                   gw_show_duration(kept_time).text);
}

void gw_trace_flush(bool urgent)
{
    told_last_work = trace.last_work;
    gw_losses_enter_disk(&trace.losses);
    bool has_vanished = gw_output_has_vanished(&trace.output);
    gw_losses_leave_disk(&trace.losses);
    if (has_vanished) {
        trace.losses.unkept += trace.rows_in_part;
        trace.losses.error = ENOENT;
    }
    if (urgent)
        trace.next_open = 0;
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        if (gw_kind_is_bulk(kind))
            write_rows(kind);
    if (gw_recorder_settings()->keep_last != GW_NULL && !urgent)
        rotate(gw_recorder_settings()->keep_last);
    if (trace.identity.selected)
        gw_losses_note(&trace.losses, trace.identity.folder, urgent);
    if (gw_texts_have_overflowed())
        GW_RECORD_NOTE_ONCE(GW_NOTE_LOSS,
                            "there were too many different names of kernels and ranges to keep "
                            "them all; leave counters out of the names of ranges");
    gw_buffers_drain(trace.take);
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        if (kind != GW_PROCESS_ENDINGS && (urgent || !gw_kind_is_bulk(kind)))
            write_rows(kind);
    /* Last, as it vouches for the rest: a trace that cannot tell of its losses has no ending. */
    if (trace.rows[GW_NOTES].written == trace.rows[GW_NOTES].count)
        write_rows(GW_PROCESS_ENDINGS);
}

void gw_trace_close(void)
{
    gw_trace_flush(true);
    int64_t lost = gw_losses_total(&trace.losses);
    if (trace.identity.selected && !trace.output.is_open)
        gw_log("rank %" PRId64 ": no trace could be written in %s: %s; %" PRId64
               " records were lost",
               trace.identity.job.rank, trace.identity.folder, strerror(trace.losses.error), lost);
    else if (trace.identity.selected && lost > 0)
        gw_log("rank %" PRId64 ": %" PRId64 " records were lost in all", trace.identity.job.rank,
               lost);
    close_part();
    gw_tables_prepare(&trace.identity, &trace.output);
}

int64_t gw_trace_size(void)
{
    return gw_output_size(&trace.output);
}

int64_t gw_trace_last_work(void)
{
    return trace.last_work;
}

gw_trace_state gw_trace_progress(void)
{
    return (gw_trace_state){told_last_work, files_begun};
}
