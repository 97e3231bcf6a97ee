/* Lists of ranks, cores or NUMA nodes, kept as text such as "0-3,8". */
#ifndef GW_BASE_RANK_LIST_H
#define GW_BASE_RANK_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Fails with GW_USAGE unless the text is such a list, and not empty. */
gw_status gw_rank_list_check(const char *list);

/* Reads the run at `*list` and moves past it. False at the end, or at anything else. */
bool gw_rank_list_next(const char **list, int64_t *first, int64_t *last);

bool gw_rank_list_has(const char *list, int64_t rank);

/* The ranks in their own order, with rising runs folded: "5,0-3". Two in a row give "0-1", and
 * none gives "". Release it with free(). NULL when memory runs out. */
char *gw_rank_list_fold(const int64_t *ranks, size_t count);

#endif
