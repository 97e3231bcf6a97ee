/* A scratch file that holds what was read from a trace until the whole job is known: a sequence of
 * tagged items. Failures are kept, and reported by gw_spill_close(). */
#ifndef GW_MERGE_IMPORT_SPILL_H
#define GW_MERGE_IMPORT_SPILL_H

#include <stdio.h>

#include "base/error.h"
#include "base/vector.h"
#include "format/schema.h"

/* A tag is a gw_kind, for a row (GW_OPERATIONS are MPI's), or one of these. */
enum {
    GW_SPILL_TEXT = GW_KIND_COUNT, /* the next text of the pool, terminated */
    GW_SPILL_GROUP,                /* a gw_collective from pg_config */
    GW_SPILL_OPERATION,            /* a gw_linked_operation */
    GW_SPILL_TRACED_CALL,          /* a gw_traced_call */
};

typedef struct {
    const char *path;
    FILE *file;
    char *buffer;
    int error;
    GW_VEC(int64_t) item;
} gw_spill;

/* `create` makes a new file; otherwise it is read from its start. */
gw_status gw_spill_open(gw_spill *spill, const char *path, bool create);

void gw_spill_put(gw_spill *spill, int tag, const void *item, size_t size);
void gw_spill_put_row(gw_spill *spill, gw_kind kind, const void *row);

/* Turns to reading from the start. Once the end is reached, items may be put again. */
void gw_spill_rewind(gw_spill *spill);

/* The next item, valid until the next call; NULL at the end. */
void *gw_spill_next(gw_spill *spill, int *tag);

gw_status gw_spill_close(gw_spill *spill);

#endif
