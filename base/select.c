#include "base/select.h"

static void swap(int64_t *a, int64_t *b)
{
    int64_t kept = *a;
    *a = *b;
    *b = kept;
}

int64_t gw_select(int64_t *values, size_t count, size_t index)
{
    int64_t *low = values, *high = values + count, *wanted = values + index;
    for (;;) {
        int64_t pivot = *wanted, *less = low, *more = high;
        for (int64_t *value = low; value < more;) {
            if (*value < pivot)
                swap(less++, value++);
            else if (*value > pivot)
                swap(value, --more);
            else
                value++;
        }
        if (wanted < less)
            high = less;
        else if (wanted >= more)
            low = more;
        else
            return pivot;
    }
}
