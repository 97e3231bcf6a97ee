/* What is wrong with the ports, to go by their counters alone. */
#ifndef GW_ANALYSIS_DIAGNOSE_PORT_FAULTS_H
#define GW_ANALYSIS_DIAGNOSE_PORT_FAULTS_H

#include "analysis/diagnose/diagnosis.h"

typedef struct {
    const gw_port_use *port;
    const gw_stretch *periods; /* in which the fault shows, in order */
    size_t period_count;
    /* For GW_FOUND_SOCKETS, whose port is its host's busiest interface. */
    const gw_port_use *idle; /* the host's quickest InfiniBand port */
    int64_t socket_bytes, rdma_bytes;
} gw_port_fault;

typedef GW_VEC(gw_port_fault) gw_port_faults;

/* `kind` is one of the four findings on ports. */
gw_port_faults gw_find_port_faults(const gw_ports *ports, gw_finding_kind kind);

/* Whether the port's traffic fits a job that sent or received at least so many bytes there. */
bool gw_port_fault_touches_job(const gw_port_fault *fault, double least_bytes);

#endif
