#include "launcher/metrics.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "gpu/counters.h"
#include "gpu/kernel_filter.h"
#include "launcher/system.h"

gw_status gw_metrics_join_options(const gw_arguments *arguments)
{
    char *list = NULL;
    int filters = 0;
    for (size_t i = 0; i < arguments->given_count; i++) {
        const char *name = arguments->command->options[arguments->given[i].option].name;
        if (strcmp(name, "metrics") == 0)
            gw_append(&list, ",", arguments->given[i].value);
        filters += strcmp(name, "kernels") == 0;
    }
    if (list)
        gw_export("GPUWRAP_METRICS", list);
    free(list);
    if (filters > 1)
        return gw_fail_usage("--kernels holds for all metrics; give it once, as in 'first|second'");
    return GW_OK;
}

static gw_status check_filter(const gw_settings *settings)
{
    gw_kernel_filter filter;
    if (!settings->metrics)
        return gw_fail_usage("--kernels chooses where --metrics are measured; give that too");
    if (gw_kernel_filter_read(settings->kernels, &filter) != GW_OK)
        return gw_fail_usage("--kernels: %s", gw_error_message());
    regfree(&filter.name);
    return GW_OK;
}

gw_status gw_metrics_check(const gw_settings *settings)
{
    if (settings->chip && !settings->query_metrics)
        return gw_fail_usage("--chip goes with --query-metrics; a run uses its GPU's own");
    if (gw_settings_measure_gpus(settings) && !(settings->trace & GW_TRACE_CUDA))
        return gw_fail_usage("--metrics, --system-profiling and --unified-memory-profiling need "
                             "cuda in --trace");
    return settings->kernels ? check_filter(settings) : GW_OK;
}

static void print_metric(const gw_metric *metric)
{
    printf("%s", metric->name);
    if (!metric->help) {
        putchar('\n');
        return;
    }
    printf("%s%s%s: %s\n    =", *metric->unit ? " [" : "", metric->unit, *metric->unit ? "]" : "",
           metric->help);
    for (size_t i = 0; i < GW_MOST_TERMS && metric->terms[i].counter; i++) {
        fputs(i ? "\n    + " : " ", stdout);
        if (metric->terms[i].factor != 1)
            printf("%g x ", metric->terms[i].factor);
        fputs(metric->terms[i].counter, stdout);
    }
    printf("%s%s\n", metric->divisor ? "\n    / " : "", metric->divisor ? metric->divisor : "");
    if (metric->substitute)
        printf("    a substitute: %s\n", metric->substitute);
}

static void print_groups(void)
{
    for (const gw_metric_group *group = gw_metric_groups; group->name; group++) {
        printf("\nGroup %s:%s", group->name, group->bit ? "" : " every name above");
        for (const gw_metric *metric = gw_metrics; metric->name; metric++)
            if (metric->groups & group->bit)
                printf(" %s", metric->name);
    }
    putchar('\n');
}

static void print_counter(const char *name, const char *ending, const char *help)
{
    printf("%s%s: %s\n", name, ending, help);
}

static const char *find_chip(const gw_settings *settings, void **cupti)
{
    *cupti = gw_open_cupti(settings->cupti);
    if (!*cupti) {
        gw_error_set("no libcupti was found; name the one of your CUDA toolkit with --cupti FILE");
        return NULL;
    }
    if (settings->chip)
        return settings->chip;
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    int (*start)(unsigned) = driver ? (int (*)(unsigned))dlsym(driver, "cuInit") : NULL;
    if (start && start(0) == 0)
        return gw_counters_chip(*cupti, 0);
    gw_error_set("there is no GPU here; name a chip, as in --chip GH100");
    return NULL;
}

static gw_status print_plan(const gw_counter_plan *plan, const gw_metric_list *list,
                            const char *chip)
{
    char *lacking = NULL;
    for (const gw_metric *metric = list->items; metric < list->items + list->count; metric++) {
        if (gw_counter_plan_has(plan, metric))
            print_metric(metric);
        else
            gw_append(&lacking, ", ", metric->name);
    }
    printf("\nOn %s a measured kernel runs in %zu %s.\n", chip, plan->passes,
           plan->passes == 1 ? "pass" : "passes");
    gw_status status = lacking ? gw_fail("the chip %s lacks %s", chip, lacking) : GW_OK;
    free(lacking);
    return status;
}

static gw_status query_named(const char *names, void *cupti, const char *chip)
{
    gw_metric_list list;
    gw_counter_plan plan;
    if (gw_metric_list_read(names, &list) != GW_OK)
        return GW_USAGE;
    gw_status status = gw_counter_plan_make(&plan, cupti, chip, &list);
    if (status == GW_OK)
        status = print_plan(&plan, &list, chip);
    gw_counter_plan_free(&plan);
    free(list.names);
    return status;
}

gw_status gw_metrics_query(const gw_settings *settings)
{
    void *cupti = NULL;
    const char *chip = find_chip(settings, &cupti);
    if (settings->metrics)
        return chip ? query_named(settings->metrics, cupti, chip) : GW_FAILED;
    for (const gw_metric *metric = gw_metrics; metric->name; metric++)
        print_metric(metric);
    print_groups();
    if (!chip && settings->chip)
        return GW_FAILED;
    if (!chip) {
        gw_log("the GPU's own counters are not listed: %s", gw_error_message());
        return GW_OK;
    }
    printf("\nThe counters of %s, each with one of its endings:\n", chip);
    return gw_counters_list(cupti, chip, print_counter);
}
