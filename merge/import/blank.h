/* Spares the JSON parser the members that nobody reads, which are over half of a trace. Pure. */
#ifndef GW_MERGE_IMPORT_BLANK_H
#define GW_MERGE_IMPORT_BLANK_H

enum {
    GW_BLANK_PADDING = 8 /* bytes that may be read from the text's terminator on */
};

/* `text` is terminated, and follows a token. Where it goes on with members of an object, overwrites
 * all from the first one's value to the last one's with one string of the same length:
 *
 *     , "ts": 12, "args": {"n": [1, 2]}}    becomes    , "ts": "                      "}
 *
 * It stops before a member that is not whole and plainly valid, or that has more than `levels` of
 * nesting. So the parser still finds every fault, in the same state and at the same offset. */
void gw_blank_members(char *text, int levels);

#endif
