/* The fit from end to end: estimate, reconcile with causality, refuse what does not fit, bound. */
#include "merge/clock/fit.h"
#include "merge/clock/solver.h"

enum {
    LEAST_AGREEMENT = 80, /* percent of a clock's evidence that its model must satisfy */
    MOST_ROUNDS = 4,
};

static bool all_imported(const gw_clock_problem *problem)
{
    for (size_t i = 0; i < problem->clock_count; i++)
        if (!problem->clocks[i].imported)
            return false;
    return true;
}

/* Tries the smallest change first: a shift of whole clocks, then a bend. */
static bool mend(gw_solver *solver)
{
    static const gw_repair repairs[] = {{false, false}, {true, false}, {true, true}};
    if (!gw_clock_contradicted(solver, false))
        return true;
    for (size_t i = 0; i < GW_COUNT_OF(repairs); i++)
        if (gw_clock_repair(solver, repairs[i]))
            return true;
    return false;
}

/* Outvotes what is plainly wrong, and then the worst contradictions until the rest can be kept. */
static void reconcile(gw_solver *solver)
{
    static const int64_t allowances[] = {1000000, 100000, 20000, 5000, 0};
    if (!gw_clock_contradicted(solver, false))
        return;
    gw_clock_outvote(solver, GW_NULL);
    bool mended = mend(solver);
    for (size_t i = 0; !mended && i < GW_COUNT_OF(allowances); i++)
        mended = gw_clock_outvote(solver, allowances[i]) && mend(solver);
}

static int64_t contradictions(const gw_clock_track *track)
{
    return gw_min(track->outvoted + track->mismatched, track->evidence);
}

static double disagreement(const gw_clock_track *track)
{
    return track->evidence ? (double)contradictions(track) / (double)track->evidence : 0;
}

/* Fails the clocks that disagree most, as their neighbours may only be suffering from them; in the
 * last round, all that disagree. Returns whether there were any. */
static bool fail_worst(gw_solver *solver, bool last_round)
{
    double worst = 0;
    bool any = false;
    GW_EACH (clock, &solver->order)
        if (*clock != 0 && disagreement(&solver->tracks[*clock]) > worst)
            worst = disagreement(&solver->tracks[*clock]);
    GW_EACH (clock, &solver->order) {
        gw_clock_track *track = &solver->tracks[*clock];
        if (*clock != 0 &&
            contradictions(track) * 100 > track->evidence * (100 - LEAST_AGREEMENT) &&
            (last_round || disagreement(track) >= 0.75 * worst))
            any = track->failed = true;
    }
    return any;
}

/* Aligns the clocks that have not failed. Returns whether they were left unshifted. */
static bool align(gw_solver *solver)
{
    if (all_imported(solver->problem)) {
        gw_clock_place(solver, false);
        if (!gw_clock_contradicted(solver, true))
            return true;
    }
    gw_clock_place(solver, true);
    gw_clock_refine(solver);
    GW_EACH (clock, &solver->order)
        gw_clock_straighten(&solver->tracks[*clock]);
    reconcile(solver);
    return false;
}

static gw_clock_source source_of(const gw_clock_track *track, size_t clock, bool unshifted)
{
    if (clock == 0)
        return GW_CLOCK_REFERENCE;
    if (track->failed)
        return GW_CLOCK_FAILED;
    if (track->root != 0)
        return GW_CLOCK_WALL;
    return unshifted ? GW_CLOCK_UNSHIFTED : GW_CLOCK_OPERATIONS;
}

static void make_constant(gw_clock_model *model, int64_t raw, int64_t offset, int64_t bound)
{
    model->summary.offset = offset;
    model->summary.below = model->summary.above = bound;
    model->knots = gw_allocate(1, sizeof *model->knots);
    model->knots[0] = (gw_clock_knot_row){0, gw_known_or(raw, 0), offset, bound, bound};
    model->knot_count = 1;
}

/* Windows that begin at different steps, paired by order, fit as well as a clock that is off by
 * those steps. A smaller shift is no whole step, and a larger one leaves the windows far apart. */
static bool may_be_slip(const gw_clock_track *track, const gw_clock_input *input, int64_t shift)
{
    int64_t span = track->observations[track->count - 1].time - track->observations[0].time;
    return llabs(shift) > span / (int64_t)track->count / 2 &&
           llabs(shift) / 2 <= input->last - input->first;
}

static void reach_back(int64_t *below, int64_t *above, int64_t shift)
{
    int64_t *bound = shift > 0 ? below : above;
    if (*bound != GW_NULL)
        *bound += llabs(shift);
}

static void allow_for_slip(gw_clock_model *model, const gw_clock_track *track,
                           const gw_clock_input *input)
{
    int64_t shift = model->summary.offset - track->wall;
    model->may_be_slip = may_be_slip(track, input, shift);
    if (!model->may_be_slip)
        return;
    reach_back(&model->summary.below, &model->summary.above, shift);
    for (gw_clock_knot_row *knot = model->knots; knot < model->knots + model->knot_count; knot++)
        reach_back(&knot->below, &knot->above, knot->offset - track->wall);
}

gw_clock_model *gw_clock_fit(const gw_clock_problem *problem)
{
    gw_clock_model *models = gw_allocate(problem->clock_count, sizeof *models);
    gw_solver solver = {.problem = problem};
    gw_clock_gather(&solver);
    bool unshifted = align(&solver);
    for (int round = 1; fail_worst(&solver, round == MOST_ROUNDS) && round < MOST_ROUNDS; round++)
        unshifted = align(&solver);
    int64_t *below = gw_clock_bound(&solver, -1), *above = gw_clock_bound(&solver, 1);
    for (size_t i = 0; i < problem->clock_count; i++) {
        const gw_clock_track *track = &solver.tracks[i];
        gw_clock_model *model = &models[i];
        ptrdiff_t first = track->observations - solver.observations;
        model->summary = (gw_clock_row){.name = GW_NULL,
                                        .source = source_of(track, i, unshifted),
                                        .evidence = track->evidence,
                                        .outvoted = contradictions(track)};
        if (track->failed || (size_t)track->root == i)
            make_constant(model, problem->clocks[i].first, track->wall, i == 0 ? 0 : GW_NULL);
        else if (track->root != 0)
            gw_clock_make_knots(model, track, &problem->clocks[i], NULL, NULL);
        else
            gw_clock_make_knots(model, track, &problem->clocks[i], below + first, above + first);
        if (problem->paired_by_order && model->summary.source == GW_CLOCK_OPERATIONS)
            allow_for_slip(model, track, &problem->clocks[i]);
        for (size_t k = 0; k < model->knot_count; k++)
            model->knots[k].clock = (int64_t)i;
    }
    free(below);
    free(above);
    free(solver.order.items);
    free(solver.observations);
    free(solver.tracks);
    return models;
}
