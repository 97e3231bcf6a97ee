/* Writes the records of a rank that are joined with no others, and notes from them how its
 * processes ended. */
#include <string.h>

#include "merge/growth.h"
#include "merge/writing.h"

static void finish_plain_row(gw_writing *own, gw_kind kind, void *row, int64_t time)
{
    gw_merge_process *process =
        gw_writing_see(own, ((int64_t *)row)[GW_COLUMN(gw_note_row, process)], time);
    if (kind == GW_OPEN_CALLS) {
        gw_open_call_row *call = row;
        call->communicator = gw_merge_communicator_of(own->merge, call->communicator);
    } else if (kind == GW_ISSUED) {
        gw_issued_row *issued = row;
        issued->communicator = gw_merge_communicator_of(own->merge, issued->communicator);
    } else if (kind == GW_PROCESS_ENDINGS) {
        process->closed = ((gw_ending_row *)row)->kind != GW_NULL; /* null takes one back */
        process->lost_records |= ((gw_ending_row *)row)->kind == GW_ENDING_CUT;
        process->interrupted = ((gw_ending_row *)row)->kind != GW_ENDING_EXIT;
    } else if (kind == GW_NOTES) {
        process->lost_records |= ((gw_note_row *)row)->kind == GW_NOTE_LOSS;
    } else if (kind == GW_HEARTBEATS && process->first_heartbeat == GW_NULL) {
        process->first_heartbeat = time;
    }
}

/* Each file of a process repeats the rows that are still in force. */
static bool is_repeat(gw_map *seen, gw_kind kind, const void *row)
{
    if (kind != GW_DEVICES && kind != GW_SETTINGS && kind != GW_NOTES && kind != GW_STREAMS)
        return false;
    uint64_t key = gw_hash_bytes(row, gw_schemas[kind].column_count * sizeof(int64_t));
    size_t known = seen->count;
    return gw_map_number(seen, key) < known;
}

static void write_kind(gw_writing *own, gw_kind kind)
{
    gw_map seen = {0};
    gw_stream stream;
    for (gw_stream_open(&stream, &own->reader, kind); stream.row; gw_stream_next(&stream))
        if (!is_repeat(&seen, kind, stream.row))
            finish_plain_row(own, kind, gw_rank_output_add(own->output, kind, stream.row),
                             stream.time);
    gw_stream_close(&stream);
    gw_map_free(&seen);
}

/* A membership that is recorded again keeps its first time and takes the later name. */
static void write_members(gw_writing *own)
{
    GW_VEC(gw_member_row) members = {0};
    gw_map places = {0};
    gw_stream stream;
    for (gw_stream_open(&stream, &own->reader, GW_MEMBERS); stream.row; gw_stream_next(&stream)) {
        gw_member_row row = *(const gw_member_row *)stream.row;
        row.communicator = gw_merge_communicator_of(own->merge, row.identity);
        uint64_t key = gw_hash_mix(gw_hash_mix((uint64_t)row.process, (uint64_t)row.identity),
                                   (uint64_t)row.member);
        size_t place = gw_map_number(&places, key);
        if (place < members.count)
            members.items[place].name = gw_known_or(row.name, members.items[place].name);
        else
            gw_push(&members, row);
    }
    gw_stream_close(&stream);
    GW_EACH (member, &members)
        gw_rank_output_add(own->output, GW_MEMBERS, member);
    gw_map_free(&places);
    free(members.items);
}

/* Kinds that a trace stores, and that need no joining. */
static bool is_plain(gw_kind kind)
{
    static const gw_kind others[] = {GW_KERNELS, GW_COPIES,    GW_CUDA_CALLS,
                                     GW_RANGES,  GW_MPI_CALLS, GW_OPERATIONS,
                                     GW_MEMBERS, GW_WINDOWS,   GW_FRAMES};
    for (size_t i = 0; i < GW_COUNT_OF(others); i++)
        if (kind == others[i])
            return false;
    return strcmp(gw_schemas[kind].columns[1].name, "process") == 0;
}

/* A process writes to its last file alone. */
static void note_running(gw_writing *own)
{
    for (size_t i = 0; i < own->rank->trace_count; i++) {
        const gw_trace *trace = &own->rank->traces[i];
        const gw_merge_process *process = &own->merge->processes.items[trace->owner];
        if (!process->closed && trace == &process->traces[process->trace_count - 1] &&
            gw_trace_is_growing(trace))
            gw_rank_output_add(own->output, GW_PROCESS_ENDINGS,
                               &(gw_ending_row){.rank = own->rank->rank,
                                                .process = (int64_t)trace->owner,
                                                .time = process->last_seen,
                                                .kind = GW_ENDING_RUNNING,
                                                .code = GW_NULL});
    }
}

void gw_write_plain(gw_writing *own)
{
    const gw_merge_rank *rank = own->rank;
    for (size_t i = 0; i < rank->trace_count; i++)
        if (gw_trace_is_imported(&rank->traces[i])) /* has no closing record */
            own->merge->processes.items[rank->traces[i].owner].closed = true;
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        if (is_plain(kind))
            write_kind(own, kind);
    note_running(own);
    write_members(own);
    gw_write_frames(own);
    gw_write_windows(own);
}
