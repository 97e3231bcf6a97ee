/* Rows of whole numbers that are added up by key. The order of adding makes no difference, so any
 * number of threads and processes give the same result.
 *
 * A row is a struct of int64_t in three parts, any of which may be empty:
 *   key    tells rows apart
 *   sum    is added up; GW_NULL counts as nothing
 *   best   is taken whole from the row in which it is the greatest, compared word by word */
#ifndef GW_ANALYSIS_SUMMARY_SUMS_H
#define GW_ANALYSIS_SUMMARY_SUMS_H

#include "analysis/statistics.h"

/* Where the three parts end, in words. */
typedef struct {
    size_t key, sum, best;
} gw_sums_layout;

#define GW_SUMS_LAYOUT(type)                                                           \
    {                                                                                  \
        offsetof(type, sum) / sizeof(int64_t), offsetof(type, best) / sizeof(int64_t), \
            sizeof(type) / sizeof(int64_t)                                             \
    }

/* Start one as {.layout = ...}. */
typedef struct {
    gw_sums_layout layout;
    gw_numbers words;
    gw_map index; /* by a hash of the key; built when it is needed */
} gw_sums;

/* Adds word by word, as the `sum` of a row is. */
void gw_add_words(int64_t *sums, const int64_t *words, size_t count);

void gw_sums_add(gw_sums *sums, const void *words);

/* Puts the rows in order of their keys, and frees the index. */
void gw_sums_sort(gw_sums *sums);

/* In sorted sums, the first row whose key begins with these words or greater ones; or their end. */
const void *gw_sums_seek(const gw_sums *sums, const void *key, size_t words);

void gw_sums_free(gw_sums *sums);

static inline size_t gw_sums_count(const gw_sums *sums)
{
    return sums->words.count / sums->layout.best;
}

static inline const void *gw_sums_end(const gw_sums *sums)
{
    return sums->words.items ? sums->words.items + sums->words.count : NULL;
}

#endif
