#include "merge/merge.h"

#include "base/temporary.h"
#include "merge/choose.h"
#include "merge/gather.h"
#include "merge/inputs.h"
#include "merge/listing.h"
#include "merge/progress.h"
#include "merge/roster.h"
#include "merge/shares.h"
#include "merge/team/team.h"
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
                                         .parties = merge->evidence.parties.items,
                                         .paired_by_order = !merge->evidence.anchored});
    gw_evidence_free(&merge->evidence);
}

static gw_status write_records(gw_merge *merge, gw_run *run)
{
    gw_gather(merge);
    if (gw_team_leads())
        fit_clocks(merge);
    gw_shares_brief(merge);
    GW_EACH (trace, &merge->traces)
        trace->model = &merge->models[merge->processes.items[trace->owner].clock];
    if (gw_write_ranks(merge, run) != GW_OK)
        return GW_FAILED;
    if (!gw_team_leads())
        return GW_OK;
    if (gw_roster_store(merge, run) != GW_OK)
        return GW_FAILED;
    gw_warnings_add(merge);
    return gw_notes_store(&merge->notes, run);
}

static gw_status check_output(const char *path)
{
    if (gw_team_leads() && gw_file_is_trace(path))
        return gw_fail("%s is a trace, which would be overwritten; name another file with -o",
                       path);
    return GW_OK;
}

static gw_status find_ranks(gw_merge *merge, const gw_merge_request *request, const char *scratch)
{
    if (gw_team_agree(check_output(request->output)) != GW_OK ||
        gw_inputs_find(request->operands, request->operand_count, scratch, merge->views,
                       &merge->notes, &merge->traces) != GW_OK ||
        gw_team_agree(gw_choose_attempt(&merge->traces, request->attempt, &merge->notes)) != GW_OK)
        return GW_FAILED;
    gw_roster_make(merge);
    return gw_shares_assign(merge, scratch);
}

gw_status gw_merge_traces(const gw_merge_request *request, gw_run **run)
{
    gw_merge merge = {.notes.strings = &merge.strings,
                      .views = gw_allocate((size_t)gw_team_size(), sizeof *merge.views)};
    gw_run *made = NULL;
    const char *scratch = gw_temporary_beside(request->output);
    gw_status status = find_ranks(&merge, request, scratch);
    if (status == GW_OK)
        status = gw_team_agree(gw_team_leads() ? gw_run_create(request->output, &made) : GW_OK);
    if (status == GW_OK)
        status = write_records(&merge, made);
    gw_temporary_release(scratch);

    gw_progress_clear();
    if (!request->quiet && gw_team_leads())
        gw_notes_print(&merge.notes);
    if (status == GW_OK && made)
        status = gw_run_seal(made, &merge.strings);
    gw_merge_free(&merge);
    if (status == GW_OK)
        *run = made;
    else
        gw_run_close(made);
    return status;
}
