/* Reads and unpacks chunks, and keeps those that were used last: a reader that takes one stretch
 * of time after another comes back to each rank's. */
#include "format/run_file_private.h"

enum {
    LEAST_SIZE = 8 << 20,
    SIZE_PER_RANK = 1 << 20,
    MOST_SIZE = 96 << 20,
    OVERHEAD = 256, /* bytes, for keeping a chunk */
};

static gw_chunk *read_chunk(gw_run *run, gw_kind kind, size_t position, int64_t number)
{
    const gw_run_table *table = &run->tables[kind];
    const gw_run_column *stored = &table->columns[position];
    int64_t first = number * GW_CHUNK_ROWS;
    size_t count = (size_t)gw_min(table->stored_rows - first, GW_CHUNK_ROWS);

    gw_h5_lock();
    gw_packed_chunk packed = {0};
    if (stored->own_chunks)
        packed = gw_h5_read_chunk(stored->dataset, first);
    int64_t *values = packed.bytes ? NULL : gw_allocate(count, sizeof *values);
    bool has_values = values && gw_h5_read_integers(stored->dataset, first, count, values);
    gw_h5_unlock();

    gw_chunk *chunk = has_values ? gw_chunk_of_values(values, count) : NULL;
    if (packed.bytes)
        chunk = gw_chunk_unpack(packed, gw_run_chunk_rows(table->stored_rows),
                                gw_run_width(&gw_schemas[kind].columns[position]));
    free(packed.bytes);
    free(values);
    return chunk;
}

static size_t size_of(const gw_kept_chunk *kept)
{
    return kept->chunk->varying * kept->chunk->count + OVERHEAD;
}

/* These need the cache's lock. */
static void release(gw_kept_chunk *kept)
{
    if (!kept || --kept->users > 0)
        return;
    free(kept->chunk);
    free(kept);
}

static void shrink(gw_run_cache *cache, size_t size)
{
    while (cache->size > size) {
        gw_kept_chunk *oldest = TAILQ_FIRST(&cache->by_use);
        TAILQ_REMOVE(&cache->by_use, oldest, by_use);
        gw_map_remove(&cache->chunks, oldest->key);
        cache->size -= size_of(oldest);
        release(oldest);
    }
}

static gw_kept_chunk *use(gw_run_cache *cache, uint64_t key)
{
    gw_kept_chunk *kept = gw_map_get_pointer(&cache->chunks, key);
    if (kept) {
        kept->users++;
        TAILQ_REMOVE(&cache->by_use, kept, by_use);
        TAILQ_INSERT_TAIL(&cache->by_use, kept, by_use);
    }
    return kept;
}

static gw_kept_chunk *keep(gw_run *run, uint64_t key, gw_chunk *chunk)
{
    gw_run_cache *cache = &run->cache;
    gw_kept_chunk *kept = use(cache, key);
    if (kept) { /* another thread was quicker */
        free(chunk);
        return kept;
    }
    kept = gw_allocate(1, sizeof *kept);
    *kept = (gw_kept_chunk){.chunk = chunk, .key = key, .users = 2};
    int64_t ranks = gw_min(run->tables[GW_RANKS].stored_rows, MOST_SIZE / SIZE_PER_RANK);
    shrink(cache, (size_t)gw_min(LEAST_SIZE + ranks * SIZE_PER_RANK, MOST_SIZE));
    gw_map_set(&cache->chunks, key, (intptr_t)kept);
    TAILQ_INSERT_TAIL(&cache->by_use, kept, by_use);
    cache->size += size_of(kept);
    return kept;
}

gw_status gw_run_hold_chunks(gw_run *run, gw_kind kind, const uint8_t *columns, size_t count,
                             int64_t number, gw_kept_chunk **held)
{
    gw_run_cache *cache = &run->cache;
    uint64_t first_key = ((uint64_t)number * GW_KIND_COUNT + kind) * GW_MAX_COLUMNS;
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < count; i++) {
        release(held[i]);
        held[i] = number < 0 ? NULL : use(cache, first_key + columns[i]);
    }
    pthread_mutex_unlock(&cache->lock);

    for (size_t i = 0; number >= 0 && i < count; i++) {
        if (held[i])
            continue;
        gw_chunk *chunk = read_chunk(run, kind, columns[i], number);
        if (!chunk)
            return gw_run_fail_read(run, gw_schemas[kind].name,
                                    gw_schemas[kind].columns[columns[i]].name);
        pthread_mutex_lock(&cache->lock);
        held[i] = keep(run, first_key + columns[i], chunk);
        pthread_mutex_unlock(&cache->lock);
    }
    return GW_OK;
}

void gw_run_free_cache(gw_run *run)
{
    shrink(&run->cache, 0);
    gw_map_free(&run->cache.chunks);
    pthread_mutex_destroy(&run->cache.lock);
}
