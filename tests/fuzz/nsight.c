/* Imports SQLite exports of Nsight Systems. Few changes to such a file's bytes leave it sound, so
 * most inputs are lines from which one is made:
 *
 *     #TABLE|column|column     begins a table
 *     12|text|=00ff|           is a row: a number, a text, a blob and a null
 *     !                        begins a second file
 *
 * An input that begins like an SQLite file is taken for one. */
#include "config.h"
#include "tests/fuzz/importing.h"

#ifdef HAVE_SQLITE

#include <sqlite3.h>

/* NULL if the names are refused. */
static sqlite3_stmt *begin_table(sqlite3 *database, char *line)
{
    sqlite3_str *create = sqlite3_str_new(NULL), *insert = sqlite3_str_new(NULL);
    const char *table = strsep(&line, "|");
    sqlite3_str_appendf(create, "CREATE TABLE \"%w\" (unused", table);
    sqlite3_str_appendf(insert, "INSERT INTO \"%w\" VALUES (NULL", table);
    for (const char *column; (column = strsep(&line, "|"));) {
        sqlite3_str_appendf(create, ", \"%w\"", column);
        sqlite3_str_appendall(insert, ", ?");
    }
    sqlite3_str_appendall(create, ")");
    sqlite3_str_appendall(insert, ")");
    sqlite3_stmt *statement = NULL;
    sqlite3_exec(database, sqlite3_str_value(create), NULL, NULL, NULL);
    sqlite3_prepare_v2(database, sqlite3_str_value(insert), -1, &statement, NULL);
    sqlite3_free(sqlite3_str_finish(create));
    sqlite3_free(sqlite3_str_finish(insert));
    return statement;
}

static int decode_blob(char *text)
{
    int size = 0;
    for (const char *at = text + 1; at[0] && at[1]; at += 2)
        text[size++] = (char)strtol((char[]){at[0], at[1], '\0'}, NULL, 16);
    return size;
}

static void add_row(sqlite3_stmt *insert, char *line)
{
    int column = 1;
    for (char *value, *end; (value = strsep(&line, "|")); column++) {
        long long number = strtoll(value, &end, 10);
        if (*value == '=')
            sqlite3_bind_blob(insert, column, value, decode_blob(value), SQLITE_STATIC);
        else if (*end)
            sqlite3_bind_text(insert, column, value, -1, SQLITE_STATIC);
        else if (*value)
            sqlite3_bind_int64(insert, column, number);
    }
    sqlite3_step(insert);
    sqlite3_reset(insert);
    sqlite3_clear_bindings(insert);
}

static char *write_export(const char *name, char **lines)
{
    sqlite3 *database;
    sqlite3_stmt *insert = NULL;
    require(sqlite3_open(":memory:", &database) == SQLITE_OK);
    sqlite3_exec(database, "PRAGMA page_size = 512; CREATE TABLE unused (unused)", NULL, NULL,
                 NULL);
    for (char *line; (line = strsep(lines, "\n")) && *line != '!';) {
        if (*line == '#') {
            sqlite3_finalize(insert);
            insert = begin_table(database, line + 1);
        } else if (insert) {
            add_row(insert, line);
        }
    }
    sqlite3_finalize(insert);
    sqlite3_int64 size;
    unsigned char *bytes = sqlite3_serialize(database, "main", &size, 0);
    char *path = write_file(name, bytes, (size_t)size);
    sqlite3_free(bytes);
    sqlite3_close(database);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = gw_allocate(size + 1, 1), *lines = memcpy(text, data, size), *paths[2];
    size_t count = 1;
    if (strncmp(text, "SQLite", strlen("SQLite")) == 0) {
        paths[0] = write_file("a.sqlite", data, size);
    } else {
        paths[0] = write_export("a.sqlite", &lines);
        if (lines)
            paths[count++] = write_export("b.sqlite", &lines);
    }
    import(paths, count, GW_FILE_SQLITE);
    free(text);
    return 0;
}

#else

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    import((char *[]){write_file("a.sqlite", data, size)}, 1, GW_FILE_SQLITE);
    return 0;
}

#endif
