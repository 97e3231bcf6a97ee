/* Binary search by a condition, where bsearch() would need an exact match. */
#ifndef GW_BASE_SEARCH_H
#define GW_BASE_SEARCH_H

#include <stddef.h>

/* The first `index` in [from, to) for which `condition` is false, or `to`. The condition, an
 * expression in `index`, must hold for a leading part of the range and nowhere after it. */
#define GW_SKIP_WHILE(index, from, to, condition)      \
    __extension__({                                    \
        size_t low_ = (from), high_ = (to);            \
        while (low_ < high_) {                         \
            size_t(index) = low_ + (high_ - low_) / 2; \
            if (condition)                             \
                low_ = (index) + 1;                    \
            else                                       \
                high_ = (index);                       \
        }                                              \
        low_;                                          \
    })

#endif
