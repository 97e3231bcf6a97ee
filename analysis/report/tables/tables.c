#include "analysis/report/tables/tables.h"

typedef gw_status (*maker)(const gw_analysis *);

static gw_status run_makers(const gw_analysis *a, const maker *makers, size_t count)
{
    gw_status status = GW_OK;
    for (size_t i = 0; i < count && status == GW_OK; i++)
        status = makers[i](a);
    return status;
}

gw_status gw_tabulate_segment(const gw_analysis *a)
{
    static const maker makers[] = {gw_tabulate_findings, gw_tabulate_moments,
                                   gw_tabulate_disagreement, gw_tabulate_ports};
    return run_makers(a, makers, GW_COUNT_OF(makers));
}

gw_status gw_tabulate(const gw_analysis *a)
{
    /* The verdict's text comes after the tables that it quotes. */
    /* clang-format off */
    static const maker makers[] = {
        gw_tabulate_ranks,
        gw_tabulate_job,
        gw_tabulate_steps,
        gw_tabulate_kernels,
        gw_tabulate_waits_for,
        gw_tabulate_critical_path,
        gw_tabulate_settings,
        gw_tabulate_metrics,
        gw_tabulate_sensors,
        gw_tabulate_migrations,
        gw_tabulate_warnings,
        gw_tabulate_traffic,
        gw_tabulate_links,
        gw_tabulate_files,
        gw_tabulate_hang,
        gw_tabulate_stacks,
        gw_tabulate_mpi,
        gw_tabulate_call_paths,
        gw_tabulate_heat,
        gw_tabulate_slowdowns,
        gw_tabulate_verdict,
    };
    /* clang-format on */
    return run_makers(a, makers, GW_COUNT_OF(makers));
}
