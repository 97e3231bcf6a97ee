/* Passes one rank's steps on to the others. An operation is in the same step on all its ranks, so
 * each rank that has been cut labels its matches, and its partners are cut by those labels. */
#include "analysis/policy.h"
#include "analysis/steps/sequence.h"

/* What the cut ranks have told of another. */
typedef struct {
    size_t teller, steps, last_step; /* of the latest one that shares operations with it */
    bool queued, ready;
} hearsay;

typedef struct {
    gw_numbers ranks;
    size_t next;
} queue;

typedef struct {
    const gw_model *model;
    int32_t **closings;
    size_t count;    /* of steps */
    int32_t *labels; /* for each match: 1 + its step, or 0 */
    bool *closes;    /* for each match: it is a collective that ends a step */
    hearsay *heard;  /* for each rank */
    size_t tellers;  /* ranks that have been cut */
    /* A rank that shares only a rare collective with the cut ones waits for a nearer neighbour. */
    queue ready, waiting;
    gw_map twins; /* by a hash of a rank's kinds of operation: the index of its cuts */
    GW_VEC(int64_t *) cuts;
} following;

static const gw_interval *interval_at(const following *f, const gw_item *item)
{
    return gw_task_interval(f->model, &f->model->tasks.items[item->task]);
}

static uint64_t hash_of_kinds(const gw_sequence *sequence)
{
    uint64_t hash = 0;
    GW_EACH (item, sequence)
        hash = item->operation == GW_NONE ? hash : gw_hash_mix(hash, (uint64_t)item->operation);
    return gw_hash_mix(hash, sequence->count);
}

static void tell(following *f, int32_t rank, size_t step)
{
    hearsay *heard = &f->heard[rank];
    if (heard->ready)
        return;
    heard->steps = heard->teller != f->tellers ? 1 : heard->steps + (step != heard->last_step);
    heard->teller = f->tellers;
    heard->last_step = step;
    if (!heard->queued)
        gw_push(&f->waiting.ranks, rank);
    heard->queued = true;
    heard->ready = gw_ratio((int64_t)heard->steps, (int64_t)f->count) >= gw_policy.mostly;
    if (heard->ready)
        gw_push(&f->ready.ranks, rank);
}

static void label_match(following *f, const gw_part *part, size_t step)
{
    if (part->match == GW_NONE || f->labels[part->match])
        return;
    f->labels[part->match] = (int32_t)step + 1;
    if (part->partner != GW_NONE) {
        tell(f, part->partner_rank, step);
        return;
    }
    const int32_t *parts = gw_match_parts(f->model, (size_t)part->match);
    for (size_t i = 0; i < gw_match_size(f->model, (size_t)part->match); i++)
        tell(f, gw_interval_of(f->model, parts[i])->rank, step);
}

/* A cut may be -1, before the first item. */
static void apply(following *f, size_t rank, const gw_sequence *sequence, const int64_t *cuts)
{
    int32_t *closings = f->closings[rank] = gw_allocate(f->count, sizeof *closings);
    for (size_t step = 0; step < f->count; step++)
        closings[step] = cuts[step] < 0 ? f->model->ranks.items[rank].first_task - 1
                                        : sequence->items[cuts[step]].task;
    size_t step = 0;
    f->tellers++;
    GW_EACH (item, sequence) {
        while (step < f->count && cuts[step] < item - sequence->items)
            step++;
        const gw_interval *interval = interval_at(f, item);
        if (!interval)
            continue;
        GW_EACH_PART (part, f->model, interval)
            label_match(f, part, step);
        if (item->width > 0 && step < f->count && cuts[step] == item - sequence->items)
            f->closes[gw_first_part(f->model, interval)->match] = true;
    }
}

/* The step of an item's operations on the ranks that are cut already, or GW_NONE. */
static int64_t label_of(const following *f, const gw_item *item)
{
    int64_t label = 0;
    GW_EACH_PART (part, f->model, interval_at(f, item))
        label = part->match == GW_NONE ? label : gw_max(label, f->labels[part->match]);
    return label - 1;
}

/* A step ends somewhere from `last`, which is in it, to before `next`, which is not. Unless its
 * collective says where, it ends before the first long work. */
static int64_t choose_cut(const following *f, const gw_sequence *sequence, int64_t last,
                          int64_t next)
{
    const gw_item *items = sequence->items;
    if (last < 0 || (items[last].width > 0 &&
                     f->closes[gw_first_part(f->model, interval_at(f, &items[last]))->match]))
        return last;
    int64_t longest = 0, cut = last;
    for (int64_t i = last + 1; i <= next && i < (int64_t)sequence->count; i++)
        longest = gw_max(longest, items[i].work);
    if (next == (int64_t)sequence->count)
        longest = INT64_MAX;
    while (cut + 1 < next && items[cut + 1].is_traffic && items[cut + 1].work < longest / 2)
        cut++;
    return cut;
}

static int64_t *cut_by_labels(const following *f, const gw_sequence *sequence)
{
    int64_t *cuts = gw_allocate(f->count, sizeof *cuts), last = -1, step = 0;
    for (int64_t i = 0; i <= (int64_t)sequence->count; i++) {
        int64_t label =
            i < (int64_t)sequence->count ? label_of(f, &sequence->items[i]) : (int64_t)f->count;
        for (int64_t cut = label > step ? choose_cut(f, sequence, last, i) : 0; step < label;
             step++)
            cuts[step] = cut;
        last = label == GW_NONE ? last : i;
    }
    return cuts;
}

/* Ranks that do the same kinds of operation in the same order are cut at the same places. */
static void follow(following *f, size_t rank, bool has_labels)
{
    if (f->closings[rank])
        return;
    gw_sequence sequence = gw_list_sequence(f->model, rank, NULL);
    uint64_t kinds = hash_of_kinds(&sequence);
    bool communicates = false;
    GW_EACH (item, &sequence)
        communicates |= item->is_traffic;
    if (gw_map_get(&f->twins, kinds) == GW_NULL && has_labels && communicates) {
        gw_map_set(&f->twins, kinds, (int64_t)f->cuts.count);
        gw_push(&f->cuts, cut_by_labels(f, &sequence));
    }
    if (sequence.count && gw_map_get(&f->twins, kinds) != GW_NULL)
        apply(f, rank, &sequence, f->cuts.items[gw_map_get(&f->twins, kinds)]);
    free(sequence.items);
}

void gw_follow_cuts(const gw_model *model, size_t rank, const gw_sequence *sequence,
                    const gw_numbers *cuts, int32_t **closings)
{
    following f = {model,
                   closings,
                   cuts->count,
                   .labels = gw_allocate(model->match_count, sizeof *f.labels),
                   .closes = gw_allocate(model->match_count, sizeof *f.closes),
                   .heard = gw_allocate(model->ranks.count, sizeof *f.heard)};
    gw_map_set(&f.twins, hash_of_kinds(sequence), 0);
    gw_push(&f.cuts, cuts->items);
    apply(&f, rank, sequence, cuts->items);
    for (size_t stranger = 0;;) {
        queue *from = f.ready.next < f.ready.ranks.count ? &f.ready : &f.waiting;
        if (from->next < from->ranks.count)
            follow(&f, (size_t)from->ranks.items[from->next++], true);
        else if (stranger < model->ranks.count)
            follow(&f, stranger++, false);
        else
            break;
    }
    for (size_t i = 1; i < f.cuts.count; i++)
        free(f.cuts.items[i]);
    free(f.cuts.items);
    free(f.ready.ranks.items);
    free(f.waiting.ranks.items);
    free(f.heard);
    free(f.closes);
    free(f.labels);
    gw_map_free(&f.twins);
}
