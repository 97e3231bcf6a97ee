/* Bytes between the processes of an MPI job. The MPI that belongs to the launcher is opened at run
 * time, so none is needed to build or to merge without it. For the main thread only. A failure to
 * communicate ends the job, as MPI does by default. */
#ifndef GW_TEAM_TRANSPORT_H
#define GW_TEAM_TRANSPORT_H

#include <stddef.h>

#include "base/error.h"

gw_status gw_transport_open(int *rank, int *size);
void gw_transport_close(void);

/* Sends and receives at once; a size of 0 leaves that half out. Both ends name the same size. They
 * sleep while they wait, to leave the cores to others. */
void gw_transport_swap(int to, const void *sent, size_t sent_size, int from, void *received,
                       size_t received_size);

#endif
