/* Row structs and run-time descriptions for the kinds in format/records.h.
 * A row is an array of int64_t, one per column, in which GW_NULL means "not known". */
#ifndef GW_FORMAT_SCHEMA_H
#define GW_FORMAT_SCHEMA_H

#include <stdbool.h>

#include "base/number.h"
#include "format/enums.h"
#include "format/records.h"

typedef enum {
    GW_TYPE_INT32,
    GW_TYPE_INT64,
    GW_TYPE_BYTES,
    GW_TYPE_TIME,     /* a stamp, which the merge aligns */
    GW_TYPE_DURATION, /* nanoseconds that it leaves alone */
    GW_TYPE_TEXT,     /* a number in the file's strings */
    GW_TYPE_ENUM,
} gw_type;

/* What a .gwt subtracts from a value before storing it. The numbers are stored. */
typedef enum {
    GW_CODING_PLAIN,       /* nothing */
    GW_CODING_DELTA,       /* the column's last known value */
    GW_CODING_AFTER_END,   /* the row above's value in the next column */
    GW_CODING_AFTER_START, /* this row's value in the first column */
    GW_CODING_KEY,         /* nothing; later BY_KEY columns depend on it */
    GW_CODING_BY_KEY,      /* the value in the last row with the same key */
    GW_CODING_MERGED,      /* not stored: the merge fills it in */
} gw_coding;

#define GW_KIND_CONSTANT(constant, ...) constant,
typedef enum {
    GW_RECORD_KINDS(GW_KIND_CONSTANT) GW_KIND_COUNT
} gw_kind;

/* gw_kernel_row, gw_operation_row and so on. */
#define GW_ROW_FIELD(name, ...) int64_t name;
#define GW_ROW_STRUCT(constant, type, table, COLUMNS, help) \
    typedef struct {                                        \
        COLUMNS(GW_ROW_FIELD)                               \
    } gw_##type##_row;
GW_RECORD_KINDS(GW_ROW_STRUCT)

enum {
    GW_MAX_COLUMNS = 48,
    GW_HEARTBEAT_INTERVAL = 250000000, /* ns, at least; a trace changes files right after one */
};

/* The text of the note for each detaching of CUPTI. The report leaves it out. */
#define GW_DETACHED_NOTE "CUPTI was detached"

/* A column's position in its row. */
#define GW_COLUMN(row_type, field) (offsetof(row_type, field) / sizeof(int64_t))

typedef struct {
    const char *name;
    gw_type type;
    const gw_enum *values; /* for GW_TYPE_ENUM */
    gw_coding coding;
    const char *help;
} gw_column;

typedef struct {
    const char *name;
    const char *help;
    const gw_column *columns;
    size_t column_count;
} gw_schema;

extern const gw_schema gw_schemas[GW_KIND_COUNT];

/* The position of the column that orders the kind's rows, or -1 if it has no time. */
int gw_schema_time_column(gw_kind kind);

/* Whether the first column is `rank`: a run file then keeps the rows by rank, with an index. */
bool gw_schema_is_per_rank(gw_kind kind);

/* Sets every column of a row to GW_NULL. */
static inline void gw_row_clear(gw_kind kind, void *row)
{
    for (size_t i = 0, count = gw_schemas[kind].column_count; i < count; i++)
        ((int64_t *)row)[i] = GW_NULL;
}

#endif
