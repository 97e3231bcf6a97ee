/* Growing arrays, on base/memory.h and so not for wrapper/. Start one as {0}; free its `items`. */
#ifndef GW_BASE_VECTOR_H
#define GW_BASE_VECTOR_H

#include <stdlib.h>

#include "base/memory.h"

#define GW_VEC(type)            \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

static inline GW_NEVER_NULL void *gw_vector_grow(void *items, size_t count, size_t *capacity,
                                                 size_t size)
{
    if (items && count < *capacity)
        return items;
    *capacity = count + count / 2 + 8;
    return gw_reallocate(items, *capacity, size);
}

/* Appends a value. Pointers into the vector become invalid. */
#define gw_push(vector, ...)                                                                    \
    do {                                                                                        \
        __typeof__(*(vector)->items) pushed_ = __VA_ARGS__;                                     \
        (vector)->items = gw_vector_grow((vector)->items, (vector)->count, &(vector)->capacity, \
                                         sizeof(__typeof__(pushed_)));                          \
        (vector)->items[(vector)->count++] = pushed_;                                           \
    } while (0)

/* Makes room for so many items in all. */
#define gw_reserve(vector, room)                                                        \
    do {                                                                                \
        if ((vector)->capacity <= (size_t)(room))                                       \
            (vector)->items =                                                           \
                gw_reallocate((vector)->items, (vector)->capacity = (size_t)(room) + 1, \
                              sizeof *(vector)->items);                                 \
    } while (0)

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here */
/* Loops with `item` pointing at each item in turn. */
#define GW_EACH(item, vector)                                     \
    for (__typeof__((vector)->items + 0)(item) = (vector)->items; \
         (item) && (item) < (vector)->items + (vector)->count; (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* qsort() that accepts an empty, unallocated array. */
static inline void gw_sort(void *items, size_t count, size_t size,
                           int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

#endif
