#include "analysis/report/tables/tables.h"

gw_status gw_tabulate(const gw_analysis *a)
{
    /* The verdict's text comes after the tables that it quotes. */
    static gw_status (*const makers[])(const gw_analysis *) = {
        gw_tabulate_ranks,     gw_tabulate_job,           gw_tabulate_steps,    gw_tabulate_kernels,
        gw_tabulate_waits_for, gw_tabulate_critical_path, gw_tabulate_settings, gw_tabulate_metrics,
        gw_tabulate_sensors,   gw_tabulate_migrations,    gw_tabulate_warnings, gw_tabulate_traffic,
        gw_tabulate_hang,      gw_tabulate_heat,          gw_tabulate_moments,  gw_tabulate_verdict,
    };
    gw_status status = GW_OK;
    for (size_t i = 0; i < GW_COUNT_OF(makers) && status == GW_OK; i++)
        status = makers[i](a);
    return status;
}
