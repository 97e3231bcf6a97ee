/* Fits transfer = latency + bus bytes / bandwidth to each communicator's median transfers, by least
 * squares of the relative error: otherwise the largest size would decide the latency too. */
#include "analysis/tables/traffic.h"

typedef struct {
    double weight, x, y, xx, xy;
    double least, most; /* bus bytes */
} sums;

static void add_point(sums *s, double bytes, double time, size_t samples)
{
    /* A median of many counts for more than one of few, but not without limit. */
    double weight = sqrt(fmin((double)samples, 100)) / (time * time);
    s->least = s->weight > 0 ? fmin(s->least, bytes) : bytes;
    s->most = fmax(s->most, bytes);
    s->weight += weight;
    s->x += weight * bytes;
    s->y += weight * time;
    s->xx += weight * bytes * bytes;
    s->xy += weight * bytes * time;
}

static void solve(const sums *s, gw_communicator_result *row)
{
    if (!(s->weight > 0) || s->most < 4 * fmax(s->least, 1))
        return;
    double slope = (s->weight * s->xy - s->x * s->y) / (s->weight * s->xx - s->x * s->x);
    double latency = (s->y - slope * s->x) / s->weight;
    if (latency < 0) {
        latency = 0;
        slope = s->xy / s->xx;
    }
    /* Where size adds under a tenth to the time, the bandwidth is beyond what was seen. */
    if (slope * s->most > latency / 10)
        row->bandwidth = 1 / slope;
    else
        latency = s->y / s->weight;
    row->latency_ns = llround(latency);
}

void gw_fit_communicators(const gw_traffic *traffic)
{
    size_t count = traffic->study->input.communicators.count;
    sums *all = gw_allocate(count, sizeof *all);
    GW_EACH (class, &traffic->classes) {
        double bus = gw_traffic_bus_factor(traffic, class);
        if (class->communicator != GW_NONE && class->size > 0 && class->median_transfer > 0 &&
            bus > 0)
            add_point(&all[class->communicator], bus * (double)class->size,
                      (double)class->median_transfer, class->samples);
    }
    for (size_t id = 0; id < count; id++)
        solve(&all[id], gw_result_row(traffic->study->results, GW_R_COMMUNICATORS, id));
    free(all);
}
