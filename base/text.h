/* Users' text: kernel, range, host and file names, which may hold any byte. */
#ifndef GW_BASE_TEXT_H
#define GW_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* The length of the well-formed UTF-8 character that starts the NUL-terminated `text`, or 0. */
size_t gw_text_character_length(const char *text);

/* Replaces each byte that is not part of well-formed UTF-8 with '?'. */
void gw_text_make_utf8(char *text);

/* The same, and also replaces the control characters that a terminal would obey. */
void gw_text_make_printable(char *text, bool keep_newlines);

/* `text` as one word of a shell's command line: itself, or else `word`, in which it is quoted. It
 * is cut short unless `size` is GW_SHELL_WORD_SIZE() of its length. */
const char *gw_text_shell_word(const char *text, char *word, size_t size);
#define GW_SHELL_WORD_SIZE(length) (4 * (length) + 3)

#endif
