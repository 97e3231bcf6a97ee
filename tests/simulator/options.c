#include <string.h>

#include "base/options.h"
#include "base/rank_list.h"
#include "base/units.h"
#include "tests/simulator/simulator.h"

/* clang-format off */
/* X(field, name, value, parser, default, help) */
#define OPTIONS(X) \
    X(pattern, "pattern", "NAME", parse_pattern, "data-parallel", "the kind of job") \
    X(ranks, "ranks", "N", parse_several, "8", "ranks") \
    X(ranks_per_host, "ranks-per-host", "N", parse_some, "4", "ranks that share a host and its clock") \
    X(stages, "stages", "N", parse_several, "2", "stages of each pipeline in pipeline-data") \
    X(steps, "steps", "N", parse_several, "30", "steps, the first with its first-use costs") \
    X(kernels, "kernels", "N", parse_some, "20", "about this many compute kernels a step") \
    X(work, "work", "TIME", gw_parse_duration, "10ms", "about this much compute a step") \
    X(sync_every, "sync-every", "N", parse_some, "1", "steps between the host's waits for its GPU") \
    X(reduce_every, "reduce-every", "N", parse_some, "1", "steps between the all-reduces of halo") \
    X(bytes, "bytes", "SIZE", gw_parse_size, "16M", "reduced in a step; a message has 1/16 (NCCL) or 1/64") \
    X(eager_limit, "eager-limit", "SIZE", gw_parse_size, "64K", "the largest send that does not wait") \
    X(latency, "latency", "TIME", gw_parse_duration, "15us", "of NCCL; MPI's is a third") \
    X(bandwidth, "bandwidth", "SIZE", gw_parse_size, "50GB", "bus bandwidth, a second") \
    X(jitter, "jitter", "PERCENT", gw_parse_percentage, "1%", "the most that a duration varies") \
    X(noise, "noise", "PERCENT", gw_parse_percentage, "0%", "the most that all of a rank's work in a step varies") \
    X(hiccups, "hiccups", "PERCENT", gw_parse_percentage, "0%", "of a rank's steps in which its host stalls for --work") \
    X(phases, "phases", NULL, gw_parse_switch, "off", "from half-way, each step has more work and an all-reduce") \
    X(overlap, "overlap", NULL, gw_parse_switch, "off", "run kernels on another stream beside the step's") \
    X(dependencies, "dependencies", NULL, gw_parse_switch, "off", "record what streams and the host wait for") \
    X(own_names, "own-names", NULL, gw_parse_switch, "off", "no two ranks' kernels have the same name") \
    X(own_tags, "own-tags", NULL, gw_parse_switch, "off", "no two MPI messages between two ranks have the same tag") \
    X(own_kernel, "own-kernel", "NAME", parse_name, "none", "the kernel that all-reduces in NCCL's place") \
    X(heartbeat, "heartbeat", "TIME", gw_parse_duration, "250ms", "between heartbeats") \
    X(ranges, "ranges", NULL, gw_parse_switch, "off", "write NVTX ranges: `step N`, and the host's work") \
    X(window, "window", "N", parse_some, "1", "job-wide collectives that are recorded in a row") \
    X(pause, "pause", "N", parse_any, "0", "and those that are then not, as with --sample") \
    X(watched, "watch", "STEPS", parse_steps, "none", "record only these steps, and progress throughout") \
    X(fault, "fault", "NAME", parse_fault, "none", "what to plant") \
    X(on, "on", "RANKS", parse_ranks, "1", "its ranks, before any permutation") \
    X(on_host, "on-host", "N", parse_or_none, "none", "all ranks of this host instead") \
    X(when, "when", "NAME", parse_when, "steady", "steady, occasional (every 5th step) or rotating") \
    X(from_step, "from-step", "N", parse_any, "0", "the first step that has it") \
    X(until_step, "until-step", "N", parse_or_none, "none", "the first that has it no longer") \
    X(factor, "factor", "X", parse_factor, "2", "of a kernel's or the network's fault") \
    X(delay, "delay", "TIME", gw_parse_duration, "5ms", "of a host's or a copy's fault") \
    X(hidden, "hidden", NULL, gw_parse_switch, "off", "plant it in work that overlaps the step's kernels") \
    X(clock_offset, "clock-offset", "TIME", gw_parse_duration, "0", "the most that hosts' clocks differ") \
    X(drift, "drift", "PPM", parse_any, "0", "the most that a host's clock gains or loses") \
    X(permutation, "permute", "SEED", parse_any, "0", "shuffle the ranks' numbers, unless 0") \
    X(seed, "seed", "N", parse_any, "1", "of the jitter, which no fault changes, and of the clocks")
/* clang-format on */

#define TABLE_ROW(field, option, value_name, parser, fallback, text) \
    {.name = (option), .value = (value_name), .help = text " [" fallback "]"},
static const gw_option table[] = {OPTIONS(TABLE_ROW)};

static const gw_command command = {
    .name = "simulate",
    .usage = "[OPTION]... [FOLDER]",
    .about = "Simulates a job, writes each rank's .gwt into FOLDER, and prints the truth as JSON.",
    .footer =
        "Patterns:\n"
        "  data-parallel   kernels and an all-reduce on one stream\n"
        "  buckets         four all-reduces on a second stream, beside the backward pass\n"
        "  layers          twelve layers, each with an all-reduce of its own size\n"
        "  chain           all-reduces in pairs, in two columns, and of all ranks\n"
        "  pipeline        four microbatches through all ranks and back, by NCCL's send and "
        "receive\n"
        "  pipeline-data   several pipelines, whose stages have different kernels\n"
        "  halo            no GPU: non-blocking messages round a ring, and MPI_Allreduce\n"
        "  mixed           kernels, blocking MPI messages, NCCL's and MPI's all-reduce\n"
        "  mpmd            two programs, each with its own NCCL all-reduce, coupled by MPI\n"
        "Faults:\n"
        "  slow-gpu, large-grid, more-launches     kernels take --factor times as long in all\n"
        "  late-copy                               the step's copy takes --delay longer\n"
        "  host-computing, host-starved, host-io, host-asleep     so does the host's work\n"
        "  small-collectives                       each all-reduce is cut into 256\n"
        "  slow-links, slow-pair    bandwidth / --factor to the chosen ranks, or in their "
        "messages\n"
        "                           to each other\n"
        "  falling-bandwidth        the same for everyone, from half-way\n"
        "The truth:\n"
        "  steady_ns, without_fault_ns, free_communication_ns     from the end of the first step "
        "to\n"
        "                           that of the last, on the last rank to get there\n"
        "  speedup, communication_speedup          the first of those over the other two\n"
        "  shared_speedup           with a fault in kernels shared among its program's ranks\n"
        "  culprits, cause, reason                 in the report's terms\n"
        "  hosts[]                  name, ranks, and offset_ns to rank 0's clock at mid-run\n",
    .options = table,
    .option_count = GW_COUNT_OF(table),
};

static gw_status parse_any(const char *text, int64_t *value)
{
    return gw_parse_count(text, 0, INT32_MAX, value);
}

static gw_status parse_some(const char *text, int64_t *value)
{
    return gw_parse_count(text, 1, INT32_MAX, value);
}

static gw_status parse_several(const char *text, int64_t *value)
{
    return gw_parse_count(text, 2, INT32_MAX, value);
}

static gw_status parse_or_none(const char *text, int64_t *value)
{
    *value = GW_NULL;
    return strcmp(text, "none") == 0 ? GW_OK : parse_any(text, value);
}

static gw_status parse_ranks(const char *text, const char **list)
{
    *list = text;
    return gw_rank_list_check(text);
}

static gw_status parse_name(const char *text, const char **name)
{
    *name = strcmp(text, "none") == 0 ? NULL : text;
    return GW_OK;
}

static gw_status parse_steps(const char *text, const char **list)
{
    *list = NULL;
    return strcmp(text, "none") == 0 ? GW_OK : parse_ranks(text, list);
}

static gw_status parse_factor(const char *text, double *factor)
{
    char *end;
    *factor = strtod(text, &end);
    return !*end && *factor >= 1 && *factor <= 1000
               ? GW_OK
               : gw_fail_usage("'%s' is not a number from 1 to 1000", text);
}

static gw_status unknown(const char *text)
{
    return gw_fail_usage("'%s' is not among the names that --help lists", text);
}

static gw_status parse_pattern(const char *text, const sim_pattern **pattern)
{
    for (*pattern = sim_patterns; (*pattern)->name; ++*pattern)
        if (strcmp(text, (*pattern)->name) == 0)
            return GW_OK;
    return unknown(text);
}

#define FAULT_NAME(constant, name, ...) name,
static gw_status parse_fault(const char *text, sim_fault *fault)
{
    static const char *const names[] = {SIM_FAULTS(FAULT_NAME)};
    for (*fault = 0; *fault < GW_COUNT_OF(names); ++*fault)
        if (strcmp(text, names[*fault]) == 0)
            return GW_OK;
    return unknown(text);
}

static gw_status parse_when(const char *text, sim_when *when)
{
    static const char *const names[] = {"steady", "occasional", "rotating"};
    for (*when = 0; *when < GW_COUNT_OF(names); ++*when)
        if (strcmp(text, names[*when]) == 0)
            return GW_OK;
    return unknown(text);
}

static gw_status check(const sim_options *options)
{
    bool on_gpu = options->fault >= FAULT_SLOW_GPU && options->fault <= FAULT_LATE_COPY;
    if (!options->pattern->gpu && (on_gpu || options->hidden))
        return gw_fail_usage("the pattern %s has no GPU for that fault", options->pattern->name);
    if (options->bandwidth == 0 || options->heartbeat == 0 || options->jitter >= 1 ||
        options->noise >= 1)
        return gw_fail_usage(
            "--bandwidth and --heartbeat must be above 0, and --jitter and --noise below 100%%");
    int64_t first, last;
    for (const char *list = options->on; gw_rank_list_next(&list, &first, &last);)
        if (last >= options->ranks)
            return gw_fail_usage("--on: there is no rank %lld", (long long)last);
    if (options->on_host > sim_host_of(options, options->ranks - 1))
        return gw_fail_usage("--on-host: there is no host %lld", (long long)options->on_host);
    return GW_OK;
}

static const char *value_or(const gw_arguments *arguments, size_t option, const char *fallback)
{
    const char *value = gw_options_value(arguments, option);
    return value ? value : fallback;
}

static gw_status read_values(const gw_arguments *arguments, sim_options *options)
{
    size_t index = 0;
#define READ_VALUE(field, option, value_name, parser, fallback, text)             \
    if (parser(value_or(arguments, index++, fallback), &options->field) != GW_OK) \
        return gw_fail_usage("--" option ": %s", gw_error_message());
    OPTIONS(READ_VALUE)
    if (arguments->operand_count > 1)
        return gw_fail_usage("give one folder at most");
    options->folder = arguments->operands[0];
    return check(options);
}

gw_status sim_options_parse(int argc, char **argv, sim_options *options, bool *answered)
{
    gw_arguments arguments;
    gw_status status = gw_options_parse(&command, argc, argv, &arguments);
    if (status != GW_OK)
        return status;
    *answered = arguments.answered;
    if (!arguments.answered)
        status = read_values(&arguments, options);
    gw_options_free(&arguments);
    return status;
}
