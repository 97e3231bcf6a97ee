#include "merge/merge.h"

#include "base/temporary.h"
#include "merge/choose.h"
#include "merge/gather.h"
#include "merge/inputs.h"
#include "merge/progress.h"
#include "merge/roster.h"
#include "merge/warnings.h"
#include "merge/write.h"

static void fit_clocks(gw_merge *merge)
{
    gw_progress_step("aligning clocks", 0);
    merge->models =
        gw_clock_fit(&(gw_clock_problem){.clocks = merge->clocks.items,
                                         .clock_count = merge->clocks.count,
                                         .meetings = merge->evidence.meetings.items,
                                         .meeting_count = merge->evidence.meetings.count,
                                         .parties = merge->evidence.parties.items});
    gw_evidence_free(&merge->evidence);
    GW_EACH (trace, &merge->traces)
        trace->model = &merge->models[merge->processes.items[trace->owner].clock];
}

static gw_status write_records(gw_merge *merge, gw_run *run)
{
    gw_roster_make(merge);
    gw_gather(merge);
    fit_clocks(merge);
    if (gw_write_ranks(merge, run) != GW_OK || gw_roster_store(merge, run) != GW_OK)
        return GW_FAILED;
    gw_warnings_add(merge);
    return gw_notes_store(&merge->notes, run);
}

gw_status gw_merge_traces(const gw_merge_request *request, gw_run **run)
{
    if (gw_inputs_is_trace(request->output))
        return gw_fail("%s is a trace, which would be overwritten; name another file with -o",
                       request->output);
    gw_merge merge = {.notes.strings = &merge.strings};
    gw_run *made = NULL;
    const char *scratch = gw_temporary_beside(request->output);
    gw_status status = gw_inputs_find(request->operands, request->operand_count, scratch,
                                      &merge.notes, &merge.traces);
    if (status == GW_OK)
        status = gw_choose_attempt(&merge.traces, request->attempt, request->operand_count,
                                   &merge.notes);
    if (status == GW_OK)
        status = gw_run_create(request->output, &made);
    if (status == GW_OK)
        status = write_records(&merge, made);
    gw_temporary_release(scratch);

    gw_progress_clear();
    if (!request->quiet)
        gw_notes_print(&merge.notes);
    if (status == GW_OK)
        status = gw_run_seal(made, &merge.strings);
    gw_merge_free(&merge);
    if (status == GW_OK)
        *run = made;
    else
        gw_run_close(made);
    return status;
}
