/* Fits transfer = latency + bus bytes / bandwidth to each communicator's median transfers, by least
 * squares of the relative error: otherwise the largest size would decide the latency too. */
#include "analysis/baseline/traffic.h"
#include "analysis/policy.h"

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

static void solve(const sums *s, gw_fit *fit)
{
    if (!(s->weight > 0) || s->most < gw_policy.size_range * fmax(s->least, 1))
        return;
    double slope = (s->weight * s->xy - s->x * s->y) / (s->weight * s->xx - s->x * s->x);
    double latency = (s->y - slope * s->x) / s->weight;
    if (latency < 0) {
        latency = 0;
        slope = s->xy / s->xx;
    }
    /* Where size adds next to nothing to the time, the bandwidth is beyond what was seen. */
    if (slope * s->most > latency * (1 - gw_policy.nearly_always))
        fit->bandwidth = 1 / slope;
    else
        latency = s->y / s->weight;
    fit->latency = llround(latency);
}

void gw_fit_communicators(gw_traffic *traffic, size_t count)
{
    sums *all = gw_allocate(count, sizeof *all);
    traffic->fits = gw_allocate(count, sizeof *traffic->fits);
    GW_EACH (class, &traffic->classes) {
        if (class->communicator == GW_NONE)
            continue;
        traffic->fits[class->communicator].operations +=
            gw_operation_receives(class->kind) ? 0 : class->count;
        if (class->size > 0 && class->median_transfer > 0 && class->bus_factor > 0)
            add_point(&all[class->communicator], class->bus_factor * (double)class->size,
                      (double)class->median_transfer, class->samples);
    }
    for (size_t id = 0; id < count; id++) {
        traffic->fits[id].latency = GW_NULL;
        traffic->fits[id].bandwidth = NAN;
        solve(&all[id], &traffic->fits[id]);
    }
    free(all);
}
