#include "base/strings.h"

#include <stdlib.h>
#include <string.h>

static int64_t append(gw_strings *pool, uint64_t key, const char *text, size_t length)
{
    if (pool->count == pool->capacity) {
        size_t capacity = pool->capacity * 2 + 16;
        char **texts = realloc(pool->texts, capacity * sizeof *texts);
        if (!texts)
            return GW_NULL;
        pool->texts = texts;
        pool->capacity = capacity;
    }
    char *copy = strndup(text, length);
    if (!copy || !gw_map_put(&pool->numbers, key, (int64_t)pool->count)) {
        free(copy);
        return GW_NULL;
    }
    pool->texts[pool->count] = copy;
    return (int64_t)pool->count++;
}

int64_t gw_strings_add(gw_strings *pool, const char *text, size_t length)
{
    length = strnlen(text, length);
    /* Texts whose hashes collide take the following keys. */
    for (uint64_t key = gw_hash_bytes(text, length);; key++) {
        int64_t number = gw_map_get(&pool->numbers, key);
        if (number == GW_NULL)
            return append(pool, key, text, length);
        if (strncmp(pool->texts[number], text, length) == 0 && !pool->texts[number][length])
            return number;
    }
}

const char *gw_strings_text(const gw_strings *pool, int64_t number)
{
    return number >= 0 && (uint64_t)number < pool->count ? pool->texts[number] : NULL;
}

void gw_strings_free(gw_strings *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        free(pool->texts[i]);
    free(pool->texts);
    gw_map_free(&pool->numbers);
    *pool = (gw_strings){0};
}
