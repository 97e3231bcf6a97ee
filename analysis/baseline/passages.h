/* How long each link, and each host's GPUs, had the data of each sampled operation. A link's time
 * counts only while its sender has data and its receiver has room, so that neither a late rank nor
 * a slow link elsewhere adds to it. */
#ifndef GW_ANALYSIS_BASELINE_PASSAGES_H
#define GW_ANALYSIS_BASELINE_PASSAGES_H

#include "analysis/model/chunks.h"

/* Where `receiver` is GW_NONE, it is the passage through the GPUs of the sender's host: their time
 * with data to take from every connection of a channel, and room to send on every one. */
typedef struct {
    int32_t operation, sender, receiver, relay;
    int64_t bytes;
    int64_t buffered; /* those that a socket had taken before the receiver had room */
    int64_t busy;
    int64_t alone; /* `busy`, with what it shared of either end's card divided among the sharers */
    int64_t restored,
        hidden;      /* time that passed for an error of the clocks: added to both, or not */
    int64_t bursts;  /* runs of chunks that queued behind each other */
    double lead_gap; /* by which the first of a burst seems quicker than the rest; or NaN */
    int64_t for_sender, for_receiver; /* the rest of the time from its first chunk to its last */
    int64_t end;
    int64_t own; /* the sender's GPU or one of its links was at work on this sample */
} gw_passage;

typedef GW_VEC(gw_passage) gw_passages;

/* It reorders the chunks. */
gw_passages gw_time_passages(gw_chunks *all);

#endif
