/* What the ports of the job's hosts counted. Their traffic is that of every job on the host. */
#ifndef GW_ANALYSIS_MODEL_PORTS_H
#define GW_ANALYSIS_MODEL_PORTS_H

#include "analysis/stretches.h"
#include "format/enums.h"

/* Rates are bits a second. Any figure may be GW_NULL. */
typedef struct {
    int32_t rank; /* that read it; for NVLink, one that uses the GPU */
    int64_t host, name, counter;
    gw_port_kind kind;
    gw_stretch seen;
    int64_t elapsed;
    int64_t sent, received, errors, flaps;
    int64_t peak;                  /* bits a second in one direction, between two readings */
    int64_t best_rate, least_rate; /* while it was up; 0 if it never was */
    int64_t peer_rate;             /* the median of the best rates of ports like it */
    int64_t peer_bytes;            /* and of their bytes in both directions */

    /* Only where the judged time is given, and then the bytes are those of that time. Each of the
     * first two has a stretch for each reading. */
    gw_stretches with_errors, with_flaps;
    gw_stretches below_rate; /* up, but slower than its peers or than at its best */
} gw_port_use;

typedef GW_VEC(gw_port_use) gw_ports;

static inline int64_t gw_port_bytes(const gw_port_use *port)
{
    return port->sent == GW_NULL || port->received == GW_NULL ? GW_NULL
                                                              : port->sent + port->received;
}

static inline int64_t gw_port_usual_rate(const gw_port_use *port)
{
    return gw_max(port->best_rate, port->peer_rate);
}

/* A copy that holds no memory. */
static inline gw_port_use gw_port_figures(const gw_port_use *port)
{
    gw_port_use copy = *port;
    copy.with_errors = copy.with_flaps = copy.below_rate = (gw_stretches){0};
    return copy;
}

#endif
