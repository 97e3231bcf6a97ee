#include "analysis/diagnose/port_faults.h"

#include "analysis/folding.h"

static bool is_down(const gw_port_use *port)
{
    return port->best_rate == 0 && port->peer_rate > 0;
}

/* The group's "ranks" are a host's ports. Sockets over InfiniBand count in its ports too. */
static void find_sockets(const gw_ports *ports, const gw_group *host, gw_port_faults *faults)
{
    gw_port_fault fault = {.period_count = 1};
    GW_EACH (index, &host->ranks) {
        const gw_port_use *port = &ports->items[*index];
        int64_t bytes = gw_port_bytes(port);
        if (port->kind == GW_PORT_INFINIBAND || port->kind == GW_PORT_ROCE) {
            if (bytes == GW_NULL && port->best_rate != 0)
                return;
            fault.rdma_bytes += gw_max(bytes, 0);
            if (port->kind == GW_PORT_INFINIBAND &&
                port->best_rate > (fault.idle ? fault.idle->best_rate : 0))
                fault.idle = port;
        } else if (port->kind != GW_PORT_NVLINK && bytes > 0) {
            fault.socket_bytes += bytes;
            fault.rdma_bytes -= port->kind == GW_PORT_IPOIB ? bytes : 0;
            if (!fault.port || bytes > gw_port_bytes(fault.port))
                fault.port = port;
        }
    }
    fault.rdma_bytes = gw_max(fault.rdma_bytes, 0);
    if (fault.port && fault.idle && fault.rdma_bytes < fault.socket_bytes) {
        fault.periods = &fault.port->seen;
        gw_push(faults, fault);
    }
}

gw_port_faults gw_find_port_faults(const gw_ports *ports, gw_finding_kind kind)
{
    gw_port_faults faults = {0};
    gw_folding hosts = {0};
    GW_EACH (port, ports) {
        const gw_stretches *periods = kind == GW_FOUND_PORT_ERRORS ? &port->with_errors
                                      : kind == GW_FOUND_LINK_FLAP ? &port->with_flaps
                                                                   : &port->below_rate;
        if (kind == GW_FOUND_SOCKETS)
            gw_folding_add(&hosts, port->host, 0, port - ports->items);
        else if (kind == GW_FOUND_SLOW_PORT && is_down(port))
            gw_push(&faults, {port, &port->seen, .period_count = 1});
        else if (periods->count)
            gw_push(&faults, {port, periods->items, .period_count = periods->count});
    }
    GW_EACH (host, &hosts.groups)
        find_sockets(ports, host, &faults);
    gw_folding_free(&hosts);
    return faults;
}

bool gw_port_fault_touches_job(const gw_port_fault *fault, double least_bytes)
{
    if (fault->idle)
        return (double)fault->socket_bytes >= gw_policy.mostly * least_bytes &&
               (double)fault->rdma_bytes < (1 - gw_policy.nearly_always) * least_bytes;
    int64_t bytes = is_down(fault->port) ? fault->port->peer_bytes : gw_port_bytes(fault->port);
    return bytes == GW_NULL || (bytes > 0 && (double)bytes >= gw_policy.port_share * least_bytes);
}
