/* What the run file's own source files share. */
#ifndef GW_FORMAT_RUN_FILE_PRIVATE_H
#define GW_FORMAT_RUN_FILE_PRIVATE_H

#include <pthread.h>

#include "format/run_file.h"
#include "format/run_hdf5.h"

enum {
    GW_KEPT_CHUNKS = 4
};

/* A chunk's values, shared by the cursors that are in it and by its column's `kept`. */
typedef struct {
    int64_t number;
    int users;
    int64_t values[];
} gw_open_chunk;

typedef struct {
    hid_t dataset; /* 0 if the file lacks it */
    bool own_chunks;
    gw_open_chunk *kept[GW_KEPT_CHUNKS]; /* so that small ranks do not each unpack the same one */
    size_t next_kept;
    gw_packed_chunk constant; /* the last chunk written that holds one value throughout */
    int64_t constant_value;
} gw_run_column;

typedef struct {
    int64_t rank, first, count;
} gw_index_row;

typedef struct {
    pthread_mutex_t lock; /* for appending, and later for `kept` and `users` */
    gw_run_column columns[GW_MAX_COLUMNS];
    int64_t stored_rows;
    GW_VEC(gw_index_row) index;
    int64_t *pending; /* appended and not yet stored, column by column */
    size_t pending_rows;
} gw_run_table;

struct gw_run {
    char *path;            /* of a nameless file, its folder */
    bool is_new;           /* created, not opened */
    const char *temporary; /* the name of a new file until it is committed, if it has one */
    hid_t file;
    int64_t size; /* bytes, if it was opened */
    gw_strings strings;
    gw_run_table tables[GW_KIND_COUNT];
};

/* Bytes that a value takes in the file. */
static inline size_t gw_run_width(const gw_column *column)
{
    gw_type type = column->type;
    return type == GW_TYPE_INT32 || type == GW_TYPE_ENUM || type == GW_TYPE_TEXT ? 4 : 8;
}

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

#endif
