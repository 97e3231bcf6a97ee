/* A rank's judged time starts out unclaimed. Its tasks then claim it in layers, so that where
 * several things go on at once, the time goes to the one that is most use. */
#include "analysis/baseline/ledger.h"

#include "analysis/policy.h"
#include "base/parallel.h"

typedef enum {
    COMPUTING,
    WAITING,
    TRANSFERRING,
    COPYING,
    QUEUED,
    ON_HOST,
    LAYERS
} layer;

typedef struct {
    int64_t start, end;
    int32_t number; /* of a task that claims it, or of the step of one that is unclaimed */
    gw_account account;
} span;

typedef GW_VEC(span) spans;

typedef struct {
    const gw_model *model;
    const gw_steps *steps;
    const gw_stretches *pauses;
    gw_ledger *ledger;
} accounting;

typedef struct {
    const gw_model *model;
    const gw_rank *rank;
    gw_rank_ledger *ledger;
    spans layers[LAYERS], unclaimed;
    int32_t task; /* whose spans are being added */
} claims;

static void add(claims *c, layer to, int64_t start, int64_t end, gw_account account)
{
    if (end > start)
        gw_push(&c->layers[to], {start, end, c->task, account});
}

static void add_interval(claims *c, const gw_interval *interval, bool blocks)
{
    int64_t arrived = interval->start + interval->wait, running = arrived + interval->stall;
    gw_account rest = !gw_interval_is_traffic(c->model, interval)  ? GW_STARTUP
                      : !gw_transfer_is_known(c->model, interval)  ? GW_NOT_UNDERSTOOD
                      : gw_interval_is_file_io(c->model, interval) ? GW_FILE_IO
                                                                   : GW_TRANSFER;
    if (!blocks && interval->library == GW_LIBRARY_MPI && !gw_rank_has_gpu(c->rank))
        return; /* beside the main thread, which stands for the rank */
    add(c, blocks ? ON_HOST : WAITING, interval->start, arrived, GW_LATE_PEER);
    add(c, blocks ? ON_HOST : WAITING, arrived, running,
        interval->stalled == interval->rank ? GW_HOST_NO_CORE : GW_LATE_PEER);
    add(c, blocks ? ON_HOST : TRANSFERRING, running, interval->end, rest);
}

static void add_host_time(claims *c, const gw_task *task, bool after_sync)
{
    int64_t own_from = task->issued - task->host, paused_from = task->issued - task->pause;
    add(c, ON_HOST, own_from - task->opaque, own_from,
        task->opaque > gw_policy.longest_short_call ? GW_NOT_UNDERSTOOD : GW_TRANSFER);
    if (!gw_rank_has_gpu(c->rank)) {
        add(c, ON_HOST, own_from, task->issued, GW_COMPUTE);
        return;
    }
    add(c, ON_HOST, own_from, paused_from, after_sync ? GW_HOST_SYNC : GW_HOST_LAUNCH);
    add(c, ON_HOST, paused_from, task->issued, GW_HOST_WORK);
}

static gw_account account_of_lag(const gw_task *task, bool after_sync)
{
    if (gw_task_starts_on_launch(task))
        return after_sync ? GW_HOST_SYNC : GW_HOST_LAUNCH;
    if (task->lag <= gw_policy.stamp_error)
        return GW_QUEUED;
    return task->launched ? GW_NOT_UNDERSTOOD : GW_HOST_WORK;
}

static void add_tasks(claims *c)
{
    bool after_sync = false;
    gw_reserve(&c->layers[ON_HOST], (size_t)c->rank->task_count * 3);
    GW_EACH_TASK (task, c->model, c->rank) {
        c->task = (int32_t)(task - c->model->tasks.items);
        add_host_time(c, task, after_sync);
        if (task->kind == GW_TASK_COMMUNICATION)
            add_interval(c, gw_task_interval(c->model, task), gw_task_blocks(task));
        if (task->kind == GW_TASK_WORK)
            add(c, task->compute ? COMPUTING : COPYING, task->start, task->end, GW_COMPUTE);
        if (!gw_task_blocks(task) && gw_rank_has_gpu(c->rank))
            add(c, task->launched ? QUEUED : ON_HOST, task->start - task->lag, task->start,
                account_of_lag(task, after_sync));
        after_sync = task->kind == GW_TASK_SYNC;
    }
}

static void book(claims *c, int32_t step, gw_account account, int64_t time)
{
    bool gpu = gw_rank_has_gpu(c->rank);
    c->ledger->accounts[account] += time;
    gw_resource resource = account == GW_COMPUTE && gpu ? GW_ON_KERNELS
                           : account == GW_COPYING      ? GW_ON_COPIES
                                                        : GW_ON_HOST;
    if (account > GW_COPYING && (account < GW_HOST_WORK || account > GW_HOST_NO_CORE))
        return;
    c->ledger->own += time;
    if (c->ledger->in_step && step != GW_NONE)
        c->ledger->in_step[step].on[resource] += time;
}

/* Work is booked by the shares of its whole task. */
static void book_claim(claims *c, const span *claim, layer from, int32_t step, int64_t time)
{
    const gw_task *task = &c->model->tasks.items[claim->number];
    if (from != COMPUTING && from != COPYING) {
        book(c, step, claim->account, time);
        const gw_interval *interval = gw_task_interval(c->model, task);
        if (claim->account == GW_NOT_UNDERSTOOD && from != QUEUED)
            *(claim->start >= task->start && interval && !interval->polls
                  ? &c->ledger->unmatched
                  : &c->ledger->unknown_mpi) += time;
        return;
    }
    const struct {
        gw_account account;
        int64_t time;
    } parts[] = {
        {GW_COMPUTE, task->compute}, {GW_COPYING, task->copy}, {GW_HOST_LAUNCH, task->idle}};
    double share = gw_ratio(time, task->end - task->start);
    for (size_t i = 0; i < GW_COUNT_OF(parts); i++) {
        int64_t booked = gw_max(0, gw_min(time, gw_scale(parts[i].time, share)));
        book(c, step, parts[i].account, booked);
        time -= booked;
    }
    book(c, step, GW_QUEUED, time);
}

static int compare_starts(const void *left, const void *right)
{
    const span *a = left, *b = right;
    return a->start != b->start ? gw_compare(a->start, b->start) : gw_compare(a->number, b->number);
}

static void claim_layer(claims *c, layer from)
{
    spans *claiming = &c->layers[from], left = {0};
    if (claiming->count == 0)
        return;
    gw_reserve(&left, c->unclaimed.count);
    gw_sort_mostly_sorted(claiming->items, claiming->count, sizeof(span), compare_starts);
    const span *claim = claiming->items, *last = claiming->items + claiming->count;
    GW_EACH (gap, &c->unclaimed) {
        for (; claim < last && claim->start < gap->end; claim++) {
            if (claim->start > gap->start)
                gw_push(&left, {gap->start, claim->start, .number = gap->number});
            int64_t start = gw_max(gap->start, claim->start), end = gw_min(gap->end, claim->end);
            if (end > start)
                book_claim(c, claim, from, gap->number, end - start);
            gap->start = gw_max(start, end);
            if (claim->end > gap->end)
                break;
        }
        if (gap->end > gap->start)
            gw_push(&left, *gap);
    }
    free(c->unclaimed.items);
    c->unclaimed = left;
}

static void list_steps(const accounting *a, size_t rank, claims *c)
{
    const gw_steps *steps = a->steps;
    gw_stretch whole = a->model->span;
    int64_t start = whole.start;
    for (size_t step = 0; step < steps->all.count; step++) {
        int64_t end = steps->closings[rank] ? gw_step_end_on(a->model, steps, rank, step)
                                            : steps->all.items[step].end;
        end = gw_min(whole.end, gw_max(start, end));
        if (steps->all.items[step].judged && end > start)
            gw_push(&c->unclaimed, {start, end, .number = (int32_t)step});
        else if (steps->all.items[step].disturbed && step > 0)
            c->ledger->accounts[GW_NOT_RECORDED] += end - start;
        start = end;
    }
    if (a->pauses && steps->judged_count) {
        int64_t first = steps->all.items->end;
        gw_stretch owned = gw_segment_clip(a->model->segment, whole);
        c->ledger->accounts[GW_NOT_RECORDED] +=
            gw_stretches_overlap(&a->pauses[rank], start, owned.end) +
            gw_stretches_overlap(&a->pauses[rank], owned.start,
                                 c->unclaimed.count ? gw_min(first, c->unclaimed.items->start)
                                                    : whole.start);
    }
}

static void list_all_recorded(const accounting *a, size_t rank, claims *c)
{
    gw_stretch all = {a->model->span.end, a->model->span.start};
    GW_EACH_TASK (task, a->model, c->rank)
        all = (gw_stretch){gw_min(all.start, task->start), gw_max(all.end, task->end)};
    gw_stretch owned = gw_segment_clip(a->model->segment, a->model->span);
    all = (gw_stretch){gw_max(all.start, owned.start), gw_min(all.end, owned.end)};
    for (size_t i = 0; a->pauses && i < a->pauses[rank].count; i++) {
        const gw_stretch *pause = &a->pauses[rank].items[i];
        if (gw_min(pause->start, all.end) > all.start)
            gw_push(&c->unclaimed, {all.start, gw_min(pause->start, all.end), .number = GW_NONE});
        all.start = gw_max(all.start, pause->end);
    }
    if (all.end > all.start)
        gw_push(&c->unclaimed, {all.start, all.end, .number = GW_NONE});
    if (a->pauses)
        c->ledger->accounts[GW_NOT_RECORDED] =
            gw_stretches_overlap(&a->pauses[rank], owned.start, owned.end);
}

/* The counters tell how long the rank was ready without a core. MPI and CUDA spin while they wait,
 * so a share of that time cost nothing, and a rank that sleeps needs no core. The rest is moved out
 * of the host's own time. */
static void book_starvation(const claims *c, const gw_stretches *judged)
{
    int64_t *accounts = c->ledger->accounts;
    gw_counters grown = gw_counters_during(c->rank, judged);
    int64_t ready = grown.of[GW_COUNTER_CPU] + grown.of[GW_COUNTER_RUN_QUEUE];
    double share = gw_queued_share(grown);
    if (!(share > gw_policy.starved))
        return;
    bool gpu = gw_rank_has_gpu(c->rank);
    gw_account first = gpu ? GW_HOST_WORK : GW_COMPUTE, last = gpu ? GW_HOST_SYNC : GW_COMPUTE;
    int64_t own = accounts[GW_COMPUTE];
    int64_t spinning = accounts[GW_LATE_PEER] + accounts[GW_TRANSFER] + accounts[GW_HOST_NO_CORE];
    if (gpu) {
        own = 0;
        GW_EACH_TASK (task, c->model, c->rank)
            own += gw_stretches_overlap(judged, task->issued - task->host, task->issued);
        spinning = grown.of[GW_COUNTER_ELAPSED] - own;
    }
    share *= fmax(0, fmin(1, gw_ratio(ready - spinning, gw_max(1, own))));
    c->ledger->starved = share;
    for (gw_account account = first; account <= last; account++) {
        int64_t moved = gw_scale(accounts[account], share);
        accounts[account] -= moved;
        accounts[GW_HOST_NO_CORE] += moved;
    }
}

/* Whatever no other account holds is start-up and end. */
static void balance(gw_rank_ledger *ledger, int64_t whole)
{
    for (gw_account account = 0; account < GW_ACCOUNT_COUNT; account++)
        whole -= ledger->accounts[account];
    ledger->accounts[GW_STARTUP] += whole;
}

static void account_for_rank(void *context, size_t rank)
{
    const accounting *a = context;
    claims c = {a->model, &a->model->ranks.items[rank], .ledger = &a->ledger->ranks[rank]};
    if (a->steps->closings[rank])
        c.ledger->in_step = gw_allocate(a->steps->all.count, sizeof *c.ledger->in_step);
    (a->steps->judged_count ? list_steps : list_all_recorded)(a, rank, &c);
    add_tasks(&c);
    for (layer from = 0; from < LAYERS; from++) {
        claim_layer(&c, from);
        free(c.layers[from].items);
    }
    GW_EACH (gap, &c.unclaimed)
        book(&c, gap->number,
             gw_rank_has_gpu(c.rank) ? GW_QUEUED
             : c.rank->task_count    ? GW_COMPUTE
                                     : GW_NOT_UNDERSTOOD,
             gap->end - gap->start);
    free(c.unclaimed.items);
    book_starvation(&c, &a->steps->judged);
    balance(c.ledger, a->model->span.end - a->model->span.start);
}

gw_ledger gw_make_ledger(const gw_model *model, const gw_steps *steps, const gw_stretches *pauses)
{
    gw_ledger ledger = {gw_allocate(model->ranks.count, sizeof *ledger.ranks),
                        .count = model->ranks.count};
    gw_parallel_for(ledger.count, account_for_rank, &(accounting){model, steps, pauses, &ledger});
    int64_t gpus = 0;
    GW_EACH (rank, &model->ranks)
        gpus += gw_rank_has_gpu(rank);
    int64_t count = gpus ? gpus : (int64_t)ledger.count;
    for (size_t rank = 0; rank < ledger.count; rank++) {
        const gw_rank_ledger *one = &ledger.ranks[rank];
        if (gpus && !gw_rank_has_gpu(&model->ranks.items[rank]))
            continue;
        for (gw_account account = 0; account < GW_ACCOUNT_COUNT; account++)
            ledger.mean.accounts[account] += one->accounts[account] / count;
        ledger.mean.unmatched += one->unmatched / count;
        ledger.mean.unknown_mpi += one->unknown_mpi / count;
        ledger.mean.own += one->own / count;
    }
    balance(&ledger.mean, model->span.end - model->span.start);
    return ledger;
}

void gw_ledger_free(gw_ledger *ledger)
{
    for (size_t rank = 0; rank < ledger->count; rank++)
        free(ledger->ranks[rank].in_step);
    free(ledger->ranks);
}
