/* The run file: format/records.h's tables and the analysis's results, in HDF5.
 * Its users need no HDF5 header. Every function may be called from several threads. */
#ifndef GW_FORMAT_RUN_FILE_H
#define GW_FORMAT_RUN_FILE_H

#include "base/strings.h"
#include "base/table.h"
#include "format/schema.h"

enum {
    GW_RUN_VERSION = 2
};

typedef struct gw_run gw_run;

/* Starts a file under a temporary name beside `path`. */
gw_status gw_run_create(const char *path, gw_run **run);

/* Starts a private file in `folder` that has no name, so that nothing is left of it however the
 * process ends. It cannot be committed. */
gw_status gw_run_create_nameless(const char *folder, gw_run **run);

/* Appends rows. Those of a per-rank kind come in order of rank, and of time within a rank. */
gw_status gw_run_append(gw_run *run, gw_kind kind, const void *rows, size_t count);

struct gw_slab;

/* The same for format/run_slab.h's. A full one is stored as it is if the table holds whole chunks.
 */
gw_status gw_run_append_slab(gw_run *run, const struct gw_slab *slab);

/* Ends the appending, stores the strings that text columns refer to and takes over the pool.
 * From here on the run can be read. */
gw_status gw_run_seal(gw_run *run, gw_strings *strings);

/* Closes a sealed run that has a name, so that other processes can gw_run_open() it. `path` gets
 * its present, absolute one, to be freed. Resume the run once they have it open. */
gw_status gw_run_suspend(gw_run *run, char **path);
gw_status gw_run_resume(gw_run *run);

/* Stores a table under /analysis. */
gw_status gw_run_store_result(gw_run *run, const gw_table *table);

/* Gives the file its name, and closes it also on failure. */
gw_status gw_run_commit(gw_run *run);

gw_status gw_run_open(const char *path, gw_run **run);

/* Closes a run, or NULL. One that was created and not committed leaves no file. */
void gw_run_close(gw_run *run);

/* Fills an empty table whose layout is set. A table or column that the file lacks stays unknown. */
gw_status gw_run_load_result(gw_run *run, gw_table *table);

/* The text of a text column's value, valid until the run is closed; NULL if unknown. */
const char *gw_run_text(const gw_run *run, int64_t number);
size_t gw_run_text_count(const gw_run *run);

typedef struct {
    int64_t first, count;
} gw_row_range;

gw_row_range gw_run_rows(const gw_run *run, gw_kind kind);
gw_row_range gw_run_rank_rows(const gw_run *run, gw_kind kind, int64_t rank);

/* A set of columns. */
#define GW_WITH(row_type, field) (UINT64_C(1) << GW_COLUMN(row_type, field))
#define GW_ALL_COLUMNS UINT64_MAX

/* Reads rows in order, in constant memory. Columns that are not asked for are null. In an opened
 * file, a text or a row number that points nowhere is a failure. Cursors are cheap to open: the run
 * keeps the chunks that were used last, up to about 1 MiB for each rank and 96 MiB in all. */
typedef struct gw_cursor gw_cursor;
gw_cursor *gw_cursor_open(gw_run *run, gw_kind kind, gw_row_range rows, uint64_t columns);

/* A rank's rows whose time, that of gw_schema_time_column(), is from `from` to before `to`. The
 * search reads few chunks. A row without a time goes with the next one that has one. */
gw_status gw_run_rows_between(gw_run *run, gw_kind kind, int64_t rank, int64_t from, int64_t to,
                              gw_row_range *rows);
gw_cursor *gw_cursor_open_between(gw_run *run, gw_kind kind, int64_t rank, int64_t from, int64_t to,
                                  uint64_t columns);

/* Those rows, and before them the earlier ones whose `end` is `from` or later. To find these, the
 * run reads that column of the rank's earlier chunks, once. */
gw_cursor *gw_cursor_open_during(gw_run *run, gw_kind kind, int64_t rank, int64_t from, int64_t to,
                                 uint64_t columns);

/* From now on it gives only the rows that `keeps` takes, which sees the cursor's columns. */
typedef bool gw_row_filter(const void *context, gw_kind kind, const int64_t *row);
void gw_cursor_filter(gw_cursor *cursor, gw_row_filter *keeps, const void *context);

/* The same at a cost that does not grow with the run, by looking at few more than `earlier_rows`.
 */
gw_cursor *gw_cursor_open_looking_back(gw_run *run, gw_kind kind, int64_t rank, int64_t from,
                                       int64_t to, uint64_t columns, int64_t earlier_rows);

/* The next row, valid until the next call; NULL at the end or after a failure. */
const void *gw_cursor_next(gw_cursor *cursor);

/* The number, in its table, of the row that came last. */
int64_t gw_cursor_row(const gw_cursor *cursor);

/* How many rows it may still give. */
int64_t gw_cursor_rows_left(const gw_cursor *cursor);

/* Says whether every read succeeded. */
gw_status gw_cursor_close(gw_cursor *cursor);

/* Reads a whole table into an array that the caller frees. */
gw_status gw_run_load(gw_run *run, gw_kind kind, void **rows, size_t *count);

#endif
