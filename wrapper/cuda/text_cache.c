#include "wrapper/cuda/text_cache.h"

#include <stdatomic.h>
#include <string.h>

#include "base/map.h"
#include "wrapper/core/recorder.h"

enum {
    SLOTS = 8192,
    NUMBER_MASK = (1 << 20) - 1,
};

/* A slot holds the top of a text's hash above its number plus one, so one load reads both. */
static _Atomic uint64_t slots[SLOTS];

int64_t gw_cached_text(const char *text)
{
    if (!text)
        return GW_NULL;
    uint64_t hash = gw_hash_bytes(text, strlen(text));
    uint64_t tag = hash & ~(uint64_t)NUMBER_MASK;
    _Atomic uint64_t *slot = &slots[hash % SLOTS];

    uint64_t found = atomic_load_explicit(slot, memory_order_acquire) ^ tag;
    if (found > 0 && found <= NUMBER_MASK)
        return (int64_t)found - 1;

    int64_t number = gw_record_text(text);
    if (number >= 0 && number < NUMBER_MASK)
        atomic_store_explicit(slot, tag | (uint64_t)(number + 1), memory_order_release);
    return number;
}
