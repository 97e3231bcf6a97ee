#include "wrapper/core/texts.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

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
static atomic_bool has_overflowed;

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
    if (number == GW_NULL) {
        number = number_of("(name not kept: too many different ones)", SIZE_MAX);
        has_overflowed = true;
    }
    errno = saved;
    return number;
}

bool gw_texts_have_overflowed(void)
{
    return has_overflowed;
}

int64_t gw_texts_add_own(const char *text)
{
    return number_of(text, OWN_BUDGET);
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
