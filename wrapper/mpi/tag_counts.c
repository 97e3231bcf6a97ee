#include "wrapper/mpi/tag_counts.h"

#include <stdatomic.h>

enum {
    GENERATION = 3 << 16,     /* counts that fill a map of 4 MiB */
    CROWDED = 2 * GENERATION, /* counts in the process, beyond which generations are small */
    SMALL_GENERATION = 3 << 10,
};

static atomic_size_t counts_in_process;

static void release(gw_map *generation)
{
    counts_in_process -= generation->count;
    gw_map_free(generation);
}

static bool is_forgotten(const gw_tag_counts *counts, uint32_t channel, int32_t tag)
{
    int64_t range = gw_map_get(&counts->forgotten, channel);
    return range != GW_NULL && range >> 32 <= tag && tag <= (int32_t)range;
}

static void forget(gw_tag_counts *counts, uint32_t channel, int32_t tag)
{
    int64_t range = gw_map_get(&counts->forgotten, channel);
    int64_t low = range == GW_NULL ? tag : gw_min(range >> 32, tag);
    int64_t high = range == GW_NULL ? tag : gw_max((int32_t)range, tag);
    counts->failed |= !gw_map_put(&counts->forgotten, channel, low << 32 | high);
}

static void age(gw_tag_counts *counts)
{
    for (size_t i = 0; i < counts->older.capacity; i++) {
        const gw_map_slot *slot = &counts->older.slots[i];
        if (slot->value != GW_NULL && gw_map_get(&counts->recent, slot->key) == GW_NULL)
            forget(counts, slot->key >> 32, (int32_t)slot->key);
    }
    release(&counts->older);
    counts->older = counts->recent;
    counts->recent = (gw_map){0};
}

static void store(gw_tag_counts *counts, uint64_t key, int64_t count)
{
    size_t before = counts->recent.count;
    counts->failed |= !gw_map_put(&counts->recent, key, count);
    if (counts->recent.count == before)
        return;
    if (counts->recent.count >= (++counts_in_process > CROWDED ? SMALL_GENERATION : GENERATION))
        age(counts);
}

static int64_t load(const gw_tag_counts *counts, uint64_t key)
{
    int64_t count = gw_map_get(&counts->recent, key);
    if (count == GW_NULL)
        count = gw_map_get(&counts->older, key);
    if (count == GW_NULL && !is_forgotten(counts, key >> 32, (int32_t)key))
        count = 0;
    return count;
}

int64_t gw_tag_counts_add(gw_tag_counts *counts, uint32_t channel, int32_t tag, int step)
{
    if (counts->failed || tag < 0)
        return GW_NULL;
    uint64_t key = gw_tag_key(channel, tag);
    gw_map_slot *latest = gw_tag_counts_latest(counts, channel, tag);
    if (latest->key != key || latest->value == 0) {
        if (latest->value != 0)
            store(counts, latest->key, latest->value);
        *latest = (gw_map_slot){key, load(counts, key)};
    }
    int64_t count = latest->value;
    latest->value = count == GW_NULL ? 0 : count + step;
    if (count > 0 && latest->value == 0)
        store(counts, key, 0);
    return count;
}

void gw_tag_counts_free(gw_tag_counts *counts)
{
    release(&counts->recent);
    release(&counts->older);
    gw_map_free(&counts->forgotten);
}
