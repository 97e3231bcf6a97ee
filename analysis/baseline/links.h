/* The network links of a run, each compared with the others on like operations, and what is at
 * fault where some are slow. They are found once, for the whole run. */
#ifndef GW_ANALYSIS_BASELINE_LINKS_H
#define GW_ANALYSIS_BASELINE_LINKS_H

#include "analysis/baseline/passages.h"
#include "analysis/model/model.h"

/* From one rank to another; or, where `receiver` is GW_NONE, through the GPUs of the sender's host.
 * The figures of a slow one are those of the time in which it was slow. */
typedef struct {
    int32_t sender, receiver, relay;
    int64_t samples, bytes;
    int64_t busy, for_sender, for_receiver;
    double time, usual; /* for those bytes, at its median speed and at the others' */
    bool compared, slow;
    gw_stretch slow_during; /* INT64_MIN and INT64_MAX for the ends of the run */
} gw_network_link;

/* What a kind of operation would take with its slow links mended. */
typedef struct {
    int64_t key;
    gw_stretch during;
    double mended, slow; /* its time for each byte then, and the most that the links explain now */
} gw_mending;

/* clang-format off */
#define GW_LINK_FAULTS(X) \
    X(GW_FAULT_NONE, NULL) \
    X(GW_FAULT_PATH, "link") \
    X(GW_FAULT_SENDER, "sender") \
    X(GW_FAULT_RECEIVER, "receiver") \
    X(GW_FAULT_BOTH_WAYS, "both_ways") \
    X(GW_FAULT_GPUS, "gpus")
/* clang-format on */

typedef enum {
    GW_LINK_FAULTS(GW_ENUM_CONSTANT)
} gw_link_fault;

typedef struct {
    GW_VEC(gw_network_link) all; /* the slow ones first, and of those the slowest */
    size_t slow;                 /* how many of the first are named */
    gw_link_fault fault;
    int32_t rank;                /* that all of them have in common, or GW_NONE */
    bool whole_host;             /* they have only its host in common */
    GW_VEC(gw_mending) mendings; /* in order of key */
} gw_links;

/* It reorders the chunks. */
gw_links gw_compare_links(gw_chunks *chunks);
void gw_links_free(gw_links *links);

/* Names like operations of one communicator. A collective has GW_NONE for its two ends. */
static inline int64_t gw_mending_key(int32_t communicator, int64_t kind, int64_t bytes,
                                     int32_t sender, int32_t receiver)
{
    return (int64_t)gw_hash_mix(
        gw_hash_mix((uint64_t)communicator << 16 | (uint64_t)kind << 8 | gw_magnitude(bytes),
                    (uint64_t)sender),
        (uint64_t)receiver);
}

/* link_fault.c: puts the links in order, and sets `slow`, `fault`, `rank` and `whole_host`. */
void gw_locate_fault(gw_links *links, const gw_rank_place *places);

#endif
