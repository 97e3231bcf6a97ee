/* A culprit's cause as a sentence, and a thing to try. */
#include <string.h>

#include "analysis/report/tables/sentences.h"

const char *gw_host_reason_words(gw_reason reason)
{
    static const char *const reasons[] = {[GW_REASON_UNKNOWN] = "",
                                          [GW_REASON_COMPUTING] = ", computing on the CPU",
                                          [GW_REASON_STARVED] = ", ready to run but without a core",
                                          [GW_REASON_STOPPED] = ", while its process was stopped",
                                          [GW_REASON_IO] = ", reading or writing files",
                                          [GW_REASON_ASLEEP] = ", asleep",
                                          [GW_REASON_GC] = "",
                                          [GW_REASON_GIL] = ""};
    return reasons[reason] ? reasons[reason] : "";
}

static void say_host_cause(FILE *out, const gw_analysis *a, const gw_cause *cause, const char *name)
{
    const gw_location *where = &cause->where;
    const char *activity = gw_activity_at(where);
    if (where->place || activity) {
        fprintf(out, "it spends %s more than its peers",
                gw_show_duration(cause->time - cause->usual).text);
        if (where->elsewhere || !where->place)
            fprintf(out, " %s", activity);
        gw_say_location(out, where);
        if (where->place && !where->elsewhere)
            fprintf(out, "%s%s", activity ? ", " : "",
                    activity ? activity : gw_host_reason_words(cause->reason));
        return;
    }
    fprintf(out,
            gw_rank_has_gpu(&a->model.ranks.items[cause->rank])
                ? "its GPU waits %s for the host, and its peers' %s"
                : "its own work takes %s, and its peers' %s",
            gw_show_duration(cause->time).text, gw_show_duration(cause->usual).text);
    if (name)
        gw_say(out, ", in ", gw_short_name(name, 60), "");
    fputs(gw_host_reason_words(cause->reason), out);
}

static void say_work_reason(FILE *out, const gw_cause *cause)
{
    bool copies = cause->resource == GW_ON_COPIES;
    if (cause->reason == GW_REASON_LARGER_GRID)
        fprintf(out, ", with a grid %.1fx as large", cause->factor);
    else if (cause->reason == GW_REASON_MORE_BYTES)
        fprintf(out, ", with %.1fx as many bytes", cause->factor);
    else if (cause->reason == GW_REASON_MORE_LAUNCHES)
        fprintf(out, ", with %.1fx as many %s", cause->factor, copies ? "copies" : "launches");
    else if (cause->reason == GW_REASON_SLOWER)
        fputs(copies ? ", for the same bytes" : ", with no larger grids or more launches", out);
    else if (cause->reason == GW_REASON_THROTTLED)
        fprintf(out, ", with its GPU throttled to %.1fx the usual clock", cause->factor);
    if (cause->throttle_reasons)
        gw_say(out, " (", gw_name_throttle_reasons(cause->throttle_reasons), ")");
}

/* One name stands for the cause only if it holds most of the excess. */
static void say_work_cause(FILE *out, const gw_cause *cause, const char *name)
{
    gw_shown own = gw_show_duration(cause->time), usual = gw_show_duration(cause->usual);
    bool alone = name && cause->share > 0.5;
    if (!alone)
        fprintf(out, "%s %s take %s there and %s elsewhere",
                cause->all_kernels && cause->reason == GW_REASON_SLOWER ? "all its" : "its",
                cause->resource == GW_ON_COPIES ? "copies" : "kernels",
                gw_show_duration(cause->all_time).text, gw_show_duration(cause->all_usual).text);
    if (name && (alone || cause->reason != GW_REASON_SLOWER)) {
        gw_say(out, alone ? "" : "; ", gw_short_name(name, 60), "");
        if (cause->reason == GW_REASON_ONLY_HERE)
            fprintf(out, " takes %s there, and its peers do not run it", own.text);
        else
            fprintf(out, " takes %s there and %s elsewhere", own.text, usual.text);
    }
    say_work_reason(out, cause);
    if (cause->where.place) {
        fputs(alone ? "; it is launched" : "; the difference is launched", out);
        gw_say_location(out, &cause->where);
    }
}

char *gw_cause_sentence(const gw_analysis *a, const gw_cause *cause)
{
    gw_draft draft;
    gw_draft_open(&draft);
    if (cause->resource == GW_ON_HOST)
        say_host_cause(draft.out, a, cause, gw_input_text(&a->input, cause->name));
    else
        say_work_cause(draft.out, cause, gw_input_text(&a->input, cause->name));
    fputc('.', draft.out);
    return gw_draft_close(&draft);
}

static const char *host_advice(const gw_analysis *a, const gw_cause *cause)
{
    const char *name = gw_input_text(&a->input, cause->name);
    if (gw_advice_at(&cause->where))
        return gw_advice_at(&cause->where);
    if (name && strstr(name, "DataLoader"))
        return "Give its data loader more workers, or look at its share of the data.";
    switch (cause->reason) {
    case GW_REASON_STARVED:
        return "Give the rank a core of its own: check the binding, and what else runs there.";
    case GW_REASON_STOPPED:
        return "Find what stopped the process: a signal, a debugger, swapping or a paused machine.";
    case GW_REASON_IO:
        return "Prefetch its input, or write its output in the background.";
    case GW_REASON_ASLEEP:
        return cause->where.place
                   ? "Take that wait out of the step, or let it run ahead on a thread."
                   : "Find what it sleeps on, such as a data loader, a lock or a timer.";
    default:
        break;
    }
    if (cause->remedy != GW_REMOVE)
        return "Share the work out more evenly among the ranks. If it is even, that rank's core is "
               "slower.";
    if (cause->reason == GW_REASON_COMPUTING)
        return "Move that CPU work to a thread or process that runs ahead, such as a data loader's "
               "workers.";
    return name ? "Find why that takes longer there, or let it run ahead on a thread."
                : "Put NVTX or profiler ranges around its host code to see what it does.";
}

static const char *work_advice(const gw_cause *cause, bool is_stage)
{
    bool copies = cause->resource == GW_ON_COPIES;
    if (cause->reason == GW_REASON_THROTTLED)
        return "Have that GPU's cooling and power limit checked, or leave its host out.";
    if (cause->remedy == GW_REMOVE)
        return copies ? "Pin the host memory, and check that GPU's PCIe link and NUMA node."
                      : "Check that GPU's clocks, temperature and other users (nvidia-smi). If the "
                        "delay stays with the rank on another GPU, its data is harder.";
    if (cause->remedy == GW_EITHER)
        return "Its other kernels are as quick as its peers', so its data may be harder: share "
               "that "
               "out more evenly. If the delay stays with the GPU, have that checked.";
    if (is_stage)
        return "Move layers from that stage to the others.";
    return cause->reason == GW_REASON_ONLY_HERE ? "Spread that work over the ranks."
                                                : "Share the work out more evenly among the ranks.";
}

char *gw_culprits_advice(const gw_analysis *a, const gw_culprits *culprits)
{
    char *text = NULL;
    GW_EACH (cause, &culprits->causes) {
        bool stage = a->peers.has_pipeline && (culprits->are_stages || !a->peers.has_replicas);
        if (cause->rank == culprits->causes.items->rank)
            gw_result_append(&text, " ",
                             cause->resource == GW_ON_HOST ? host_advice(a, cause)
                                                           : work_advice(cause, stage));
    }
    return text ? text : gw_copy_text("Compare it with its peers in --section ranks.");
}
