/* Prints the reference at the end of docs/run-file.md, from format/records.h. */
#include <stdio.h>

#include "format/schema.h"

static void print_column(const gw_column *column)
{
    static const char *const types[] = {
        [GW_TYPE_INT32] = "int32", [GW_TYPE_INT64] = "int64", [GW_TYPE_BYTES] = "bytes",
        [GW_TYPE_TIME] = "stamp",  [GW_TYPE_DURATION] = "ns", [GW_TYPE_TEXT] = "text",
        [GW_TYPE_ENUM] = "enum",
    };
    printf("| `%s` | %s | %s", column->name, types[column->type], column->help);
    for (size_t i = 0; column->values && i < column->values->count; i++)
        printf("%s`%s`", i ? ", " : ": ", column->values->names[i]);
    printf(" |\n");
}

int main(void)
{
    printf("## Tables\n");
    for (const gw_schema *schema = gw_schemas; schema < gw_schemas + GW_KIND_COUNT; schema++) {
        printf("\n### /%s\n\n%s.\n\n| Column | Type | Meaning |\n|---|---|---|\n", schema->name,
               schema->help);
        for (size_t i = 0; i < schema->column_count; i++)
            print_column(&schema->columns[i]);
    }
    return 0;
}
