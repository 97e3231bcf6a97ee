#include "merge/numbering.h"

#include "base/memory.h"

enum {
    /* Kernels' names may differ only in their digits too, but do not keep rising. */
    FEWEST_RISES = 32,
    MOST_PATTERNS = 1 << 16,
};

static bool keeps_rising(gw_numbering *numbering, uint64_t pattern, int64_t number)
{
    int64_t rises = gw_map_get(&numbering->rises, pattern);
    if (rises >= FEWEST_RISES || (rises == GW_NULL && numbering->rises.count >= MOST_PATTERNS))
        return rises != GW_NULL;
    bool has_risen = rises != GW_NULL && number > gw_map_get(&numbering->numbers, pattern);
    gw_map_set(&numbering->rises, pattern, has_risen ? rises + 1 : 0);
    gw_map_set(&numbering->numbers, pattern, number);
    return false;
}

bool gw_are_numbered(gw_numbering *numbering, const char *texts, size_t count)
{
    gw_map seen = {0};
    bool all = true;
    for (const char *at = texts; count-- > 0; at++) {
        uint64_t pattern = 0, number = 0;
        for (; *at; at++)
            if (*at >= '0' && *at <= '9')
                number = 10 * number + (uint64_t)(*at - '0');
            else
                pattern = gw_hash_mix(pattern, (uint8_t)*at);
        size_t known = seen.count;
        if (gw_map_number(&seen, pattern) == known)
            all &= keeps_rising(numbering, pattern, (int64_t)(number & INT64_MAX));
    }
    gw_map_free(&seen);
    return all;
}

void gw_numbering_free(gw_numbering *numbering)
{
    gw_map_free(&numbering->rises);
    gw_map_free(&numbering->numbers);
}
