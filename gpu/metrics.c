#include "gpu/metrics.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"

const gw_metric *gw_metric_find(const char *name)
{
    for (const gw_metric *metric = gw_metrics; metric->name; metric++)
        if (strcmp(metric->name, name) == 0)
            return metric;
    return NULL;
}

static gw_status add(gw_metric_list *list, const gw_metric *metric)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, metric->name) == 0)
            return GW_OK;
    if (list->count == GW_MOST_METRICS)
        return gw_fail_usage("at most %d metrics can be measured in one run", GW_MOST_METRICS);
    list->items[list->count++] = *metric;
    return GW_OK;
}

static gw_status add_group(gw_metric_list *list, unsigned bit)
{
    gw_status status = GW_OK;
    for (const gw_metric *metric = gw_metrics; metric->name && status == GW_OK; metric++)
        if (bit == 0 || metric->groups & bit)
            status = add(list, metric);
    return status;
}

static gw_status add_name(gw_metric_list *list, const char *name)
{
    for (const gw_metric_group *group = gw_metric_groups; group->name; group++)
        if (strcmp(group->name, name) == 0)
            return add_group(list, group->bit);
    const gw_metric *named = gw_metric_find(name);
    if (named)
        return add(list, named);
    if (!strstr(name, "__"))
        return gw_fail_usage("there is no metric '%s'; `gpuwrap --query-metrics` lists them", name);
    if (!strchr(name, '.'))
        return gw_fail_usage("'%s' needs an ending, such as .sum, .avg, .pct or .ratio", name);
    return add(list, &(gw_metric){name, .terms = {{name, 1}}});
}

gw_status gw_metric_list_read(const char *text, gw_metric_list *list)
{
    list->count = 0;
    char *rest = list->names = strdup(text);
    gw_status status = rest ? GW_OK : gw_fail("out of memory");
    while (rest && status == GW_OK)
        status = add_name(list, strsep(&rest, ","));
    if (status != GW_OK) {
        free(list->names);
        list->names = NULL;
    }
    return status;
}

gw_status gw_metric_names_set(const char *text, void *names)
{
    gw_metric_list *list = malloc(sizeof *list);
    gw_status status = list ? gw_metric_list_read(text, list) : gw_fail("out of memory");
    if (status == GW_OK) {
        free(*(char **)names);
        *(char **)names = memcpy(list->names, text, strlen(text) + 1);
    }
    free(list);
    return status;
}

gw_status gw_metric_names_add_analysis(const char *text, void *names)
{
    const char *earlier = *(char **)names;
    char *all = NULL;
    bool on = false;
    gw_status status = gw_parse_switch(text, &on);
    if (!on)
        return status;
    if (asprintf(&all, "%s%sanalysis", earlier ? earlier : "", earlier ? "," : "") < 0)
        return gw_fail("out of memory");
    status = gw_metric_names_set(all, names);
    free(all);
    return status;
}

gw_status gw_metric_names_refuse_events(const char *text, void *names)
{
    (void)text, (void)names;
    return gw_fail_usage("today's GPUs have no events; use --metrics, which also takes raw "
                         "counters such as smsp__inst_executed.sum; --query-metrics lists them");
}
