#include "analysis/follow/changes.h"

#include <string.h>

#include "analysis/policy.h"
#include "base/rank_list.h"

static bool names_worst_of(const char *ranks, const char *others)
{
    int64_t worst, last;
    return !others || !gw_rank_list_next(&others, &worst, &last) ||
           (ranks && gw_rank_list_has(ranks, worst));
}

bool gw_verdicts_agree(const gw_judgement *a, const gw_judgement *b)
{
    const gw_verdict_result *x = gw_verdict_of(a), *y = gw_verdict_of(b);
    return x->kind && y->kind && strcmp(x->kind, y->kind) == 0 &&
           names_worst_of(x->ranks, y->ranks) && names_worst_of(y->ranks, x->ranks);
}

static bool is_clear(const gw_judgement *judgement)
{
    const gw_verdict_result *verdict = gw_verdict_of(judgement);
    return verdict->ranks && verdict->speedup >= gw_policy.clear_gain;
}

static bool has_lasted(gw_stretch time, int64_t since, int64_t least)
{
    return time.start >= since && time.end - since >= least;
}

/* A verdict that no longer holds must go, also where its successors keep changing. */
static bool is_settled(const gw_settled_verdict *settled, const gw_judgement *judgement)
{
    bool is_plain = is_clear(judgement) ||
                    (settled->shown ? settled->was_clear && !gw_verdict_of(judgement)->ranks
                                    : !gw_verdict_is(judgement, GW_VERDICT_UNKNOWN));
    return has_lasted(judgement->time, settled->since, is_plain ? 0 : gw_policy.lasting_change) ||
           (!gw_pattern_is(judgement, "occasional") &&
            has_lasted(judgement->time, settled->doubted, 2 * gw_policy.lasting_change));
}

bool gw_settle_verdict(gw_settled_verdict *settled, gw_judgement *judgement, bool is_last)
{
    bool is_new = !settled->shown || !gw_verdicts_agree(settled->shown, judgement);
    if (is_new) {
        if (!settled->candidate)
            settled->doubted = judgement->time.end;
        if (!settled->candidate || !gw_verdicts_agree(settled->candidate, judgement))
            settled->since = judgement->time.end;
        gw_hold(&settled->candidate, judgement);
        if (!is_last && !is_settled(settled, judgement))
            return false;
    }
    settled->was_clear = is_clear(judgement) || (settled->was_clear && !is_new);
    gw_hold(&settled->shown, judgement);
    gw_hold(&settled->candidate, NULL);
    return is_new;
}

double gw_settle_tempo(gw_settled_tempo *settled, gw_stretch time, gw_tempo tempo)
{
    double ratio = gw_tempo_ratio(tempo, settled->told);
    int direction = (ratio >= gw_policy.pace_change) - (1 / ratio >= gw_policy.pace_change);
    if (direction != settled->direction)
        *settled = (gw_settled_tempo){settled->told, direction, time.end};
    if (!direction || !has_lasted(time, settled->since, gw_policy.lasting_pace))
        return NAN;
    double of_steps = tempo.step / settled->told.step;
    *settled = (gw_settled_tempo){.told = tempo};
    return fabs(log(of_steps / ratio)) < log(gw_policy.pace_change) ? of_steps : ratio;
}
