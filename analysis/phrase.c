#include "analysis/phrase.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

size_t gw_text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += !continues_character(*text);
    return width;
}

/* Where the text's character number `count` begins, or its end. */
static const char *skip_characters(const char *text, size_t count)
{
    for (; *text && count > 0; count--)
        while (continues_character(*++text))
            continue;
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

    size_t length = gw_text_width(text);
    if (length <= width || width < 8)
        return text;
    /* The first template arguments tell instances apart; in a plain name, the end does. */
    size_t head = strchr(text, '<') ? width - 3 : (width - 3) / 2;
    char *cut = gw_format("%.*s...%s", (int)(skip_characters(text, head) - text), text,
                          skip_characters(text, length - (width - 3 - head)));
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
        const char *limit = skip_characters(line, width - gw_text_width(indent));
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
