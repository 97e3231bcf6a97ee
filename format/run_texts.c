#include "format/run_texts.h"

#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "base/log.h"
#include "base/text.h"

#define CHECKSUM "crc32"

/* Of the reading thread's CPU time. Far more than a sound column takes. */
enum {
    LEAST_SECONDS = 1,
    TEXTS_PER_SECOND = 10000,
};

static int64_t checksum_of(size_t count, char *const *texts)
{
    uLong sum = 0;
    for (size_t i = 0; i < count; i++) {
        const char *text = texts[i] ? texts[i] : "";
        sum = crc32(sum, (const Bytef *)text, (uInt)strlen(text) + 1);
    }
    return (int64_t)sum;
}

bool gw_run_write_texts(hid_t column, size_t count, char *const *texts)
{
    return gw_h5_set_integer(column, CHECKSUM, checksum_of(count, texts)) &&
           (!count ||
            H5Dwrite(column, gw_h5_text_type(), H5S_ALL, H5S_ALL, H5P_DEFAULT, texts) >= 0);
}

static char *_Atomic last_words;

static void give_up(int number)
{
    (void)number;
    gw_log("%s", last_words);
    _exit(GW_FAILED);
}

/* Over a damaged heap of texts, which has no checksum, HDF5 can loop for ever or crash. */
static bool read_in_time(hid_t column, size_t count, char **stored)
{
    static const int signals[] = {SIGVTALRM, SIGSEGV, SIGBUS};
    struct sigaction before[GW_COUNT_OF(signals)];
    for (size_t i = 0; i < GW_COUNT_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = give_up}, &before[i]);
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGVTALRM};
    bool has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0;
    time_t seconds = LEAST_SECONDS + (time_t)(count / TEXTS_PER_SECOND);
    if (has_timer)
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, NULL);
    bool read = H5Dread(column, gw_h5_text_type(), H5S_ALL, H5S_ALL, H5P_DEFAULT, stored) >= 0;
    if (has_timer)
        timer_delete(timer);
    for (size_t i = 0; i < GW_COUNT_OF(signals); i++)
        sigaction(signals[i], &before[i], NULL);
    return read;
}

bool gw_run_read_texts(const gw_run *run, const char *group, const char *name, hid_t column,
                       size_t count, char **texts)
{
    gw_run_fail_read(run, group, name);
    last_words = gw_copy_text(gw_error_message());
    char **stored = gw_allocate(count, sizeof *stored);
    bool read = read_in_time(column, count, stored);
    free(last_words);
    /* Files of the first release have none. */
    bool sound = read && (H5Aexists(column, CHECKSUM) == 0 ||
                          gw_h5_get_integer(column, CHECKSUM) == checksum_of(count, stored));
    for (size_t i = 0; read && i < count; i++) {
        if (sound) {
            texts[i] = gw_copy_text(stored[i] ? stored[i] : "");
            gw_text_make_utf8(texts[i]);
        }
        H5free_memory(stored[i]);
    }
    free(stored);
    return sound;
}
