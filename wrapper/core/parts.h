/* The parts of gw_recorder_add_part(). Each is flushed on a thread of its own, so that one which
 * blocks holds up nothing else. */
#ifndef GW_WRAPPER_CORE_PARTS_H
#define GW_WRAPPER_CORE_PARTS_H

#include "wrapper/core/recorder.h"

enum {
    GW_MAX_RECORDER_PARTS = 8
};

typedef struct {
    size_t count;
    uint32_t tickets[GW_MAX_RECORDER_PARTS];
} gw_flush;

/* These three are safe in a signal handler. */
gw_flush gw_parts_begin_flush(bool last);
bool gw_parts_wait(const gw_flush *flush, int64_t deadline);

/* No part is called from now on: the libraries behind them are shutting down. */
void gw_parts_retire(void);

bool gw_parts_prepare_window(void);
void gw_parts_tell_window(bool on);

/* In the child of a fork. */
void gw_parts_forget(void);

#endif
