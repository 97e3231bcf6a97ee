#include "analysis/load/path_totals.h"

#include <pthread.h>
#include <string.h>

#include "analysis/load/paths.h"

typedef struct {
    const gw_input *input;
    gw_path_totals *totals;
    pthread_mutex_t lock;
    gw_map numbers;  /* of the totals, by their caller and what they show */
    gw_map of_paths; /* by the root and the tree's path */
} adding;

static int32_t find_total(adding *add, int32_t caller, uint64_t key, gw_path_total fresh)
{
    size_t number = gw_map_number(&add->numbers, gw_hash_mix(key, (uint64_t)caller));
    fresh.caller = caller;
    if (number == add->totals->all.count)
        gw_push(&add->totals->all, fresh);
    return (int32_t)number;
}

static int32_t labelled(adding *add, int32_t caller, const char *label)
{
    return label ? find_total(add, caller, gw_hash_bytes(label, strlen(label)),
                              (gw_path_total){.label = label})
                 : caller;
}

/* NOLINTNEXTLINE(misc-no-recursion): a path's depth has a limit */
static int32_t total_of_path(adding *add, int32_t root, int32_t path)
{
    if (path == GW_NONE)
        return root;
    uint64_t key = (uint64_t)(root + 1) << 32 | (uint64_t)path;
    int64_t found = gw_map_get(&add->of_paths, key);
    if (found != GW_NULL)
        return (int32_t)found;
    const gw_call_tree *tree = &add->input->tree;
    const gw_place *place = gw_place_of(tree, path);
    int32_t total = total_of_path(add, root, tree->paths.items[path].caller);
    const gw_place *above = total == GW_NONE ? NULL : add->totals->all.items[total].place;
    bool has_line = gw_total_has_line(place);
    /* A stripped library's frames have nothing to tell them apart. */
    if (has_line || place->function || !above || above->routine != place->routine)
        total = find_total(
            add, total, gw_hash_mix(has_line, (uint64_t)(has_line ? place->site : place->routine)),
            (gw_path_total){.place = place});
    gw_map_set(&add->of_paths, key, total);
    return total;
}

static const char *label_of(const adding *add, gw_measure measure, int32_t what)
{
    static const char *const states[] = {[GW_THREAD_ASLEEP] = "[asleep]",
                                         [GW_THREAD_IO] = "[waiting for a file]",
                                         [GW_THREAD_GIL] = "[waiting for the GIL]",
                                         [GW_THREAD_GC] = "[garbage collection]"};
    if (measure == GW_GPU_TIME)
        return gw_input_text(add->input, what);
    return (size_t)what < GW_COUNT_OF(states) ? states[what] : NULL;
}

/* Idle threads would drown the rest, so of the others only time on a core counts. */
static void add_times(adding *add, gw_map *own, const gw_path_times *times, gw_measure measure,
                      bool of_other_threads)
{
    GW_EACH (item, &times->all) {
        if (of_other_threads && item->what != GW_NONE && item->what != GW_THREAD_RUNNING &&
            item->what != GW_THREAD_GC)
            continue;
        int32_t total = labelled(add, GW_NONE, of_other_threads ? "[other threads]" : NULL);
        total = item->path == GW_NONE ? labelled(add, total, "[no call path]")
                                      : total_of_path(add, total, item->path);
        for (total = labelled(add, total, label_of(add, measure, item->what)); total != GW_NONE;
             total = add->totals->all.items[total].caller)
            gw_add_to_sum(own, gw_total_key((size_t)total, measure), item->time);
    }
}

static void add_rank(adding *add, size_t rank, const gw_path_times *times,
                     const gw_path_times *beside)
{
    gw_path_totals *totals = add->totals;
    bool is_peer = totals->is_peer && totals->is_peer[rank];
    gw_map own = {0};
    for (gw_measure measure = 0; measure < GW_MEASURE_COUNT; measure++) {
        add_times(add, &own, &times[measure], measure, false);
        totals->ranks[measure] += times[measure].all.count > 0;
        totals->peers[measure] += is_peer && times[measure].all.count > 0;
    }
    add_times(add, &own, beside, GW_HOST_TIME, true);
    for (const gw_map_slot *slot = own.slots; slot && slot < own.slots + own.capacity; slot++) {
        if (slot->value == GW_NULL)
            continue;
        gw_path_total *total = &totals->all.items[slot->key / GW_MEASURE_COUNT];
        gw_spread_add(&total->times[slot->key % GW_MEASURE_COUNT], rank, slot->value);
        total->of_peers[slot->key % GW_MEASURE_COUNT] += is_peer ? slot->value : 0;
    }
    if (totals->is_kept && totals->is_kept[rank])
        totals->kept[rank] = own;
    else
        gw_map_free(&own);
}

static gw_status read_rank(void *context, size_t rank)
{
    adding *add = context;
    if (!gw_input_shows(add->input, rank))
        return GW_OK;
    const gw_stretches *steady = add->totals->steady;
    gw_path_times times[GW_MEASURE_COUNT] = {0}, beside = {0};
    gw_rank_paths paths;
    bool read =
        gw_rank_paths_open(&paths, add->input, rank) == GW_OK &&
        gw_read_calls(&paths, (gw_stretch){0}, NULL, NULL) == GW_OK &&
        gw_read_samples(&paths, &(gw_sample_sums){steady, false, &times[GW_HOST_TIME], &beside,
                                                  &times[GW_STARTUP_TIME]}) == GW_OK &&
        gw_read_launches(&paths, steady, &times[GW_GPU_TIME]) == GW_OK;
    pthread_mutex_lock(&add->lock);
    add_rank(add, rank, times, &beside);
    pthread_mutex_unlock(&add->lock);
    gw_rank_paths_close(&paths);
    for (gw_measure measure = 0; measure < GW_MEASURE_COUNT; measure++)
        gw_path_times_free(&times[measure]);
    gw_path_times_free(&beside);
    return read ? GW_OK : GW_FAILED;
}

gw_status gw_load_path_totals(const gw_input *input, gw_path_totals *totals)
{
    adding add = {input, totals, .lock = PTHREAD_MUTEX_INITIALIZER};
    totals->kept = gw_allocate(totals->rank_count = input->ranks.count, sizeof *totals->kept);
    gw_status status = gw_has_paths(input) ? gw_input_each_rank(input, read_rank, &add) : GW_OK;
    gw_map_free(&add.numbers);
    gw_map_free(&add.of_paths);
    return status;
}

void gw_path_totals_free(gw_path_totals *totals)
{
    for (size_t rank = 0; rank < totals->rank_count; rank++)
        gw_map_free(&totals->kept[rank]);
    free(totals->kept);
    free(totals->all.items);
}
