/* Streams a JSON file, plain or gzipped, as tokens, in fixed memory. */
#ifndef GW_MERGE_IMPORT_JSON_H
#define GW_MERGE_IMPORT_JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
    GW_JSON_MAX_DEPTH = 128,
    GW_JSON_MAX_TOKEN = 8 << 20, /* bytes in a string, a number or a run of spaces */
};

/* true, false and null are not reported. */
typedef enum {
    GW_JSON_OBJECT,
    GW_JSON_ARRAY,
    GW_JSON_END, /* of either */
    GW_JSON_KEY,
    GW_JSON_VALUE, /* a string's content, or a number as it was written */
} gw_json_token;

typedef enum {
    GW_JSON_GO_ON,
    GW_JSON_SKIP, /* the rest of the innermost open object or array, its end included */
    GW_JSON_STOP, /* with gw_error_set() */
} gw_json_answer;

/* `text` is not terminated, and lasts for the call. */
typedef gw_json_answer gw_json_handler(void *context, gw_json_token token, const char *text,
                                       size_t length);

/* Whether the content begins like an object, or like an array of them. */
bool gw_json_begins(const char *path);

/* A file that ends early is no failure: it sets `cut`, and only its whole tokens are reported. */
gw_status gw_json_read(const char *path, gw_json_handler *handler, void *context, bool *cut);

#endif
