#include "base/rank_list.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"

bool gw_rank_list_next(const char **list, int64_t *first, int64_t *last)
{
    const char *at = *list;
    int64_t from = gw_scan_count(&at), to = from;
    if (*at == '-') {
        at++;
        to = gw_scan_count(&at);
    }
    if (from < 0 || to < from || to > INT32_MAX)
        return false;
    *list = at + (at[0] == ',' && at[1]);
    *first = from;
    *last = to;
    return true;
}

gw_status gw_rank_list_check(const char *list)
{
    const char *at = list;
    int64_t first, last;
    while (gw_rank_list_next(&at, &first, &last))
        continue;
    return *at || at == list ? gw_fail_usage("'%s' is not a list such as 0-3,8", list) : GW_OK;
}

bool gw_rank_list_has(const char *list, int64_t rank)
{
    int64_t first, last;
    while (gw_rank_list_next(&list, &first, &last))
        if (first <= rank && rank <= last)
            return true;
    return false;
}

char *gw_rank_list_fold(const int64_t *ranks, size_t count)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && ranks[last] < INT64_MAX && ranks[last + 1] == ranks[last] + 1)
            last++;
        fprintf(stream, "%s%" PRId64, first ? "," : "", ranks[first]);
        if (last > first)
            fprintf(stream, "-%" PRId64, ranks[last]);
    }
    bool failed = ferror(stream);
    if (fclose(stream) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
