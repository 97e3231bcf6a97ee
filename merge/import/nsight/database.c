#include "merge/import/nsight/database.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "config.h"

struct gw_database {
    struct sqlite3 *connection;
    const char *name;
    char *failure;
    bool is_damaged;
    int64_t size;       /* of the file */
    int64_t rows_left;  /* for the query in hand */
    int64_t bytes_left; /* of its texts */
};

bool gw_database_is_damaged(const gw_database *database)
{
    return database->is_damaged;
}

void gw_database_keep(gw_database *database, gw_status status)
{
    if (status != GW_OK && !database->failure)
        database->failure = gw_copy_text(gw_error_message());
}

#ifdef HAVE_SQLITE

#include <sqlite3.h>

/* Returns whether the code is that of a success. */
static bool check(gw_database *database, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    database->is_damaged |= code == SQLITE_CORRUPT;
    gw_database_keep(database, gw_fail("cannot read %s: %s; if it was cut short or damaged, export "
                                       "the report again",
                                       database->name, sqlite3_errstr(code)));
    return false;
}

/* Only a URI can say that SQLite need neither lock the file nor look for a journal. */
static char *uri_of(const char *path)
{
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3_str_appendall(uri, "file:");
    for (; *path; path++)
        sqlite3_str_appendf(uri, "%%%02x", (unsigned char)*path);
    sqlite3_str_appendall(uri, "?immutable=1");
    char *text = sqlite3_str_finish(uri);
    if (!text)
        gw_out_of_memory();
    return text;
}

gw_database *gw_database_open(const char *path, const char *name)
{
    gw_database *database = gw_allocate(1, sizeof *database);
    struct stat about;
    database->name = name;
    database->size = stat(path, &about) == 0 ? about.st_size : 0;
    char *uri = uri_of(path);
    if (check(database, sqlite3_open_v2(
                            uri, &database->connection,
                            SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL))) {
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
        sqlite3_limit(database->connection, SQLITE_LIMIT_LENGTH, GW_DATABASE_MAX_ROW);
        check(database, sqlite3_exec(database->connection,
                                     "PRAGMA cell_size_check = 1; PRAGMA trusted_schema = 0", NULL,
                                     NULL, NULL));
    }
    sqlite3_free(uri);
    return database;
}

/* NULL after a failure. Frees `sql`. */
static sqlite3_stmt *prepare(gw_database *database, char *sql)
{
    sqlite3_stmt *statement = NULL;
    if (!database->failure)
        check(database, sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL));
    free(sql);
    return statement;
}

/* Whether the query has a row. */
static bool finds(gw_database *database, char *sql)
{
    sqlite3_stmt *statement = prepare(database, sql);
    int code = statement ? sqlite3_step(statement) : SQLITE_DONE;
    check(database, code);
    sqlite3_finalize(statement);
    return code == SQLITE_ROW;
}

/* A view or a virtual table, which has no pages, could compute without end. */
bool gw_database_has(gw_database *database, const char *table)
{
    return finds(database, gw_format("SELECT 1 FROM sqlite_master WHERE name = '%s' COLLATE NOCASE "
                                     "AND type = 'table' AND sql LIKE 'CREATE TABLE%%'",
                                     table));
}

gw_query gw_query_start(gw_database *database, const char *table, const char *columns)
{
    gw_query query = {.database = database};
    if (!gw_database_has(database, table))
        return query;
    char *list = gw_copy_text(""), condition[64] = "1";
    for (int length; *columns; columns += length + (columns[length] == ' '), query.count++) {
        int name_length = (int)strcspn(columns, " =");
        length = (int)strcspn(columns, " ");
        bool is_stored = finds(database, gw_format("SELECT 1 FROM pragma_table_info('%s') WHERE "
                                                   "name = '%.*s' COLLATE NOCASE",
                                                   table, name_length, columns));
        char *longer = is_stored ? gw_format("%s,[%.*s]", list, name_length, columns)
                                 : gw_format("%s,NULL", list);
        if (name_length < length)
            snprintf(condition, sizeof condition, "%.*s", is_stored ? length : 1,
                     is_stored ? columns : "0");
        free(list);
        list = longer;
    }
    query.statement = prepare(
        database, gw_format("SELECT %s FROM %s NOT INDEXED WHERE %s", list + 1, table, condition));
    free(list);
    database->rows_left = database->size;
    database->bytes_left = 2 * database->size;
    return query;
}

/* Tools that rewrite an export may turn a column with nulls into floats. */
static int64_t number_of(sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_int64(value) : GW_NULL;
}

bool gw_query_next(gw_query *query)
{
    gw_database *database = query->database;
    int code =
        query->statement && !database->failure ? sqlite3_step(query->statement) : SQLITE_DONE;
    /* Only pages that refer to each other give more than the file can hold. */
    if (code == SQLITE_ROW && (--database->rows_left < 0 || database->bytes_left < 0))
        code = SQLITE_CORRUPT;
    if (code != SQLITE_ROW) {
        check(database, code);
        sqlite3_finalize(query->statement);
        query->statement = NULL;
        return false;
    }
    for (int i = 0; i < query->count; i++)
        query->numbers[i] = number_of(sqlite3_column_value(query->statement, i));
    return true;
}

const char *gw_query_text(const gw_query *query, int column, size_t *size)
{
    const char *text = (const char *)sqlite3_column_text(query->statement, column);
    int bytes = sqlite3_column_bytes(query->statement, column);
    query->database->bytes_left -= query->numbers[column] == GW_NULL ? bytes : 0;
    if (size)
        *size = (size_t)bytes;
    return text;
}

#else

gw_database *gw_database_open(const char *path, const char *name)
{
    (void)path;
    gw_database *database = gw_allocate(1, sizeof *database);
    gw_database_keep(database,
                     gw_fail("%s is an SQLite file, which this build cannot read. Install "
                             "SQLite, then configure and build gpuwrap again.",
                             name));
    return database;
}

bool gw_database_has(gw_database *database, const char *table)
{
    (void)database;
    (void)table;
    return false;
}

gw_query gw_query_start(gw_database *database, const char *table, const char *columns)
{
    (void)table;
    (void)columns;
    return (gw_query){.database = database};
}

bool gw_query_next(gw_query *query)
{
    (void)query;
    return false;
}

const char *gw_query_text(const gw_query *query, int column, size_t *size)
{
    (void)query;
    (void)column;
    if (size)
        *size = 0;
    return NULL;
}

#endif

gw_status gw_database_close(gw_database *database)
{
    gw_status status = database->failure ? gw_fail("%s", database->failure) : GW_OK;
#ifdef HAVE_SQLITE
    sqlite3_close(database->connection);
#endif
    free(database->failure);
    free(database);
    return status;
}
