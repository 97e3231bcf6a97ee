/* What --follow prints: a line for each change and, on a terminal, a panel below those lines that
 * is drawn anew. The terminal's modes are left alone, so nothing needs restoring. */
#ifndef GW_ANALYSIS_FOLLOW_SCREEN_H
#define GW_ANALYSIS_FOLLOW_SCREEN_H

#include "base/error.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start one as {0}. */
typedef struct {
    char *panel; /* as it is shown; or NULL */
} gw_screen;

/* The width of a panel; 0 if standard output is no terminal that can show one, or is shared with
 * other commands because this one runs in the background. */
size_t gw_screen_width(void);

/* Prints a text as one line, after the time. Takes over the text. */
void gw_screen_tell(gw_screen *screen, char *text);

/* Takes over the text, whose lines fit the width. NULL removes the panel. */
void gw_screen_show(gw_screen *screen, char *panel);

/* Flushes, and sleeps. If a pipe's reader goes, that ends the process as a write would. */
gw_status gw_screen_wait(int64_t time);

#endif
