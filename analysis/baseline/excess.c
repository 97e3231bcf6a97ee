/* Each piece of a step is compared across the peers, a block of its recurrences at a time, for
 * kernels, copies and the host apart. */
#include "analysis/baseline/excess.h"

#include "analysis/baseline/pieces.h"
#include "analysis/policy.h"
#include "base/parallel.h"

/* A normal distribution's standard deviation, in median absolute deviations, and in lower quartiles
 * of the distances between its values. */
static const double DEVIATIONS = 1.4826, QUARTILES = 2.2191;

typedef struct {
    const gw_model *model;
    const gw_steps *steps;
    const gw_numbers *ranks;
    const bool *culprits;
    gw_excess_scope scope;
    gw_excess *excess;
    gw_step_pieces pieces;
} comparison;

/* One block and resource. The arrays have a row for each recurrence, and a column for each peer. */
typedef struct {
    size_t rows, peers;
    int64_t *times, *beyond;
    double *cuts;
    int64_t *scratch;
} table;

/* Where any rank may be late, the quicker of the middle two is the reference: with half of them
 * late, their mean would leave half of the delay in. */
static void find_beyond(const comparison *c, table *t)
{
    for (size_t row = 0; row < t->rows; row++) {
        const int64_t *times = t->times + row * t->peers;
        size_t count = 0;
        for (size_t peer = 0; peer < t->peers; peer++)
            if (!c->culprits[c->ranks->items[peer]])
                t->scratch[count++] = times[peer];
        int64_t usual = c->scope == GW_EXCESS_OF_ALL ? gw_select(t->scratch, count, (count - 1) / 2)
                                                     : gw_median(t->scratch, count);
        for (size_t peer = 0; peer < t->peers; peer++) {
            t->beyond[row * t->peers + peer] = times[peer] - usual;
            t->cuts[row * t->peers + peer] = (double)(times[peer] - usual);
        }
    }
}

/* Of two ranks only the difference shows, and if every second step is an event, so is its median
 * deviation. The lower quartile of the distances between its values is still that of the jitter. */
static int64_t deviation_of_two(const table *t, size_t peer)
{
    int64_t distances[GW_PIECES_IN_A_BLOCK * GW_PIECES_IN_A_BLOCK / 2] = {0};
    size_t count = 0;
    for (size_t a = peer; a < t->rows * t->peers; a += t->peers)
        for (size_t b = peer; b < a; b += t->peers)
            distances[count++] = llabs(t->beyond[a] - t->beyond[b]);
    return count ? gw_scale(gw_select(distances, count, count / 4), QUARTILES / DEVIATIONS) : 0;
}

/* Replaces each excess by the rank's lasting one, except in a culprit's events. A GPU's jitter
 * grows with its work, so there the lasting excess is a factor; on the host it is a time. */
static void keep_jitter(const comparison *c, table *t, gw_resource resource)
{
    int64_t *centres = gw_allocate(t->peers, sizeof *centres), column[GW_PIECES_IN_A_BLOCK];
    for (size_t peer = 0; peer < t->peers; peer++) {
        for (size_t row = 0; row < t->rows; row++)
            column[row] = t->beyond[row * t->peers + peer];
        centres[peer] = gw_median(column, t->rows);
        for (size_t row = 0; row < t->rows; row++)
            column[row] = llabs(column[row] - centres[peer]);
        t->scratch[peer] = t->peers == 2 ? deviation_of_two(t, peer) : gw_median(column, t->rows);
    }
    double limit =
        gw_policy.spike * DEVIATIONS * (double)gw_select(t->scratch, t->peers, t->peers / 2);
    for (size_t peer = 0; peer < t->peers; peer++) {
        double beyond = 0, time = 0, count = 0;
        for (size_t at = peer; at < t->rows * t->peers; at += t->peers) {
            bool usual = fabs((double)(t->beyond[at] - centres[peer])) <= limit;
            beyond += usual ? (double)t->beyond[at] : 0;
            time += usual ? (double)t->times[at] : 0;
            count += usual;
        }
        for (size_t at = peer; count > 0 && at < t->rows * t->peers; at += t->peers)
            if (!c->culprits[c->ranks->items[peer]] ||
                fabs((double)(t->beyond[at] - centres[peer])) <= limit)
                t->cuts[at] = resource == GW_ON_HOST || time <= 0
                                  ? beyond / count
                                  : (double)t->times[at] * beyond / time;
    }
    free(centres);
}

/* The peer to compare streams with: the quickest that is no culprit, or for work that is added the
 * slowest. */
static size_t choose_opposite(const comparison *c, const int64_t *times, bool slowest)
{
    size_t best = c->ranks->count;
    for (size_t peer = 0; peer < c->ranks->count; peer++)
        if ((slowest || !c->culprits[c->ranks->items[peer]]) &&
            (best == c->ranks->count || (times[peer] > times[best]) == slowest))
            best = peer;
    return best;
}

/* `opposites` are the streams of those two peers; NULL for resources other than kernels. */
static void cut_piece(const comparison *c, gw_cut *cuts, gw_task_range range, gw_resource resource,
                      int64_t time, double cut, const gw_stream_times *opposites)
{
    gw_stream_times own =
        opposites && cut != 0 ? gw_time_streams(c->model, range) : (gw_stream_times){0};
    if (own.count < 2 || !gw_share_cut(&own, &opposites[cut < 0], cut)) {
        gw_spread_cut(c->model, cuts, range, resource, time, cut);
        return;
    }
    for (int32_t i = range.first; i < range.after; i++) {
        const gw_task *task = &c->model->tasks.items[i];
        cuts[i].gpu += (float)(gw_share_of_task(&own, c->model, task) * (double)task->compute);
    }
}

static void cut_row(const comparison *c, const table *t, size_t row, const gw_task_range *ranges,
                    gw_resource resource)
{
    const double *cuts = t->cuts + row * t->peers;
    gw_stream_times streams[2], *opposites = resource == GW_ON_KERNELS ? streams : NULL;
    for (int slowest = 0; opposites && slowest < 2; slowest++)
        streams[slowest] = gw_time_streams(
            c->model, ranges[choose_opposite(c, t->times + row * t->peers, slowest)]);
    double mean = 0;
    for (size_t peer = 0; peer < t->peers; peer++)
        mean += cuts[peer] / (double)t->peers;
    for (size_t peer = 0; peer < t->peers; peer++) {
        int64_t time = t->times[row * t->peers + peer];
        if (c->scope == GW_EXCESS_OF_ALL || c->culprits[c->ranks->items[peer]])
            cut_piece(c, c->excess->removed, ranges[peer], resource, time, fmax(0, cuts[peer]),
                      opposites);
        if (mean - cuts[peer] > gw_policy.step_spread * (double)time && resource == GW_ON_HOST &&
            !gw_rank_has_gpu(&c->model->ranks.items[c->ranks->items[peer]]))
            gw_take_over_work(c->model, c->excess->shared, ranges[peer], mean - cuts[peer]);
        else
            cut_piece(c, c->excess->shared, ranges[peer], resource, time, cuts[peer] - mean,
                      opposites);
    }
}

static int64_t bytes_with_others(const gw_model *model, const gw_interval *interval)
{
    int64_t bytes = 0;
    GW_EACH_PART (part, model, interval)
        if (part->partner_rank != interval->rank)
            bytes += gw_known_or(part->bytes, 0);
    return bytes;
}

/* An exchange lasts as long as its busiest rank needs, and even work brings even bytes. */
static void share_bytes(const comparison *c, const gw_task_range *ranges)
{
    const gw_model *model = c->model;
    int64_t sum = 0, most = 0;
    for (size_t peer = 0; peer < c->ranks->count; peer++) {
        const gw_interval *interval =
            ranges[peer].after > ranges[peer].first
                ? gw_task_interval(model, &model->tasks.items[ranges[peer].after - 1])
                : NULL;
        if (!interval)
            return;
        sum += bytes_with_others(model, interval);
        most = gw_max(most, bytes_with_others(model, interval));
    }
    for (size_t peer = 0; peer < c->ranks->count && most > gw_policy.small_bytes; peer++)
        c->excess->bytes_saved[model->tasks.items[ranges[peer].after - 1].item] =
            (float)(1 - gw_ratio(sum, most) / (double)c->ranks->count);
}

static void compare_block(void *context, size_t block)
{
    const comparison *c = context;
    const gw_step_piece *pieces = c->pieces.all.items + c->pieces.blocks.items[block];
    size_t rows = (size_t)(c->pieces.blocks.items[block + 1] - c->pieces.blocks.items[block]);
    size_t peers = c->ranks->count, cells = rows * peers;
    int64_t *memory = gw_allocate(2 * cells + peers, sizeof *memory);
    table t = {rows,
               peers,
               memory,
               memory + cells,
               gw_allocate(cells, sizeof(double)),
               memory + 2 * cells};
    for (gw_resource resource = 0; resource < GW_RESOURCE_COUNT; resource++) {
        int64_t all = 0;
        for (size_t at = 0; at < cells; at++)
            all += t.times[at] = gw_time_of_tasks(
                c->model, c->pieces.ranges.items[pieces[at / peers].ranges + at % peers], resource);
        if (all == 0)
            continue;
        find_beyond(c, &t);
        if (c->scope == GW_EXCESS_OF_CULPRITS ||
            (c->scope == GW_EXCESS_OF_STARVED && resource != GW_ON_HOST))
            keep_jitter(c, &t, resource);
        for (size_t row = 0; row < rows; row++)
            cut_row(c, &t, row, c->pieces.ranges.items + pieces[row].ranges, resource);
    }
    for (size_t row = 0; row < rows && pieces->same_operations; row++)
        share_bytes(c, c->pieces.ranges.items + pieces[row].ranges);
    free(t.cuts);
    free(memory);
}

static void compare_group(comparison *c)
{
    c->pieces = gw_cut_steps(c->model, c->steps, c->ranks);
    gw_parallel_for(c->pieces.blocks.count - 1, compare_block, c);
    gw_step_pieces_free(&c->pieces);
}

gw_excess gw_find_excess(const gw_model *model, const gw_steps *steps, const gw_groups *groups,
                         const bool *culprits, gw_excess_scope scope)
{
    gw_excess excess = {gw_allocate(model->tasks.count, sizeof(gw_cut)),
                        gw_allocate(model->tasks.count, sizeof(gw_cut)),
                        gw_allocate(model->intervals.count, sizeof(float))};
    GW_EACH (ranks, &groups->all) {
        bool has_reference = false;
        GW_EACH (rank, ranks)
            has_reference |= !culprits[*rank];
        if (ranks->count > 1 && has_reference)
            compare_group(&(comparison){model, steps, ranks, culprits, scope, .excess = &excess});
    }
    return excess;
}

void gw_excess_free(gw_excess *excess)
{
    free(excess->removed);
    free(excess->shared);
    free(excess->bytes_saved);
    *excess = (gw_excess){0};
}
