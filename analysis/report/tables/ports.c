/* The hosts' ports, each beside the operations that it slowed. */
#include <string.h>

#include "analysis/load/ports.h"
#include "analysis/report/tables/sentences.h"

static double gigabits(int64_t rate)
{
    return gw_ratio(rate, GW_SECOND);
}

static void add_row(const gw_analysis *a, const gw_port_use *port)
{
    *(gw_port_result *)gw_result_add(a->results, GW_R_PORTS) = (gw_port_result){
        .host = gw_cell_text(a, port->host),
        .name = gw_cell_text(a, port->name),
        .kind = gw_result_text(gw_enum_name(&gw_port_kind_enum, port->kind)),
        .rate = gigabits(port->least_rate),
        .peer_rate = gigabits(port->peer_rate),
        .peak = gigabits(port->peak),
        .sent = port->sent,
        .received = port->received,
        .errors = port->errors,
        .counter = gw_cell_text(a, port->counter),
        .flaps = port->flaps,
        .operations = GW_NULL,
        .slowdown = NAN,
        .lost_ns = GW_NULL,
    };
}

static bool is_suspect(const gw_port_use *port)
{
    return port->errors > 0 || port->flaps > 0 ||
           (port->least_rate != GW_NULL && port->least_rate < gw_port_usual_rate(port));
}

static gw_status list_ports(const gw_analysis *a)
{
    gw_ports ports = {0};
    gw_status status = gw_load_ports(&a->input, NULL, &ports);
    for (int is_sound = 0; is_sound < 2; is_sound++)
        GW_EACH (port, &ports)
            if (is_suspect(port) != is_sound)
                add_row(a, port);
    gw_ports_free(&ports);
    return status;
}

static uint64_t key_of(const char *host, const char *name)
{
    return gw_hash_mix(host ? gw_hash_bytes(host, strlen(host)) : 0,
                       gw_hash_bytes(name, strlen(name)));
}

/* Of a port's faults, the row keeps the costliest. */
static void add_effect(const gw_analysis *a, const gw_port_effect *effect, gw_port_result *row)
{
    bool has_cost = effect->basis != GW_BY_NOTHING;
    if (row->fault && (!has_cost || effect->lost <= row->lost_ns))
        return;
    free(row->fault);
    free(row->operation);
    row->fault = gw_copy_text(gw_finding_names[effect->kind]);
    row->operation = gw_name_operation(a, effect->operation);
    row->operations = effect->count;
    row->slowdown = has_cost ? gw_ratio(effect->time, effect->time - effect->lost) : NAN;
    row->lost_ns = has_cost ? effect->lost : GW_NULL;
}

gw_status gw_tabulate_ports(const gw_analysis *a)
{
    if (gw_result_count(a->results, GW_R_PORTS) == 0 && list_ports(a) != GW_OK)
        return GW_FAILED;
    gw_map rows = {0};
    for (size_t i = 0; i < gw_result_count(a->results, GW_R_PORTS); i++) {
        gw_port_result *row = gw_result_row(a->results, GW_R_PORTS, i);
        gw_map_set(&rows, key_of(row->host, row->name), (intptr_t)row);
    }
    GW_EACH (effect, &a->diagnosis.port_effects) {
        char *host = gw_cell_text(a, effect->port.host), *name = gw_cell_text(a, effect->port.name);
        gw_port_result *row = gw_map_get_pointer(&rows, key_of(host, name));
        if (row)
            add_effect(a, effect, row);
        free(host);
        free(name);
    }
    gw_map_free(&rows);
    gw_table_sort_down(&a->results->tables[GW_R_PORTS], GW_COLUMN(gw_port_result, operations));
    return GW_OK;
}
