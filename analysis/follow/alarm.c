#include "analysis/follow/alarm.h"

#include "analysis/policy.h"
#include "base/rank_list.h"

static void extend(gw_streak *streak, bool holds, gw_stretch time, int64_t hold)
{
    int64_t passed = streak->is_open ? gw_max(0, time.end - streak->until) : 0;
    int64_t seen = gw_min(passed, gw_max(time.end - time.start, gw_policy.longest_unseen));
    double penalty = gw_policy.mostly / (1 - gw_policy.mostly);
    if (!holds)
        streak->held -= gw_scale(seen, penalty);
    else if (streak->holds)
        streak->held = gw_min(streak->held + seen, hold);
    if (!streak->is_open)
        *streak = (gw_streak){.since = time.end};
    streak->is_open = holds || streak->held > 0;
    streak->held = gw_max(0, streak->held);
    streak->holds = holds;
    streak->until = time.end;
}

static const gw_verdict_result *verdict_of(const gw_results *results)
{
    return gw_result_row(results, GW_R_VERDICT, 0);
}

static void blame(gw_alarm *alarm, const gw_observed *seen)
{
    const char *culprits = seen->is_over ? NULL : verdict_of(seen->results)->ranks,
               *list = culprits;
    for (int64_t first, last; list && gw_rank_list_next(&list, &first, &last);)
        while ((int64_t)alarm->blame.count <= last)
            gw_push(&alarm->blame, {0});
    for (size_t rank = 0; rank < alarm->blame.count; rank++)
        extend(&alarm->blame.items[rank], culprits && gw_rank_list_has(culprits, (int64_t)rank),
               seen->time, alarm->hold);
}

/* A rank is often named a little later than the condition begins to hold. */
char *gw_alarm_culprits(const gw_alarm *alarm, const gw_results *results)
{
    const char *list = verdict_of(results)->ranks;
    gw_numbers ranks = {0};
    for (int64_t rank, last; list && gw_rank_list_next(&list, &rank, &last);)
        for (; rank <= last && rank < (int64_t)alarm->blame.count; rank++)
            if (alarm->blame.items[rank].holds &&
                alarm->blame.items[rank].held >= gw_scale(alarm->hold, gw_policy.mostly))
                gw_push(&ranks, rank);
    char *culprits = gw_result_ranks(&ranks);
    free(ranks.items);
    return culprits;
}

/* Ranks that are late one after another are no straggler. */
static bool is_borne_out(const gw_alarm *alarm, const gw_condition *condition,
                         const gw_results *results)
{
    char *culprits = gw_alarm_culprits(alarm, results);
    bool is = culprits || !condition->word || !condition->if_equal || !verdict_of(results)->ranks;
    free(culprits);
    return is;
}

const gw_condition *gw_alarm_observe(gw_alarm *alarm, const gw_observed *seen)
{
    if (seen->shows_rest && alarm->conditions.count)
        blame(alarm, seen);
    const gw_condition *tripped = NULL;
    for (size_t i = 0; i < alarm->conditions.count; i++) {
        const gw_condition *condition = &alarm->conditions.items[i];
        if (alarm->streaks.count == i)
            gw_push(&alarm->streaks, {0});
        gw_streak *streak = &alarm->streaks.items[i];
        bool is_of_pace = gw_condition_is_of_pace(condition), holds = false;
        if (!(is_of_pace ? seen->shows_pace : seen->shows_rest))
            continue;
        if (is_of_pace || !seen->is_over)
            gw_condition_test(condition, seen->results, &holds);
        extend(streak, holds, seen->time, alarm->hold);
        if (!tripped && holds && streak->held >= alarm->hold && seen->time.start >= streak->since &&
            is_borne_out(alarm, condition, seen->results))
            tripped = condition;
    }
    return tripped;
}

void gw_alarm_clear(gw_alarm *alarm)
{
    free(alarm->streaks.items);
    free(alarm->blame.items);
    *alarm = (gw_alarm){alarm->conditions, .hold = alarm->hold};
}
