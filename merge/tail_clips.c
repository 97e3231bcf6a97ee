/* Chooses among a tail's recent blocks. */
#include "merge/reader.h"
#include "merge/survey.h"
#include "merge/tail.h"

enum {
    EARLY_NAMES = 8,      /* blocks */
    OPERATION_WEIGHT = 4, /* it is matched, and becomes part of the model */
};

static bool is_chosen(const gw_block *block, gw_tail_choice choice)
{
    uint32_t kind = block->header.kind;
    bool is_launch = kind == GW_CUDA_CALLS || kind == GW_OPERATIONS || kind == GW_DEPENDENCIES;
    /* Each stands for the time since the one before, or up to the next. */
    bool is_reading = !gw_kind_is_event(kind) || kind == GW_SAMPLES;
    int64_t slack = is_reading ? 2 * (int64_t)GW_HEARTBEAT_INTERVAL : 0;
    int64_t first = block->header.first - slack;
    int64_t last = block->header.last + (is_launch ? choice.queue_time : slack);
    return (last >= choice.from && first <= choice.to) || last >= choice.again_from;
}

/* Between the windows of --watch, these rows tell where a process stopped. */
static bool shows_last_move(const gw_tail *tail, const gw_block *block)
{
    int64_t moved = tail->progressed, slack = 2 * (int64_t)GW_HEARTBEAT_INTERVAL;
    return moved != GW_NULL && block->header.last >= moved - slack &&
           (block->header.kind == GW_ISSUED ||
            (block->header.kind == GW_PROGRESS && block->header.first <= moved + slack));
}

/* To free. The last window before the chosen time is still in force, and a process that stands
 * still is looked at ever more seldom. */
static bool *choose(const gw_tail *tail, gw_tail_choice choice)
{
    bool *chosen = gw_allocate(tail->recent.count, sizeof *chosen);
    bool has_window = false, has_standstill = false;
    for (size_t i = tail->recent.count; i-- > 0;) {
        const gw_block *block = &tail->recent.items[i];
        bool is_window = block->header.kind == GW_WINDOWS;
        bool is_standstill = block->header.kind == GW_STANDSTILLS;
        chosen[i] = is_chosen(block, choice) || (is_window && !has_window) ||
                    (is_standstill && !has_standstill) ||
                    (choice.again_from != INT64_MAX && shows_last_move(tail, block));
        has_window |= is_window && block->header.first <= choice.from;
        has_standstill |= is_standstill;
    }
    return chosen;
}

void gw_tail_keep(gw_tail *tail, gw_tail_choice choice)
{
    bool *chosen = choose(tail, choice);
    size_t kept = 0;
    for (size_t i = 0; i < tail->recent.count; i++)
        if (chosen[i])
            tail->recent.items[kept++] = tail->recent.items[i];
        else
            free(tail->recent.items[i].payload);
    tail->recent.count = kept;
    free(chosen);
}

double gw_tail_weigh(const gw_tail *tail, int64_t from, int64_t to)
{
    double weight = 0;
    GW_EACH (block, &tail->recent) {
        const gw_gwt_block *header = &block->header;
        int64_t inside = gw_min(header->last, to) - gw_max(header->first, from) + 1;
        if (inside > 0)
            weight += (header->kind == GW_OPERATIONS ? OPERATION_WEIGHT : 1) *
                      (double)header->rows * (double)inside /
                      (double)(header->last - header->first + 1);
    }
    return weight;
}

/* A name is written shortly before the first row that uses it. */
static void add_numbered_names(const gw_tail *tail, gw_clip *clip)
{
    int64_t offset = INT64_MAX;
    GW_EACH (block, &clip->blocks)
        offset = gw_kind_is_event(block->header.kind) ? gw_min(offset, block->offset) : offset;
    const gw_blocks *names = &tail->numbered_names;
    for (size_t i = 0; i < names->count; i++)
        if (i + EARLY_NAMES >= names->count || names->items[i + EARLY_NAMES].offset > offset)
            gw_push(&clip->blocks, names->items[i]);
}

gw_trace gw_tail_clip(gw_tail *tail, gw_tail_choice choice)
{
    gw_trace clip = gw_trace_make(tail->trace.path, tail->trace.name, 0);
    GW_EACH (block, &tail->lasting)
        gw_push(&clip.clip.blocks, *block);
    bool *chosen = choose(tail, choice);
    gw_reader reader;
    gw_reader_open(&reader, NULL, 0);
    for (size_t i = 0; i < tail->recent.count; i++) {
        gw_block *block = &tail->recent.items[i];
        if (chosen[i] && gw_reader_hold(&reader, block))
            gw_push(&clip.clip.blocks, *block);
    }
    gw_reader_close(&reader);
    free(chosen);
    add_numbered_names(tail, &clip.clip);
    if (gw_trace_is_clip(&clip))
        gw_trace_survey(&clip);
    return clip;
}
