/* Stretches of time and their unions. */
#ifndef GW_ANALYSIS_STRETCHES_H
#define GW_ANALYSIS_STRETCHES_H

#include "base/number.h"
#include "base/vector.h"

/* The union of stretches of time that are added in order of their starts. */
typedef struct {
    int64_t total, end;
} gw_cover;

#define GW_EMPTY_COVER ((gw_cover){0, INT64_MIN})

/* Returns how much the union grew. */
static inline int64_t gw_cover_add(gw_cover *cover, int64_t start, int64_t end)
{
    int64_t added = gw_max(0, end - gw_max(start, cover->end));
    cover->total += added;
    cover->end = gw_max(cover->end, end);
    return added;
}

/* The union's length up to a time that is no earlier than any start added. */
static inline int64_t gw_cover_until(const gw_cover *cover, int64_t time)
{
    return cover->end > time ? cover->total - (cover->end - time) : cover->total;
}

typedef struct {
    int64_t start, end;
} gw_stretch;

typedef GW_VEC(gw_stretch) gw_stretches;

/* Adds a stretch that starts no earlier than the last, joining them if they touch. */
void gw_stretches_add(gw_stretches *stretches, int64_t start, int64_t end);

/* The index of the first stretch that ends after `time`, or their count. */
size_t gw_stretches_find(const gw_stretches *stretches, int64_t time);

/* How much of [start, end) they cover. */
int64_t gw_stretches_overlap(const gw_stretches *stretches, int64_t start, int64_t end);

#endif
