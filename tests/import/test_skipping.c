/* Skipping must not change what is said of a file. The truth is a reading that skips nothing, in
 * which the JSON library sees every byte. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "config.h"
#include "merge/import/blank.h"
#include "merge/import/json.h"
#include "tests/base/unit.h"

enum {
    CHUNK = 256 << 10 /* in which a file is read */
};

static const char sample[] =
    "[{\"a\": \"skip\", \"b\":-10.5e+3,\"\":\r\n\t[0, [], {}, true ,false, null, \"\\\"\\\\\\n\"],"
    " \"c\" : {\"d\": {\"e\": 0.1E2}, \"f\": \"\xc3\xa9}\"}, \"g\": \"\\u00e9\", \"h\": 12},"
    " [\"skip\", \"i\", 2], {\"j\": \"skip\", \"k\": 7}, \"last\"]";

static char path[] = "skipping-XXXXXX";

typedef struct {
    bool skips, saw_last;
} listener;

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && memcmp(text, word, length) == 0;
}

static gw_json_answer on_token(void *context, gw_json_token token, const char *text, size_t length)
{
    listener *heard = context;
    (void)token;
    heard->saw_last |= is_word(text, length, "last");
    return heard->skips && is_word(text, length, "skip") ? GW_JSON_SKIP : GW_JSON_GO_ON;
}

static char *outcome(bool skips)
{
    listener heard = {.skips = skips};
    bool cut = false;
    if (gw_json_read(path, on_token, &heard, &cut) != GW_OK)
        return gw_copy_text(gw_error_message());
    return gw_copy_text(cut ? "cut" : heard.saw_last ? "whole" : "whole, without its last value");
}

/* `expected` is a part of the outcome. */
static void compare(int indent, const char *text, size_t length, const char *expected)
{
#ifndef HAVE_YAJL
    puts("built without yajl");
    skip();
#endif
    unlink(path); /* some file systems flush a file that is truncated and written again */
    FILE *out = fopen(path, "wx");
    fprintf(out, "%*s", indent, "");
    assert_int_equal(fwrite(text, 1, length, out), length);
    fclose(out);
    char *truth = outcome(false), *found = outcome(true);
    if (strcmp(found, truth) != 0 || !strstr(found, expected))
        fail_msg("%.*s\ngives \"%s\", and \"%s\" unskipped", (int)length, text, found, truth);
    free(truth);
    free(found);
}

static void blanks_up_to_what_is_in_doubt(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {", 'a': 1, 'b': {'c': [2]} }, 3", ", 'a': '                ' }, 3"},
        {"'a': true, 'b': 12", "'a': '  ', 'b': 12"},
        {"'a': 10, 'b': [[[1]]]}", "'a': '', 'b': [[[1]]]}"},
        {"'a': 1}", "'a': 1}"},
        {", 'a', 'b']", ", 'a', 'b']"},
    };
    for (size_t i = 0; i < GW_COUNT_OF(cases); i++) {
        char *text = gw_allocate(strlen(cases[i][0]) + GW_BLANK_PADDING, 1);
        memcpy(text, cases[i][0], strlen(cases[i][0]) + 1);
        for (char *quote; (quote = strchr(text, '\''));)
            *quote = '"';
        gw_blank_members(text, 2);
        for (char *quote; (quote = strchr(text, '"'));)
            *quote = '\'';
        assert_string_equal(text, cases[i][1]);
        free(text);
    }
}

static void any_byte_changed_or_lost(void **state)
{
    (void)state;
    static const char bytes[] = "\"\\{}[]:, \n\f\x01\xff"
                                "01.eE-+tux/"; /* and the NUL */
    size_t length = strlen(sample);
    compare(0, sample, length, "whole");
    for (size_t at = 0; at < length; at++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof sample);
        for (size_t i = 0; i < sizeof bytes; i++) {
            text[at] = bytes[i];
            compare(0, text, length, "");
        }
        memmove(text + at, text + at + 1, length - at);
        compare(0, text, length - 1, "");
    }
}

static void any_end_of_file_or_chunk(void **state)
{
    (void)state;
    for (size_t at = 0; at < strlen(sample); at++) {
        compare(0, sample, at, "cut");
        compare(CHUNK - (int)at, sample, strlen(sample), "whole");
    }
}

static void nesting_at_its_limit(void **state)
{
    (void)state;
    char opening[GW_JSON_MAX_DEPTH], closing[GW_JSON_MAX_DEPTH];
    memset(opening, '[', sizeof opening);
    memset(closing, ']', sizeof closing);
    for (int levels = GW_JSON_MAX_DEPTH - 1; levels <= GW_JSON_MAX_DEPTH; levels++) {
        char *text =
            gw_format("{\"a\": \"skip\", \"b\": %.*s%.*s}", levels, opening, levels, closing);
        compare(0, text, strlen(text), levels < GW_JSON_MAX_DEPTH ? "whole" : "deeper than");
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blanks_up_to_what_is_in_doubt),
        cmocka_unit_test(any_byte_changed_or_lost),
        cmocka_unit_test(any_end_of_file_or_chunk),
        cmocka_unit_test(nesting_at_its_limit),
    };
    close(mkstemp(path));
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failed;
}
