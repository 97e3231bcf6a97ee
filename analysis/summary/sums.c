#include "analysis/summary/sums.h"

#include <string.h>

#include "base/search.h"

static int compare_words(const int64_t *a, const int64_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return gw_compare(a[i], b[i]);
    return 0;
}

static size_t number_row(gw_sums *sums, const int64_t *row)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < sums->layout.key; i++)
        hash = gw_hash_mix(hash, (uint64_t)row[i]);
    return gw_map_number(&sums->index, hash);
}

void gw_add_words(int64_t *sums, const int64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] = words[i] == GW_NULL ? sums[i] : gw_known_or(sums[i], 0) + words[i];
}

void gw_sums_add(gw_sums *sums, const void *words)
{
    const gw_sums_layout *layout = &sums->layout;
    const int64_t *row = words;
    size_t count = gw_sums_count(sums);
    for (size_t known = sums->index.count; known < count; known++)
        number_row(sums, sums->words.items + known * layout->best);
    size_t at = number_row(sums, row);
    if (at >= count) {
        for (size_t i = 0; i < layout->best; i++)
            gw_push(&sums->words, row[i]);
        return;
    }
    int64_t *kept = sums->words.items + at * layout->best;
    gw_add_words(kept + layout->key, row + layout->key, layout->sum - layout->key);
    size_t rest = layout->best - layout->sum;
    if (compare_words(row + layout->sum, kept + layout->sum, rest) > 0)
        memcpy(kept + layout->sum, row + layout->sum, rest * sizeof *row);
}

static int compare_keys(const void *left, const void *right, void *layout)
{
    return compare_words(left, right, ((const gw_sums_layout *)layout)->key);
}

void gw_sums_sort(gw_sums *sums)
{
    gw_map_free(&sums->index);
    if (sums->words.items)
        qsort_r(sums->words.items, gw_sums_count(sums), sums->layout.best * sizeof(int64_t),
                compare_keys, &sums->layout);
}

const void *gw_sums_seek(const gw_sums *sums, const void *key, size_t words)
{
    const int64_t *rows = sums->words.items;
    size_t width = sums->layout.best;
    if (!rows)
        return NULL;
    return rows + width * GW_SKIP_WHILE(i, 0, gw_sums_count(sums),
                                        compare_words(rows + i * width, key, words) < 0);
}

void gw_sums_free(gw_sums *sums)
{
    free(sums->words.items);
    gw_map_free(&sums->index);
    *sums = (gw_sums){.layout = sums->layout};
}
