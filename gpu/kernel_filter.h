/* The value of --kernels: NAME, NAME:LAUNCHES, or nvprof's ::NAME:LAUNCHES. NAME is an extended
 * regular expression, and LAUNCHES `all` or a list such as 1,10-12 that counts each kernel's
 * launches from 1. */
#ifndef GW_GPU_KERNEL_FILTER_H
#define GW_GPU_KERNEL_FILTER_H

#include <regex.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    regex_t name;
    const char *launches; /* within the text that was read; NULL if it names none */
} gw_kernel_filter;

/* After a success, release `name` with regfree(). */
gw_status gw_kernel_filter_read(const char *text, gw_kernel_filter *filter);

bool gw_kernel_filter_has_name(const gw_kernel_filter *filter, const char *name);

/* For a filter that names launches. */
bool gw_kernel_filter_has_launch(const gw_kernel_filter *filter, int64_t number);

#endif
