/* Locks, flushes and the calls that move a window's data have no partner to be matched with, and
 * yet they wait: for the holder of a lock, or for a target that serves them only while it is in
 * MPI.
 *
 *   origin   [ MPI_Win_unlock ............ wait ............ | ]
 *   target   --------------- away from MPI ----------------[ any MPI call ]
 *
 * Only the times can show that: the call ends as soon as the other rank's begins. Among short calls
 * that happens by chance, so those count as transfer. */
#include "analysis/load/reading.h"
#include "analysis/policy.h"
#include "base/search.h"

/* The start of an interval that may let others go on. */
typedef struct {
    uint64_t key; /* the lock that it gives up, or RETURN */
    int64_t time;
    gw_interval *interval;
} release;

static const uint64_t RETURN = UINT64_MAX; /* to MPI, after a long time away */

typedef struct {
    gw_model *model;
    gw_map ranks; /* by seat_of() */
    GW_VEC(release) releases;
} search;

static uint64_t seat_of(int64_t communicator, int64_t member)
{
    return (uint64_t)communicator << 32 | (uint32_t)member;
}

static int compare_releases(const void *left, const void *right)
{
    const release *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->time != b->time ? gw_compare(a->time, b->time)
                              : gw_compare(a->interval - b->interval, 0);
}

static void list_releases(search *s, const gw_rank *rank)
{
    int64_t left = s->model->span.start;
    GW_EACH_INTERVAL (interval, s->model, rank) {
        const gw_part *part = gw_first_part(s->model, interval);
        if (interval->library != GW_LIBRARY_MPI)
            continue;
        if (interval->start - left > gw_policy.longest_short_call)
            gw_push(&s->releases, {RETURN, interval->start, interval});
        if (part->kind == GW_OP_WIN_UNLOCK && part->communicator != GW_NONE)
            gw_push(&s->releases,
                    {seat_of(part->communicator, part->root), interval->start, interval});
        left = gw_max(left, interval->end);
    }
}

/* The last one by another rank during the call, or NULL. */
static gw_interval *last_release(const search *s, uint64_t key, const gw_interval *call)
{
    const release *all = s->releases.items;
    size_t after =
        GW_SKIP_WHILE(i, 0, s->releases.count,
                      all[i].key < key || (all[i].key == key && all[i].time < call->end));
    const release *last = after ? &all[after - 1] : NULL;
    return last && last->key == key && last->time > call->start &&
                   last->interval->rank != call->rank
               ? last->interval
               : NULL;
}

/* The interval with which the target came back to MPI, if it had been away for most of the call
 * until then. Short gaps between its calls do not count as leaving. */
static gw_interval *find_return(const gw_model *model, const gw_rank *target,
                                const gw_interval *call)
{
    gw_interval *all = model->intervals.items + target->first_interval, *found = NULL;
    size_t count = (size_t)target->interval_count;
    size_t at = GW_SKIP_WHILE(i, 0, count, all[i].start <= call->start), before = at;
    while (before > 0 && all[before - 1].library != GW_LIBRARY_MPI)
        before--;
    int64_t left = before ? gw_max(call->start, all[before - 1].end) : call->start, away = 0;
    for (; at < count && all[at].start < call->end; at++) {
        if (all[at].library != GW_LIBRARY_MPI)
            continue;
        int64_t gap = gw_max(0, all[at].start - left);
        away += gap;
        if (gap > gw_policy.longest_short_call &&
            gw_ratio(away, all[at].start - call->start) >= gw_policy.mostly)
            found = &all[at];
        left = gw_max(left, all[at].end);
    }
    return found;
}

/* Whether the target may have served the call from one that the model does not place, such as a
 * probe, or from one whose stamp is a little off. */
static bool may_have_served(const gw_model *model, const gw_rank *target, const gw_interval *call)
{
    const gw_task *all = model->tasks.items + target->first_task;
    size_t count = (size_t)target->task_count;
    size_t next = GW_SKIP_WHILE(i, 0, count, all[i].issued < call->end);
    bool was_in_mpi = next > 0 && gw_task_blocks(&all[next - 1]) && all[next - 1].end >= call->end;
    return next < count && !was_in_mpi &&
           (all[next].opaque > 0 || (target->clock != model->ranks.items[call->rank].clock &&
                                     all[next].issued - call->end < gw_policy.stamp_error));
}

static gw_interval *later_of(gw_interval *a, gw_interval *b)
{
    return !a || (b && b->start > a->start) ? b : a;
}

static bool ends_with(const gw_interval *call, const gw_interval *other)
{
    return other &&
           call->end - other->start < gw_scale(other->start - call->start, gw_policy.ends_together);
}

/* For a call on all members: the last rank that came back to MPI during it. */
static int64_t guess_target(const search *s, const gw_interval *call)
{
    const gw_interval *last = last_release(s, RETURN, call);
    const gw_numbers *members = &s->model->members[gw_first_part(s->model, call)->communicator];
    size_t at =
        last ? GW_SKIP_WHILE(i, 0, members->count, members->items[i] < last->rank) : members->count;
    return at < members->count && members->items[at] == last->rank ? last->rank : call->rank;
}

static void wait_until(gw_model *model, gw_interval *call, const gw_interval *blocker)
{
    if (blocker->start - call->start <= call->wait)
        return;
    call->wait = blocker->start - call->start;
    call->blocker = blocker->first_part;
    call->released = model->parts.items[blocker->first_part].releases = true;
}

static void find_wait(const search *s, gw_interval *call)
{
    gw_model *model = s->model;
    const gw_part *part = gw_first_part(model, call);
    int64_t rank = part->root == GW_NONE
                       ? guess_target(s, call)
                       : gw_map_get(&s->ranks, seat_of(part->communicator, part->root));
    const gw_rank *target =
        rank == GW_NULL || rank == call->rank ? NULL : &model->ranks.items[rank];
    gw_interval *back = target ? find_return(model, target, call) : NULL;
    gw_interval *blocker = ends_with(call, back) ? back : NULL;
    /* A lock moves no data, so whatever made it long was a wait. */
    bool is_lock = part->kind == GW_OP_WIN_LOCK;
    if (is_lock && !blocker)
        blocker =
            later_of(back, later_of(last_release(s, seat_of(part->communicator, part->root), call),
                                    last_release(s, seat_of(part->communicator, GW_NONE), call)));
    if (blocker)
        wait_until(model, call, blocker);
    else
        call->partial |=
            is_lock || back || rank == GW_NULL || (target && may_have_served(model, target, call));
}

/* MPI_Win_complete has partners, but any call of theirs may be the one that serves it. */
static void find_wait_for_targets(gw_model *model, gw_interval *call)
{
    GW_EACH_PART (part, model, call) {
        const gw_part *partner = gw_message_partner(model, part);
        const gw_rank *target =
            partner ? &model->ranks.items[model->intervals.items[partner->interval].rank] : NULL;
        const gw_interval *back = target ? find_return(model, target, call) : NULL;
        if (ends_with(call, back))
            wait_until(model, call, back);
    }
}

static bool may_wait(const gw_model *model, const gw_interval *interval)
{
    const gw_part *part = gw_first_part(model, interval);
    return interval->end - interval->start > gw_policy.longest_short_call &&
           (gw_operation_is_one_sided(part->kind) || part->kind == GW_OP_WIN_COMPLETE) &&
           part->communicator != GW_NONE;
}

static void prepare(search *s, const gw_input *input)
{
    GW_EACH (member, &input->members) {
        int32_t rank = gw_input_find_rank(input, member->rank);
        if (rank != GW_NONE)
            gw_map_set(&s->ranks, seat_of(member->communicator, member->member), rank);
    }
    GW_EACH (rank, &s->model->ranks)
        list_releases(s, rank);
    gw_sort(s->releases.items, s->releases.count, sizeof(release), compare_releases);
}

void gw_find_one_sided_waits(const gw_input *input, gw_model *model)
{
    search s = {.model = model};
    bool prepared = false;
    GW_EACH (interval, &model->intervals) {
        if (!may_wait(model, interval))
            continue;
        if (gw_first_part(model, interval)->kind == GW_OP_WIN_COMPLETE) {
            find_wait_for_targets(model, interval);
            continue;
        }
        if (!prepared)
            prepare(&s, input);
        prepared = true;
        find_wait(&s, interval);
    }
    gw_map_free(&s.ranks);
    free(s.releases.items);
}
