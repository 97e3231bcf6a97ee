#include "wrapper/core/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "wrapper/core/buffers.h"
#include "wrapper/core/tables.h"
#include "wrapper/core/texts.h"
#include "wrapper/core/trace_file.h"

enum {
    BLOCK_ROWS = 4096,
    PACKED_RESERVE = 4 << 20, /* more than two blocks of packed rows can take */
};

static gw_trace_file file;
static void (*take_row)(gw_kind kind, const void *row);
static int64_t last_work, last_calls;
static _Atomic int64_t told_last_work;

bool gw_trace_start(void (*take)(gw_kind kind, const void *row))
{
    gw_descriptor_close(&file.output.file);
    memset(&file, 0, sizeof file);
    take_row = take;
    last_work = GW_NULL;
    last_calls = 0;
    file.encoder = gw_gwt_encoder_new();
    return file.encoder != NULL;
}

void gw_trace_set_identity(const gw_identity *identity)
{
    file.identity = *identity;
    gw_output_set_identity(&file.output, identity);
}

static int64_t time_of_progress(const gw_progress_row *progress)
{
    bool has_moved = progress->calls != last_calls;
    last_calls = progress->calls;
    return has_moved ? progress->time : GW_NULL;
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
    case GW_PROGRESS:
        return time_of_progress(row);
    default:
        return GW_NULL;
    }
}

/* Adds the count to an equal note that is still waiting. */
static bool fold_note(const gw_note_row *note)
{
    for (size_t i = file.rows[GW_NOTES].written; i < file.rows[GW_NOTES].count; i++) {
        gw_note_row *waiting = (gw_note_row *)gw_gathered_row(&file, GW_NOTES, i);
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
    gw_gathered_rows *rows = &file.rows[kind];
    if (!rows->values)
        rows->values = malloc(BLOCK_ROWS * gw_schemas[kind].column_count * sizeof(int64_t));
    if (rows->count == BLOCK_ROWS)
        gw_trace_file_write(&file, kind);
    /* Of too many descriptions, later files repeat the earliest: those of the lasting things. */
    if (rows->written == BLOCK_ROWS)
        rows->count = rows->written = BLOCK_ROWS / 2;
    return rows->values && rows->count < BLOCK_ROWS;
}

void gw_trace_add(gw_kind kind, const void *row)
{
    gw_gathered_rows *rows = &file.rows[kind];
    if (kind == GW_NOTES && fold_note(row))
        return;
    if ((!rows->values || rows->count == BLOCK_ROWS) && !make_room(kind)) {
        file.losses.unkept++;
        return;
    }
    memcpy(gw_gathered_row(&file, kind, rows->count++), row,
           gw_schemas[kind].column_count * sizeof(int64_t));
    last_work = gw_max(last_work, time_of_work(kind, row));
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
    gw_packed_block **block = &file.rows[kind].packed;
    if (!*block)
        *block = gw_packed_block_new(kind);
    else if (gw_packed_block_rows(*block) == GW_PACKED_BLOCK_ROWS)
        gw_trace_file_write_packed(&file, kind);
    return *block;
}

const gw_packed_operation *gw_trace_add_packed(gw_packed_rows *packed)
{
    gw_packed_block *calls = packed_block_with_room(GW_MPI_CALLS);
    gw_packed_block *operations = packed_block_with_room(GW_OPERATIONS);
    /* Only whole rows can be halved to fit what room is left. */
    int64_t limit = gw_known_or(gw_recorder_settings()->max_size, INT64_MAX);
    if (!calls || !operations || (!file.is_full && gw_trace_size() > limit - PACKED_RESERVE)) {
        gw_trace_file_write_packed(&file, GW_MPI_CALLS);
        gw_trace_file_write_packed(&file, GW_OPERATIONS);
        return unpack_one(packed);
    }
    const gw_packed_operation *last = gw_packed_blocks_fill(calls, operations, packed);
    last_work = gw_max(last_work,
                       gw_max(gw_packed_block_latest(calls), gw_packed_block_latest(operations)));
    return last;
}

void gw_trace_flush(bool urgent)
{
    told_last_work = last_work;
    gw_losses_enter_disk(&file.losses);
    bool has_vanished = gw_output_has_vanished(&file.output);
    gw_losses_leave_disk(&file.losses);
    if (has_vanished) {
        file.losses.unkept += file.rows_in_part;
        file.losses.error = ENOENT;
    }
    if (urgent)
        file.next_open = 0;
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        if (gw_kind_is_bulk(kind))
            gw_trace_file_write(&file, kind);
    if (gw_recorder_settings()->keep_last != GW_NULL && !urgent)
        gw_trace_file_rotate(&file, last_work, gw_recorder_settings()->keep_last);
    if (file.identity.selected)
        gw_losses_note(&file.losses, file.identity.folder, urgent);
    if (gw_texts_have_overflowed())
        GW_RECORD_NOTE_ONCE(GW_NOTE_LOSS,
                            "there were too many different names of kernels and ranges to keep "
                            "them all; leave counters out of the names of ranges");
    gw_buffers_drain(take_row);
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        if (kind != GW_PROCESS_ENDINGS && (urgent || !gw_kind_is_bulk(kind)))
            gw_trace_file_write(&file, kind);
    /* Last, as it vouches for the rest: a trace that cannot tell of its losses has no ending. */
    if (file.rows[GW_NOTES].written == file.rows[GW_NOTES].count)
        gw_trace_file_write(&file, GW_PROCESS_ENDINGS);
}

void gw_trace_close(void)
{
    gw_trace_flush(true);
    int64_t lost = gw_losses_total(&file.losses);
    if (file.identity.selected && !file.output.is_open)
        gw_log("rank %" PRId64 ": no trace could be written in %s: %s; %" PRId64
               " records were lost",
               file.identity.job.rank, file.identity.folder, strerror(file.losses.error), lost);
    else if (file.identity.selected && lost > 0)
        gw_log("rank %" PRId64 ": %" PRId64 " records were lost in all", file.identity.job.rank,
               lost);
    gw_trace_file_close(&file);
    gw_tables_prepare(&file.identity, &file.output);
}

int64_t gw_trace_size(void)
{
    return gw_output_size(&file.output);
}

int64_t gw_trace_last_work(void)
{
    return last_work;
}

gw_trace_state gw_trace_progress(void)
{
    return (gw_trace_state){told_last_work, gw_trace_files_begun()};
}
