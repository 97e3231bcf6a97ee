#include "wrapper/cuda/copy_runs.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/map.h"
#include "format/operation.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/text_cache.h"

/* A batch of copies has one launch and any number of records, so a copy is not forgotten with its
 * record, but when this many have followed. */
enum {
    REMEMBERED = 1 << 16
};

/* Copies are numbered from 1, and lie in a ring. A run has the number of its first. */
typedef struct {
    uint64_t number, run;
    int64_t correlation, graph_node;
    int64_t start, end; /* GW_NULL until its record has come */
    int32_t device, stream;
    int64_t estimated;
    uint64_t last; /* in a run's first copy, from when that is known until the row is written */
} copy;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static copy *_Atomic ring;
static gw_map numbers;

static uint64_t key_of(int64_t correlation, int64_t graph_node)
{
    return gw_hash_mix((uint64_t)correlation, (uint64_t)graph_node);
}

static copy *numbered(uint64_t number)
{
    return ring && number && ring[number % REMEMBERED].number == number ? &ring[number % REMEMBERED]
                                                                        : NULL;
}

static copy *named(int64_t correlation, int64_t graph_node)
{
    return numbered(
        (uint64_t)gw_known_or(gw_map_get(&numbers, key_of(correlation, graph_node)), 0));
}

uint64_t gw_copy_run_add(uint64_t run, int64_t correlation, int64_t graph_node)
{
    static uint64_t count;
    pthread_mutex_lock(&lock);
    if (!ring)
        ring = calloc(REMEMBERED, sizeof *ring);
    uint64_t number = ++count;
    run = run ? run : number;
    if (ring) {
        copy *slot = &ring[number % REMEMBERED];
        gw_map_remove(&numbers, key_of(slot->correlation, slot->graph_node));
        *slot = (copy){number, run, correlation, graph_node, .start = GW_NULL, .end = GW_NULL};
        (void)gw_map_put(&numbers, key_of(correlation, graph_node), (int64_t)number);
    }
    pthread_mutex_unlock(&lock);
    return run;
}

static void write_if_complete(copy *first)
{
    const copy *last = first ? numbered(first->last) : NULL;
    if (!last || first->start == GW_NULL || last->end == GW_NULL)
        return;
    first->last = 0;
    int64_t name = gw_cached_text(GW_COPY_ENGINE_KERNEL);
    gw_kernel_row *row = gw_record_begin(GW_KERNELS);
    if (!row)
        return;
    row->start = first->start;
    row->end = last->end;
    row->name = name;
    row->device = first->device;
    row->stream = first->stream;
    row->correlation = first->correlation;
    row->graph_node = first->graph_node;
    row->estimated = first->estimated;
    gw_record_commit();
}

void gw_copy_run_end(int64_t correlation, int64_t graph_node)
{
    pthread_mutex_lock(&lock);
    const copy *last = named(correlation, graph_node);
    copy *first = last ? numbered(last->run) : NULL;
    if (first)
        first->last = last->number;
    write_if_complete(first);
    pthread_mutex_unlock(&lock);
}

bool gw_copy_runs_take(const gw_copy_row *record)
{
    if (!ring)
        return false;
    pthread_mutex_lock(&lock);
    copy *found = named(record->correlation, record->graph_node);
    if (found) {
        found->start = record->start;
        found->end = record->end;
        found->estimated = record->estimated;
        found->device = (int32_t)record->device;
        found->stream = (int32_t)record->stream;
        write_if_complete(numbered(found->run));
    }
    pthread_mutex_unlock(&lock);
    return found;
}
