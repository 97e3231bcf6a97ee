/* Prints the reference at the end of docs/run-file.md, from format/records.h. A column that several
 * tables share is described once. */
#include <stdio.h>
#include <string.h>

#include "format/schema.h"

/* A column that so many tables have is described before them all. */
enum {
    COMMON = 4
};

static bool same(const gw_column *a, const gw_column *b)
{
    return a->type == b->type && a->values == b->values && strcmp(a->name, b->name) == 0 &&
           strcmp(a->help, b->help) == 0;
}

/* Gives the first table that has such a column, and counts all that do. */
static const gw_schema *first_with(const gw_column *column, int *tables)
{
    const gw_schema *first = NULL;
    *tables = 0;
    for (const gw_schema *schema = gw_schemas; schema < gw_schemas + GW_KIND_COUNT; schema++)
        for (size_t i = 0; i < schema->column_count; i++)
            if (same(column, &schema->columns[i]) && ++*tables == 1)
                first = schema;
    return first;
}

/* An enum's values are listed where it first appears. */
static bool is_new(const gw_enum *values)
{
    static const gw_enum *listed[GW_KIND_COUNT * GW_MAX_COLUMNS];
    size_t i = 0;
    for (; listed[i]; i++)
        if (listed[i] == values)
            return false;
    listed[i] = values;
    return true;
}

static void print_column(const gw_column *column)
{
    static const char *const types[] = {
        [GW_TYPE_INT32] = "",        [GW_TYPE_INT64] = "",         [GW_TYPE_BYTES] = " (bytes)",
        [GW_TYPE_TIME] = " (stamp)", [GW_TYPE_DURATION] = " (ns)", [GW_TYPE_TEXT] = " (text)",
        [GW_TYPE_ENUM] = " (enum)",
    };
    printf("- `%s`%s: %s", column->name, types[column->type], column->help);
    if (column->values && is_new(column->values))
        for (size_t i = 0; i < column->values->count; i++)
            printf("%s`%s`", i ? ", " : ": ", column->values->names[i]);
    printf("\n");
}

/* Describes the columns that first appear in this table: the common ones, or the others. */
static void print_columns(const gw_schema *schema, bool common)
{
    for (size_t i = 0; i < schema->column_count; i++) {
        int tables;
        if (first_with(&schema->columns[i], &tables) == schema && (tables >= COMMON) == common)
            print_column(&schema->columns[i]);
    }
}

/* Names the columns that are described under `earlier`, or among the common ones if that is NULL.
 */
static void print_shared(const gw_schema *schema, const gw_schema *earlier)
{
    int named = 0;
    for (size_t i = 0; i < schema->column_count; i++) {
        int tables;
        const gw_schema *first = first_with(&schema->columns[i], &tables);
        if ((tables >= COMMON ? NULL : first) != earlier)
            continue;
        if (named++ > 0)
            printf(",");
        else if (earlier)
            printf(" As in /%s:", earlier->name);
        else
            printf(" Common:");
        printf(" `%s`", schema->columns[i].name);
    }
    if (named > 0)
        printf(".");
}

int main(void)
{
    const gw_schema *end = gw_schemas + GW_KIND_COUNT;
    printf("## Tables\n\nThese columns are common to many tables:\n\n");
    for (const gw_schema *schema = gw_schemas; schema < end; schema++)
        print_columns(schema, true);
    for (const gw_schema *schema = gw_schemas; schema < end; schema++) {
        printf("\n### /%s\n\n%s.", schema->name, schema->help);
        print_shared(schema, NULL);
        for (const gw_schema *earlier = gw_schemas; earlier < schema; earlier++)
            print_shared(schema, earlier);
        printf("\n\n");
        print_columns(schema, false);
    }
    return 0;
}
