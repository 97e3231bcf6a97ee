#include "wrapper/stacks/frames.h"

#include <pthread.h>

#include "base/map.h"
#include "wrapper/core/recorder.h"
#include "wrapper/core/trace.h"

enum {
    MOST_PLACES = 1 << 16,
    MOST_FRAMES = 1 << 18,
    ROWS_AT_ONCE = 4096, /* so that the program's records still find room in the buffers */
};

typedef struct {
    int32_t path, caller; /* 0 for none */
    gw_place_id place;
} frame;

static gw_code_place places[MOST_PLACES];
static frame frames[MOST_FRAMES];
static _Atomic int32_t last_path;
static struct {
    gw_map paths;
    size_t frame_count, recorded;
    int64_t file;
} tree;

static void note_full(void)
{
    GW_RECORD_NOTE_ONCE(GW_NOTE_INFO, "there were too many different call paths to keep them all, "
                                      "so some of the later ones are unknown");
}

gw_place_id gw_place_add(const gw_code_place *place)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static gw_map ids;
    uint64_t key = gw_hash_bytes(place, sizeof *place);
    pthread_mutex_lock(&lock);
    int64_t id = gw_map_get(&ids, key), next = (int64_t)ids.count + 1;
    if (id == GW_NULL && next < MOST_PLACES && gw_map_put(&ids, key, next))
        places[id = next] = *place;
    pthread_mutex_unlock(&lock);
    if (id == GW_NULL)
        note_full();
    return (gw_place_id)gw_known_or(id, GW_NO_PLACE);
}

int64_t gw_frames_reserve(void)
{
    return ++last_path;
}

static int64_t add_frame(int64_t caller, gw_place_id place, int64_t reserved)
{
    uint64_t key = (uint64_t)caller << 32 | (uint32_t)place;
    int64_t known = gw_map_get(&tree.paths, key);
    if (known != GW_NULL && reserved == GW_NULL)
        return known;
    if (tree.frame_count == MOST_FRAMES) {
        note_full();
        return GW_NULL;
    }
    int64_t path = reserved != GW_NULL ? reserved : gw_frames_reserve();
    frames[tree.frame_count++] = (frame){(int32_t)path, (int32_t)caller, place};
    if (known == GW_NULL)
        gw_map_put(&tree.paths, key, path);
    return path;
}

int64_t gw_frames_add(const gw_place_id *ids, size_t count, int64_t reserved)
{
    int64_t path = 0;
    while (count-- > 0 && path != GW_NULL)
        path = add_frame(path, ids[count], count == 0 ? reserved : GW_NULL);
    return path ? path : GW_NULL;
}

static bool record(const frame *next)
{
    gw_frame_row *row = gw_record_begin(GW_FRAMES);
    if (!row)
        return false;
    row->path = next->path;
    row->caller = next->caller ? next->caller : GW_NULL;
    row->kind = GW_FRAME_MISSING;
    if (next->place != GW_NO_PLACE) {
        const gw_code_place *place = &places[next->place];
        row->kind = place->kind;
        row->function = place->function;
        row->file = place->file;
        row->line = place->line;
        row->module = place->module;
        row->offset = place->offset;
    }
    gw_record_commit();
    return true;
}

bool gw_frames_record(void)
{
    int64_t file = gw_max(gw_trace_progress().files, 1);
    if (file != tree.file)
        tree.recorded = 0;
    tree.file = file;
    for (size_t i = 0;
         i < ROWS_AT_ONCE && tree.recorded < tree.frame_count && record(&frames[tree.recorded]);
         i++)
        tree.recorded++;
    return tree.recorded == tree.frame_count;
}
