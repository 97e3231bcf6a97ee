#include "wrapper/core/texts.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/strings.h"
#include "format/gwt.h"

/* Names such as "step 1234" never stop coming, so those of the program have a budget. */
enum {
    NAMES_BUDGET = 16 << 20,
    OWN_BUDGET = NAMES_BUDGET + (1 << 20),
    COST_OF_A_TEXT = 64, /* beyond its bytes */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gw_strings pool;
static size_t spent;
static gw_map printed;
static _Atomic int64_t own_rank = GW_NULL;

void gw_texts_lock(void)
{
    pthread_mutex_lock(&lock);
}

void gw_texts_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* GW_NULL if the text is new and beyond the budget. */
static int64_t number_of(const char *text, size_t budget)
{
    size_t length = strnlen(text, GW_GWT_MAX_TEXT);
    gw_texts_lock();
    size_t count = pool.count;
    int64_t number = spent < budget ? gw_strings_add(&pool, text, length)
                                    : gw_map_get(&pool.numbers, gw_hash_bytes(text, length));
    if (pool.count > count)
        spent += length + COST_OF_A_TEXT;
    gw_texts_unlock();
    return number;
}

int64_t gw_record_text(const char *text)
{
    if (!text)
        return GW_NULL;
    int saved = errno;
    int64_t number = number_of(text, NAMES_BUDGET);
    if (number == GW_NULL)
        number = number_of("(name not kept: too many different ones)", SIZE_MAX);
    errno = saved;
    return number;
}

size_t gw_texts_get(int64_t first, char **texts, size_t most)
{
    size_t count = 0;
    gw_texts_lock();
    for (; count < most && first >= 0 && (size_t)first + count < pool.count; count++)
        texts[count] = pool.texts[(size_t)first + count];
    gw_texts_unlock();
    return count;
}

const char *gw_text_of(int64_t number)
{
    char *text;
    return gw_texts_get(number, &text, 1) ? text : "?";
}

void gw_texts_set_rank(int64_t rank)
{
    own_rank = rank;
}

void gw_record_setting(const char *name, const char *value)
{
    int64_t name_number = gw_record_text(name), value_number = gw_record_text(value);
    gw_setting_row *row = gw_record_begin(GW_SETTINGS);
    if (!row)
        return;
    row->name = name_number;
    row->value = value_number;
    gw_record_commit();
}

static void print_once(int64_t number, const char *text)
{
    gw_texts_lock();
    bool is_new = gw_map_get(&printed, (uint64_t)number) == GW_NULL &&
                  gw_map_put(&printed, (uint64_t)number, 1);
    gw_texts_unlock();
    int64_t rank = own_rank;
    if (is_new && rank == GW_NULL)
        gw_log("%s", text);
    else if (is_new)
        gw_log("rank %" PRId64 ": %s", rank, text);
}

void gw_record_note(gw_note_kind kind, int64_t count, const char *format, ...)
{
    int saved = errno;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    int64_t number = number_of(text, OWN_BUDGET);
    if (kind != GW_NOTE_INFO)
        print_once(number, text);
    gw_note_row *row = gw_record_begin(GW_NOTES);
    if (row) {
        *row = (gw_note_row){GW_NULL, GW_NULL, gw_now(), kind, number, count};
        gw_record_commit();
    }
    errno = saved;
}
