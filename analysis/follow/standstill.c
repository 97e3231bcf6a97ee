#include "analysis/follow/standstill.h"

#include "analysis/policy.h"
#include "analysis/report/phrase.h"

bool gw_may_stand_still(const gw_scope *scope, const gw_live *live)
{
    int64_t patience =
        gw_max(gw_policy.quiet_standstill, gw_policy.steps_of_patience * scope->step);
    size_t still = 0, moving = 0, others = 0;
    GW_EACH (process, &live->processes) {
        if (process->counts && process->works)
            ++*(!process->is_running ? &others : process->still_for >= patience ? &still : &moving);
    }
    return still > 0 && still + others > moving;
}

int64_t gw_stuck_time(const gw_judgement *judgement)
{
    int64_t longest = 0;
    for (size_t i = 0; i < gw_result_count(&judgement->results, GW_R_STUCK); i++)
        longest = gw_max(
            longest,
            ((gw_stuck_result *)gw_result_row(&judgement->results, GW_R_STUCK, i))->stuck_ns);
    return longest;
}

gw_numbers gw_silent_ranks(const gw_live *live)
{
    gw_numbers ranks = {0};
    GW_EACH (process, &live->processes)
        if (process->counts && process->silent_for)
            gw_push(&ranks, process->newest->trace.process.rank);
    return ranks;
}

/* Takes over the texts. */
static void overrule(gw_judgement *judgement, gw_verdict kind, char *ranks, char *text)
{
    gw_verdict_result *verdict = gw_verdict_of(judgement);
    free(verdict->kind);
    free(verdict->ranks);
    free(verdict->text);
    verdict->kind = gw_copy_text(gw_verdict_names[kind]);
    verdict->ranks = ranks;
    verdict->text = text;
}

/* All ranks may be in one long call, as when they write a checkpoint together. And unlike a report,
 * a follower has seen that a silent rank's trace is not merely cut short. */
static void allow_for_time(gw_judgement *judgement, const gw_live *live)
{
    int64_t time = gw_stuck_time(judgement);
    if (time == 0 || !live->is_alive)
        return;
    const gw_stuck_result *stuck = gw_result_row(&judgement->results, GW_R_STUCK, 0);
    gw_numbers silent = gw_silent_ranks(live);
    bool is_long = time >= gw_policy.live_patience,
         hangs = gw_verdict_is(judgement, GW_VERDICT_HANG);
    if (hangs && !is_long && gw_pattern_is(judgement, "stalled")) {
        overrule(judgement, GW_VERDICT_UNKNOWN, NULL,
                 gw_format("All ranks of %s have been in it for %s, and may yet go on.",
                           stuck->operation, gw_show_duration(time).text));
    } else if (!hangs && is_long && stuck->unknown > 0 && silent.count) {
        char *ranks = gw_result_ranks(&silent), *shown = gw_short_ranks(ranks, 40);
        overrule(judgement, GW_VERDICT_HANG, ranks,
                 gw_format("The job hangs: %s %s fell silent, and others have waited %s in %s.",
                           silent.count > 1 ? "ranks" : "rank", shown, gw_show_duration(time).text,
                           stuck->operation));
        free(shown);
    }
    free(silent.items);
}

gw_status gw_judge_ends(const gw_scope *scope, gw_live *live, const gw_selection *selection,
                        gw_judgement **judgement)
{
    gw_selection plain = *selection;
    plain.step_at = NULL; /* a job may hang before its first step */
    gw_status status = gw_judge(gw_live_clip_ends(live, gw_scope_length(scope)),
                                (gw_stretch){live->now, live->now}, &plain,
                                live->first->newest->trace.process.rank, judgement);
    if (status == GW_OK)
        allow_for_time(*judgement, live);
    return status;
}
