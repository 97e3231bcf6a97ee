#include "analysis/report/measurement_text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/report/phrase.h"
#include "base/units.h"

enum {
    KERNELS_AT_END = 10,
    NAME_WIDTH = 38,
    VALUE_WIDTH = 13,
};

/* Counts keep all their digits while those fit. */
static void print_value(FILE *out, double value, const char *unit)
{
    char text[64];
    if (strcmp(unit, "%") == 0)
        snprintf(text, sizeof text, "%.2f%%", value);
    else if (strcmp(unit, "B/s") == 0)
        snprintf(text, sizeof text, "%.5g GB/s", value / 1e9);
    else if (strcmp(unit, "B") == 0 && value >= 0 && value < 1e18)
        snprintf(text, sizeof text, "%s", gw_show_size(llround(value)).text);
    else
        snprintf(text, sizeof text, fabs(value) >= 1e4 && fabs(value) < 1e13 ? "%.0f" : "%.6g",
                 value);
    fprintf(out, " %*s", VALUE_WIDTH, text);
}

static void print_kernel(FILE *out, const gw_metric_result *row)
{
    char *name = gw_short_name(row->kernel ? row->kernel : "an unnamed kernel", 50);
    fprintf(out, "  %s: %s, from %" PRId64 " %s", name, gw_show_duration(row->time_ns).text,
            row->launches, row->launches == 1 ? "launch" : "launches");
    fprintf(out, row->ranks > 1 ? " on %" PRId64 " ranks\n" : "\n", row->ranks);
    fprintf(out, "    %-*s %*s %*s %*s%s\n", NAME_WIDTH, "metric", VALUE_WIDTH, "min", VALUE_WIDTH,
            "mean", VALUE_WIDTH, "max", row->ranks > 1 ? "  on ranks" : "");
    free(name);
}

static void print_metric(FILE *out, const gw_metric_result *row)
{
    const char *unit = row->unit ? row->unit : "";
    bool is_shown = !*unit || strcmp(unit, "%") == 0 || *unit == 'B';
    char *name = gw_format("%s%s%s%s", row->metric ? row->metric : "", is_shown ? "" : " [",
                           is_shown ? "" : unit, is_shown ? "" : "]");
    char *printable = gw_short_name(name, SIZE_MAX / 2);
    if (gw_text_width(printable) > NAME_WIDTH)
        fprintf(out, "    %s\n    %*s", printable, NAME_WIDTH, "");
    else
        fprintf(out, "    %-*s", NAME_WIDTH, printable);
    print_value(out, row->min, unit);
    print_value(out, row->mean, unit);
    print_value(out, row->max, unit);
    if (row->ranks > 1 && row->min != row->max)
        fprintf(out, "  %" PRId64 " and %" PRId64, row->min_rank, row->max_rank);
    fputc('\n', out);
    if (row->substitute)
        gw_print_wrapped(out, row->substitute, "      a substitute: ", "      ", GW_PAGE_WIDTH);
    free(printable);
    free(name);
}

void gw_print_metrics(FILE *out, const gw_results *results, size_t most_kernels)
{
    const char *last = NULL;
    size_t kernels = 0;
    for (size_t i = 0; i < gw_result_count(results, GW_R_METRICS); i++) {
        const gw_metric_result *row = gw_result_row(results, GW_R_METRICS, i);
        const char *kernel = row->kernel ? row->kernel : "";
        bool is_new = !last || strcmp(kernel, last) != 0;
        last = kernel;
        kernels += is_new;
        if (kernels <= most_kernels && is_new)
            print_kernel(out, row);
        if (kernels <= most_kernels)
            print_metric(out, row);
    }
    if (kernels > most_kernels)
        fprintf(out, "  and %zu more kernels (gpuwrap-report --section metrics --top N)\n",
                kernels - most_kernels);
}

static void print_sensors(FILE *out, const gw_results *results)
{
    const gw_sensor_result *slowest = NULL;
    for (size_t i = 0; i < gw_result_count(results, GW_R_SENSORS); i++) {
        const gw_sensor_result *row = gw_result_row(results, GW_R_SENSORS, i);
        if (!isnan(row->mean_sm_mhz) && (!slowest || row->mean_sm_mhz < slowest->mean_sm_mhz))
            slowest = row;
    }
    if (!slowest)
        return;
    fprintf(out, "Slowest GPU (rank %" PRId64 "): %.0f MHz", slowest->rank, slowest->mean_sm_mhz);
    if (!isnan(slowest->mean_watts))
        fprintf(out, ", %.0f W", slowest->mean_watts);
    if (!isnan(slowest->max_celsius))
        fprintf(out, ", up to %.0f C", slowest->max_celsius);
    fprintf(out, "; throttled: %s (gpuwrap-report --section sensors)\n",
            gw_show_percentage(slowest->throttled).text);
}

static void print_migrations(FILE *out, const gw_results *results)
{
    int64_t to_device = 0, to_host = 0, faults = 0;
    for (size_t i = 0; i < gw_result_count(results, GW_R_MIGRATIONS); i++) {
        const gw_migration_result *row = gw_result_row(results, GW_R_MIGRATIONS, i);
        *(strcmp(row->kind, "to_host") == 0 ? &to_host : &to_device) += gw_known_or(row->bytes, 0);
        faults += gw_known_or(row->faults, 0);
    }
    if (gw_result_count(results, GW_R_MIGRATIONS))
        fprintf(out,
                "Unified memory: %s moved to GPUs and %s to the host, with %" PRId64
                " page faults\n",
                gw_show_size(to_device).text, gw_show_size(to_host).text, faults);
}

void gw_print_measurements(FILE *out, const gw_results *results)
{
    if (gw_result_count(results, GW_R_METRICS))
        fprintf(out, "%s\n", gw_result_layouts[GW_R_METRICS].help);
    gw_print_metrics(out, results, KERNELS_AT_END);
    print_sensors(out, results);
    print_migrations(out, results);
}
