/* Each after_*() returns the end of what it is named for, or NULL if that does not stand there.
 * None accepts a NUL, so none runs past the text. */
#include "merge/import/blank.h"

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static char *after_value(char *at, int levels);

static char *after_spaces(char *at)
{
    while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
        at++;
    return at;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static char *after_digits(char *at)
{
    if (!is_digit(*at))
        return NULL;
    while (is_digit(*at))
        at++;
    return at;
}

static char *after_number(char *at)
{
    at += *at == '-';
    at = *at == '0' ? at + 1 : after_digits(at);
    if (at && *at == '.')
        at = after_digits(at + 1);
    if (at && (*at == 'e' || *at == 'E'))
        at = after_digits(at + 1 + (at[1] == '-' || at[1] == '+'));
    return at;
}

/* At the first quote, backslash or control character. Eight bytes at a time: subtracting n from
 * each sets the top bit of the first that is below n. */
static inline char *after_plain_characters(char *at)
{
    _Static_assert(sizeof(uint64_t) <= GW_BLANK_PADDING, "a word may begin at the terminator");
    const uint64_t ones = UINT64_MAX / 255;
    for (uint64_t word;; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word);
        uint64_t found =
            ((word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones)) &
            ~word & ones << 7;
        if (found)
            return at + __builtin_ctzll(found) / 8;
    }
}

/* One with a \u escape is left to the parser. */
static inline char *after_string(char *at)
{
    if (*at != '"')
        return NULL;
    for (at = after_plain_characters(at + 1); *at != '"'; at = after_plain_characters(at + 2))
        if (*at != '\\' || !at[1] || !strchr("\"\\/bfnrt", at[1]))
            return NULL;
    return at + 1;
}

static char *after_word(char *at, const char *word)
{
    return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

/* With its colon, and the spaces around both. */
static char *after_key(char *at)
{
    at = after_string(after_spaces(at));
    if (!at)
        return NULL;
    at = after_spaces(at);
    return *at == ':' ? after_spaces(at + 1) : NULL;
}

static char *after_container(char *at, int levels)
{
    char closer = *at == '{' ? '}' : ']';
    char *inside = after_spaces(at + 1);
    if (*inside == closer)
        return inside + 1;
    do {
        at = closer == '}' ? after_key(at + 1) : after_spaces(at + 1);
        at = at ? after_value(at, levels) : NULL;
        if (!at)
            return NULL;
        at = after_spaces(at);
    } while (*at == ',');
    return *at == closer ? at + 1 : NULL;
}

static char *after_value(char *at, int levels)
{
    if (*at == '"')
        return after_string(at);
    if (*at == '{' || *at == '[')
        return levels > 0 ? after_container(at, levels - 1) : NULL;
    if (*at == 't' || *at == 'f' || *at == 'n')
        return after_word(at, *at == 't' ? "true" : *at == 'f' ? "false" : "null");
    return after_number(at);
}

void gw_blank_members(char *text, int levels)
{
    text = after_spaces(text);
    char *first = after_key(text + (*text == ','));
    char *last = first;
    for (char *value = first; value;) {
        char *end = after_value(value, levels);
        /* Only what follows a number shows that it is whole. */
        char *next = end ? after_spaces(end) : NULL;
        if (!next || (*next != ',' && *next != '}'))
            break;
        last = end;
        value = *next == ',' ? after_key(next + 1) : NULL;
    }
    if (first && last - first >= 2) {
        memset(first, ' ', (size_t)(last - first));
        first[0] = last[-1] = '"';
    }
}
