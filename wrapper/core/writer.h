/* The thread that empties the buffers into the trace, and takes a heartbeat four times a second.
 * No other thread touches the disk, and none waits for this one without a deadline. */
#ifndef GW_WRAPPER_CORE_WRITER_H
#define GW_WRAPPER_CORE_WRITER_H

#include "wrapper/core/identity.h"

bool gw_writer_start(const gw_identity *identity, void (*after_heartbeat)(void));

/* Under the caller's lock, like the start. */
void gw_writer_set_identity(const gw_identity *identity);

typedef struct {
    int64_t kind, code; /* of the ending; a null kind takes an earlier ending back */
    bool parts_failed;  /* some did not hand their records over in time */
    bool closes;        /* nothing follows but the end of the process */
} gw_writer_ending;

/* Asks for all that is in the buffers to be written, followed by `ending` unless that is NULL.
 * True if it was by the deadline. Safe in a signal handler. */
bool gw_writer_sync(const gw_writer_ending *ending, int64_t deadline);

#endif
