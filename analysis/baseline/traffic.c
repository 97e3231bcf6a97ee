#include "analysis/baseline/traffic.h"

#include <string.h>

#include "analysis/policy.h"

enum {
    /* A median of so many, or of so many for each rank, is as good as that of all. */
    ENOUGH_SAMPLES = 1 << 13,
    ENOUGH_FOR_A_RANK = 1 << 8,
};

typedef struct {
    const gw_model *model;
    const gw_steps *steps;
    gw_traffic *traffic;
    gw_map sizes_seen, size_counts, classes;
    bool *counted; /* for each match */
    struct {
        uint64_t key;
        int64_t bytes, size;
        size_t class;
        bool is_set;
    } last[UINT8_MAX + 1]; /* of each kind, since the next one is mostly like it */
} sorting;

double gw_part_share(const gw_model *model, const gw_part *part)
{
    const gw_interval *interval = &model->intervals.items[part->interval];
    return interval->bytes > 0 ? gw_ratio(gw_known_or(part->bytes, 0), interval->bytes)
                               : 1.0 / interval->part_count;
}

int64_t gw_part_transfer(const gw_model *model, const gw_part *part)
{
    const gw_interval *interval = &model->intervals.items[part->interval];
    if (interval->partial || interval->retries || !interval->matched || part->match == GW_NONE ||
        part->left_early)
        return GW_NULL;
    /* A message that was sent before its receive began lay in a buffer for an unknown time. */
    const gw_part *partner = gw_message_partner(model, part);
    if (partner && partner->left_early)
        return GW_NULL;
    /* A non-blocking operation moves from the last arrival on, and may be done before its wait. */
    if (part->arrival < interval->start) {
        size_t match = (size_t)part->match;
        int64_t last =
            model->parts.items[gw_match_parts(model, match)[gw_match_size(model, match) - 1]]
                .arrival;
        bool seen = (interval->end - interval->start) * 2 >= interval->end - last;
        return seen ? gw_max(1, interval->end - last - interval->stall) : GW_NULL;
    }
    /* Messages in one kernel move side by side, and collectives in turn. */
    int64_t transfer = gw_interval_transfer(interval);
    return gw_max(1, partner ? transfer : gw_scale(transfer, gw_part_share(model, part)));
}

int64_t gw_rounded_size(int64_t size)
{
    return size > 1 && size < INT64_C(1) << 62 ? INT64_C(1) << gw_magnitude(size - 1) : size;
}

double gw_bus_factor(const gw_model *model, int32_t communicator, uint8_t kind)
{
    return gw_operation_bus_factor(
        kind, communicator == GW_NONE ? GW_NULL : model->communicators[communicator].size);
}

bool gw_class_samples(const gw_model *model, const gw_traffic_class *class, size_t place)
{
    uint64_t enough =
        (uint64_t)gw_max(ENOUGH_SAMPLES, ENOUGH_FOR_A_RANK * (int64_t)model->ranks.count);
    return (gw_hash_mix(1, place) >> 32) * class->parts.count >> 32 < enough;
}

static uint64_t kind_key(const gw_interval *interval, const gw_part *part)
{
    uint64_t kernel = interval->library == GW_OWN_KERNEL ? (uint64_t)part->algorithm + 1 : 0;
    return kernel << 40 ^ (uint64_t)part->communicator << 8 ^ part->kind;
}

/* Whether a part is like the last of its kind, which it then is. */
static bool repeats(sorting *s, uint64_t key, const gw_part *part)
{
    __typeof__(&s->last[0]) last = &s->last[part->kind];
    bool same = last->is_set && last->key == key && last->bytes == part->bytes;
    last->key = key;
    last->bytes = part->bytes;
    last->is_set = true;
    return same;
}

static void count_size(sorting *s, const gw_interval *interval, const gw_part *part)
{
    uint64_t key = kind_key(interval, part);
    if (!repeats(s, key, part) && gw_map_get(&s->size_counts, key) <= gw_policy.most_sizes &&
        gw_set_add(&s->sizes_seen, gw_hash_mix(key, (uint64_t)part->bytes)))
        gw_add_to_sum(&s->size_counts, key, 1);
}

/* A collective counts once for all its ranks, in the segment of its last arrival. A message counts
 * as a send and as a receive. */
static bool counts(sorting *s, const gw_interval *interval, const gw_part *part)
{
    const gw_model *model = s->model;
    if (part->match == GW_NONE || gw_operation_is_message(part->kind))
        return gw_segment_owns(model->segment, interval->start);
    if (s->counted[part->match])
        return false;
    s->counted[part->match] = true;
    int32_t last = model->match_parts[model->match_first[part->match + 1] - 1];
    return gw_segment_owns(model->segment, gw_interval_of(model, last)->start);
}

static gw_traffic_class *class_of(sorting *s, const gw_interval *interval, const gw_part *part)
{
    uint64_t key = kind_key(interval, part);
    if (repeats(s, key, part))
        return &s->traffic->classes.items[s->last[part->kind].class];
    bool rounded = gw_map_get(&s->size_counts, key) > gw_policy.most_sizes;
    int64_t size = s->last[part->kind].size = gw_part_size(s->model, part);
    size = rounded ? gw_rounded_size(size) : size;
    size_t at = gw_map_number(&s->classes, gw_hash_mix(key, (uint64_t)size));
    if (at >= s->traffic->classes.count)
        gw_push(&s->traffic->classes,
                {part->communicator, part->kind, interval->library, size, rounded,
                 .bus_factor = gw_bus_factor(s->model, part->communicator, part->kind)});
    return &s->traffic->classes.items[s->last[part->kind].class = at];
}

static void classify(sorting *s, const gw_interval *interval, const gw_part *part)
{
    gw_traffic_class *class = class_of(s, interval, part);
    gw_push(&class->parts, part);
    class->matched |= gw_wait_is_known(s->model, interval);
    class->algorithm = gw_class_is_network(class) ? part->algorithm : GW_NONE;
    class->protocol = part->protocol;
    if (counts(s, interval, part)) {
        class->count++;
        class->bytes += gw_known_or(s->last[part->kind].size, 0);
        class->fused += interval->part_count > 1;
    }
    double share = gw_part_share(s->model, part);
    bool judged = gw_interval_is_judged(s->steps, interval);
    size_t step = gw_step_of(s->steps, interval);
    if (!judged && (!gw_segment_owns(s->model->segment, interval->start) ||
                    (step < s->steps->all.count && s->steps->all.items[step].in_margin)))
        return;
    if (!judged && s->steps->judged_count) {
        class->startup += gw_scale(interval->end - interval->start, share);
        return;
    }
    class->wait += gw_scale(gw_interval_wait(interval), share);
    class->transfer += gw_scale(gw_interval_transfer(interval), share);
    class->exposed += gw_scale(
        gw_min(interval->exposed, gw_interval_wait(interval) + gw_interval_transfer(interval)),
        share);
    if (judged &&
        (!class->worst || gw_interval_transfer(interval) > gw_interval_transfer(class->worst)))
        class->worst = interval;
}

static int64_t rate_of(int64_t size, int64_t time)
{
    return gw_scale(size, GW_RATE_UNIT / (double)time);
}

static double rate_at(gw_numbers *rates, double fraction)
{
    if (rates->count == 0)
        return NAN;
    size_t place = (size_t)llround(fraction * (double)(rates->count - 1));
    return (double)(fraction == 0.5 ? gw_median(rates->items, rates->count)
                                    : gw_select(rates->items, rates->count, place)) /
           GW_RATE_UNIT;
}

/* Only judged operations count, where there are any: the first use of a link sets it up. */
static void measure(const sorting *s, gw_traffic_class *class)
{
    gw_numbers transfers = {0}, rates = {0}, raw_rates = {0};
    GW_EACH (part, &class->parts) {
        if (!gw_class_samples(s->model, class, (size_t)(part - class->parts.items)))
            continue;
        const gw_interval *interval = &s->model->intervals.items[(*part)->interval];
        int64_t transfer = gw_part_transfer(s->model, *part), size = gw_part_size(s->model, *part);
        if (class->worst && !gw_interval_is_judged(s->steps, interval))
            continue;
        if (transfer != GW_NULL)
            gw_push(&transfers, transfer);
        if (size > 0 && transfer != GW_NULL)
            gw_push(&rates, rate_of(size, transfer));
        if (size > 0 && !(*part)->left_early && !interval->retries)
            gw_push(&raw_rates, rate_of(size, gw_max(1, interval->end - (*part)->arrival)));
    }
    class->samples = transfers.count;
    class->median_transfer = gw_median(transfers.items, transfers.count);
    class->rates[0] = rate_at(&rates, 0.05);
    class->rates[1] = rate_at(&rates, 0.5);
    class->rates[2] = rate_at(&rates, 0.95);
    class->raw_rate = rate_at(&raw_rates, 0.5);
    free(transfers.items);
    free(rates.items);
    free(raw_rates.items);
}

static int compare_time(const void *left, const void *right)
{
    const gw_traffic_class *a = left, *b = right;
    int order = gw_compare(b->wait + b->transfer, a->wait + a->transfer);
    order = order ? order : gw_compare(b->startup, a->startup);
    order = order ? order : gw_compare(a->communicator, b->communicator);
    order = order ? order : gw_compare(a->kind, b->kind);
    return order                ? order
           : a->size != b->size ? gw_compare(a->size, b->size)
                                : gw_compare(a->algorithm, b->algorithm);
}

void gw_order_classes(gw_traffic *traffic)
{
    gw_sort(traffic->classes.items, traffic->classes.count, sizeof(gw_traffic_class), compare_time);
}

gw_traffic gw_sort_traffic(const gw_model *model, const gw_steps *steps, const bool *shown)
{
    gw_traffic traffic = {0};
    sorting s = {model, steps, &traffic, .counted = gw_allocate(model->match_count, sizeof(bool))};
    for (int round = 0; round < 2; round++) {
        memset(s.last, 0, sizeof s.last);
        GW_EACH (interval, &model->intervals)
            if (interval->selected && (!shown || shown[interval->rank]) &&
                gw_interval_is_traffic(model, interval))
                GW_EACH_PART (part, model, interval)
                    (round ? classify : count_size)(&s, interval, part);
    }
    gw_map_free(&s.sizes_seen);
    gw_map_free(&s.size_counts);
    gw_map_free(&s.classes);
    free(s.counted);

    gw_order_classes(&traffic);
    GW_EACH (class, &traffic.classes)
        measure(&s, class);
    gw_fit_communicators(&traffic, model->communicator_count);
    gw_compare_pairs(model, steps, &traffic);
    return traffic;
}

void gw_traffic_free(gw_traffic *traffic)
{
    GW_EACH (class, &traffic->classes)
        free(class->parts.items);
    free(traffic->classes.items);
    free(traffic->fits);
    free(traffic->pairs.items);
    gw_map_free(&traffic->pair_index);
}
