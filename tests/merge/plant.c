/* Writes the traces that stdin describes. Each line is words apart by tabs:
 *
 *   file PATH                starts a trace
 *   flush                    ends its blocks
 *   TABLE COLUMN=VALUE...    adds a row; texts and enumerations are given by name
 *   repeat N STEP            adds the last row N more times, each STEP later, counting up its ids
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "format/gwt_file.h"

static gw_gwt_file *file;
static gw_kind last_kind;
static int64_t last_row[GW_MAX_COLUMNS];

static _Noreturn void refuse(const char *word)
{
    gw_log("plant: %s", word);
    exit(1);
}

static int64_t value_of(const gw_column *column, const char *text)
{
    if (column->type == GW_TYPE_TEXT)
        return gw_gwt_file_text(file, text);
    for (size_t i = 0; column->values && i < column->values->count; i++)
        if (strcmp(column->values->names[i], text) == 0)
            return (int64_t)i;
    char *end;
    int64_t value = strtoll(text, &end, 10);
    if (*end)
        refuse(text);
    return value;
}

static void add_row(const char *table, char *words)
{
    for (last_kind = 0; strcmp(gw_schemas[last_kind].name, table) != 0;)
        if (++last_kind == GW_KIND_COUNT)
            refuse(table);
    const gw_schema *schema = &gw_schemas[last_kind];
    gw_row_clear(last_kind, last_row);
    for (char *word; (word = strsep(&words, "\t"));) {
        const char *name = strsep(&word, "=");
        size_t i = 0;
        while (i < schema->column_count && strcmp(schema->columns[i].name, name) != 0)
            i++;
        if (i == schema->column_count || !word)
            refuse(name);
        last_row[i] = value_of(&schema->columns[i], word);
    }
    gw_gwt_file_append(file, last_kind, last_row, 1);
}

static void repeat_row(char *words)
{
    int64_t count = strtoll(words, &words, 10), step = strtoll(words, NULL, 10);
    const gw_schema *schema = &gw_schemas[last_kind];
    int64_t steps[GW_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < schema->column_count; i++) {
        const gw_column *column = &schema->columns[i];
        bool is_id = !strcmp(column->name, "correlation") || !strcmp(column->name, "ordinal");
        if (last_row[i] != GW_NULL)
            steps[i] = column->type == GW_TYPE_TIME ? step : is_id;
    }
    while (count-- > 0) {
        for (size_t i = 0; i < schema->column_count; i++)
            last_row[i] += steps[i];
        gw_gwt_file_append(file, last_kind, last_row, 1);
    }
}

static void switch_file(const char *path)
{
    if ((file && gw_gwt_file_close(file) != GW_OK) ||
        (path && gw_gwt_file_create(path, &file) != GW_OK))
        refuse(gw_error_message());
}

int main(void)
{
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        char *rest = line;
        const char *first = strsep(&rest, "\t");
        if (strcmp(first, "file") == 0)
            switch_file(rest);
        else if (strcmp(first, "flush") == 0)
            gw_gwt_file_flush(file);
        else if (rest && strcmp(first, "repeat") == 0)
            repeat_row(rest);
        else
            add_row(first, rest);
    }
    free(line);
    switch_file(NULL);
    return 0;
}
