/* Order statistics without sorting. */
#ifndef GW_BASE_SELECT_H
#define GW_BASE_SELECT_H

#include <stddef.h>
#include <stdint.h>

/* The value that sorting would put at an index, in linear time. It is moved there, with no larger
 * one before it and no smaller one after. */
int64_t gw_select(int64_t *values, size_t count, size_t index);

#endif
