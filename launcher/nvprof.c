#include "launcher/nvprof.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/vector.h"
#include "launcher/nvprof_flags.h"
#include "launcher/system.h"

const gw_option *gw_nvprof_option(size_t index)
{
    return index < gw_nvprof_flag_count && gw_nvprof_flags[index].treatment >= GW_FLAG_TABLE
               ? &gw_nvprof_flags[index].option
               : NULL;
}

bool gw_nvprof_is_timeout(const gw_arguments *arguments, const gw_argument *given)
{
    return given->by_letter && arguments->command->options[given->option].letter == 't' &&
           isdigit((unsigned char)*given->value);
}

static const gw_nvprof_flag *flag_of(const gw_arguments *arguments, const gw_argument *given)
{
    const char *name = gw_nvprof_is_timeout(arguments, given)
                           ? "timeout"
                           : arguments->command->options[given->option].name;
    for (size_t i = 0; i < gw_nvprof_flag_count; i++)
        if (strcmp(gw_nvprof_flags[i].option.name, name) == 0)
            return &gw_nvprof_flags[i];
    return NULL;
}

static bool is_among(const char *value, const char *values)
{
    do {
        size_t length = strcspn(values, "|");
        if (strlen(value) == length && strncmp(value, values, length) == 0)
            return true;
        values += length;
    } while (*values++);
    return false;
}

static gw_status check(const gw_nvprof_flag *flag, const char *value)
{
    const char *name = flag->option.name;
    if (flag->treatment == GW_FLAG_REFUSED)
        return gw_fail_usage("nvprof's --%s is not supported: %s", name, flag->advice);
    if (!flag->values || is_among(value, flag->values))
        return GW_OK;
    return flag->advice
               ? gw_fail_usage("nvprof's --%s %s is not supported: %s", name, value, flag->advice)
               : gw_fail_usage("--%s: '%s' is not one of %s", name, value, flag->values);
}

static void append_and_free(char **text, const char *separator, char *piece)
{
    gw_append(text, separator, piece);
    free(piece);
}

static void take(gw_nvprof *nvprof, const gw_nvprof_flag *flag, const char *value)
{
    const char *name = flag->option.name;
    nvprof->has_table |= flag->treatment == GW_FLAG_TABLE;
    nvprof->has_metrics |= flag->treatment == GW_FLAG_METRICS;
    nvprof->has_nvprofs_own |= flag->treatment != GW_FLAG_SHARED;
    if (flag->treatment == GW_FLAG_TABLE || flag->treatment == GW_FLAG_LAYOUT)
        append_and_free(&nvprof->options, " ",
                        flag->option.value ? gw_format("--%s=%s", name, value)
                                           : gw_format("--%s", name));
    else if (flag->treatment == GW_FLAG_NEEDLESS)
        append_and_free(&nvprof->remarks, "\n  ",
                        gw_format("--%s has no effect: %s", name, flag->advice));
    else if (strcmp(name, "annotate-mpi") == 0)
        nvprof->annotate_mpi = value;
}

static char *find_report(void)
{
    char *self = realpath("/proc/self/exe", NULL);
    char *path = self ? gw_format("%.*s/gpuwrap-report", (int)(strrchr(self, '/') - self), self)
                      : gw_copy_text(GW_BINDIR "/gpuwrap-report");
    free(self);
    return path;
}

/* gpuwrap-report knows the flags for tables by the same names, and refuses those for recording.
 * What follows the first operand is for it too, as in `-i out.*.prof --csv`. */
static gw_status become_report(const gw_arguments *arguments)
{
    GW_VEC(char *) words = {0};
    gw_push(&words, find_report());
    gw_push(&words, gw_copy_text("--log-file=%2"));
    for (size_t i = 0; i < arguments->given_count; i++) {
        const gw_argument *given = &arguments->given[i];
        const gw_option *option = &arguments->command->options[given->option];
        if (option->letter == 'f') /* a log file is replaced anyway */
            continue;
        gw_push(&words, option->value ? gw_format("--%s=%s", option->name, given->value)
                                      : gw_format("--%s", option->name));
    }
    for (size_t i = 0; i < arguments->operand_count; i++)
        gw_push(&words, gw_copy_text(arguments->operands[i]));
    gw_push(&words, NULL);
    execv(words.items[0], words.items);
    gw_error_set("-i needs %s: %s; use it where that is installed", words.items[0],
                 strerror(errno));
    GW_EACH (word, &words)
        free(*word);
    free(words.items);
    return GW_FAILED;
}

gw_status gw_nvprof_read(const gw_arguments *arguments, gw_nvprof *nvprof)
{
    bool imports = false;
    for (size_t i = 0; i < arguments->given_count; i++) {
        const gw_argument *given = &arguments->given[i];
        const gw_nvprof_flag *flag = flag_of(arguments, given);
        nvprof->has_gpuwraps_own |= !flag;
        if (!flag)
            continue;
        if (check(flag, given->value) != GW_OK) {
            gw_nvprof_free(nvprof);
            return GW_USAGE;
        }
        take(nvprof, flag, given->value);
        imports |= flag->treatment == GW_FLAG_IMPORT;
    }
    if (!imports)
        return GW_OK;
    gw_nvprof_free(nvprof);
    return become_report(arguments);
}

static void switch_part(gw_settings *settings, unsigned part, bool on)
{
    unsigned wanted = on ? settings->trace | part : settings->trace & ~part;
    if (wanted == settings->trace || wanted == 0)
        return;
    settings->trace = wanted;
    char *list = NULL;
    for (unsigned bit = 1; bit <= wanted; bit <<= 1)
        if (wanted & bit)
            gw_append(&list, ",", gw_settings_trace_name(bit));
    gw_export("GPUWRAP_TRACE", list);
    free(list);
}

static bool has_option(const char *options, const char *option)
{
    for (const char *at = options; at && (at = strstr(at, option)); at++)
        if (at[strlen(option)] != '-')
            return true;
    return false;
}

static void choose_records(const gw_nvprof *nvprof, const char *options, gw_settings *settings)
{
    bool has_api_table =
        has_option(options, "--print-api-summary") || has_option(options, "--print-api-trace");
    if (gw_variable("GPUWRAP_PROFILE_API_TRACE"))
        switch_part(settings, GW_TRACE_API, settings->every_call != 0);
    else if (has_api_table || has_option(options, "--print-summary"))
        gw_export("GPUWRAP_PROFILE_API_TRACE", "all");
    if (options && !gw_variable("GPUWRAP_GRAPH_NODES"))
        gw_export("GPUWRAP_GRAPH_NODES", "all");
    if (has_api_table)
        switch_part(settings, GW_TRACE_API, true);
    if (nvprof->annotate_mpi)
        switch_part(settings, GW_TRACE_MPI, strcmp(nvprof->annotate_mpi, "off") != 0);
}

/* As in nvprof, the summary is the default unless -o is given. NULL for no tables. */
static char *choose_options(const gw_nvprof *nvprof, const gw_settings *settings)
{
    if (settings->quiet && !settings->log_file)
        return NULL;
    bool is_default = nvprof->has_nvprofs_own && !nvprof->has_metrics && !settings->output;
    if (!nvprof->options && !settings->log_file && !is_default)
        return NULL;
    char *options = NULL;
    if (settings->metrics || !nvprof->has_table)
        options = gw_copy_text(settings->metrics ? "--print-metrics" : "--print-summary");
    if (nvprof->options)
        gw_append(&options, " ", nvprof->options);
    if (nvprof->annotate_mpi)
        append_and_free(&options, " ", gw_format("--annotate-mpi=%s", nvprof->annotate_mpi));
    return options;
}

void gw_nvprof_apply(const gw_nvprof *nvprof, gw_settings *settings, const gw_job *job)
{
    if (nvprof->remarks && job->rank == 0)
        gw_log("%s", nvprof->remarks);
    if (settings->devices && strcmp(settings->devices, "all") == 0) {
        gw_export("GPUWRAP_DEVICES", NULL);
        free(settings->devices);
        settings->devices = NULL;
    }
    char *options = choose_options(nvprof, settings);
    choose_records(nvprof, options, settings);

    /* Tables that were asked of an outer gpuwrap stay asked for. */
    const char *outer = gw_variable(GW_TABLES_VARIABLE);
    bool is_plain = !nvprof->has_gpuwraps_own && !nvprof->has_metrics && !settings->output &&
                    !settings->quiet && !settings->no_merge;
    if (options)
        gw_export(GW_TABLES_VARIABLE, options);
    else if (!outer || strcmp(outer, GW_SUMMARY_IF_ALONE) == 0 || settings->quiet)
        gw_export(GW_TABLES_VARIABLE, is_plain ? GW_SUMMARY_IF_ALONE : NULL);
    free(options);
}

void gw_nvprof_free(gw_nvprof *nvprof)
{
    free(nvprof->options);
    free(nvprof->remarks);
    *nvprof = (gw_nvprof){0};
}
