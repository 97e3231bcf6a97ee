/* Reads tables of an SQLite file that nobody vouches for. It never writes, nor makes a file beside
 * it. The first failure is kept, and after it every query is empty. */
#ifndef GW_MERGE_IMPORT_NSIGHT_DATABASE_H
#define GW_MERGE_IMPORT_NSIGHT_DATABASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
    GW_QUERY_MAX_COLUMNS = 20,
    GW_DATABASE_MAX_ROW = 16 << 20, /* bytes */
};

typedef struct gw_database gw_database;

/* Messages call the file `name`. A failure to open it is kept like any other. */
gw_database *gw_database_open(const char *path, const char *name);

bool gw_database_has(gw_database *database, const char *table);

/* Whether the file has an SQLite file's header, and then breaks off or contradicts itself. */
bool gw_database_is_damaged(const gw_database *database);

/* If `status` is a failure, keeps it with this thread's message. */
void gw_database_keep(gw_database *database, gw_status status);

/* Returns the first failure. */
gw_status gw_database_close(gw_database *database);

typedef struct {
    gw_database *database;
    struct sqlite3_stmt *statement;
    int count;
    int64_t numbers[GW_QUERY_MAX_COLUMNS]; /* of the row; GW_NULL for what is no number */
} gw_query;

/* `columns` has spaces between its names. Releases of Nsight Systems differ, and it makes only the
 * tables that have rows: so a table that is not there is empty, and such a column is null. One
 * column may be written "name=12", which leaves out the rows that have another value. */
gw_query gw_query_start(gw_database *database, const char *table, const char *columns);

/* Must be called until it is false. */
bool gw_query_next(gw_query *query);

/* A column's bytes, terminated, until the next row; NULL if it is null. `size` may be NULL. */
const char *gw_query_text(const gw_query *query, int column, size_t *size);

#define GW_EACH_ROW(query, database, table, columns) \
    for (gw_query(query) = gw_query_start(database, table, columns); gw_query_next(&(query));)

#endif
