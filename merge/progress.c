#include "merge/progress.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/number.h"

#define CLEAR_LINE "\r\033[K"

static bool enabled;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const char *name;
    int64_t total, done;
    int percent;
} step;

void gw_progress_enable(void)
{
    enabled = isatty(STDERR_FILENO);
}

void gw_progress_step(const char *name, int64_t total)
{
    if (!enabled)
        return;
    step = (__typeof__(step)){.name = name, .total = total};
    fprintf(stderr, CLEAR_LINE "gpuwrap: %s", name);
}

void gw_progress_add(int64_t done)
{
    if (!enabled || !step.total)
        return;
    pthread_mutex_lock(&lock);
    step.done = gw_min(step.done + done, step.total);
    int percent = (int)(100 * step.done / step.total);
    if (percent > step.percent)
        fprintf(stderr, CLEAR_LINE "gpuwrap: %s, %d%%", step.name, percent);
    step.percent = percent;
    pthread_mutex_unlock(&lock);
}

void gw_progress_clear(void)
{
    if (enabled)
        fputs(CLEAR_LINE, stderr);
}
