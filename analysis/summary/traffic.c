/* Sums up the classes of operation and the pairs of ranks. Medians cannot be added, so those of a
 * long run are the medians of its parts' medians. */
#include <string.h>

#include "analysis/summary/survey.h"

static int64_t as_whole_number(double value, double unit)
{
    return isnan(value) ? GW_NULL : llround(value * unit);
}

static double as_real(int64_t value, double unit)
{
    return value == GW_NULL ? NAN : (double)value / unit;
}

static gw_class_key key_of(const gw_traffic_class *class)
{
    return (gw_class_key){class->communicator, class->library, class->kind,
                          class->library == GW_OWN_KERNEL ? class->algorithm : GW_NONE,
                          class->size};
}

void gw_survey_traffic(gw_summary *summary, const gw_evidence *e)
{
    gw_segment segment = e->model->segment;
    int64_t block = gw_segment_is_whole(segment)
                        ? 0
                        : (int64_t)(segment.index * GW_MOST_BLOCKS / segment.count);
    GW_EACH (class, &e->shown_traffic->classes) {
        gw_add_sum(summary, class, .key.of = key_of(class),
                   .sum = {class->count, class->fused, class->startup, class->wait, class->transfer,
                           class->exposed, class->rounded, class->matched, class->bytes},
                   .best = {(int64_t)segment.index, class->algorithm, class->protocol});
        gw_rate_sum row = {.key = {key_of(class), block},
                           .sum.samples = (int64_t) class->samples,
                           .best = {(int64_t) class->samples, class->median_transfer,
                                    .raw_rate = as_whole_number(class->raw_rate, GW_RATE_UNIT)}};
        for (size_t i = 0; i < GW_COUNT_OF(class->rates); i++)
            row.best.rates[i] = as_whole_number(class->rates[i], GW_RATE_UNIT);
        gw_sums_add(GW_SUMS(summary, rate), &row);
    }
    GW_EACH (pair, &e->shown_traffic->pairs)
        gw_add_sum(summary, pair, .key = {pair->sender, pair->receiver, pair->library},
                   .sum = {pair->messages, pair->bytes, pair->timed, pair->timed_bytes, pair->time},
                   .best = {pair->timed, as_whole_number(pair->slowdown, GW_PER_MILLE)});
}

static bool is_of(const gw_class_key *a, const gw_class_key *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

/* The classes and their rates. Segments round sizes each by itself, so this does it for all. */
static gw_summary round_sizes(const gw_summary *summary)
{
    gw_summary rounded = gw_summary_empty();
    const gw_class_sum *end = gw_sums_end(GW_SUMS(summary, class)), *after;
    const gw_rate_sum *rate = GW_SUM_ROWS(summary, rate);
    for (const gw_class_sum *first = GW_SUM_ROWS(summary, class); first != end; first = after) {
        bool rounds = false;
        for (after = first;
             after < end && is_of(&after->key.of, &first->key.of, offsetof(gw_class_key, size));
             after++)
            rounds |= after->sum.rounded || after - first >= gw_policy.most_sizes;
        for (const gw_class_sum *class = first; class < after; class ++) {
            gw_class_sum row = *class;
            row.key.of.size = rounds ? gw_rounded_size(row.key.of.size) : row.key.of.size;
            row.sum.rounded = rounds;
            gw_sums_add(GW_SUMS(&rounded, class), &row);
            for (; (const void *)rate < gw_sums_end(GW_SUMS(summary, rate)) &&
                   is_of(&rate->key.of, &class->key.of, sizeof(gw_class_key));
                 rate++)
                gw_add_sum(&rounded, rate, {row.key.of, rate->key.block}, {rate->sum.samples},
                           rate->best);
        }
    }
    gw_summary_sort(&rounded);
    return rounded;
}

typedef struct {
    const gw_rate_sum *first;
    size_t count;
} class_rates;

static class_rates rates_of(const gw_summary *summary, const gw_class_key *key)
{
    const gw_sums *all = GW_SUMS(summary, rate);
    class_rates rates = {gw_sums_seek(all, key, sizeof *key / sizeof(int64_t)), 0};
    while ((const void *)(rates.first + rates.count) < gw_sums_end(all) &&
           is_of(&rates.first[rates.count].key.of, key, sizeof *key))
        rates.count++;
    return rates;
}

/* The median of a field over the blocks, each counting for its samples. */
static int64_t median_of(class_rates rates, size_t offset)
{
    int64_t median = GW_NULL;
    for (const gw_rate_sum *one = rates.first; one < rates.first + rates.count; one++) {
        int64_t value = *(const int64_t *)((const char *)one + offset), balance = 0;
        for (const gw_rate_sum *other = rates.first; other < rates.first + rates.count; other++) {
            int64_t theirs = *(const int64_t *)((const char *)other + offset);
            if (theirs != GW_NULL)
                balance += theirs <= value ? other->sum.samples + 1 : -other->sum.samples - 1;
        }
        if (value != GW_NULL && balance >= 0)
            median = gw_min(value, gw_known_or(median, INT64_MAX));
    }
    return median;
}

#define MEDIAN(rates, field) median_of(rates, offsetof(gw_rate_sum, best.field))

static gw_traffic_class describe_class(const gw_class_sum *row, class_rates rates,
                                       const gw_model *model)
{
    const gw_class_key *key = &row->key.of;
    gw_traffic_class class = {
        (int32_t)key->communicator,
        (uint8_t)key->kind,
        (uint8_t)key->library,
        key->size,
        .rounded = row->sum.rounded,
        .matched = row->sum.matched,
        .count = row->sum.count,
        .fused = row->sum.fused,
        .bytes = row->sum.bytes,
        .startup = row->sum.startup,
        .wait = row->sum.wait,
        .transfer = row->sum.transfer,
        .exposed = row->sum.exposed,
        .algorithm = (int32_t)row->best.algorithm,
        .protocol = (int32_t)row->best.protocol,
        .median_transfer = MEDIAN(rates, transfer),
        .bus_factor = gw_bus_factor(model, (int32_t)key->communicator, (uint8_t)key->kind),
        .rates = {as_real(MEDIAN(rates, rates[0]), GW_RATE_UNIT),
                  as_real(MEDIAN(rates, rates[1]), GW_RATE_UNIT),
                  as_real(MEDIAN(rates, rates[2]), GW_RATE_UNIT)},
        .raw_rate = as_real(MEDIAN(rates, raw_rate), GW_RATE_UNIT)};
    for (size_t i = 0; i < rates.count; i++)
        class.samples += (size_t)rates.first[i].sum.samples;
    return class;
}

gw_traffic gw_summary_traffic(const gw_summary *summary, const gw_model *model)
{
    gw_traffic traffic = {0};
    gw_summary rounded = round_sizes(summary);
    GW_EACH_SUM (row, &rounded, class)
        gw_push(&traffic.classes, describe_class(row, rates_of(&rounded, &row->key.of), model));
    gw_summary_free(&rounded);
    gw_order_classes(&traffic);
    gw_fit_communicators(&traffic, model->communicator_count);
    GW_EACH_SUM (pair, summary, pair)
        gw_push(&traffic.pairs,
                {(int32_t)pair->key.sender, (int32_t)pair->key.receiver, (uint8_t)pair->key.library,
                 pair->sum.messages, pair->sum.bytes, pair->sum.timed, pair->sum.timed_bytes,
                 pair->sum.time, as_real(pair->best.slowdown, GW_PER_MILLE)});
    return traffic;
}

gw_trends gw_summary_trends(const gw_summary *summary)
{
    gw_trends trends = {0};
    GW_EACH_SUM (class, summary, class) {
        const gw_class_key *key = &class->key.of;
        class_rates all = rates_of(summary, key);
        size_t quarter = gw_max(1, (int64_t)all.count / 4);
        class_rates early = {all.first, quarter}, late = {all.first + all.count - quarter, quarter};
        gw_trend trend = {(int32_t)key->communicator, (uint8_t)key->kind, key->size,
                          MEDIAN(early, transfer), MEDIAN(late, transfer)};
        if (gw_ratio(trend.late, trend.early) >= gw_policy.fallen_bandwidth &&
            gw_min(early.first->sum.samples, late.first->sum.samples) >= gw_policy.fewest_samples)
            gw_push(&trends, trend);
    }
    return trends;
}
