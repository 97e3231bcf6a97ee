/* What the run file's own source files share. */
#ifndef GW_FORMAT_RUN_FILE_PRIVATE_H
#define GW_FORMAT_RUN_FILE_PRIVATE_H

#include <pthread.h>
#include <sys/queue.h>

#include "format/run_file.h"
#include "format/run_hdf5.h"
#include "format/run_slab.h"

/* An unpacked chunk, shared by the cursors that are in it and by the cache. */
typedef struct gw_kept_chunk {
    gw_chunk *chunk;
    uint64_t key;
    int users;
    TAILQ_ENTRY(gw_kept_chunk) by_use;
} gw_kept_chunk;

typedef struct {
    pthread_mutex_t lock;
    gw_map chunks;                      /* by key */
    TAILQ_HEAD(, gw_kept_chunk) by_use; /* the one that was used longest ago is first */
    size_t size;                        /* bytes */
} gw_run_cache;

typedef struct {
    hid_t dataset; /* 0 if the file lacks it */
    bool own_chunks;
} gw_run_column;

typedef struct {
    int64_t rank, first, count;
} gw_index_row;

/* What searches have learnt of a rank's rows within one chunk; GW_NULL until then. */
typedef struct {
    _Atomic int64_t first_time, latest_end;
} gw_run_piece;

typedef struct {
    pthread_mutex_t lock; /* for appending, and later for making `pieces` */
    gw_run_column columns[GW_MAX_COLUMNS];
    int64_t stored_rows;
    GW_VEC(gw_index_row) index;
    gw_slab_maker *pending; /* appended and not yet stored */
    gw_run_piece *pieces;   /* by the chunk's number plus the rank's place in `index` */
} gw_run_table;

struct gw_run {
    char *path;            /* of a nameless file, its folder */
    bool is_new;           /* created, not opened */
    const char *temporary; /* the name of a new file until it is committed, if it has one */
    hid_t file;
    int64_t size; /* bytes, if it was opened */
    gw_strings strings;
    gw_run_table tables[GW_KIND_COUNT];
    gw_run_cache cache;
};

/* A table that is smaller than a chunk has one of its own size. */
static inline size_t gw_run_chunk_rows(int64_t table_rows)
{
    return (size_t)gw_max(1, gw_min(table_rows, GW_CHUNK_ROWS));
}

/* The most rows that a file of this size can hold, at deflate's best ratio. */
int64_t gw_run_row_limit(const gw_run *run);

/* Describe a failure: of a write, from errno; of a read, naming the object. */
gw_status gw_run_fail_write(const gw_run *run);
gw_status gw_run_fail_read(const gw_run *run, const char *group, const char *name);

/* Finds and checks the strings, tables and indices of an opened file. Needs HDF5's lock. */
gw_status gw_run_find_contents(gw_run *run);
gw_status gw_run_find_columns(gw_run *run, gw_kind kind);

/* NULL if the rank has no rows there. */
const gw_index_row *gw_run_index_row(const gw_run *run, gw_kind kind, int64_t rank);

/* Lets go of the chunks in `held` that are not NULL, and puts there chunk `number` of each of the
 * columns. With a negative number it only lets go. Let go also after a failure. */
gw_status gw_run_hold_chunks(gw_run *run, gw_kind kind, const uint8_t *columns, size_t count,
                             int64_t number, gw_kept_chunk **held);
void gw_run_free_cache(gw_run *run);

typedef GW_VEC(gw_row_range) gw_row_ranges;

/* Takes over the ranges, which are in order. Unless `status` is GW_OK, it has failed already. */
gw_cursor *gw_cursor_open_ranges(gw_run *run, gw_kind kind, gw_row_ranges ranges, uint64_t columns,
                                 gw_status status);

#endif
