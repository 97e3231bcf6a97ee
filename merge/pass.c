#include "merge/pass.h"

#include <pthread.h>

#include "base/parallel.h"
#include "team/team.h"

/* A span's ends share their chunks with its neighbours', which leaves those to the leader. */
enum {
    LEAST_SPAN_ROWS = 1 << 18,
    MOST_SPAN_ROWS = 1 << 23,
    FEWEST_SPANS = 24,
};

typedef struct {
    gw_rank_span ranks;
    gw_outbox out;
    bool is_done;
} task;

typedef struct {
    const gw_merge_pass *pass;
    void *context;
    gw_status status;
    char *failure;
    GW_VEC(task) tasks; /* this member's */
    gw_outbox waiting;  /* in a team: their parcels, with an empty one after each task's */
    size_t ahead;       /* tasks that may start before an earlier one is delivered */
    pthread_mutex_t lock;
    pthread_cond_t has_delivered;
    size_t delivered;
    bool is_delivering;
} running_pass;

typedef GW_VEC(gw_rank_span) spans;

/* The same on every member. */
static spans cut_into_spans(const gw_merge *merge)
{
    int64_t all = 0, rows = 0;
    GW_EACH (rank, &merge->ranks)
        all += gw_merge_rank_rows(rank);
    int64_t enough = gw_min(gw_max(all / FEWEST_SPANS, LEAST_SPAN_ROWS), MOST_SPAN_ROWS);
    spans cut = {0};
    GW_EACH (rank, &merge->ranks) {
        if (!cut.count || rows + gw_merge_rank_rows(rank) > enough ||
            rank->member != rank[-1].member) {
            gw_push(&cut, {rank, 0});
            rows = 0;
        }
        cut.items[cut.count - 1].count++;
        rows += gw_merge_rank_rows(rank);
    }
    return cut;
}

static void take_items(running_pass *run, gw_parcel *parcel)
{
    while (run->status == GW_OK && parcel->unpacked < parcel->size)
        if ((run->status = run->pass->take(run->context, parcel)) != GW_OK)
            run->failure = gw_copy_text(gw_error_message());
}

static void deliver(running_pass *run, task *done)
{
    for (gw_parcel parcel; gw_outbox_take(&done->out, &parcel); free(parcel.bytes))
        if (gw_team_size() > 1)
            gw_outbox_put(&run->waiting, &parcel);
        else
            take_items(run, &parcel);
    if (gw_team_size() > 1)
        gw_outbox_put(&run->waiting, &(gw_parcel){0});
}

/* Whoever ends a task delivers those whose turn has come, unless another thread is at it. */
static void run_task(void *context, size_t index)
{
    running_pass *run = context;
    task *tasks = run->tasks.items;
    pthread_mutex_lock(&run->lock);
    while (index >= run->delivered + run->ahead)
        pthread_cond_wait(&run->has_delivered, &run->lock);
    bool has_failed = !run->is_delivering && run->status != GW_OK;
    pthread_mutex_unlock(&run->lock);

    if (!has_failed)
        run->pass->work(run->context, tasks[index].ranks, &tasks[index].out,
                        run->tasks.count == 1 && tasks->ranks.count == 1);

    pthread_mutex_lock(&run->lock);
    tasks[index].is_done = true;
    while (!run->is_delivering && run->delivered < run->tasks.count &&
           tasks[run->delivered].is_done) {
        run->is_delivering = true;
        pthread_mutex_unlock(&run->lock);
        deliver(run, &tasks[run->delivered]);
        pthread_mutex_lock(&run->lock);
        run->is_delivering = false;
        run->delivered++;
        pthread_cond_broadcast(&run->has_delivered);
    }
    pthread_mutex_unlock(&run->lock);
}

/* Goes on also after a failure, so that no member is left waiting. */
static void take_span(running_pass *run, int member)
{
    for (bool more = true; more;) {
        gw_parcel parcel;
        if (member == GW_LEADER)
            gw_outbox_take(&run->waiting, &parcel);
        else
            parcel = gw_team_receive(member);
        take_items(run, &parcel);
        more = parcel.size > 0;
        free(parcel.bytes);
    }
}

gw_status gw_merge_run_pass(gw_merge *merge, const gw_merge_pass *pass, void *context)
{
    running_pass run = {.pass = pass,
                        .context = context,
                        .ahead = 2 * gw_parallel_cores(),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .has_delivered = PTHREAD_COND_INITIALIZER};
    spans all = cut_into_spans(merge);
    GW_EACH (span, &all)
        if (span->items->member == gw_team_member())
            gw_push(&run.tasks, {.ranks = *span});
    gw_parallel_for(run.tasks.count, run_task, &run);

    /* Nothing is sent before, since the leader may not get to a member for long. */
    for (size_t i = 0; gw_team_size() > 1 && gw_team_leads() && i < all.count; i++)
        take_span(&run, all.items[i].items->member);
    for (gw_parcel parcel; gw_outbox_take(&run.waiting, &parcel);)
        gw_team_send(GW_LEADER, &parcel);

    if (run.failure)
        gw_error_set("%s", run.failure);
    free(run.failure);
    free(run.tasks.items);
    free(all.items);
    return run.status;
}
