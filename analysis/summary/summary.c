#include "analysis/summary/summary.h"

gw_summary gw_summary_empty(void)
{
#define EMPTY(name) {.layout = GW_SUMS_LAYOUT(gw_##name##_sum)},
    return (gw_summary){{GW_SUMMARY_TABLES(EMPTY)}};
}

#define EACH_TABLE(table, summary)                                      \
    for (__typeof__ (&(summary)->tables[0])(table) = (summary)->tables; \
         (table) < (summary)->tables + GW_SUMMARY_TABLE_COUNT; (table)++)

void gw_summary_free(gw_summary *summary)
{
    EACH_TABLE (table, summary)
        gw_sums_free(table);
}

static void add_rows(gw_sums *table, const int64_t *words, size_t count)
{
    for (size_t at = 0; at < count; at += table->layout.best)
        gw_sums_add(table, words + at);
}

void gw_summary_absorb(gw_summary *summary, gw_summary *other)
{
    EACH_TABLE (table, summary) {
        gw_sums *more = &other->tables[table - summary->tables];
        if (table->words.count < more->words.count) {
            gw_sums fewer = *table;
            *table = *more;
            *more = fewer;
        }
        add_rows(table, more->words.items, more->words.count);
        gw_sums_free(more);
    }
}

gw_numbers gw_summary_pack(const gw_summary *summary)
{
    gw_numbers words = {0};
    EACH_TABLE (table, summary) {
        gw_push(&words, (int64_t)table->words.count);
        GW_EACH (word, &table->words)
            gw_push(&words, *word);
    }
    return words;
}

void gw_summary_add_packed(gw_summary *summary, const int64_t *words)
{
    EACH_TABLE (table, summary) {
        add_rows(table, words + 1, (size_t)*words);
        words += 1 + *words;
    }
}

void gw_summary_sort(gw_summary *summary)
{
    EACH_TABLE (table, summary)
        gw_sums_sort(table);
}

gw_run_figures gw_summary_figures(const gw_summary *summary)
{
    gw_run_figures all = {0};
    GW_EACH_SUM (segment, summary, segment)
        gw_add_words((int64_t *)&all, (const int64_t *)&segment->sum.figures,
                     sizeof all / sizeof(int64_t));
    return all;
}

int64_t gw_summary_disagreement(const gw_summary *summary)
{
    GW_EACH_SUM (segment, summary, segment)
        if (segment->sum.disagrees)
            return segment->key.index;
    return GW_NONE;
}
