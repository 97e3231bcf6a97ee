#include "wrapper/core/buffers.h"

#include <errno.h>
#include <pthread.h>
#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>

#include "wrapper/core/sampler.h"
#include "wrapper/core/threads.h"

#define LINGER_TIME (200 * GW_MILLISECOND)

#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release

enum {
    CACHE_LINE = 64,
    CHUNK_WORDS = 2047,
    CHUNK_COUNT = 2560, /* 40 MiB, of which only what a backlog needs is ever touched */
    RESERVED_CHUNKS = 64,
    /* The columns that an operation and an open call share. */
    KEY_COLUMN = GW_COLUMN(gw_operation_row, library),
    KEY_WORDS = GW_COLUMN(gw_operation_row, thread) - KEY_COLUMN,
};

/* Chunks are numbered from 1, so that 0 is none. `words` holds each row after its kind. */
typedef struct {
    _Atomic uint32_t used;
    _Atomic uint32_t next; /* in its chain, or on the free stack */
    int64_t words[CHUNK_WORDS];
} chunk;

/* A sequence lock: `version` is odd while a call is open, and the rest changes only while even. */
typedef struct {
    _Atomic uint64_t version;
    _Atomic int64_t name, start, count, open_until;
    _Atomic int64_t keys[GW_MAX_AWAITED][KEY_WORDS];
} open_call;

typedef struct {
    /* The owning thread's side. */
    alignas(CACHE_LINE) _Atomic int64_t thread; /* 0 while the lane is free */
    chunk *tail;
    uint32_t committed, begun; /* words of `tail` */
    _Atomic int64_t rows_committed;
    bool sampled;
    open_call call;
    /* The reader's side. The owner sets `head` once, to its first chunk. */
    alignas(CACHE_LINE) _Atomic uint32_t head;
    uint32_t read;
    _Atomic int64_t rows_read;
} lane;

static struct {
    chunk *_Atomic chunks;
    _Atomic uint64_t free_top; /* a chunk's number, below a count of changes that prevents ABA */
    _Atomic uint32_t touched, in_use;
    _Atomic int64_t dropped;
} pool;

static lane lanes[GW_MAX_THREADS];
static _Atomic uint32_t lanes_used;
static _Thread_local lane *own;

static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static pthread_key_t lane_key;
static bool has_lane_key;
static int64_t null_row[GW_MAX_COLUMNS];

static chunk *chunk_at(uint32_t number)
{
    return &atomic_load_explicit(&pool.chunks, RELAXED)[number - 1];
}

/* For a counter with a single writer, which needs no locked instruction. */
static inline void count_one(_Atomic int64_t *counter)
{
    atomic_store_explicit(counter, atomic_load_explicit(counter, RELAXED) + 1, RELAXED);
}

static uint64_t next_top(uint64_t top, uint32_t number)
{
    return ((top >> 32) + 1) << 32 | number;
}

static uint32_t take_chunk(uint32_t most_in_use)
{
    if (pool.in_use >= most_in_use)
        return 0;
    pool.in_use++;
    for (uint64_t top = pool.free_top; (uint32_t)top;)
        if (atomic_compare_exchange_weak(&pool.free_top, &top,
                                         next_top(top, chunk_at((uint32_t)top)->next)))
            return (uint32_t)top;
    for (uint32_t touched = pool.touched; touched < CHUNK_COUNT;)
        if (atomic_compare_exchange_weak(&pool.touched, &touched, touched + 1))
            return touched + 1;
    pool.in_use--;
    return 0;
}

static void give_chunk_back(uint32_t number)
{
    uint64_t top = pool.free_top;
    do
        chunk_at(number)->next = (uint32_t)top;
    while (!atomic_compare_exchange_weak(&pool.free_top, &top, next_top(top, number)));
    pool.in_use--;
}

static void leave_lane(void *unused)
{
    (void)unused;
    gw_call_leave();
    if (own)
        own->thread = 0;
    own = NULL;
}

static void prepare(void)
{
    for (size_t i = 0; i < GW_MAX_COLUMNS; i++)
        null_row[i] = GW_NULL;
    has_lane_key = pthread_key_create(&lane_key, leave_lane) == 0;
    void *chunks = mmap(NULL, CHUNK_COUNT * sizeof(chunk), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (chunks != MAP_FAILED)
        pool.chunks = chunks;
}

static __attribute__((noinline)) lane *find_lane(void)
{
    int saved = errno;
    pthread_once(&prepared, prepare);
    int64_t thread = gw_thread_id();
    for (uint32_t i = 0; i < GW_MAX_THREADS && !own; i++) {
        int64_t nobody = 0;
        if (!atomic_compare_exchange_strong(&lanes[i].thread, &nobody, thread))
            continue;
        for (uint32_t used = lanes_used; used <= i;)
            atomic_compare_exchange_weak(&lanes_used, &used, i + 1);
        own = &lanes[i];
        own->sampled = false;
        if (has_lane_key)
            pthread_setspecific(lane_key, own);
    }
    errno = saved;
    return own;
}

static inline lane *own_lane(void)
{
    lane *mine = own;
    return mine ? mine : find_lane();
}

static __attribute__((noinline)) bool extend(lane *mine, gw_kind kind)
{
    uint32_t most_in_use = CHUNK_COUNT - (gw_kind_is_bulk(kind) ? RESERVED_CHUNKS : 0);
    uint32_t number = mine && pool.chunks ? take_chunk(most_in_use) : 0;
    if (!number) {
        pool.dropped++;
        return false;
    }
    chunk *fresh = chunk_at(number);
    atomic_store_explicit(&fresh->used, 0, RELAXED);
    atomic_store_explicit(&fresh->next, 0, RELAXED);
    atomic_store_explicit(mine->tail ? &mine->tail->next : &mine->head, number, RELEASE);
    mine->tail = fresh;
    mine->committed = mine->begun = 0;
    return true;
}

void *gw_record_begin(gw_kind kind)
{
    lane *mine = own_lane();
    uint32_t width = (uint32_t)gw_schemas[kind].column_count;
    if ((!mine || !mine->tail || mine->committed + 1 + width > CHUNK_WORDS) && !extend(mine, kind))
        return NULL;
    int64_t *words = mine->tail->words + mine->committed;
    mine->begun = mine->committed + 1 + width;
    words[0] = kind;
    return memcpy(words + 1, null_row, width * sizeof *words);
}

void gw_record_commit(void)
{
    lane *mine = own;
    if (!mine || !mine->tail)
        return;
    mine->committed = mine->begun;
    count_one(&mine->rows_committed);
    atomic_store_explicit(&mine->tail->used, mine->committed, RELEASE);
}

int64_t gw_record_thread(void)
{
    lane *mine = own_lane();
    if (!mine)
        return gw_thread_id();
    int64_t thread = atomic_load_explicit(&mine->thread, RELAXED);
    if (!mine->sampled) {
        mine->sampled = true;
        gw_sampler_watch(thread);
    }
    return thread;
}

static void set_open(open_call *call, bool open)
{
    uint64_t version = atomic_load_explicit(&call->version, RELAXED);
    if (version % 2 != open)
        atomic_store_explicit(&call->version, version + 1, RELEASE);
}

void gw_call_enter(int64_t name, int64_t start, const gw_operation_row *waits_for, size_t count)
{
    lane *mine = own_lane();
    if (!mine)
        return;
    open_call *call = &mine->call;
    int64_t kept = waits_for ? gw_min((int64_t)count, GW_MAX_AWAITED) : 0;
    set_open(call, false);
    atomic_store_explicit(&call->name, name, RELEASE);
    atomic_store_explicit(&call->start, start, RELEASE);
    atomic_store_explicit(&call->count, kept, RELEASE);
    atomic_store_explicit(&call->open_until, GW_NEVER, RELEASE);
    for (int64_t i = 0; i < kept; i++)
#pragma GCC unroll 16
        for (size_t j = 0; j < KEY_WORDS; j++)
            atomic_store_explicit(&call->keys[i][j],
                                  ((const int64_t *)&waits_for[i])[KEY_COLUMN + j], RELEASE);
    set_open(call, true);
}

void gw_call_leave(void)
{
    lane *mine = own;
    if (mine)
        set_open(&mine->call, false);
}

void gw_call_linger(int64_t now)
{
    lane *mine = own;
    if (mine)
        atomic_store_explicit(&mine->call.open_until, now + LINGER_TIME, RELAXED);
}

/* Stops after a pool's worth, so that a thread which outruns the reader cannot hold it. */
static size_t drain_lane(lane *from, gw_row_sink *sink)
{
    size_t words = 0;
    uint32_t number = from->head;
    for (int i = 0; number && i < CHUNK_COUNT; i++) {
        chunk *current = chunk_at(number);
        /* In this order: a chunk that has a successor is final. */
        uint32_t next = atomic_load_explicit(&current->next, ACQUIRE);
        uint32_t used = atomic_load_explicit(&current->used, ACQUIRE);
        words += used - from->read;
        while (from->read < used) {
            gw_kind kind = (gw_kind)current->words[from->read];
            sink(kind, &current->words[from->read + 1]);
            count_one(&from->rows_read);
            from->read += 1 + (uint32_t)gw_schemas[kind].column_count;
        }
        if (next) {
            give_chunk_back(number);
            from->head = next;
            from->read = 0;
        }
        number = next;
    }
    return words * sizeof(int64_t);
}

size_t gw_buffers_drain(gw_row_sink *sink)
{
    size_t size = 0;
    for (uint32_t i = 0; i < lanes_used; i++)
        size += drain_lane(&lanes[i], sink);
    return size;
}

int64_t gw_buffers_dropped(void)
{
    return pool.dropped;
}

int64_t gw_buffers_waiting(void)
{
    int64_t count = 0;
    for (uint32_t i = 0; i < lanes_used; i++)
        count += lanes[i].rows_committed - lanes[i].rows_read;
    return count;
}

/* The number of rows; 0 if no call was open all the while. */
static int64_t read_open_call(lane *from, int64_t time, gw_open_call_row *rows)
{
    open_call *call = &from->call;
    uint64_t version = call->version;
    if (version % 2 == 0 || time > call->open_until)
        return 0;
    int64_t count = call->count;
    for (int64_t i = 0; i < gw_max(count, 1); i++) {
        gw_row_clear(GW_OPEN_CALLS, &rows[i]);
        rows[i].time = time;
        rows[i].start = call->start;
        rows[i].name = call->name;
        rows[i].thread = from->thread;
        for (size_t j = 0; count > 0 && j < KEY_WORDS; j++)
            ((int64_t *)&rows[i])[GW_COLUMN(gw_open_call_row, library) + j] = call->keys[i][j];
    }
    return call->version == version && rows[0].start <= time ? gw_max(count, 1) : 0;
}

void gw_buffers_open_calls(int64_t time, gw_row_sink *sink)
{
    gw_open_call_row rows[GW_MAX_AWAITED];
    for (uint32_t i = 0; i < lanes_used; i++)
        for (int64_t j = 0, count = read_open_call(&lanes[i], time, rows); j < count; j++)
            sink(GW_OPEN_CALLS, &rows[j]);
}

void gw_buffers_forget(void)
{
    memset(lanes, 0, lanes_used * sizeof *lanes);
    lanes_used = 0;
    own = NULL;
    pool.free_top = 0;
    pool.touched = pool.in_use = 0;
    pool.dropped = 0;
    if (pool.chunks)
        madvise(pool.chunks, CHUNK_COUNT * sizeof(chunk), MADV_DONTNEED);
}
