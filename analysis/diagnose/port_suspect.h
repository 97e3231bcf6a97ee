/* Whether a port's fault slowed the transfers that met it. */
#ifndef GW_ANALYSIS_DIAGNOSE_PORT_SUSPECT_H
#define GW_ANALYSIS_DIAGNOSE_PORT_SUSPECT_H

#include "analysis/diagnose/port_faults.h"

/* Sums of some transfers, and of what like ones take. */
typedef struct {
    int64_t time, usual;
} gw_like_times;

typedef struct {
    gw_port_fault fault;
    double least_bytes, most_bytes; /* that the job can have moved through the port's host or GPU */
    gw_cover busy;                  /* with large transfers */
    int64_t crossing_time, uncompared_time;
    gw_like_times all, *in_period;
    bool touches_job, is_at_fault;
    double factor; /* of large transfers without the fault, to go by rates; or NaN */
    int64_t top_loss;
    gw_port_effect effect;
} gw_suspect_port;

/* Sets `is_at_fault` and `factor` from the sums before them, and starts the `effect`. */
void gw_judge_port(const gw_diagnosis *d, gw_finding_kind kind, gw_suspect_port *port);

#endif
