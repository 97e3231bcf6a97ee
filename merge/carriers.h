/* The NCCL kernels or the MPI calls of one process, found by key. An operation may be posted long
 * before the one that carries it, so all are kept: a few pages in memory, and the rest aside. */
#ifndef GW_MERGE_CARRIERS_H
#define GW_MERGE_CARRIERS_H

#include "base/vector.h"

typedef struct {
    int64_t key, subkey; /* correlation and graph node, or start and thread */
    int64_t end;
    int64_t length, number; /* the caller's own */
    int64_t
        serial; /* rises as they are added; neighbours swap theirs, so that it rises with the key */
} gw_carrier;

typedef struct gw_carriers gw_carriers;

gw_carriers *gw_carriers_new(void);
void gw_carriers_free(gw_carriers *carriers); /* accepts NULL */

/* They are best nearly in order of key. None may be added after a search. */
void gw_carriers_add(gw_carriers *carriers, const gw_carrier *carrier);

/* Correlation ids wrap, and a clock may give two calls one start. So of those with the keys of
 * `wanted` this takes the first that does not end before it, or else the last, and puts that in its
 * place. False if there is none. */
bool gw_carriers_find(gw_carriers *carriers, gw_carrier *wanted);

#endif
