#include <string.h>

#include "analysis/tables/cause.h"

typedef struct {
    const char *cause, *reason; /* a NULL reason fits any */
    const char *before, *after; /* the detail, around the factor if `after` is set */
    const char *advice;
} wording;

#define SHARE_OUT "Share the work out more evenly among the ranks."

static const wording wordings[] = {
    {"kernel", "larger_grid", ", with a grid ", " as large", SHARE_OUT},
    {"kernel", "more_launches", ", with ", " as many launches", SHARE_OUT},
    {"kernel", "throttled", ", with its GPU throttled to ", " the usual clock",
     "Have that GPU's cooling and power limit checked, or leave its host out."},
    {"kernel", "only_here", "", NULL,
     "Spread that work over the ranks, or run it beside the rest."},
    {"kernel", NULL, ", with the same grid and launches", NULL,
     "Check that GPU's clocks, temperature and other users (nvidia-smi). If the delay stays with "
     "the rank on another GPU, its data is harder."},
    {"copy", "more_bytes", ", with ", " as many bytes", SHARE_OUT},
    {"copy", "more_launches", ", with ", " as many copies", SHARE_OUT},
    {"copy", "only_here", "", NULL, "Move that copy to a stream of its own, or share it out."},
    {"copy", NULL, ", for the same bytes", NULL,
     "Pin the host memory, and check that GPU's PCIe link and NUMA node."},
    {"host", "computing", ", computing on the CPU", NULL,
     "Share that CPU work out, or move it to a thread that runs ahead."},
    {"host", "starved", ", ready to run but without a core", NULL,
     "Give the rank a core of its own: check the binding, and what else runs there."},
    {"host", "io", ", reading or writing files", NULL,
     "Prefetch its input, or write its output in the background."},
    {"host", "asleep", ", asleep", NULL,
     "Find what it sleeps on, such as a data loader, a lock or a timer."},
    {"host", NULL, "", NULL,
     "Put NVTX or profiler ranges around its host code to see what it does."},
};

static const wording *wording_of(const gw_culprit_result *culprit)
{
    for (const wording *w = wordings; culprit->cause && w < wordings + GW_COUNT_OF(wordings); w++)
        if (strcmp(w->cause, culprit->cause) == 0 &&
            (!w->reason || (culprit->reason && strcmp(w->reason, culprit->reason) == 0)))
            return w;
    return NULL;
}

char *gw_cause_sentence(const gw_culprit_result *culprit)
{
    const wording *w = wording_of(culprit);
    if (!w)
        return gw_copy_text("not found.");
    char *name = gw_short_name(culprit->name ? culprit->name : "an unnamed one", 60);
    gw_shown own = gw_show_duration(culprit->time_ns),
             usual = gw_show_duration(culprit->peer_time_ns);
    bool only_here = w->reason && strcmp(w->reason, "only_here") == 0;
    gw_draft draft;
    gw_draft_open(&draft);
    if (strcmp(w->cause, "host") == 0)
        fprintf(draft.out, "a gap on the host takes %s there and %s elsewhere%s%s", own.text,
                usual.text, culprit->name ? ", in " : "", culprit->name ? name : "");
    else if (only_here)
        fprintf(draft.out, "%s takes %s there, and its peers do not run it", name, own.text);
    else
        fprintf(draft.out, "%s takes %s there and %s elsewhere", name, own.text, usual.text);
    fputs(w->before, draft.out);
    if (w->after)
        fprintf(draft.out, "%.1fx%s", culprit->factor, w->after);
    if (culprit->throttled_by)
        fprintf(draft.out, " (%s)", culprit->throttled_by);
    if ((culprit->share < 0.7 || only_here) && isfinite(culprit->overall))
        fprintf(draft.out, "; all its %s together take %.2fx as long",
                strcmp(w->cause, "copy") ? "kernels" : "copies", culprit->overall);
    fputc('.', draft.out);
    free(name);
    return gw_draft_close(&draft);
}

char *gw_cause_advice(const gw_culprit_result *culprit, bool rotating)
{
    const wording *w = wording_of(culprit);
    if (rotating)
        return gw_copy_text(
            "Even out each step's work (batch sizes, sequence lengths), and let pauses such as "
            "garbage collection fall in the same step on all ranks.");
    if (w && strcmp(w->cause, "host") == 0 && !w->reason && culprit->name)
        return gw_copy_text(
            strstr(culprit->name, "DataLoader")
                ? "Give its data loader more workers, or look at its share of the data."
                : "Find why that takes longer there, or let it run ahead on a thread.");
    return gw_copy_text(w ? w->advice : SHARE_OUT);
}
