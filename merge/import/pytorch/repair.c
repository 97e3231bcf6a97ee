#include "merge/import/pytorch/repair.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "merge/import/pytorch/json.h"

void gw_json_append(gw_json_text *to, const char *text, size_t length)
{
    to->items = gw_vector_grow(to->items, to->count + length + GW_JSON_PADDING, &to->capacity, 1);
    memcpy(to->items + to->count, text, length);
    to->count += length;
    to->items[to->count] = '\0';
}

const char *gw_json_after_key(const char *at, const char *end)
{
    if (at == end || *at != '"')
        return NULL;
    const char *first = ++at;
    while (at < end && (isalnum((unsigned char)*at) || *at == '_' || *at == ' '))
        at++;
    if (at == first || at == end || *at != '"')
        return NULL;
    at = gw_json_after_spaces(at + 1, end);
    return at < end && *at == ':' ? gw_json_after_spaces(at + 1, end) : NULL;
}

static bool starts_with(const char *at, const char *end, const char *prefix)
{
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

/* Whether the quote before `at` is followed by another of an event's keys, or by the event's end.
 */
static bool ends_name(const char *at, const char *end)
{
    static const char *const keys[] = {"\"pid\"", "\"tid\"", "\"ts\"",   "\"dur\"",
                                       "\"ph\"",  "\"cat\"", "\"args\"", "\"id\""};
    at = gw_json_after_spaces(at, end);
    if (at == end || (*at != ',' && *at != '}'))
        return false;
    const char *next = gw_json_after_spaces(at + 1, end);
    if (*at == '}')
        return next == end || *next == ']';
    for (size_t i = 0; i < GW_COUNT_OF(keys); i++)
        if (starts_with(next, end, keys[i]) && gw_json_after_key(next, end))
            return true;
    return false;
}

/* The event's own key, and not one among its arguments; or NULL. */
static const char *find_name_key(const char *text, const char *end)
{
    int depth = 0;
    bool in_string = false;
    for (const char *at = text; at < end; at += 1 + (*at == '\\' && at + 1 < end)) {
        if (!in_string && depth == 1 && starts_with(at, end, "\"name\""))
            return at;
        in_string ^= *at == '"';
        depth += in_string ? 0 : (*at == '{') - (*at == '}');
    }
    return NULL;
}

/* Sets the name's first byte and closing quote, or leaves both alone. */
static void find_name(const char *text, const char *end, const char **first, const char **last)
{
    const char *key = find_name_key(text, end);
    const char *value = key ? gw_json_after_key(key, end) : NULL;
    if (!value || value == end || *value != '"')
        return;
    for (const char *at = value + 1; at < end; at++)
        if (*at == '"' && ends_name(at + 1, end)) {
            *first = value + 1;
            *last = at;
            return;
        }
}

static void append_in_string(gw_json_text *to, char byte)
{
    char escape[sizeof "\\u0000"];
    if ((unsigned char)byte >= ' ' && byte != '"' && byte != '\\')
        gw_json_append(to, &byte, 1);
    else
        gw_json_append(to, escape, (size_t)sprintf(escape, "\\u%04x", (unsigned char)byte));
}

/* Whether a name was escaped by whoever wrote it, so that only its bytes can be at fault. */
static bool is_escaped(const char *at, const char *end)
{
    for (; at < end; at++)
        if (*at == '"' || (*at == '\\' && ++at == end))
            return false;
    return true;
}

/* The profiler leaves a value out where a text is empty, and a member where it has nothing to say.
 * Returns whether the colon, comma or brace at `at` has been dealt with. */
static bool mend_gap(gw_json_text *to, const char *at, const char *end)
{
    const char *next = gw_json_after_spaces(at + 1, end);
    if (next == end || !*next)
        return false;
    if (*at == ':' && strchr(",}", *next)) {
        gw_json_append(to, ":null", strlen(":null"));
        return true;
    }
    if (*at == '{' && *next == ',') {
        gw_json_append(to, "{\"\":null", strlen("{\"\":null"));
        return true;
    }
    return *at == ',' && strchr(",}]", *next);
}

void gw_json_append_repaired(gw_json_text *to, const char *text, size_t length, bool is_event)
{
    const char *end = text + length, *name = end, *name_end = end;
    if (is_event)
        find_name(text, end, &name, &name_end);
    if (is_escaped(name, name_end))
        name = name_end = end;
    size_t start = to->count;
    bool in_string = false;
    for (const char *at = text; at < end; at++) {
        bool is_control = (unsigned char)*at < ' ';
        if ((at >= name && at < name_end) || (in_string && is_control)) {
            append_in_string(to, *at);
        } else if (*at == '\\' && (!in_string || at + 1 == end || (unsigned char)at[1] < ' ')) {
            gw_json_append(to, "?", 1);
        } else if (*at == '\\') {
            gw_json_append(to, at++, 2);
        } else if (in_string || !strchr(":,{", *at) || !mend_gap(to, at, end)) {
            in_string ^= *at == '"';
            gw_json_append(to, is_control ? " " : at, 1);
        }
    }
    gw_json_append(to, "\"", in_string);
    gw_text_make_utf8(to->items + start);
}
