/* The tests' libgpuwrap.so is the real wrapper/core, and this table in place of the CUDA, NCCL and
 * MPI parts. */
#ifndef GW_TESTS_RECORDER_PROBE_H
#define GW_TESTS_RECORDER_PROBE_H

#include "wrapper/core/recorder.h"

/* clang-format off */
#define PROBED(X) \
    X(recorder_wake) X(recorder_is_on) X(recorder_set_rank) X(recorder_add_part) X(recorder_end) \
    X(record_begin) X(record_commit) X(record_text) X(record_thread) X(record_note) \
    X(call_enter) X(call_leave) X(call_linger) \
    X(window_on_collective) X(window_on_profiler_call) X(window_on_range)
/* clang-format on */

#define PROBE_MEMBER(name) __typeof__(gw_##name) *(name);
typedef struct {
    PROBED(PROBE_MEMBER)
} probe_table;

#endif
