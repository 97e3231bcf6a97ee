/* Reports a piece of JSON in memory as tokens, through simdjson. It checks the structure and leaves
 * numbers as they were written, so `inf` and `NaN` are values like any other. */
#ifndef GW_MERGE_IMPORT_PYTORCH_JSON_H
#define GW_MERGE_IMPORT_PYTORCH_JSON_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    GW_JSON_MAX_DEPTH = 128,
    GW_JSON_PADDING = 128, /* bytes after a text that the parser may read */
};

/* null is not reported. */
typedef enum {
    GW_JSON_OBJECT,
    GW_JSON_ARRAY,
    GW_JSON_END, /* of either */
    GW_JSON_KEY,
    GW_JSON_VALUE, /* a string's content, or any other value as it was written */
} gw_json_token;

typedef enum {
    GW_JSON_GO_ON,
    GW_JSON_SKIP, /* the rest of the innermost open object or array, its end included */
    GW_JSON_STOP,
} gw_json_answer;

/* `text` is not terminated, and lasts for the call. */
typedef gw_json_answer gw_json_handler(void *context, gw_json_token token, const char *text,
                                       size_t length);

typedef enum {
    GW_JSON_WHOLE,
    GW_JSON_INVALID, /* the tokens before the fault were reported, or none at all */
    GW_JSON_STOPPED,
} gw_json_result;

typedef struct {
    gw_json_result result;
    /* An offset. After a whole value, that of the next token, or the text's length. After a fault
     * in an array, that of the first of its items that was not reported whole. */
    size_t reached;
    bool ran_out; /* the fault was at the text's last token, so more text might mend it */
} gw_json_outcome;

/* For one thread at a time. NULL when memory runs out. */
typedef struct gw_json_parser gw_json_parser;
gw_json_parser *gw_json_parser_new(void);
void gw_json_parser_free(gw_json_parser *parser);

/* Reads the object or array that begins `text`, which is terminated and padded. */
gw_json_outcome gw_json_parse(gw_json_parser *parser, const char *text, size_t length,
                              gw_json_handler *handler, void *context);

#ifdef __cplusplus
}
#endif

#endif
