/* Aligns clocks from the order that matched operations guarantee. Pure: no files, no ranks. */
#ifndef GW_MERGE_CLOCK_FIT_H
#define GW_MERGE_CLOCK_FIT_H

#include "merge/clock/model.h"

/* One model for each clock. It cannot fail: a clock that cannot be aligned says so in `source`, and
 * is moved by no more than `to_wall` says. Bounds are linear between knots, like the offset; the
 * summary's are the worst between the clock's first and last meeting, and at mid-run. */
gw_clock_model *gw_clock_fit(const gw_clock_problem *problem);

#endif
