#include "analysis/report/phrase.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/policy.h"
#include "base/number.h"
#include "base/rank_list.h"
#include "base/text.h"

void gw_draft_open(gw_draft *draft)
{
    draft->out = open_memstream(&draft->text, &draft->size);
    if (!draft->out)
        gw_out_of_memory();
}

char *gw_draft_close(gw_draft *draft)
{
    if (fclose(draft->out) != 0 || !draft->text)
        gw_out_of_memory();
    return draft->text;
}

/* The blocks of Unicode that take two columns of a terminal, or none. wcwidth() would need a
 * locale, and make stored texts depend on it. */
static const struct {
    unsigned first, last, width;
} unusual_widths[] = {
    {0x300, 0x36f, 0},     {0x1100, 0x115f, 2}, {0x200b, 0x200f, 0},   {0x2e80, 0xa4cf, 2},
    {0xa960, 0xa97f, 2},   {0xac00, 0xd7a3, 2}, {0xf900, 0xfaff, 2},   {0xfe10, 0xfe6f, 2},
    {0xff00, 0xff60, 2},   {0xffe0, 0xffe6, 2}, {0x16fe0, 0x1b2ff, 2}, {0x1f000, 0x1faff, 2},
    {0x20000, 0x3ffff, 2},
};

/* Moves past a character, or a stray byte, and returns its width. */
static size_t pass_character(const char **text)
{
    const unsigned char *bytes = (const unsigned char *)*text;
    size_t length = gw_text_character_length(*text);
    *text += length ? length : 1;
    if (length < 2)
        return 1;
    unsigned point = bytes[0] & (0xffU >> (length + 1));
    for (size_t i = 1; i < length; i++)
        point = point << 6 | (bytes[i] & 0x3fU);
    for (size_t i = 0; i < GW_COUNT_OF(unusual_widths); i++)
        if (point >= unusual_widths[i].first && point <= unusual_widths[i].last)
            return unusual_widths[i].width;
    return 1;
}

size_t gw_text_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += pass_character(&text);
    return width;
}

/* The end of the longest beginning that fits `width`. */
static const char *skip_columns(const char *text, size_t width)
{
    size_t used = 0;
    for (const char *next = text; *next && (used += pass_character(&next)) <= width;)
        text = next;
    return text;
}

/* The longest ending that fits `width`. */
static const char *last_columns(const char *text, size_t width)
{
    for (size_t left = gw_text_width(text); left > width;)
        left -= pass_character(&text);
    return text;
}

/* Drops every `name::`, and `(anonymous namespace)::`. */
static void drop_namespaces(char *name)
{
    static const char anonymous[] = "(anonymous namespace)";
    size_t extra = sizeof anonymous - 1;
    for (char *end = name; (end = strstr(end, "::"));) {
        char *start = end;
        if ((size_t)(end - name) >= extra && memcmp(end - extra, anonymous, extra) == 0)
            start -= extra;
        while (start > name && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
            start--;
        if (start < end)
            memmove(start, end + 2, strlen(end + 2) + 1);
        end = start < end ? start : end + 2;
    }
}

/* Cuts a parameter list, which unlike a remark in brackets follows the name with no space. */
static void drop_parameters(char *name)
{
    size_t length = strlen(name);
    int depth = 0;
    for (size_t at = length; length > 0 && name[length - 1] == ')' && at-- > 1;) {
        depth += (name[at] == ')') - (name[at] == '(');
        if (depth == 0) {
            if (name[at - 1] != ' ')
                name[at] = '\0';
            return;
        }
    }
}

/* Empties the template argument lists that lie `level` deep. */
static void drop_templates(char *name, int level)
{
    int depth = 0;
    char *to = name;
    for (const char *from = name; *from; from++) {
        depth -= *from == '>' && depth > 0;
        if (depth < level)
            *to++ = *from;
        depth += *from == '<';
    }
    *to = '\0';
}

char *gw_short_name(const char *name, size_t width)
{
    char *text = gw_copy_text(strncmp(name, "void ", 5) == 0 && name[5] ? name + 5 : name);
    gw_text_make_printable(text, false);
    drop_parameters(text);
    if (gw_text_width(text) > width || strstr(text, "(anonymous namespace)"))
        drop_namespaces(text);
    for (int level = 3; level > 1 && gw_text_width(text) > width; level--)
        drop_templates(text, level);

    if (gw_text_width(text) <= width || width < 8)
        return text;
    /* The first template arguments tell instances apart; in a plain name, the end does. */
    size_t head = strchr(text, '<') ? width - 3 : (width - 3) / 2;
    char *cut = gw_format("%.*s...%s", (int)(skip_columns(text, head) - text), text,
                          last_columns(text, width - 3 - head));
    free(text);
    return cut;
}

char *gw_short_ranks(const char *list, size_t width)
{
    const char *at = list, *kept = list;
    int64_t first, last, more = 0;
    while (gw_rank_list_next(&at, &first, &last)) {
        if (kept == list || (size_t)(at - list) <= width)
            kept = at;
        else
            more += last - first + 1;
    }
    if (more == 0)
        return gw_copy_text(list);
    int length = (int)(kept - list) - (kept[-1] == ',');
    return gw_format("%.*s and %" PRId64 " more", length, list, more);
}

char *gw_fold_ranks(const int64_t *ranks, size_t count)
{
    char *list = gw_rank_list_fold(ranks, count);
    if (!list)
        gw_out_of_memory();
    return list;
}

void gw_print_wrapped(FILE *out, const char *text, const char *first, const char *rest,
                      size_t width)
{
    char *safe = gw_copy_text(text);
    gw_text_make_printable(safe, true);
    for (const char *line = safe, *indent = first; *line; indent = rest) {
        const char *limit = skip_columns(line, width - gw_text_width(indent));
        const char *end = line + strcspn(line, "\n");
        if (end > limit) {
            const char *space = memrchr(line, ' ', (size_t)(limit - line) + 1);
            end = space && space > line ? space : limit;
        }
        fprintf(out, "%s%.*s\n", indent, (int)(end - line), line);
        line = end + (*end == ' ' || *end == '\n');
    }
    free(safe);
}

gw_shown gw_show_gain(double speedup)
{
    gw_shown shown;
    if (speedup >= gw_policy.largest_speedup)
        snprintf(shown.text, sizeof shown.text, ">%.0fx", gw_policy.largest_speedup);
    else
        snprintf(shown.text, sizeof shown.text, "%.2fx", speedup);
    return shown;
}
