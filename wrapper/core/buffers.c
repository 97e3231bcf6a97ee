#include "wrapper/core/buffers.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "wrapper/core/sampler.h"
#include "wrapper/core/threads.h"

#define LINGER_TIME (200 * GW_MILLISECOND)

#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release

enum {
    CHUNK_COUNT = 2560, /* 40 MiB, of which only what a backlog needs is ever touched */
    RESERVED_CHUNKS = 64,
    CROWDED_CHUNKS = CHUNK_COUNT / 2,
};

typedef gw_buffer_chunk chunk;
typedef gw_buffer_lane lane;

static struct {
    chunk *_Atomic chunks;
    _Atomic uint64_t free_top; /* a chunk's number, below a count of changes that prevents ABA */
    _Atomic uint32_t touched, in_use;
    _Atomic int64_t dropped, homeless;
} pool;

atomic_bool gw_buffers_reader_is_at_disk;

static lane lanes[GW_MAX_THREADS];
static _Atomic uint32_t lanes_used;
static _Thread_local lane *own;

static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static pthread_key_t lane_key;
static bool has_lane_key;

static chunk *chunk_at(uint32_t number)
{
    return &atomic_load_explicit(&pool.chunks, RELAXED)[number - 1];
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
    has_lane_key = pthread_key_create(&lane_key, leave_lane) == 0;
    void *chunks = mmap(NULL, CHUNK_COUNT * sizeof(chunk), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (chunks != MAP_FAILED)
        pool.chunks = chunks;
}

lane **gw_own_lane_place(void)
{
    return &own;
}

lane *gw_own_lane_find(void)
{
    if (own)
        return own;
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

lane *gw_own_lane_extend(gw_kind kind)
{
    lane *mine = gw_own_lane_find();
    uint32_t most_in_use = CHUNK_COUNT - (gw_kind_is_bulk(kind) ? RESERVED_CHUNKS : 0);
    /* The writer may be waiting for this very core. */
    if (pool.in_use > CROWDED_CHUNKS && pool.in_use < most_in_use && !gw_buffers_reader_is_at_disk)
        sched_yield();
    uint32_t number = mine && pool.chunks ? take_chunk(most_in_use) : 0;
    if (!number) {
        ++*(mine && pool.chunks ? &pool.dropped : &pool.homeless);
        return NULL;
    }
    chunk *fresh = chunk_at(number);
    atomic_store_explicit(&fresh->used, 0, RELAXED);
    atomic_store_explicit(&fresh->next, 0, RELAXED);
    atomic_store_explicit(mine->tail ? &mine->tail->next : &mine->head, number, RELEASE);
    mine->tail = fresh;
    mine->committed = mine->begun = 0;
    return mine;
}

void gw_record_await_room(void)
{
    static _Atomic int64_t waited;
    for (; pool.in_use > CROWDED_CHUNKS / 2 && waited < GW_SECOND; waited += GW_MILLISECOND)
        nanosleep(&(struct timespec){.tv_nsec = GW_MILLISECOND}, NULL);
    if (pool.in_use <= CROWDED_CHUNKS / 2)
        waited = 0;
}

int64_t gw_record_thread(void)
{
    lane *mine = gw_own_lane_find();
    if (!mine)
        return gw_thread_id();
    int64_t thread = atomic_load_explicit(&mine->thread, RELAXED);
    if (!mine->sampled) {
        mine->sampled = true;
        gw_sampler_watch(thread);
    }
    return thread;
}

bool gw_call_make_room(gw_buffer_call *call)
{
    if (call->many_keys)
        return true;
    int saved = errno;
    void *keys = mmap(NULL, GW_MAX_AWAITED * sizeof(gw_buffer_key), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved;
    call->many_keys = keys == MAP_FAILED ? NULL : keys;
    return keys != MAP_FAILED;
}

void gw_call_linger(int64_t now)
{
    lane *mine = own;
    if (mine)
        atomic_store_explicit(&mine->call.open_until, now + LINGER_TIME, RELAXED);
}

static void pass_on(lane *from, const int64_t *words, uint32_t used, gw_row_sink *sink)
{
    gw_packed_rows packed = {words + from->read, words + used, 0};
    gw_kind kind = (gw_kind)*packed.next;
    if (gw_packed_form(&packed) != GW_NOT_PACKED) {
        sink(GW_PACKED_ROWS, &(gw_packed_rows *){&packed});
        from->read = (uint32_t)(packed.next - words);
        from->rows_read += packed.taken;
        return;
    }
    sink(kind, packed.next + 1);
    gw_count_up(&from->rows_read, 1);
    from->read += 1 + (uint32_t)gw_schemas[kind].column_count;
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
        while (from->read < used)
            pass_on(from, current->words, used, sink);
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

int64_t gw_buffers_homeless(void)
{
    return pool.homeless;
}

int64_t gw_buffers_waiting(void)
{
    int64_t count = 0;
    for (uint32_t i = 0; i < lanes_used; i++)
        count += lanes[i].rows_committed - lanes[i].rows_read;
    return count;
}

void gw_buffers_count(gw_progress_row *progress)
{
    progress->calls = 0;
    for (uint32_t i = 0; i < lanes_used; i++) {
        int64_t in_mpi = lanes[i].in_mpi;
        progress->calls += lanes[i].calls;
        progress->in_mpi = in_mpi > 0 ? gw_max(progress->in_mpi, in_mpi) : progress->in_mpi;
    }
}

/* The number of rows; 0 if no call was open all the while. */
static int64_t read_open_call(lane *from, int64_t time, gw_open_call_row *rows)
{
    gw_buffer_call *call = &from->call;
    uint64_t version = call->version;
    if (version % 2 == 0 || time > call->open_until)
        return 0;
    int64_t count = call->count;
    gw_buffer_key *keys = count > GW_FEW_AWAITED ? call->many_keys : call->few_keys;
    for (int64_t i = 0; i < gw_max(count, 1); i++) {
        gw_row_clear(GW_OPEN_CALLS, &rows[i]);
        rows[i].time = time;
        rows[i].start = call->start;
        rows[i].name = call->name;
        rows[i].thread = from->thread;
        for (size_t j = 0; count > 0 && j < GW_KEY_WORDS; j++)
            ((int64_t *)&rows[i])[GW_COLUMN(gw_open_call_row, library) + j] = keys[i][j];
    }
    return call->version == version && rows[0].start <= time ? gw_max(count, 1) : 0;
}

void gw_buffers_open_calls(int64_t time, gw_row_sink *sink)
{
    static gw_open_call_row rows[GW_MAX_AWAITED]; /* the reader's */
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
    pool.dropped = pool.homeless = 0;
    gw_buffers_reader_is_at_disk = false;
    if (pool.chunks)
        madvise(pool.chunks, CHUNK_COUNT * sizeof(chunk), MADV_DONTNEED);
}
