/* A thread's side of its buffer: the rows that it records, and the call that it is in. Part of
 * recorder.h. All of it is hot, and inline so that a row's width is a constant and a function looks
 * its thread up only once. The members of the types are for this file and buffers.c alone. */
#ifndef GW_WRAPPER_CORE_LANE_H
#define GW_WRAPPER_CORE_LANE_H

#include <stdalign.h>
#include <stdatomic.h>

#include "wrapper/core/packed.h"

/* For hot functions that the compiler would find too long to inline. */
#define GW_INLINE static inline __attribute__((always_inline))

enum {
    GW_FEW_AWAITED = 32,
    GW_MAX_AWAITED = 4096,
    GW_CACHE_LINE = 64,
    GW_CHUNK_WORDS = 2047,
    /* The columns that an operation and an open call share. */
    GW_KEY_COLUMN = GW_COLUMN(gw_operation_row, library),
    GW_KEY_WORDS = GW_COLUMN(gw_operation_row, thread) - GW_KEY_COLUMN,
};

/* Chunks are numbered from 1, so that 0 is none. `words` holds each row after its kind, or packed.
 */
typedef struct {
    _Atomic uint32_t used;
    _Atomic uint32_t next; /* in its chain, or on the free stack */
    int64_t words[GW_CHUNK_WORDS];
} gw_buffer_chunk;

typedef _Atomic int64_t gw_buffer_key[GW_KEY_WORDS];

/* A sequence lock: `version` is odd while a call is open, and the rest changes only while even. */
typedef struct {
    _Atomic uint64_t version;
    _Atomic int64_t name, start, count, open_until;
    gw_buffer_key few_keys[GW_FEW_AWAITED];
    gw_buffer_key
        *_Atomic many_keys; /* in their place for a higher count; made when first needed */
} gw_buffer_call;

typedef struct {
    /* The owning thread's side. */
    alignas(GW_CACHE_LINE) _Atomic int64_t thread; /* 0 while the lane is free */
    gw_buffer_chunk *tail;
    uint32_t committed, begun; /* words of `tail` */
    _Atomic int64_t rows_committed;
    _Atomic int64_t calls, in_mpi; /* for /progress; they go on when the lane changes hands */
    bool sampled;
    gw_buffer_call call;
    /* The reader's side. The owner sets `head` once, to its first chunk. */
    alignas(GW_CACHE_LINE) _Atomic uint32_t head;
    uint32_t read;
    _Atomic int64_t rows_read;
} gw_buffer_lane;

/* Where this thread keeps its lane, which is NULL until gw_own_lane_find(). As with errno, the
 * compiler asks once in a function. A quicker TLS model would not be safe: initial-exec can make
 * dlopen() of this library fail, and descriptors spoil vector registers in older glibc. */
gw_buffer_lane **gw_own_lane_place(void) __attribute__((const));

/* This thread's lane; NULL if all are taken. */
gw_buffer_lane *gw_own_lane_find(void);

/* The same, with an empty chunk added. NULL, counted as the loss of a row, if there is none. */
gw_buffer_lane *gw_own_lane_extend(gw_kind kind);

/* Whether the call has its `many_keys`, which takes a system call the first time. */
bool gw_call_make_room(gw_buffer_call *call);

/* For a counter with a single writer, which needs no locked instruction. */
static inline void gw_count_up(_Atomic int64_t *counter, int64_t more)
{
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + more,
                          memory_order_relaxed);
}

/* Counts what shows the job's pace, whether or not a window is open. */
GW_INLINE void gw_count_progress(int64_t calls, int64_t in_mpi)
{
    gw_buffer_lane *lane = *gw_own_lane_place();
    if (!lane && !(lane = gw_own_lane_find()))
        return;
    gw_count_up(&lane->calls, calls);
    gw_count_up(&lane->in_mpi, in_mpi);
}

/* Room for so many words, or NULL. */
GW_INLINE void *gw_record_reserve(gw_kind kind, uint32_t words)
{
    gw_buffer_lane *lane = *gw_own_lane_place();
    if ((!lane || !lane->tail || lane->committed + words > GW_CHUNK_WORDS) &&
        !(lane = gw_own_lane_extend(kind)))
        return NULL;
    lane->begun = lane->committed + words;
    return lane->tail->words + lane->committed;
}

/* As gw_record_begin(), for a packed row, all of which is to be filled. */
#define GW_RECORD_BEGIN_PACKED(kind, type) \
    ((type *)gw_record_reserve(kind, sizeof(type) / sizeof(int64_t)))

/* Room for one row, all null, in this thread's buffer; NULL, counted as a loss, if it is full.
 * Fill it and commit it before this thread records anything else; a row that is not committed is
 * forgotten. */
GW_INLINE void *gw_record_begin(gw_kind kind)
{
#define GW_ROW_WIDTH(constant, type, ...) sizeof(gw_##type##_row) / sizeof(int64_t),
    static const uint8_t widths[] = {GW_RECORD_KINDS(GW_ROW_WIDTH)};
    int64_t *words = gw_record_reserve(kind, 1U + widths[kind]);
    if (!words)
        return NULL;
    words[0] = kind;
#pragma GCC unroll 48
    for (size_t i = 1; i <= widths[kind]; i++)
        words[i] = GW_NULL;
    return words + 1;
}

GW_INLINE void gw_record_commit(void)
{
    gw_buffer_lane *lane = *gw_own_lane_place();
    if (!lane || !lane->tail)
        return;
    lane->committed = lane->begun;
    atomic_store_explicit(&lane->tail->used, lane->committed, memory_order_release);
    gw_count_up(&lane->rows_committed, 1);
}

/* How many rows this thread has recorded. */
GW_INLINE int64_t gw_record_count(void)
{
    const gw_buffer_lane *lane = *gw_own_lane_place();
    return lane ? atomic_load_explicit(&lane->rows_committed, memory_order_relaxed) : 0;
}

/* Returns the version, which is even. */
static inline uint64_t gw_call_close(gw_buffer_call *call)
{
    uint64_t version = atomic_load_explicit(&call->version, memory_order_relaxed);
    version += version % 2;
    atomic_store_explicit(&call->version, version, memory_order_release);
    return version;
}

/* These two bracket a call that may block, so that heartbeats can tell of it; an inner call
 * replaces an outer one. `waits_for` is NULL or the operations that it waits for; the first
 * GW_MAX_AWAITED are copied. */
GW_INLINE void gw_call_enter(int64_t name, int64_t start, const gw_operation_row *waits_for,
                             size_t count)
{
    gw_buffer_lane *lane = *gw_own_lane_place();
    if (!lane && !(lane = gw_own_lane_find()))
        return;
    gw_buffer_call *call = &lane->call;
    int64_t kept = waits_for ? gw_min((int64_t)count, GW_MAX_AWAITED) : 0;
    if (kept > GW_FEW_AWAITED && !gw_call_make_room(call))
        kept = GW_FEW_AWAITED;
    gw_buffer_key *keys = kept > GW_FEW_AWAITED ? call->many_keys : call->few_keys;
    uint64_t version = gw_call_close(call);
    atomic_store_explicit(&call->name, name, memory_order_release);
    atomic_store_explicit(&call->start, start, memory_order_release);
    atomic_store_explicit(&call->count, kept, memory_order_release);
    atomic_store_explicit(&call->open_until, INT64_MAX, memory_order_release);
    for (int64_t i = 0; i < kept; i++)
#pragma GCC unroll 16
        for (size_t j = 0; j < GW_KEY_WORDS; j++)
            atomic_store_explicit(&keys[i][j], ((const int64_t *)&waits_for[i])[GW_KEY_COLUMN + j],
                                  memory_order_release);
    atomic_store_explicit(&call->version, version + 1, memory_order_release);
}

GW_INLINE void gw_call_leave(void)
{
    gw_buffer_lane *lane = *gw_own_lane_place();
    if (lane)
        gw_call_close(&lane->call);
}

/* In place of gw_call_leave() after a poll that found nothing: the call entered last counts as open
 * for another 200 ms, or until the next of these three. */
void gw_call_linger(int64_t now);

#endif
