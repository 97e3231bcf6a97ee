#include "base/text.h"

#include <string.h>

size_t gw_text_character_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return bytes[0] != 0;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return 0;

    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    unsigned point = bytes[0] & (0xffU >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3fU);
    }
    bool overlong = (length == 3 && point < 0x800) || (length == 4 && point < 0x10000);
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return overlong || surrogate || point > 0x10ffff ? 0 : length;
}

void gw_text_make_utf8(char *text)
{
    while (*text) {
        size_t length = gw_text_character_length(text);
        if (length == 0)
            *text++ = '?';
        text += length;
    }
}

/* U+202A to U+202E and U+2066 to U+2069. */
static bool reorders_text(const unsigned char *at)
{
    return at[0] == 0xe2 && ((at[1] == 0x80 && at[2] >= 0xaa && at[2] <= 0xae) ||
                             (at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9));
}

void gw_text_make_printable(char *text, bool keep_newlines)
{
    gw_text_make_utf8(text);
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        if ((*at < 0x20 && !(keep_newlines && *at == '\n')) || *at == 0x7f)
            *at = '?';
        else if (at[0] == 0xc2 && at[1] < 0xa0)
            memset(at, '?', 2);
        else if (reorders_text(at))
            memset(at, '?', 3);
    }
}

const char *gw_text_shell_word(const char *text, char *word, size_t size)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+/=:,@%";
    if (*text && !text[strspn(text, plain)])
        return text;
    char *end = stpcpy(word, "'");
    for (; *text && (size_t)(end - word) + GW_SHELL_WORD_SIZE(1) - 1 <= size; text++)
        end = stpcpy(end, *text == '\'' ? "'\\''" : (char[]){*text, '\0'});
    stpcpy(end, "'");
    return word;
}
