#include "merge/survey.h"

#include <string.h>

#include "base/map.h"
#include "base/units.h"
#include "merge/reader.h"

gw_status gw_trace_check_version(const char *name, uint32_t version)
{
    return version <= GW_GWT_VERSION
               ? GW_OK
               : gw_fail("%s has format version %u, newer than this gpuwrap's %d; merge it with a "
                         "newer gpuwrap",
                         name, version, GW_GWT_VERSION);
}

/* Kinds that each file of a process holds different rows of. */
static bool tells_files_apart(gw_kind kind)
{
    return kind == GW_KERNELS || kind == GW_COPIES || kind == GW_CUDA_CALLS ||
           kind == GW_MPI_CALLS || kind == GW_RANGES || kind == GW_OPERATIONS ||
           kind == GW_HEARTBEATS;
}

static void count_blocks(gw_trace *trace, const gw_reader *reader)
{
    int64_t earliest = INT64_MAX;
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        for (size_t i = 0; i < reader->blocks[kind].count; i++) {
            const gw_block *block = &reader->blocks[kind].items[i];
            trace->rows[kind] += block->header.rows;
            if (gw_stamp_is_sound(block->header.first) && gw_stamp_is_sound(block->header.last)) {
                trace->first = gw_min(gw_known_or(trace->first, INT64_MAX), block->header.first);
                trace->last = gw_max(trace->last, block->header.last);
            }
            if (tells_files_apart(kind) && block->offset < earliest) {
                earliest = block->offset;
                trace->fingerprint = gw_hash_mix(
                    gw_hash_mix((uint64_t)block->header.first, (uint64_t)block->header.last), kind);
            }
        }
}

static void keep_process(void *context, gw_trace *trace, const void *row)
{
    (void)context;
    trace->process = *(const gw_process_row *)row;
}

static void see_member(void *context, gw_trace *trace, const void *row)
{
    (void)context;
    trace->communicates |= ((const gw_member_row *)row)->size > 1;
}

static void keep_labels(gw_trace *trace, gw_reader *reader)
{
    const gw_process_row *process = &trace->process;
    trace->host = gw_reader_find_text(reader, process->host);
    trace->clock_name = gw_reader_find_text(reader, process->clock_name);
    trace->job = gw_reader_find_text(reader, process->job);
    trace->attempt = gw_reader_find_text(reader, process->attempt);
    trace->program = gw_reader_find_text(reader, process->program);
}

static int64_t rank_in_name(const char *path)
{
    const char *at = strstr(basename(path), "rank");
    if (!at)
        return GW_NULL;
    at += strlen("rank");
    at += *at == '-' || *at == '_';
    return gw_scan_count(&at);
}

static int64_t within(int64_t value, int64_t least, int64_t most)
{
    return value >= least && value <= most ? value : GW_NULL;
}

static void check_process(gw_trace *trace)
{
    gw_process_row *process = &trace->process;
    if (process->rank == GW_NULL)
        process->rank = rank_in_name(trace->name);
    process->rank = within(process->rank, 0, GW_MAX_RANKS - 1);
    process->size = within(process->size, 1, GW_MAX_RANKS);
    if (!gw_stamp_is_sound(process->started))
        process->started = GW_NULL;
    if (!gw_stamp_is_sound(process->wall) || process->started == GW_NULL)
        process->wall = GW_NULL;
}

void gw_trace_survey(gw_trace *trace)
{
    gw_reader reader;
    gw_reader_open(&reader, trace, 1);
    count_blocks(trace, &reader);
    gw_reader_visit(&reader, GW_PROCESSES, keep_process, NULL);
    gw_reader_visit(&reader, GW_MEMBERS, see_member, NULL);
    keep_labels(trace, &reader);
    gw_reader_close(&reader);
    check_process(trace);
}

void gw_trace_count_rows(gw_trace *trace)
{
    gw_reader reader;
    gw_reader_open(&reader, trace, 1);
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++) {
        trace->rows[kind] = 0;
        GW_EACH (block, &reader.blocks[kind])
            trace->rows[kind] += block->header.rows;
    }
    gw_reader_close(&reader);
}
