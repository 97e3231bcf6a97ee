/* Writes when a rank was recording. What --keep-last has deleted shows as a pause. */
#include <stdlib.h>

#include "merge/writing.h"

typedef GW_VEC(gw_window_row) window_rows;

static int compare_windows(const void *left, const void *right)
{
    const gw_window_row *a = left, *b = right;
    return a->time != b->time ? gw_compare(a->time, b->time) : gw_compare(a->process, b->process);
}

/* Each file of a process repeats the row that is still in force. */
static window_rows read_windows(gw_writing *own)
{
    window_rows rows = {0};
    gw_map seen = {0};
    gw_stream stream;
    for (gw_stream_open(&stream, &own->reader, GW_WINDOWS); stream.row; gw_stream_next(&stream)) {
        size_t known = seen.count;
        if (gw_map_number(&seen, gw_hash_bytes(stream.row, sizeof(gw_window_row))) == known)
            gw_push(&rows, *(const gw_window_row *)stream.row);
    }
    gw_stream_close(&stream);
    gw_map_free(&seen);
    return rows;
}

/* A process's first heartbeat comes at once. If it is missing, the first files are gone, and what
 * is left began one interval before its own first heartbeat. Returns whether rows were changed. */
static bool pause_until_kept(const gw_merge_process *process, window_rows *rows)
{
    gw_process_row own = process->traces->process;
    gw_stream_translate(process->traces, GW_PROCESSES, (int64_t *)&own, 1);
    bool may_lack_start = process->trace_count > 1 || gw_trace_is_clip(process->traces);
    if (!may_lack_start || own.started == GW_NULL || process->first_heartbeat == GW_NULL)
        return false;
    gw_window_row first = {own.rank, (int64_t)process->traces->owner,
                           process->first_heartbeat - GW_HEARTBEAT_INTERVAL, 1};
    if (first.time <= own.started)
        return false;
    size_t kept = 0;
    GW_EACH (row, rows)
        if (row->process == first.process && row->time <= first.time)
            first.open = row->open;
        else
            rows->items[kept++] = *row;
    rows->count = kept;
    gw_push(rows, (gw_window_row){first.rank, first.process, own.started, 0});
    if (first.open == 1)
        gw_push(rows, first);
    return true;
}

void gw_write_windows(gw_writing *own)
{
    const gw_merge_rank *rank = own->rank;
    window_rows rows = read_windows(own);
    bool changed = false;
    for (size_t i = rank->traces->owner; i <= rank->traces[rank->trace_count - 1].owner; i++)
        changed |= pause_until_kept(&own->merge->processes.items[i], &rows);
    if (changed)
        gw_sort(rows.items, rows.count, sizeof *rows.items, compare_windows);
    GW_EACH (row, &rows) {
        gw_rank_output_add(own->output, GW_WINDOWS, row);
        gw_writing_see(own, row->process, row->time);
        if (row->open == 1)
            gw_push(&own->openings, row->time);
    }
    free(rows.items);
}
