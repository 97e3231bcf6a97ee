/* Why the worst ranks are late: what each did in its late steps, beside a few of its peers. */
#include "analysis/diagnose/detectors.h"

enum {
    EXPLAINED = 4, /* culprits; each costs a pass over its peers' events */
    PEERS = 5,
};

typedef struct {
    const gw_evidence *e;
    const gw_culprits *culprits;
    bool *late; /* for each step */
    int64_t late_steps;
    gw_own_time own, usual; /* in those steps */
    gw_profile profiles[1 + PEERS];
    size_t count;
} comparison;

/* The steps that hold its lateness: those with at least half of what it has in a typical one. That
 * is weighted by lateness, so that the many steps in which it is on time do not decide. */
static void find_late_steps(comparison *c, const gw_numbers *group, int64_t rank)
{
    const gw_steps *steps = c->e->steps;
    int64_t *lateness = gw_allocate(steps->all.count, sizeof *lateness), all = 0, typical = 0;
    gw_numbers sorted = {0};
    for (size_t step = 1; step < steps->all.count; step++) {
        if (!steps->all.items[step].judged)
            continue;
        lateness[step] = gw_own_in_step(c->e->ledger, rank, step) -
                         gw_usual_own_time(c->e, group, c->culprits->is_culprit, step, NULL);
        gw_push(&sorted, gw_max(0, lateness[step]));
        all += gw_max(0, lateness[step]);
    }
    gw_sort_numbers(sorted.items, sorted.count);
    for (int64_t i = 0, sum = 0; i < (int64_t)sorted.count && sum * 2 < all; i++)
        sum += typical = sorted.items[i];
    for (size_t step = 1; step < steps->all.count; step++) {
        if (!(c->late[step] = lateness[step] > 0 && lateness[step] * 2 >= typical))
            continue;
        gw_own_time usual;
        gw_usual_own_time(c->e, group, c->culprits->is_culprit, step, &usual);
        for (gw_resource r = 0; r < GW_RESOURCE_COUNT; r++) {
            c->own.on[r] += c->e->ledger->ranks[rank].in_step[step].on[r];
            c->usual.on[r] += usual.on[r];
        }
        c->late_steps++;
    }
    free(sorted.items);
    free(lateness);
}

void gw_ask_for_gpu_time(const gw_evidence *e, const bool *steps, gw_profile *profile)
{
    for (size_t step = 1; step < e->steps->all.count; step++)
        if (steps[step])
            gw_stretches_add(&profile->on_gpu,
                             gw_step_end_on(e->model, e->steps, profile->rank, step - 1),
                             gw_step_end_on(e->model, e->steps, profile->rank, step));
}

static void add_profile(comparison *c, int64_t rank, bool on_gpu, bool on_host)
{
    gw_profile *profile = &c->profiles[c->count++];
    profile->rank = (size_t)rank;
    if (on_gpu)
        gw_ask_for_gpu_time(c->e, c->late, profile);
    if (on_host)
        gw_ask_for_host_time(c->e, c->late, false, profile);
}

/* Peers spread evenly over the group. */
static gw_status read_profiles(comparison *c, const gw_numbers *group, int64_t rank, bool on_gpu,
                               bool on_host)
{
    gw_numbers peers = {0};
    GW_EACH (peer, group)
        if (!c->culprits->is_culprit[*peer])
            gw_push(&peers, *peer);
    size_t taken = peers.count < PEERS ? peers.count : PEERS;
    add_profile(c, rank, on_gpu, on_host);
    for (size_t i = 0; i < taken; i++)
        add_profile(c, peers.items[i * peers.count / taken], on_gpu, on_host);
    free(peers.items);
    return c->e->profiler.fill(c->e->profiler.context, c->profiles, c->count);
}

/* The peers' medians for a name. */
static gw_tally usual_tally(const comparison *c, int64_t name)
{
    int64_t counts[PEERS], times[PEERS], amounts[PEERS];
    size_t peers = c->count - 1;
    for (size_t i = 0; i < peers; i++) {
        gw_tally tally = gw_tallies_get(&c->profiles[i + 1].work, name);
        counts[i] = tally.count;
        times[i] = tally.time;
        amounts[i] = tally.amount;
    }
    return (gw_tally){.count = gw_median(counts, peers),
                      .time = gw_median(times, peers),
                      .amount = gw_median(amounts, peers)};
}

/* The culprit's time in one kind of work, by what its peers do under the same names. */
typedef struct {
    int64_t all, launches;
    int64_t time[GW_REASON_ONLY_HERE + 1], excess[GW_REASON_ONLY_HERE + 1];
    const gw_tally *top[GW_REASON_ONLY_HERE + 1]; /* with the most excess */
    int64_t most[GW_REASON_ONLY_HERE + 1];
} breakdown;

static gw_reason classify(const gw_tally *own, gw_tally usual, double overall)
{
    double launches = gw_ratio(own->count, usual.count);
    double size = gw_ratio(own->amount, usual.amount) / launches;
    if (usual.count == 0)
        return GW_REASON_ONLY_HERE;
    if (launches >= gw_policy.more_work && !(size > launches))
        return GW_REASON_MORE_LAUNCHES;
    if (size >= gw_policy.more_work && launches * gw_policy.more_work > 1)
        return own->doing == GW_DOING_COPY ? GW_REASON_MORE_BYTES : GW_REASON_LARGER_GRID;
    return gw_ratio(own->time, usual.time) / launches > 1 + (overall - 1) * gw_policy.slower_share
               ? GW_REASON_SLOWER
               : GW_REASON_UNKNOWN;
}

static breakdown break_down(const comparison *c, gw_doing doing, double overall)
{
    breakdown b = {0};
    GW_EACH (own, &c->profiles->work.all) {
        if (own->doing != doing)
            continue;
        gw_tally usual = usual_tally(c, own->name);
        gw_reason reason = classify(own, usual, overall);
        b.all += own->time;
        b.launches += own->count;
        b.time[reason] += own->time;
        b.excess[reason] += own->time - usual.time;
        if (!b.top[reason] || own->time - usual.time > b.most[reason]) {
            b.top[reason] = own;
            b.most[reason] = own->time - usual.time;
        }
    }
    return b;
}

static int64_t usual_launches(const comparison *c, gw_doing doing)
{
    int64_t launches[PEERS] = {0};
    for (size_t i = 1; i < c->count; i++)
        GW_EACH (tally, &c->profiles[i].work.all)
            launches[i - 1] += tally->doing == doing ? tally->count : 0;
    return gw_median(launches, c->count - 1);
}

/* Names decide little: on another GPU, or for other shapes, cuBLAS runs other kernels, and as many.
 * What tells more work from a slow GPU is grids and counts, wherever the names are the same. */
static gw_reason choose_reason(const breakdown *b, int64_t excess, int64_t usual_count)
{
    bool more_launches = b->launches > usual_count;
    gw_reason larger = b->top[GW_REASON_MORE_BYTES] ? GW_REASON_MORE_BYTES : GW_REASON_LARGER_GRID;
    if (more_launches && b->excess[GW_REASON_MORE_LAUNCHES] * 2 >= excess)
        return GW_REASON_MORE_LAUNCHES;
    if (gw_ratio(b->excess[larger], excess) >= gw_policy.telling_share &&
        (gw_ratio(b->time[larger], b->all) >= gw_policy.telling_share ||
         b->excess[larger] * 2 >= excess))
        return larger;
    if (more_launches && b->time[GW_REASON_ONLY_HERE] * 2 >= excess &&
        gw_ratio(b->excess[GW_REASON_SLOWER], excess) < gw_policy.telling_share)
        return GW_REASON_ONLY_HERE;
    return GW_REASON_SLOWER;
}

static void find_throttling(const comparison *c, gw_cause *cause)
{
    const gw_profile *own = c->profiles;
    gw_numbers clocks = {0};
    for (size_t i = 1; i < c->count; i++)
        if (!isnan(c->profiles[i].clock))
            gw_push(&clocks, llround(c->profiles[i].clock));
    double usual = clocks.count ? (double)gw_median(clocks.items, clocks.count) : own->top_clock;
    free(clocks.items);
    if (usual > 0 && own->throttled >= gw_policy.throttled &&
        own->clock < gw_policy.slower_clock * usual) {
        cause->reason = GW_REASON_THROTTLED;
        cause->remedy = GW_REMOVE;
        cause->factor = own->clock / usual;
        cause->throttle_reasons = own->throttle_reasons;
    }
}

static void explain_work(const comparison *c, gw_cause *cause)
{
    gw_doing doing = cause->resource == GW_ON_COPIES ? GW_DOING_COPY : GW_DOING_COMPUTE;
    int64_t excess = c->own.on[cause->resource] - c->usual.on[cause->resource];
    breakdown b = break_down(c, doing, gw_ratio(cause->all_time, gw_max(1, cause->all_usual)));
    gw_reason reason = cause->reason = choose_reason(&b, excess, usual_launches(c, doing));
    int64_t shared = b.all - b.time[GW_REASON_ONLY_HERE];
    cause->all_kernels =
        reason != GW_REASON_ONLY_HERE && !(gw_ratio(b.time[reason], shared) < gw_policy.mostly);
    cause->remedy = reason != GW_REASON_SLOWER || c->culprits->are_stages ? GW_SHARE
                    : cause->all_kernels || doing == GW_DOING_COPY        ? GW_REMOVE
                                                                          : GW_EITHER;
    const gw_tally *top = b.top[reason];
    if (top) {
        gw_tally usual = usual_tally(c, top->name);
        double launches = gw_ratio(top->count, usual.count);
        cause->name = top->name;
        cause->time = top->time / c->late_steps;
        cause->usual = usual.time / c->late_steps;
        cause->share = fmin(1, gw_ratio(top->time - usual.time, excess));
        cause->factor = reason == GW_REASON_MORE_LAUNCHES ? launches
                        : reason == GW_REASON_LARGER_GRID || reason == GW_REASON_MORE_BYTES
                            ? gw_ratio(top->amount, usual.amount) / launches
                            : NAN;
    }
    if (reason == GW_REASON_SLOWER && doing == GW_DOING_COMPUTE)
        find_throttling(c, cause);
    /* No line is at fault for a GPU that is slow at everything. */
    bool alone = top && cause->share > 0.5;
    if (alone || cause->remedy != GW_REMOVE)
        cause->where = gw_locate_work(&(gw_compared){c->profiles, c->count, 1}, doing,
                                      alone ? top->name : GW_NULL,
                                      alone ? gw_scale(excess, cause->share) : excess);
}

static int compare_excess(const void *left, const void *right)
{
    const gw_cause *a = left, *b = right;
    return gw_compare(b->all_time - b->all_usual, a->all_time - a->all_usual);
}

/* The resources that hold a good part of the excess, the largest first. */
static size_t list_causes(const comparison *c, int64_t rank, gw_cause *causes)
{
    int64_t all = 0;
    for (gw_resource r = 0; r < GW_RESOURCE_COUNT; r++) {
        int64_t time = c->own.on[r] / c->late_steps, usual = c->usual.on[r] / c->late_steps;
        causes[r] =
            (gw_cause){(int32_t)rank, r,     .name = GW_NULL, c->late_steps, time,          usual,
                       time,          usual, .factor = NAN,   .share = NAN,  .speedup = NAN};
        all += gw_max(0, time - usual);
    }
    qsort(causes, GW_RESOURCE_COUNT, sizeof *causes, compare_excess);
    size_t count = 1;
    while (count < GW_RESOURCE_COUNT &&
           gw_ratio(causes[count].time - causes[count].usual, all) >= gw_policy.second_cause)
        count++;
    return count;
}

/* More launches take more of the host's time too, which is then no cause of its own. */
static bool follows_from_launches(const comparison *c, const gw_cause *first, const gw_cause *cause)
{
    const gw_rank_ledger *ranks = c->e->ledger->ranks;
    int64_t pauses = ranks[cause->rank].accounts[GW_HOST_WORK] -
                     ranks[c->profiles[1].rank].accounts[GW_HOST_WORK];
    return cause->resource == GW_ON_HOST && first->reason == GW_REASON_MORE_LAUNCHES &&
           pauses * 2 < c->own.on[GW_ON_HOST] - c->usual.on[GW_ON_HOST];
}

static gw_status explain_rank(const gw_evidence *e, gw_culprits *culprits, int64_t rank)
{
    const gw_numbers *group = &culprits->groups->all.items[culprits->groups->of_rank[rank]];
    comparison c = {e, culprits, .late = gw_allocate(e->steps->all.count, sizeof *c.late)};
    find_late_steps(&c, group, rank);
    gw_cause causes[GW_RESOURCE_COUNT];
    size_t count = c.late_steps ? list_causes(&c, rank, causes) : 0;
    bool on_gpu = false, on_host = false;
    for (size_t i = 0; i < count; i++)
        *(causes[i].resource == GW_ON_HOST ? &on_host : &on_gpu) = true;
    gw_status status = count ? read_profiles(&c, group, rank, on_gpu, on_host) : GW_OK;
    for (size_t i = 0; i < count && status == GW_OK; i++) {
        if (follows_from_launches(&c, causes, &causes[i]))
            continue;
        if (causes[i].resource == GW_ON_HOST)
            gw_explain_host_time(e, c.profiles, c.count, &causes[i]);
        else
            explain_work(&c, &causes[i]);
        gw_push(&culprits->causes, causes[i]);
    }
    for (size_t i = 0; i < c.count; i++)
        gw_profile_free(&c.profiles[i]);
    free(c.late);
    return status;
}

/* Causes that need different remedies leave it open which gain will be had. */
gw_status gw_explain_culprits(const gw_evidence *e, gw_culprits *culprits)
{
    gw_status status = GW_OK;
    for (size_t i = 0; i < culprits->late && i < EXPLAINED && status == GW_OK; i++)
        status = explain_rank(e, culprits, culprits->ranks.items[i]);
    culprits->remedy = culprits->causes.count ? culprits->causes.items->remedy : GW_EITHER;
    culprits->are_occasional =
        culprits->causes.count && gw_ratio(culprits->causes.items->late_steps,
                                           (int64_t)e->steps->judged_count) < gw_policy.mostly;
    GW_EACH (cause, &culprits->causes)
        culprits->remedy = cause->remedy == culprits->remedy ? culprits->remedy : GW_EITHER;
    return status;
}
