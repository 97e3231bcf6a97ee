#include "analysis/baseline/pieces.h"

typedef enum {
    AT_OPERATIONS,
    AT_COLLECTIVES,
    AT_STEPS
} grain;

typedef struct {
    const gw_model *model;
    const gw_steps *steps;
    const gw_numbers *ranks;
    gw_step_pieces pieces;
} cutting;

static bool ends_piece(const gw_model *model, const gw_task *task, grain at)
{
    const gw_interval *interval = gw_task_interval(model, task);
    return interval && interval->matched && at != AT_STEPS &&
           (at == AT_OPERATIONS || !gw_operation_is_message(gw_first_part(model, interval)->kind));
}

static gw_task_range tasks_in_step(const cutting *c, int64_t rank, size_t step)
{
    const int32_t *closings = c->steps->closings[rank];
    return (gw_task_range){closings[step - 1] + 1, closings[step] + 1};
}

/* A hash of the operations at which the step would be cut; their number is in `count`. */
static uint64_t structure(const cutting *c, gw_task_range range, grain at, size_t *count)
{
    uint64_t hash = at;
    *count = 0;
    for (const gw_task *task = c->model->tasks.items + range.first;
         task < c->model->tasks.items + range.after; task++) {
        if (ends_piece(c->model, task, at)) {
            hash =
                gw_hash_mix(hash, gw_first_part(c->model, gw_task_interval(c->model, task))->kind);
            ++*count;
        }
    }
    return hash;
}

static void add_step(cutting *c, size_t step)
{
    size_t peers = c->ranks->count, count = 0, other_count;
    grain at = AT_OPERATIONS;
    uint64_t hash;
    for (bool same = false; !same; at += !same) {
        hash = structure(c, tasks_in_step(c, *c->ranks->items, step), at, &count);
        same = true;
        for (size_t i = 1; i < peers && same; i++)
            same = structure(c, tasks_in_step(c, c->ranks->items[i], step), at, &other_count) ==
                       hash &&
                   other_count == count;
    }
    /* The last piece also takes whatever follows the last cut. */
    count = count ? count : 1;
    size_t first = c->pieces.ranges.count;
    for (size_t i = 0; i < count; i++) {
        gw_push(&c->pieces.all, {gw_hash_mix(hash, i), first + i * peers, at == AT_OPERATIONS});
        for (size_t peer = 0; peer < peers; peer++)
            gw_push(&c->pieces.ranges, {0});
    }
    for (size_t peer = 0; peer < peers; peer++) {
        gw_task_range rest = tasks_in_step(c, c->ranks->items[peer], step);
        size_t i = 0;
        for (int32_t task = rest.first; i + 1 < count; task++) {
            if (ends_piece(c->model, &c->model->tasks.items[task], at)) {
                c->pieces.ranges.items[first + i++ * peers + peer] =
                    (gw_task_range){rest.first, task + 1};
                rest.first = task + 1;
            }
        }
        c->pieces.ranges.items[first + i * peers + peer] = rest;
    }
}

static int compare_places(const void *left, const void *right)
{
    const gw_step_piece *a = left, *b = right;
    return a->place != b->place ? gw_compare((int64_t)a->place, (int64_t)b->place)
                                : gw_compare((int64_t)a->ranges, (int64_t)b->ranges);
}

static void cut_steps(cutting *c)
{
    for (size_t step = 1; step < c->steps->all.count; step++)
        if (c->steps->all.items[step].judged)
            add_step(c, step);
    gw_sort_mostly_sorted(c->pieces.all.items, c->pieces.all.count, sizeof(gw_step_piece),
                          compare_places);
    for (size_t first = 0, next = 1; next <= c->pieces.all.count; next++) {
        if (next < c->pieces.all.count &&
            c->pieces.all.items[next].place == c->pieces.all.items[first].place)
            continue;
        size_t count = next - first,
               blocks = (count + GW_PIECES_IN_A_BLOCK - 1) / GW_PIECES_IN_A_BLOCK;
        for (size_t block = 0; block < blocks; block++)
            gw_push(&c->pieces.blocks, (int64_t)(first + block * count / blocks));
        first = next;
    }
    gw_push(&c->pieces.blocks, (int64_t)c->pieces.all.count);
}

gw_step_pieces gw_cut_steps(const gw_model *model, const gw_steps *steps, const gw_numbers *peers)
{
    cutting c = {model, steps, .ranks = peers};
    cut_steps(&c);
    return c.pieces;
}

void gw_step_pieces_free(gw_step_pieces *pieces)
{
    free(pieces->all.items);
    free(pieces->ranges.items);
    free(pieces->blocks.items);
}
