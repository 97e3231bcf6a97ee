/* Writes a rank's frames: each process's together, each once, and each after its caller. */
#include <stdlib.h>

#include "merge/writing.h"

typedef enum {
    UNWRITTEN,
    ON_THE_WAY, /* its callers are being looked for */
    WRITTEN,
} progress;

typedef struct {
    gw_frame_row row;
    progress progress;
} frame;

typedef struct {
    GW_VEC(frame) frames;
    gw_map places;
    GW_VEC(frame *) way;
} frame_tree;

static bool is_path(int64_t number)
{
    return number > 0 && number <= INT32_MAX;
}

static uint64_t key_of(int64_t process, int64_t path)
{
    return (uint64_t)process << 32 | (uint64_t)path;
}

/* Each file of a process repeats them all. */
static void read_frames(gw_writing *own, frame_tree *tree)
{
    gw_stream stream;
    for (gw_stream_open(&stream, &own->reader, GW_FRAMES); stream.row; gw_stream_next(&stream)) {
        const gw_frame_row *row = stream.row;
        if (is_path(row->path) &&
            gw_map_number(&tree->places, key_of(row->process, row->path)) == tree->frames.count)
            gw_push(&tree->frames, (frame){*row, UNWRITTEN});
    }
    gw_stream_close(&stream);
}

/* A caller that was lost, or that would close a circle, is dropped. */
static frame *caller_of(frame_tree *tree, frame *called)
{
    int64_t place = is_path(called->row.caller)
                        ? gw_map_get(&tree->places, key_of(called->row.process, called->row.caller))
                        : GW_NULL;
    if (place != GW_NULL && tree->frames.items[place].progress != ON_THE_WAY)
        return &tree->frames.items[place];
    called->row.caller = GW_NULL;
    return NULL;
}

static void write_with_callers(gw_writing *own, frame_tree *tree, frame *next)
{
    for (; next && next->progress == UNWRITTEN; next = caller_of(tree, next)) {
        next->progress = ON_THE_WAY;
        gw_push(&tree->way, next);
    }
    while (tree->way.count > 0) {
        frame *outermost = tree->way.items[--tree->way.count];
        outermost->progress = WRITTEN;
        gw_rank_output_add(own->output, GW_FRAMES, &outermost->row);
    }
}

void gw_write_frames(gw_writing *own)
{
    const gw_merge_rank *rank = own->rank;
    frame_tree tree = {0};
    read_frames(own, &tree);
    for (size_t i = rank->traces->owner; i <= rank->traces[rank->trace_count - 1].owner; i++)
        GW_EACH (each, &tree.frames)
            if (each->row.process == (int64_t)i)
                write_with_callers(own, &tree, each);
    free(tree.frames.items);
    free(tree.way.items);
    gw_map_free(&tree.places);
}
