#include "merge/state.h"

#include "base/intern.h"

int64_t gw_merge_text(gw_merge *merge, const char *text)
{
    int64_t number = gw_intern(&merge->strings, text, SIZE_MAX);
    if (number > INT32_MAX)
        gw_out_of_memory();
    return number;
}

void gw_merge_free(gw_merge *merge)
{
    gw_strings_free(&merge->strings);
    free(merge->notes.rows.items);
    GW_EACH (trace, &merge->traces)
        gw_trace_free(trace);
    free(merge->traces.items);
    free(merge->views);
    free(merge->processes.items);
    free(merge->ranks.items);
    if (merge->models)
        gw_clock_models_free(merge->models, merge->clocks.count);
    free(merge->clocks.items);
    free(merge->clock_owners.items);
    free(merge->communicators.items);
    gw_map_free(&merge->communicator_numbers);
    free(merge->symbols.items);
    gw_matches_free(merge->matches);
    *merge = (gw_merge){0};
}
