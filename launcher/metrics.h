/* The launcher's share of --metrics: mistakes stop the run before it starts. */
#ifndef GW_LAUNCHER_METRICS_H
#define GW_LAUNCHER_METRICS_H

#include "job/settings.h"

/* After the options have become variables: --metrics may be given many times, as in nvprof. */
gw_status gw_metrics_join_options(const gw_arguments *arguments);

gw_status gw_metrics_check(const gw_settings *settings);

/* Prints all metrics, or with --metrics those named, and fails if the chip lacks one. */
gw_status gw_metrics_query(const gw_settings *settings);

#endif
