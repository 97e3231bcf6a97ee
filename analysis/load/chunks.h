/* Reads /proxy_steps, and joins the two ends of each chunk with their operation. */
#ifndef GW_ANALYSIS_LOAD_CHUNKS_H
#define GW_ANALYSIS_LOAD_CHUNKS_H

#include "analysis/load/input.h"
#include "analysis/model/chunks.h"

/* Of a long run it takes a share of the samples, so its memory depends on the ranks alone. Free the
 * chunks also after a failure. */
gw_status gw_load_chunks(const gw_input *input, gw_chunks *chunks);

#endif
