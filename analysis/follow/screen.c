#include "analysis/follow/screen.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "analysis/report/phrase.h"
#include "base/text.h"

enum {
    NARROWEST = 40,
};

static struct winsize terminal_size(void)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_col && size.ws_row ? size : (struct winsize){.ws_row = 24, .ws_col = 80};
}

size_t gw_screen_width(void)
{
    const char *terminal = getenv("TERM");
    if (tcgetpgrp(STDOUT_FILENO) != getpgrp() || (terminal && strcmp(terminal, "dumb") == 0))
        return 0;
    int64_t width = gw_min(terminal_size().ws_col - 1, GW_PAGE_WIDTH);
    return width < NARROWEST ? 0 : (size_t)width;
}

static void erase(gw_screen *screen)
{
    size_t lines = 0;
    for (const char *at = screen->panel; at && *at; at++)
        lines += *at == '\n';
    if (lines && gw_screen_width())
        printf("\033[%zuA\r\033[J", lines);
    free(screen->panel);
    screen->panel = NULL;
}

void gw_screen_tell(gw_screen *screen, char *text)
{
    char date[32];
    strftime(date, sizeof date, "%F %T", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    gw_text_make_printable(text, false);
    erase(screen);
    printf("%s %s\n", date, text);
    free(text);
}

/* The cursor cannot go back to lines that have scrolled away. */
static void cut_to_height(char *panel)
{
    int lines = 1, height = terminal_size().ws_row;
    for (char *at = panel; *at; at++)
        if (*at == '\n' && ++lines >= height)
            at[1] = '\0';
}

void gw_screen_show(gw_screen *screen, char *panel)
{
    if (panel)
        cut_to_height(panel);
    if (panel && screen->panel && strcmp(panel, screen->panel) == 0) {
        free(panel);
        return;
    }
    erase(screen);
    screen->panel = panel;
    fputs(panel ? panel : "", stdout);
}

gw_status gw_screen_wait(int64_t time)
{
    struct pollfd out = {.fd = STDOUT_FILENO};
    if (fflush(stdout) == 0 && !ferror(stdout)) {
        if (poll(&out, 1, (int)(gw_max(0, time) / GW_MILLISECOND)) <= 0)
            return GW_OK;
        raise(SIGPIPE);
        errno = EPIPE;
    }
    return gw_fail("standard output: cannot write the report: %s", strerror(errno));
}
