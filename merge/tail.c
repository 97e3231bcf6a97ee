/* Reads what a file has gained, and sorts it into what lasts and what is recent. */
#include "merge/tail.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "merge/reader.h"
#include "merge/survey.h"

enum {
    BACKLOG = 4096, /* blocks that are read before the old ones are let go */
    /* Of a kind that keeps coming, as communicators may, so many first and last blocks are kept. */
    MOST_OF_A_KIND = 512,
};

typedef struct {
    gw_tail *tail;
    gw_reader reader;
    bool needs_survey;
} reading;

gw_tail gw_tail_make(const char *path)
{
    gw_tail tail = {.trace = gw_trace_make(path, path, 0),
                    .last_work = GW_NULL,

                    .opened = GW_NULL,
                    .progressed = GW_NULL,
                    .damage = GW_NULL};
    gw_row_clear(GW_PROCESS_ENDINGS, &tail.ending);
    gw_row_clear(GW_WINDOWS, &tail.window);
    gw_row_clear(GW_PROGRESS, &tail.progress);
    gw_row_clear(GW_OPEN_CALLS, &tail.open_call);
    return tail;
}

static void free_blocks(gw_blocks *blocks)
{
    GW_EACH (block, blocks)
        free(block->payload);
    free(blocks->items);
}

void gw_tail_free(gw_tail *tail)
{
    gw_trace_free(&tail->trace);
    free_blocks(&tail->lasting);
    free_blocks(&tail->recent);
    free_blocks(&tail->numbered_names);
    gw_numbering_free(&tail->numbering);
}

static bool is_lasting(uint32_t kind)
{
    return kind == GW_PROCESSES || kind == GW_PROCESS_ENDINGS || kind == GW_DEVICES ||
           kind == GW_MEMBERS || kind == GW_SETTINGS || kind == GW_NOTES || kind == GW_STREAMS ||
           kind == GW_GRAPH_EDGES || kind == GW_FRAMES || kind == GW_GWT_STRINGS;
}

/* Drops the block of that kind that has `spared` before it, if there are too many. */
static void thin_out(gw_blocks *blocks, uint32_t kind, size_t spared)
{
    gw_block *dropped = NULL;
    size_t count = 0;
    GW_EACH (block, blocks)
        if (block->header.kind == kind && count++ == spared)
            dropped = block;
    if (!dropped || count <= spared + MOST_OF_A_KIND)
        return;
    free(dropped->payload);
    memmove(dropped, dropped + 1,
            (--blocks->count - (size_t)(dropped - blocks->items)) * sizeof *dropped);
}

/* The recorder itself limits its frames and other texts. */
static void add_lasting(reading *r, gw_block block)
{
    uint32_t kind = block.header.kind;
    if (!gw_reader_hold(&r->reader, &block))
        return;
    const char *texts = kind == GW_GWT_STRINGS ? gw_reader_texts(&r->reader, &block) : NULL;
    bool is_numbered = texts && gw_are_numbered(&r->tail->numbering, texts, block.header.rows);
    gw_blocks *blocks = is_numbered ? &r->tail->numbered_names : &r->tail->lasting;
    gw_push(blocks, block);
    if (is_numbered || (kind != GW_GWT_STRINGS && kind != GW_FRAMES))
        thin_out(blocks, kind, is_numbered ? 0 : MOST_OF_A_KIND);
}

static void take_row(gw_tail *tail, gw_kind kind, const void *row)
{
    if (kind == GW_PROCESS_ENDINGS) {
        tail->ending = *(const gw_ending_row *)row;
    } else if (kind == GW_OPEN_CALLS) {
        tail->open_call = *(const gw_open_call_row *)row;
    } else if (kind == GW_WINDOWS) {
        tail->window = *(const gw_window_row *)row;
        tail->opened = tail->window.open == 1 ? tail->window.time : tail->opened;
    } else {
        const gw_progress_row *progress = row;
        tail->progressed =
            progress->calls != tail->progress.calls ? progress->time : tail->progressed;
        tail->progress = *progress;
    }
}

static void take_rows(reading *r, const gw_block *block)
{
    gw_kind kind = block->header.kind;
    int64_t *rows = gw_reader_rows(&r->reader, block);
    for (size_t i = 0; rows && i < block->header.rows; i++) {
        const int64_t *row = rows + i * gw_schemas[kind].column_count;
        if (kind == GW_PROCESS_ENDINGS || gw_stamp_is_sound(row[gw_schema_time_column(kind)]))
            take_row(r->tail, kind, row);
    }
    free(rows);
}

static void add_block(reading *r, gw_block block)
{
    gw_tail *tail = r->tail;
    uint32_t kind = block.header.kind;
    bool is_timed = gw_stamp_is_sound(block.header.first) && gw_stamp_is_sound(block.header.last);
    if (is_lasting(kind))
        add_lasting(r, block);
    else if (kind < GW_KIND_COUNT && is_timed)
        gw_push(&tail->recent, block);
    if (kind >= GW_KIND_COUNT)
        return;
    r->needs_survey |= kind == GW_PROCESSES || (kind == GW_MEMBERS && !tail->trace.communicates);
    if (kind == GW_PROCESS_ENDINGS || kind == GW_WINDOWS || kind == GW_PROGRESS ||
        (kind == GW_OPEN_CALLS && tail->window.open == 0 && tail->progress.time == GW_NULL))
        take_rows(r, &block);
    tail->trace.rows[kind] += block.header.rows;
    if (is_timed)
        tail->trace.last = gw_max(tail->trace.last, block.header.last);
    if (is_timed && (kind == GW_KERNELS || kind == GW_COPIES || kind == GW_OPERATIONS))
        tail->last_work = gw_max(tail->last_work, block.header.last);
}

/* A network file system may show a file's later bytes before its earlier ones, so damage is skipped
 * only if it is still there at the next look. */
static void add_blocks(reading *r, int64_t reach)
{
    gw_tail *tail = r->tail;
    gw_block block = {.trace = &tail->trace, .offset = tail->offset};
    for (size_t count = 1; gw_reader_find_header(&r->reader, &block); count++) {
        if (block.offset != tail->offset && tail->damage != tail->offset) {
            tail->damage = tail->offset;
            return;
        }
        add_block(r, block);
        block.offset = tail->offset = gw_block_end(&block);
        int64_t last = gw_known_or(tail->trace.last, 0), work = gw_known_or(tail->last_work, last);
        if (count % BACKLOG == 0)
            gw_tail_keep(tail, (gw_tail_choice){work - reach, work + reach, last - reach, 0});
    }
}

static void survey_again(gw_tail *tail)
{
    gw_trace surveyed = gw_tail_clip(tail, (gw_tail_choice){INT64_MAX, INT64_MIN, INT64_MAX, 0});
    free(surveyed.clip.blocks.items);
    surveyed.clip = tail->trace.clip;
    surveyed.size = tail->trace.size;
    surveyed.last = tail->trace.last;
    memcpy(surveyed.rows, tail->trace.rows, sizeof surveyed.rows);
    gw_trace_free(&tail->trace);
    tail->trace = surveyed;
}

static gw_status read_header(reading *r)
{
    uint8_t header[GW_GWT_HEADER_SIZE];
    if (pread(r->reader.descriptor, header, sizeof header, 0) != sizeof header)
        return GW_OK;
    uint32_t version = gw_gwt_header_version(header);
    r->tail->offset = version ? GW_GWT_HEADER_SIZE : 0;
    return gw_trace_check_version(r->tail->trace.name, version);
}

gw_tail_news gw_tail_read(gw_tail *tail, int64_t reach)
{
    reading r = {.tail = tail};
    struct stat about;
    int64_t offset = tail->offset, size = tail->trace.size;
    gw_tail_news news = GW_TAIL_SAME;
    if (!gw_reader_enter(&r.reader, &tail->trace, &about)) {
        if (tail->trace.read_error == EACCES) {
            gw_error_set("cannot read %s: %s; check its permissions", tail->trace.name,
                         strerror(EACCES));
            news = GW_TAIL_REFUSED;
        }
    } else if (offset && (about.st_ino != tail->inode || about.st_size < offset)) {
        news = GW_TAIL_REPLACED;
    } else if (S_ISREG(about.st_mode) && (about.st_size != size || tail->damage == offset)) {
        tail->inode = about.st_ino;
        tail->modified = gw_max(0, gw_min(about.st_mtime, INT64_MAX / GW_SECOND)) * GW_SECOND;
        if (!offset && read_header(&r) != GW_OK)
            news = GW_TAIL_REFUSED;
        else if (tail->offset)
            add_blocks(&r, reach);
    }
    if (r.needs_survey)
        survey_again(tail);
    gw_reader_close(&r.reader);
    return news == GW_TAIL_SAME && tail->offset != offset ? GW_TAIL_GROWN : news;
}
