/* Which operations may have gone through which ports. An operation among several hosts crosses the
 * network ports of each, and one among GPUs their NVLinks. Nothing tells which of a host's ports.
 */
#ifndef GW_ANALYSIS_DIAGNOSE_CROSSINGS_H
#define GW_ANALYSIS_DIAGNOSE_CROSSINGS_H

#include "analysis/model/ports.h"
#include "analysis/steps/steps.h"

/* A judged operation whose transfer was seen. */
typedef struct {
    size_t match;
    gw_stretch time;     /* from the last arrival to the last end */
    int64_t transfer;    /* the mean of its parts' */
    const gw_part *part; /* the one with the longest */
    int64_t size;
    uint64_t shape; /* equal for operations of one kind and size among as many ranks and hosts */
    bool spans_hosts, may_use_nvlink;
} gw_transfer;

typedef GW_VEC(gw_transfer) gw_transfers;

/* In order of start. */
gw_transfers gw_list_transfers(const gw_model *model, const gw_steps *steps);

/* Some ports, by where they are. Start one with only its model. */
typedef struct {
    const gw_model *model;
    GW_VEC(const gw_port_use *) ports;
    gw_map last_at;      /* for each host or rank, a port */
    gw_numbers previous; /* for each port, another at its place, or GW_NULL */
    gw_numbers places;   /* for each port, its place in `crossed` if it is there */
    gw_numbers crossed;  /* the ports that gw_find_crossings() found... */
    gw_numbers members;  /* ...and how many of the operation's ranks are behind each */
} gw_crossings;

/* Ports are numbered in the order of adding. */
void gw_crossings_add(gw_crossings *crossings, const gw_port_use *port);

void gw_find_crossings(gw_crossings *crossings, const gw_transfer *transfer);
void gw_crossings_free(gw_crossings *crossings);

#endif
