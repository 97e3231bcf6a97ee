/* The line of code behind a finding: its row, its words, and advice that fits it. */
#include <string.h>

#include "analysis/report/places.h"
#include "analysis/report/tables/sentences.h"

enum {
    WIDTH = 60
};

/* As in "queue.get" for Python's own library, "torch's save" for a package, or "fwrite". */
static char *name_callee(const gw_place *callee, bool with_package)
{
    char *name = gw_name_function(callee, false, WIDTH);
    const char *binding = strstr(name, "THPVariable_"); /* of one of torch's functions */
    if (binding) {
        char *text = gw_format("%s%s", with_package ? "torch's " : "", strchr(binding, '_') + 1);
        free(name);
        return text;
    }
    bool is_standard = callee->owner == GW_SYSTEM_CODE;
    if (!callee->is_python || !callee->library || !(is_standard || with_package))
        return name;
    const char *dot = is_standard ? strrchr(name, '.') : NULL;
    char *package = gw_short_name(callee->library, WIDTH);
    char *text = gw_format("%s%s%s", package, is_standard ? "." : "'s ", dot ? dot + 1 : name);
    free(package);
    free(name);
    return text;
}

char *gw_name_location(const gw_location *location, bool briefly)
{
    const gw_place *place = location->place;
    if (!place)
        return NULL;
    char *own = gw_name_place(place, location->has_line);
    if (!location->callee)
        return own;
    char *callee = name_callee(location->callee, !briefly);
    char *source = gw_name_source(place, location->has_line);
    /* A script's top level has no name worth saying. */
    char *text = source && place->function && strcmp(place->function, "<module>") == 0
                     ? gw_format("%s (%s)", callee, source)
                     : gw_format("%s, from %s", callee, own);
    free(source);
    free(callee);
    free(own);
    return text;
}

static bool is_called_by_loader(const gw_location *location)
{
    return gw_is_in(location, GW_IN_LOADER) && location->in_callback;
}

const char *gw_activity_at(const gw_location *location)
{
    if (gw_is_in(location, GW_THREAD_GC))
        return "collecting garbage";
    if (gw_is_in(location, GW_THREAD_GIL))
        return "waiting for the GIL";
    if (gw_is_checkpoint(location))
        return "writing a checkpoint";
    if (gw_is_in(location, GW_IN_COMPILER))
        return "compiling";
    if (gw_is_in(location, GW_IN_ALLOCATOR))
        return "allocating the GPU's memory";
    if (gw_is_in(location, GW_IN_LOADER) && !is_called_by_loader(location))
        return gw_is_in(location, GW_THREAD_ASLEEP) ? "waiting for the data loader's workers"
                                                    : "in the data loader";
    return NULL;
}

void gw_say_location(FILE *out, const gw_location *location)
{
    if (!location->place)
        return;
    const char *most =
        location->share - location->beside_callee < gw_policy.mostly ? "mostly " : "";
    if (location->elsewhere)
        fprintf(out, " while another thread is %sin ", most);
    else
        fprintf(out, " %sin ", most);
    gw_say(out, "", gw_name_location(location, false), "");
    if (is_called_by_loader(location))
        fputs(", called by the data loader", out);
    else if (location->caller && location->place->owner != GW_OWN_CODE)
        gw_say(out, ", under ", gw_name_place(location->caller, true), "");
}

const char *gw_advice_at(const gw_location *location)
{
    if (gw_is_in(location, GW_THREAD_GC))
        return "Call gc.freeze() after set-up, or gc.disable() and then gc.collect() at the same "
               "steps on every rank.";
    if (gw_is_in(location, GW_THREAD_GIL))
        return "Move the other thread's Python work to a process of its own.";
    if (gw_is_checkpoint(location))
        return "Write checkpoints in the background or less often, and let each rank write its own "
               "part.";
    if (gw_is_in(location, GW_IN_COMPILER))
        return "New shapes make it compile again: pad the inputs to a few fixed shapes, and run "
               "each once before the steps.";
    if (gw_is_in(location, GW_IN_ALLOCATOR))
        return "Reuse the GPU's memory: run the largest shapes first, or use a pool that can grow.";
    if (is_called_by_loader(location))
        return "Load in worker processes (the data loader's num_workers), so that this runs ahead "
               "of the step.";
    if (gw_is_in(location, GW_IN_LOADER))
        return "Give the data loader more workers and a larger prefetch_factor, or its data "
               "quicker storage.";
    return NULL;
}

void gw_say_missing_lines(FILE *out, const gw_location *location)
{
    const gw_place *place = location->place;
    if (place && !place->file && place->module)
        gw_say(out, "Build ", gw_short_name(place->module, WIDTH),
               place->function ? " with -g to see the file and line.\n"
                               : " with -g, and do not strip it, to see the function and line.\n");
}

const gw_location *gw_finding_location(const gw_finding *finding)
{
    if (finding->kind != GW_FOUND_STRAGGLER && finding->kind != GW_FOUND_IMBALANCE)
        return &finding->where;
    const gw_culprits *culprits = finding->late.culprits;
    return culprits->causes.count ? &culprits->causes.items->where : &finding->where;
}

void gw_tabulate_where(const gw_analysis *a, const gw_location *location)
{
    const gw_place *place = location->place;
    if (!place)
        return;
    gw_verdict_result *verdict = gw_result_row(a->results, GW_R_VERDICT, 0);
    verdict->where = gw_name_place(place, location->has_line);
    const gw_place *foreign = place->owner == GW_OWN_CODE ? location->callee : place;
    *(gw_where_result *)gw_result_row(a->results, GW_R_WHERE, 0) = (gw_where_result){
        .function = place->function ? gw_name_function(place, false, SIZE_MAX) : NULL,
        .file = gw_result_text(place->file),
        .line = location->has_line ? place->line : GW_NULL,
        .module = gw_result_text(place->module),
        .offset = location->has_line ? place->offset : GW_NULL,
        .callee = location->callee ? name_callee(location->callee, false) : NULL,
        .library = foreign ? gw_result_text(foreign->library) : NULL,
        .caller = location->caller ? gw_name_place(location->caller, true) : NULL,
        .share = location->share,
    };
}
