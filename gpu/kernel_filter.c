#include "gpu/kernel_filter.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/rank_list.h"

static bool is_all(const char *launches)
{
    return strcmp(launches, "all") == 0 || strcmp(launches, ".*") == 0;
}

/* Past nvprof's CONTEXT:STREAM:, which no C++ name begins like; NULL if that is not there. */
static const char *past_scope(const char *text)
{
    for (int field = 0; field < 2; field++) {
        text += strspn(text, "0123456789");
        if (*text++ != ':')
            return NULL;
    }
    return strchr(text, ':') ? text : NULL;
}

/* The colon before the launches; those of `ns::kernel` and `[[:digit:]]` belong to the name. */
static const char *find_launches(const char *name, bool scoped)
{
    const char *colon = strrchr(name, ':');
    if (!colon || scoped)
        return colon;
    bool is_single = colon == name || colon[-1] != ':';
    return is_single && (isdigit((unsigned char)colon[1]) || is_all(colon + 1)) ? colon : NULL;
}

static gw_status compile(const char *name, size_t length, regex_t *pattern)
{
    char *text = strndup(name, length), why[128] = "out of memory";
    int error = text ? regcomp(pattern, text, REG_EXTENDED | REG_NOSUB) : 0;
    if (error)
        regerror(error, pattern, why, sizeof why);
    gw_status status = text && !error ? GW_OK
                                      : gw_fail_usage("'%.*s' is no regular expression: %s",
                                                      (int)length, name, why);
    free(text);
    return status;
}

gw_status gw_kernel_filter_read(const char *text, gw_kernel_filter *filter)
{
    const char *scoped = past_scope(text), *name = scoped ? scoped : text;
    if (scoped && scoped != text + 2)
        return gw_fail_usage("kernels cannot be chosen by context or stream; write ::%s", name);
    const char *colon = find_launches(name, scoped);
    const char *launches = filter->launches = colon && colon[1] ? colon + 1 : NULL;
    if (launches && !is_all(launches) &&
        (gw_rank_list_check(launches) != GW_OK || gw_rank_list_has(launches, 0)))
        return gw_fail_usage("'%s' is not `all` or a list of launches, counted from 1, such as "
                             "1,10-12",
                             launches);
    return compile(name, colon ? (size_t)(colon - name) : strlen(name), &filter->name);
}

bool gw_kernel_filter_has_name(const gw_kernel_filter *filter, const char *name)
{
    return regexec(&filter->name, name, 0, NULL, 0) == 0;
}

bool gw_kernel_filter_has_launch(const gw_kernel_filter *filter, int64_t number)
{
    return is_all(filter->launches) || gw_rank_list_has(filter->launches, number);
}
