/* Sorts the operations into classes, and makes a row of each. */
#include "analysis/tables/traffic.h"
#include "format/operation.h"

/* Beyond this many sizes of one kind on one communicator, they are rounded. */
enum {
    MOST_SIZES = 32
};

typedef struct {
    gw_traffic *traffic;
    gw_map sizes_seen, size_counts, classes;
    bool *counted; /* for each match */
} sorting;

static uint64_t kind_key(const gw_part *part)
{
    return (uint64_t)part->communicator << 8 | part->kind;
}

static void count_size(sorting *s, const gw_part *part)
{
    if (gw_map_get(&s->size_counts, kind_key(part)) <= MOST_SIZES &&
        gw_first_sight(&s->sizes_seen, gw_hash_mix(kind_key(part), (uint64_t)part->bytes)))
        gw_add_to_sum(&s->size_counts, kind_key(part), 1);
}

static int64_t round_up(int64_t size)
{
    return size > 1 && size < INT64_C(1) << 62
               ? INT64_C(1) << (64 - __builtin_clzll((uint64_t)size - 1))
               : size;
}

/* A collective counts once for all its ranks; a message counts as a send and as a receive. */
static bool counts(sorting *s, const gw_part *part)
{
    if (part->match == GW_NONE || gw_operation_is_message(part->kind))
        return true;
    bool first = !s->counted[part->match];
    s->counted[part->match] = true;
    return first;
}

static void classify(sorting *s, const gw_part *part)
{
    gw_traffic *traffic = s->traffic;
    const gw_interval *interval = gw_traffic_interval(traffic, part);
    bool rounded = gw_map_get(&s->size_counts, kind_key(part)) > MOST_SIZES;
    int64_t size = gw_study_size(traffic->study, part);
    size = rounded ? round_up(size) : size;
    size_t at = gw_map_number(&s->classes, gw_hash_mix(kind_key(part), (uint64_t)size));
    if (at >= traffic->classes.count)
        gw_push(&traffic->classes, {part->communicator, part->kind, interval->library, size,
                                    rounded, .median_transfer = GW_NULL});

    gw_traffic_class *class = &traffic->classes.items[at];
    gw_push(&class->parts, part);
    class->matched |= interval->matched;
    if (counts(s, part)) {
        class->count++;
        class->fused += interval->part_count > 1;
    }
    double share = gw_traffic_share(traffic, part);
    if (!interval->steady && gw_study_is_judged(traffic->study)) {
        class->startup += gw_scale(interval->end - interval->start, share);
        return;
    }
    class->wait += gw_scale(interval->wait, share);
    class->transfer += gw_scale(gw_interval_transfer(interval), share);
    class->exposed += gw_scale(interval->exposed, share);
}

static void each_selected_part(sorting *s, void (*visit)(sorting *, const gw_part *))
{
    const gw_graph *graph = &s->traffic->study->graph;
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        if (gw_input_shows(&s->traffic->study->input, rank))
            GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank])
                if (interval->selected && gw_interval_is_traffic(graph, interval))
                    GW_EACH_PART (part, graph, interval)
                        visit(s, part);
}

/* Rates are kept in bytes per millisecond, so that they sort as whole numbers. */
static int64_t rate_of(int64_t size, int64_t time)
{
    return gw_scale(size, 1e6 / (double)time);
}

static double quantile_rate(const gw_numbers *rates, double fraction)
{
    return rates->count ? (double)gw_quantile(rates->items, rates->count, fraction) / 1e6 : NAN;
}

/* Only steady operations count, where there are any: the first use of a link sets it up. */
static void add_bandwidths(const gw_traffic *traffic, gw_traffic_class *class,
                           gw_operation_result *row)
{
    bool has_steady = gw_traffic_worst(traffic, class) != NULL;
    gw_numbers transfers = {0}, rates = {0}, raw_rates = {0};
    GW_EACH (part, &class->parts) {
        const gw_interval *interval = gw_traffic_interval(traffic, *part);
        int64_t transfer = gw_traffic_transfer(traffic, *part);
        int64_t size = gw_study_size(traffic->study, *part);
        if (has_steady && !interval->steady)
            continue;
        if (transfer != GW_NULL)
            gw_push(&transfers, transfer);
        if (size > 0 && transfer != GW_NULL)
            gw_push(&rates, rate_of(size, transfer));
        if (size > 0 && !(*part)->left_early)
            gw_push(&raw_rates, rate_of(size, interval->end - (*part)->arrival));
    }
    class->samples = transfers.count;
    row->median_transfer_ns = class->median_transfer = gw_median(transfers.items, transfers.count);
    gw_sort_numbers(rates.items, rates.count);
    gw_sort_numbers(raw_rates.items, raw_rates.count);

    double bus = gw_traffic_bus_factor(traffic, class);
    row->algbw = quantile_rate(&rates, 0.5);
    row->busbw = row->algbw * bus;
    row->busbw_p5 = quantile_rate(&rates, 0.05) * bus;
    row->busbw_p95 = quantile_rate(&rates, 0.95) * bus;
    row->raw_busbw = quantile_rate(&raw_rates, 0.5) * bus;
    free(transfers.items);
    free(rates.items);
    free(raw_rates.items);
}

static void add_row(const gw_traffic *traffic, gw_traffic_class *class)
{
    gw_study *study = traffic->study;
    const gw_part *last = class->parts.items[class->parts.count - 1];
    gw_operation_result *row = gw_result_add(study->results, GW_R_OPERATIONS);
    row->library = gw_copy_text(gw_enum_name(&gw_library_enum, class->library));
    row->kind = gw_copy_text(gw_enum_name(&gw_operation_kind_enum, class->kind));
    row->bytes = class->size;
    row->rounded = class->rounded;
    row->count = class->count;
    row->fused = class->fused;
    row->startup_ns = class->startup;
    if (class->matched) {
        row->wait_ns = class->wait;
        row->transfer_ns = class->transfer;
    }
    row->exposed = gw_ratio(class->exposed, class->wait + class->transfer);
    row->algorithm = gw_study_text(study, last->algorithm);
    row->protocol = gw_study_text(study, last->protocol);
    add_bandwidths(traffic, class, row);
    if (class->communicator != GW_NONE) {
        row->communicator = class->communicator;
        gw_communicator_result *communicator =
            gw_result_row(study->results, GW_R_COMMUNICATORS, (size_t) class->communicator);
        communicator->operations += class->kind == GW_OP_RECV ? 0 : class->count;
    }
}

static int compare_time(const void *left, const void *right)
{
    const gw_traffic_class *a = left, *b = right;
    int order = gw_compare(b->wait + b->transfer, a->wait + a->transfer);
    return order ? order : gw_compare(a->parts.items[0] - b->parts.items[0], 0);
}

gw_status gw_tabulate_traffic(gw_study *study)
{
    gw_traffic traffic = {.study = study};
    sorting s = {&traffic, .counted = gw_allocate(study->graph.match_count, sizeof(bool))};
    each_selected_part(&s, count_size);
    each_selected_part(&s, classify);
    gw_map_free(&s.sizes_seen);
    gw_map_free(&s.size_counts);
    gw_map_free(&s.classes);
    free(s.counted);

    gw_sort(traffic.classes.items, traffic.classes.count, sizeof(gw_traffic_class), compare_time);
    GW_EACH (class, &traffic.classes)
        add_row(&traffic, class);
    gw_fit_communicators(&traffic);
    gw_tabulate_pairs(&traffic);
    if (gw_study_is_judged(study)) {
        gw_find_network_faults(&traffic);
        gw_find_slow_communicators(&traffic);
    }
    GW_EACH (class, &traffic.classes)
        free(class->parts.items);
    free(traffic.classes.items);
    return GW_OK;
}
