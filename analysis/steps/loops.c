/* Finds the program's main loop from the call paths of its MPI calls. The search goes down from the
 * outermost function, for as long as the real loop lies further in. Where two loops could be meant
 * it takes the outer, whose rounds hold whole rounds of the other. */
#include "analysis/policy.h"
#include "analysis/steps/visits.h"

/* A solver goes round until a sum over the ranks tells it to stop. `rounds` has how often it did,
 * each time. */
static bool is_solver(const gw_loop_search *s, const gw_rounds *inner, const gw_visits *of,
                      gw_numbers *rounds)
{
    int64_t collectives = 0;
    for (size_t i = 0; i < of->lasts.count; i++)
        collectives += s->calls.items[of->lasts.items[i]].collectives -
                       s->calls.items[gw_max(0, of->firsts.items[i] - 1)].collectives;
    return gw_ratio(collectives, (int64_t)inner->ends.count) >= gw_policy.nearly_always &&
           gw_fixed_value(rounds) == GW_NULL;
}

/* Where steps compute very little, their exchanges hold most of the work. */
static bool only_exchanges(const gw_rounds *inner, const gw_visits *of)
{
    int64_t rounds = (int64_t)inner->ends.count;
    return rounds <= gw_policy.most_exchanges * (int64_t)of->lasts.count &&
           gw_ratio(of->inside, rounds * GW_LEAST_WORK) < gw_policy.exchange_spread;
}

static gw_rounds find_loop(const gw_loop_search *s, int32_t parent);

/* The loop beneath a function's heaviest site, if that has the steps, or else `outer`. An outer
 * loop may be over commands, runs or epochs, or be only what the steps do now and then. */
static gw_rounds choose_loop(const gw_loop_search *s, gw_rounds outer, const gw_visits *heaviest)
{
    double share = outer.ends.count ? gw_ratio(heaviest->inside, gw_span_of(s, &outer.ends)) : 1;
    if (heaviest->inside == 0 || share < gw_policy.step_coverage)
        return outer;
    gw_rounds inner = find_loop(s, heaviest->site);
    gw_numbers rounds = gw_count_in(&inner.ends, heaviest->firsts.items, heaviest->lasts.items,
                                    heaviest->lasts.count);
    bool is_phase = (int64_t)rounds.count < gw_policy.fewest_solves;
    bool may_be_steps =
        is_phase || !(is_solver(s, &inner, heaviest, &rounds) || only_exchanges(&inner, heaviest));
    /* Stages are few, and their number is fixed. */
    double length = gw_ratio((int64_t)inner.ends.count, (int64_t)rounds.count);
    bool is_long =
        length > (double)(gw_fixed_value(&rounds) == GW_NULL ? 2 : gw_policy.most_stages);
    /* The work that leads up to a visit's first call is one more round. */
    bool is_all = is_long && share * length / (length - 1) >= gw_policy.mostly;
    free(rounds.items);
    if (outer.ends.count == 0 || (may_be_steps && is_long && (is_phase || is_all))) {
        free(outer.ends.items);
        return inner;
    }
    if (may_be_steps)
        outer.inner_rounds =
            fmax(outer.inner_rounds, inner.inner_rounds * gw_ratio((int64_t)inner.ends.count,
                                                                   (int64_t)outer.ends.count));
    free(inner.ends.items);
    return outer;
}

static gw_rounds find_loop(const gw_loop_search *s, int32_t parent)
{
    gw_site_visits sites = gw_list_visits(s, parent);
    gw_rounds found = gw_loop_among(s, &sites);
    const gw_visits *heaviest = sites.items;
    GW_EACH (v, &sites)
        heaviest = v->inside > heaviest->inside ? v : heaviest;
    if (heaviest)
        found = choose_loop(s, found, heaviest);
    GW_EACH (v, &sites) {
        free(v->firsts.items);
        free(v->lasts.items);
    }
    free(sites.items);
    return found;
}

/* A loop over the lines of an input, say, holds little of the work or has it all in one round. */
static bool holds_the_work(const gw_sequence *sequence, const gw_numbers *ends)
{
    gw_numbers rounds = gw_work_between(sequence, ends->items, ends->count);
    int64_t within = 0, all = 0;
    GW_EACH (work, &rounds)
        within += *work;
    for (size_t i = 1; i < sequence->count; i++)
        all += sequence->items[i].work + GW_LEAST_WORK;
    int64_t usual = gw_median(rounds.items, rounds.count);
    free(rounds.items);
    return gw_ratio(within, all) >= gw_policy.phase_share &&
           gw_ratio(usual * (int64_t)rounds.count, within) >= gw_policy.loop_coverage;
}

gw_loop gw_cut_by_loop(const gw_sequence *sequence, const gw_marks *marks, gw_numbers *cuts)
{
    *cuts = (gw_numbers){0};
    if (marks->call_sites.count == 0)
        return (gw_loop){0};
    gw_loop_search s = {marks, .goes_on = sequence->items[sequence->count - 1].goes_on};
    gw_list_calls(&s, sequence);
    gw_rounds found = find_loop(&s, GW_NONE);
    GW_EACH (end, &found.ends)
        *end = s.calls.items[*end].item;
    free(s.calls.items);
    if (found.ends.count == 0 || !holds_the_work(sequence, &found.ends) ||
        gw_marks_exchanges(sequence, &found.ends)) {
        free(found.ends.items);
        return (gw_loop){0};
    }
    *cuts = found.ends;
    return (gw_loop){marks->sites.items[found.site].function, llrint(found.inner_rounds)};
}
