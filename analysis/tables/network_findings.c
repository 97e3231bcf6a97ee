/* Findings on how the job uses the network: small collectives, falling bandwidth, no overlap. */
#include "analysis/tables/traffic.h"
#include "format/operation.h"

enum {
    SMALL_BYTES = 64 * 1024, /* latency-bound where no fit says otherwise */
    MANY_SMALL = 32,         /* in the run, and ... */
    MANY_IN_A_STEP = 4,      /* ... in a step, unless each of them is a step */
    FUSED = 8,               /* so many are taken to be fused into one */
    FEWEST_FOR_TREND = 8,
};
static const double FALLEN = 1.3;
static const double LITTLE_OVERLAP = 0.1;
static const double MUCH_TRANSFER = 1.1;

static bool is_latency_bound(const gw_traffic *traffic, const gw_traffic_class *class)
{
    if (gw_operation_is_message(class->kind) || class->communicator == GW_NONE ||
        class->size == GW_NULL || class->median_transfer == GW_NULL)
        return false;
    const gw_communicator_result *fit =
        gw_result_row(traffic->study->results, GW_R_COMMUNICATORS, (size_t) class->communicator);
    return isnan(fit->bandwidth) ? class->size <= SMALL_BYTES
                                 : class->median_transfer <= 2 * fit->latency_ns;
}

static void find_small_collectives(const gw_traffic *traffic)
{
    gw_study *study = traffic->study;
    int64_t *counts = gw_allocate(study->input.communicators.count, sizeof *counts);
    GW_EACH (class, &traffic->classes)
        if (is_latency_bound(traffic, class))
            counts[class->communicator] += class->count;

    int64_t steps = (int64_t)study->graph.steps.count, total = 0;
    bool own_steps =
        study->graph.step_source != GW_STEPS_RANGES &&
        gw_speedup(&study->judgement, study->judgement.free_transfers.time) >= GW_TRANSFER_MATTERS;
    const gw_traffic_class *top = NULL;
    gw_savings savings = {.traffic = traffic};
    GW_EACH (class, &traffic->classes) {
        if (!is_latency_bound(traffic, class) || counts[class->communicator] < MANY_SMALL ||
            (!own_steps && counts[class->communicator] < MANY_IN_A_STEP * steps))
            continue;
        total += class->count;
        top = !top || class->transfer > top->transfer ? class : top;
        GW_EACH (part, &class->parts)
            gw_savings_note(&savings, *part, 1.0 / FUSED);
    }
    free(counts);
    if (!top)
        return;
    char *operation = gw_study_operation(study, top->parts.items[0]);
    gw_study_add_finding(
        study, "small_collectives", gw_savings_replay(&savings),
        gw_format("%" PRId64 " collectives are so small that latency decides their time, above all "
                  "%s at %s each.",
                  total, operation, gw_show_duration(top->median_transfer).text),
        gw_format(
            "Fuse them, with one buffer, larger buckets or ncclGroupStart; the gain is for %d "
            "in one.",
            FUSED),
        gw_traffic_worst(traffic, top));
    free(operation);
}

/* The class's median transfer in the first and in the last quarter of the steady steps. */
static bool find_trend(const gw_traffic *traffic, const gw_traffic_class *class, int64_t medians[2])
{
    size_t steps = traffic->study->graph.steps.count;
    gw_numbers ends[2] = {{0}};
    GW_EACH (part, &class->parts) {
        const gw_interval *interval = gw_traffic_interval(traffic, *part);
        int64_t transfer = gw_traffic_transfer(traffic, *part);
        size_t quarter = (size_t)interval->step * 4 / steps;
        if (interval->steady && transfer != GW_NULL && (quarter == 0 || quarter == 3))
            gw_push(&ends[quarter == 3], transfer);
    }
    bool enough = ends[0].count >= FEWEST_FOR_TREND && ends[1].count >= FEWEST_FOR_TREND;
    for (size_t i = 0; i < 2; i++)
        medians[i] = gw_median(ends[i].items, ends[i].count);
    /* The two must lie apart, not just their medians. */
    bool fallen = enough && gw_ratio(medians[1], medians[0]) >= FALLEN &&
                  gw_quantile(ends[1].items, ends[1].count, 0.25) >
                      gw_quantile(ends[0].items, ends[0].count, 0.75);
    free(ends[0].items);
    free(ends[1].items);
    return fallen;
}

static void find_falling_bandwidth(const gw_traffic *traffic)
{
    const gw_traffic_class *top = NULL;
    int64_t top_medians[2] = {0};
    gw_savings savings = {.traffic = traffic};
    GW_EACH (class, &traffic->classes) {
        int64_t medians[2];
        if (class->size <= SMALL_BYTES || class->rounded || !find_trend(traffic, class, medians))
            continue;
        GW_EACH (part, &class->parts)
            gw_savings_note(&savings, *part,
                            gw_ratio(medians[0], gw_traffic_transfer(traffic, *part)));
        if (!top || class->transfer > top->transfer) {
            top = class;
            top_medians[0] = medians[0];
            top_medians[1] = medians[1];
        }
    }
    if (!top)
        return;
    char *operation = gw_study_operation(traffic->study, top->parts.items[0]);
    gw_study_add_finding(
        traffic->study, "falling_bandwidth", gw_savings_replay(&savings),
        gw_format(
            "%s slows from %.3g GB/s in the first quarter of the run to %.3g GB/s in the last.",
            operation, gw_ratio(top->size, top_medians[0]), gw_ratio(top->size, top_medians[1])),
        gw_copy_text(
            "Look for other jobs on the fabric, link errors and overheating at that time."),
        gw_traffic_worst(traffic, top));
    free(operation);
}

/* Overlap can hide no more transfer than there is compute to hide it behind. */
static void find_missing_overlap(const gw_traffic *traffic)
{
    gw_study *study = traffic->study;
    const gw_traffic_class *top = NULL;
    int64_t time = 0, exposed = 0, transfer = 0;
    GW_EACH (class, &traffic->classes) {
        if (class->library != GW_LIBRARY_NCCL)
            continue;
        time += class->wait + class->transfer;
        transfer += class->transfer;
        exposed += class->exposed;
        top = !top || class->transfer > top->transfer ? class : top;
    }
    const gw_efficiency_result *efficiency = gw_result_row(study->results, GW_R_EFFICIENCY, 0);
    double all = (double)study->judgement.observed.time * (double)study->graph.rank_count;
    double hidden = fmin(1, efficiency->parallel * all / (double)transfer);
    if (!top || !(gw_ratio(exposed, time) >= 1 - LITTLE_OVERLAP) || !(hidden > 0))
        return;

    gw_savings savings = {.traffic = traffic};
    GW_EACH (class, &traffic->classes)
        GW_EACH (part, &class->parts)
            if (class->library == GW_LIBRARY_NCCL)
                gw_savings_note(&savings, *part, 1 - hidden);
    int64_t overlapped = gw_savings_replay(&savings);
    if (gw_speedup(&study->judgement, overlapped) < MUCH_TRANSFER)
        return;
    char *operation = gw_study_operation(study, top->parts.items[0]);
    gw_study_add_finding(
        study, "no_overlap", overlapped,
        gw_format(
            "NCCL's transfers take %s of the time, and %s of NCCL's time has no compute beside "
            "it, above all in %s.",
            gw_show_percentage((double)transfer / all).text,
            gw_show_percentage(gw_ratio(exposed, time)).text, operation),
        gw_copy_text("Issue them on a stream of their own, in pieces, as soon as their data is "
                     "ready."),
        gw_traffic_worst(traffic, top));
    free(operation);
}

void gw_find_network_faults(const gw_traffic *traffic)
{
    find_small_collectives(traffic);
    find_falling_bandwidth(traffic);
    find_missing_overlap(traffic);
}
