/* Hands a trace's JSON to the parser piece by piece, so that memory stays fixed and an event that
 * is not valid JSON costs only itself.
 *
 *     {"schemaVersion": 1, "traceEvents": [ {...}, {...}, {...}, {...} ], "traceName": "x"}
 *     |--------------- head ---------------|--- batch ---|--- batch ---|------ tail ------|
 *
 * The handler gets the head and the tail as objects, in which "traceEvents" is empty, and each
 * batch as an array. A bare array of events has only batches. */
#ifndef GW_MERGE_IMPORT_PYTORCH_PIECES_H
#define GW_MERGE_IMPORT_PYTORCH_PIECES_H

#include <stdint.h>

#include "base/error.h"
#include "merge/import/pytorch/json.h"

enum {
    GW_JSON_MAX_PIECE = 16 << 20 /* bytes in an event, in the head or in the tail */
};

typedef struct {
    gw_json_handler *token; /* it stops with gw_error_set() */
    /* After a fault, which leaves objects open: forgets them. Returns false if enough was seen of
     * the event in hand to know that it is of no use. */
    bool (*abandon)(void *context);
    const char *const *header_keys; /* with their quotes, and then NULL; where to read on after a
                                       fault in the head or the tail */
    void *context;
} gw_json_reader;

typedef struct {
    bool cut;            /* the text ends early */
    bool damaged_header; /* the head or the tail is not valid */
    int64_t skipped;     /* events that could not be read */
    int64_t lost;        /* those of them that may have been of use */
} gw_json_faults;

/* Reads the file at `path`, plain or compressed, which messages call `name`. */
gw_status gw_json_read_trace(const char *path, const char *name, const gw_json_reader *reader,
                             gw_json_faults *faults);

#endif
