#include "analysis/report/compare/likeness.h"

#include <string.h>

#include "analysis/policy.h"

/* How often a rank of each run does one thing. */
typedef struct {
    double count[2];
    bool exact; /* it is a kernel's name or an operation's kind and size, and not a kind alone */
} tally;

typedef struct {
    GW_VEC(tally) all;
    gw_map index;
} tallies;

static uint64_t hash_text(const char *text)
{
    return text ? gw_hash_bytes(text, strlen(text)) : 0;
}

static void add(tallies *t, uint64_t key, bool exact, size_t side, double count)
{
    size_t at = gw_map_number(&t->index, gw_hash_mix(key, exact));
    if (at >= t->all.count)
        gw_push(&t->all, {.exact = exact});
    if (count > 0)
        t->all.items[at].count[side] += count;
}

static int64_t members_of(const gw_results *run, int64_t communicator)
{
    if ((uint64_t)communicator >= gw_result_count(run, GW_R_COMMUNICATORS))
        return gw_job_of(run)->size;
    const gw_communicator_result *row =
        gw_result_row(run, GW_R_COMMUNICATORS, (size_t)communicator);
    return row->size;
}

/* The number and sizes of a rank's messages depend on how many ranks there are. */
static void count_run(tallies *t, const gw_results *run, size_t side, bool same_ranks)
{
    int64_t ranks = gw_job_of(run)->recorded;
    for (size_t i = 0; i < gw_result_count(run, GW_R_OPERATIONS); i++) {
        const gw_operation_result *row = gw_result_row(run, GW_R_OPERATIONS, i);
        bool message = gw_is_message_row(row);
        int64_t members = message ? 1 : gw_min(ranks, members_of(run, row->communicator));
        double count = gw_ratio(row->count, ranks) * (double)members;
        uint64_t kind = gw_hash_mix(hash_text(row->library), hash_text(row->kind));
        add(t, kind, false, side, count);
        if (same_ranks || !message)
            add(t, gw_hash_mix(kind, gw_magnitude(row->bytes)), true, side, count);
    }
    for (size_t i = 0; i < gw_result_count(run, GW_R_KERNELS); i++) {
        const gw_kernel_result *row = gw_result_row(run, GW_R_KERNELS, i);
        if (!row->nccl)
            add(t, hash_text(row->name), true, side, gw_ratio(row->launches, row->ranks));
    }
}

static bool agree(double a, double b, double share)
{
    return fmin(a, b) >= share * fmax(a, b);
}

static bool differ(const char *a, const char *b)
{
    return a && b && strcmp(a, b) != 0;
}

double gw_all_steps(const gw_results *run)
{
    int64_t count = 0;
    for (size_t i = 0; i < gw_result_count(run, GW_R_STEPS); i++) {
        const gw_step_result *row = gw_result_row(run, GW_R_STEPS, i);
        count += gw_known_or(row->count, 1);
    }
    return (double)count;
}

/* Steps are the same unit if something that comes in each comes equally often in both. Where a
 * change left nothing the same, it is enough that each step has operations of one kind. */
static const char *compare_steps(const tallies *t, const gw_results *a, const gw_results *b)
{
    const gw_job_result *x = gw_job_of(a), *y = gw_job_of(b);
    if (x->steps == GW_NULL || y->steps == GW_NULL)
        return x->steps == y->steps ? "neither has steps" : "only one of them has steps";
    double steps[] = {gw_all_steps(a), gw_all_steps(b)};
    double close = fmax(gw_policy.mostly, gw_policy.same_work - gw_policy.steps_of_setting_up /
                                                                    fmin(steps[0], steps[1]));
    bool same_rate = false, other_rate = false, same_kind = false;
    GW_EACH (item, &t->all) {
        double one = item->count[0] / steps[0], other = item->count[1] / steps[1];
        if (fmax(one, other) < gw_policy.mostly || fmin(one, other) == 0)
            continue;
        same_rate |= (item->exact || !differ(x->program, y->program)) && agree(one, other, close);
        other_rate |= item->exact && !agree(one, other, close);
        same_kind |= fmin(one, other) >= gw_policy.mostly;
    }
    if (same_rate)
        return NULL;
    if (differ(x->program, y->program))
        return "they are of different programs";
    bool same_name = x->step_name && y->step_name && !differ(x->step_name, y->step_name);
    bool same_count = agree(steps[0], steps[1], fmax(close, gw_policy.nearly_always));
    return same_name || (same_kind && (!other_rate || same_count))
               ? NULL
               : "the steps found in them hold different work";
}

static bool is_whole(const gw_results *run)
{
    const gw_verdict_result *verdict = gw_result_row(run, GW_R_VERDICT, 0);
    return gw_job_of(run)->incomplete == 0 && !(gw_job_of(run)->recorded_share < 1) &&
           verdict->kind && strcmp(verdict->kind, gw_verdict_names[GW_VERDICT_HANG]) != 0;
}

/* Counts measure work only if what is counted comes all through the run. A loop that neither
 * communicates nor launches leaves the same counts however often it turns. So the steps or
 * stretches must fill most of the time after start-up, even without the longest. */
static bool is_measured_by_counts(const gw_results *run)
{
    int64_t time = 0, longest = 0, steady = gw_known_or(gw_job_of(run)->steady_ns, 0);
    for (size_t i = 0; i < gw_result_count(run, GW_R_LEDGER); i++) {
        const gw_ledger_result *account = gw_result_row(run, GW_R_LEDGER, i);
        time += isnan(account->steady_share) ? 0 : gw_known_or(account->time_ns, 0);
    }
    for (size_t i = 0; i < gw_result_count(run, GW_R_STEPS); i++) {
        const gw_step_result *step = gw_result_row(run, GW_R_STEPS, i);
        longest = step->steady == 1 ? gw_max(longest, step->duration_ns) : longest;
    }
    return gw_ratio(steady - longest, time) >= gw_policy.most_of_the_run;
}

static bool have_same_totals(const tallies *t)
{
    double common = 0, all = 0;
    GW_EACH (item, &t->all) {
        common += item->exact ? fmin(item->count[0], item->count[1]) : 0;
        all += item->exact ? fmax(item->count[0], item->count[1]) : 0;
    }
    return all > 0 && agree(common, all, gw_policy.same_work);
}

gw_likeness gw_find_likeness(const gw_results *a, const gw_results *b, bool same_work)
{
    tallies t = {0};
    bool same_ranks = gw_job_of(a)->size == gw_job_of(b)->size;
    count_run(&t, a, 0, same_ranks);
    count_run(&t, b, 1, same_ranks);
    gw_likeness found = {.why_not = compare_steps(&t, a, b)};
    found.same_step = !found.why_not;
    bool alike = is_whole(a) && is_whole(b) && (same_work || have_same_totals(&t));
    found.same_work =
        alike && (same_work || (is_measured_by_counts(a) && is_measured_by_counts(b)));
    found.untold = alike && !found.same_work;
    free(t.all.items);
    gw_map_free(&t.index);
    return found;
}
