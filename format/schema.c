#include "format/schema.h"

#include <string.h>

#define TYPE_INT32 GW_TYPE_INT32, NULL
#define TYPE_INT64 GW_TYPE_INT64, NULL
#define TYPE_BYTES GW_TYPE_BYTES, NULL
#define TYPE_TIME GW_TYPE_TIME, NULL
#define TYPE_DURATION GW_TYPE_DURATION, NULL
#define TYPE_TEXT GW_TYPE_TEXT, NULL
#define TYPE_ENUM(name) GW_TYPE_ENUM, &gw_##name##_enum

#define COLUMN(name, type, coding, help) {#name, TYPE_##type, GW_CODING_##coding, help},
#define COLUMNS_OF(constant, type, table, COLUMNS, help)         \
    static const gw_column type##_columns[] = {COLUMNS(COLUMN)}; \
    _Static_assert(GW_COUNT_OF(type##_columns) <= GW_MAX_COLUMNS, "too many columns");
GW_RECORD_KINDS(COLUMNS_OF)

#define SCHEMA(constant, type, table, COLUMNS, help) \
    {table, help, type##_columns, GW_COUNT_OF(type##_columns)},
const gw_schema gw_schemas[GW_KIND_COUNT] = {GW_RECORD_KINDS(SCHEMA)};

int gw_schema_time_column(gw_kind kind)
{
    for (size_t i = 0; i < gw_schemas[kind].column_count; i++)
        if (gw_schemas[kind].columns[i].type == GW_TYPE_TIME)
            return (int)i;
    return -1;
}

bool gw_schema_is_per_rank(gw_kind kind)
{
    return strcmp(gw_schemas[kind].columns[0].name, "rank") == 0;
}
