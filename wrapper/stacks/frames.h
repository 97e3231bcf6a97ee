/* The process's tree of call paths, and its rows in /frames. It stops growing at a fixed size. */
#ifndef GW_WRAPPER_STACKS_FRAMES_H
#define GW_WRAPPER_STACKS_FRAMES_H

#include "format/schema.h"

/* A frame without its caller. The members are those of a row. */
typedef struct {
    int64_t kind, function, file, line, module, offset;
} gw_code_place;

typedef int32_t gw_place_id;

enum {
    GW_NO_PLACE = 0 /* as a frame, it is `missing` */
};

/* For any thread. Equal places get the same id. GW_NO_PLACE if there is no room. */
gw_place_id gw_place_add(const gw_code_place *place);

/* For any thread: a number for gw_frames_add() to give to a path later. */
int64_t gw_frames_reserve(void);

/* The number of the path through these places, innermost first, which is `reserved` unless that is
 * GW_NULL. GW_NULL if there are none, or there is no room. */
int64_t gw_frames_add(const gw_place_id *ids, size_t count, int64_t reserved);

/* Records some of the frames that the trace's current file lacks. True if that was all. */
bool gw_frames_record(void);

#endif
