#include "analysis/diagnose/port_suspect.h"

#include "base/units.h"

static bool is_slow(gw_like_times of)
{
    return gw_ratio(of.time, of.usual) >= gw_policy.slow_transfer;
}

/* One slow operation, however long, among many harmless errors is a coincidence. */
static bool is_slow_in_most_periods(const gw_suspect_port *port)
{
    int64_t lead = 0;
    for (size_t i = 0; i < port->fault.period_count; i++)
        if (port->in_period[i].usual > 0)
            lead += is_slow(port->in_period[i]) ? 1 : -1;
    return lead >= 0;
}

/* The share of the large transfers' time that the job's bytes through the port need at a rate. */
static double wire_share(const gw_suspect_port *port, int64_t rate)
{
    const gw_port_use *use = port->fault.port;
    int64_t counted = gw_max(use->sent, use->received);
    if (counted == GW_NULL || rate <= 0 || port->busy.total == 0)
        return NAN;
    return fmin((double)counted, port->most_bytes) * 8 / (double)rate * GW_SECOND /
           (double)port->busy.total;
}

static void judge_by_rate(const gw_diagnosis *d, gw_finding_kind kind, gw_suspect_port *port)
{
    const gw_port_use *use = port->fault.port;
    double wire = wire_share(port, use->least_rate);
    if (kind == GW_FOUND_SOCKETS) {
        port->factor = wire_share(port, port->fault.idle->best_rate);
        port->is_at_fault = port->factor * gw_policy.slow_transfer <= 1;
    } else if (kind == GW_FOUND_SLOW_PORT && use->least_rate > 0) {
        port->factor = 1 - fmin(wire, 1) * (1 - gw_ratio(use->least_rate, gw_port_usual_rate(use)));
        port->is_at_fault = wire >= gw_policy.busy_port;
    } else {
        /* Nothing tells the cost of a fault that never lets up. It is worth a look where large
         * transfers hold the job back, unless they reach the port's rate in spite of it. */
        port->is_at_fault =
            d->free_transfers.speedup >= gw_policy.overhead_matters &&
            gw_ratio(port->uncompared_time, port->crossing_time) >= gw_policy.mostly &&
            port->busy.total * 2 >= port->crossing_time && !(wire >= gw_policy.busy_port);
    }
}

void gw_judge_port(const gw_diagnosis *d, gw_finding_kind kind, gw_suspect_port *port)
{
    bool is_compared = port->all.time >= port->uncompared_time;
    port->factor = NAN;
    if (is_compared)
        port->is_at_fault =
            is_slow(port->all) && (kind != GW_FOUND_PORT_ERRORS || is_slow_in_most_periods(port));
    else
        judge_by_rate(d, kind, port);
    port->effect =
        (gw_port_effect){kind, gw_port_figures(port->fault.port),
                         .basis = is_compared           ? GW_BY_LIKE_OPERATIONS
                                  : isnan(port->factor) ? GW_BY_NOTHING
                                                        : GW_BY_RATE,
                         .idle_name = port->fault.idle ? port->fault.idle->name : GW_NULL,
                         .idle_rate = port->fault.idle ? port->fault.idle->best_rate : GW_NULL};
}
