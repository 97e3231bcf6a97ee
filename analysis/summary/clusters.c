/* k-means, weighted by time, with one more cluster at a time until the segments lie close to their
 * clusters' means. */
#include "analysis/summary/clusters.h"

#include "analysis/policy.h"

enum {
    /* The steady accounts; then the latest rank's lateness, and that again for each reading that
     * suspects it. */
    LATENESS = GW_STARTUP,
    DIMENSIONS = LATENESS + 1 + GW_READINGS,
    ROUNDS = 6,
};

typedef struct {
    double shares[DIMENSIONS];
    int64_t time;
    size_t segment, cluster;
} point;

typedef GW_VEC(point) points;

static point place(const gw_segment_sum *segment, const gw_suspects *suspects)
{
    const gw_run_figures *figures = &segment->sum.figures;
    point p = {.time = figures->judged_time, .segment = (size_t)segment->key.index};
    for (size_t account = 0; account < LATENESS; account++)
        p.shares[account] = gw_ratio(figures->accounts[account], p.time);
    p.shares[LATENESS] = gw_ratio(segment->sum.lateness, p.time);
    for (size_t reading = 0; reading < GW_READINGS; reading++)
        GW_EACH (suspect, &suspects->readings[reading])
            if (suspect->rank == segment->sum.latest_rank)
                p.shares[LATENESS + 1 + reading] = p.shares[LATENESS];
    return p;
}

/* The largest difference in any share. */
static double distance(const point *a, const point *b)
{
    double most = 0;
    for (size_t i = 0; i < DIMENSIONS; i++)
        most = fmax(most, fabs(a->shares[i] - b->shares[i]));
    return most;
}

static size_t nearest(const points *means, const point *p)
{
    size_t best = 0;
    for (size_t i = 1; i < means->count; i++)
        best = distance(&means->items[i], p) < distance(&means->items[best], p) ? i : best;
    return best;
}

static void move_means(points *all, points *means)
{
    GW_EACH (p, all)
        p->cluster = nearest(means, p);
    GW_EACH (mean, means)
        *mean = (point){0};
    GW_EACH (p, all)
        means->items[p->cluster].time += p->time;
    GW_EACH (p, all) {
        point *mean = &means->items[p->cluster];
        for (size_t i = 0; i < DIMENSIONS; i++)
            mean->shares[i] += p->shares[i] * gw_ratio(p->time, mean->time);
    }
}

/* The point that the means describe worst, unless they describe all well enough. */
static const point *find_worst(const points *all, const points *means)
{
    const point *worst = NULL;
    double most = 0, error = 0, time = 0;
    GW_EACH (p, all) {
        double own = distance(p, &means->items[p->cluster]) * (double)p->time;
        worst = own > most ? p : worst;
        most = fmax(most, own);
        error += own;
        time += (double)p->time;
    }
    return error > time * gw_policy.like_segments ? worst : NULL;
}

static int compare_times(const void *left, const void *right)
{
    const gw_cluster *a = left, *b = right;
    return a->time != b->time ? gw_compare(b->time, a->time)
                              : gw_compare((int64_t)a->segment, (int64_t)b->segment);
}

gw_clusters gw_find_clusters(const gw_summary *summary, const gw_suspects *suspects)
{
    points all = {0}, means = {0};
    GW_EACH_SUM (segment, summary, segment)
        if (segment->sum.figures.judged_time > 0)
            gw_push(&all, place(segment, suspects));
    for (const point *seed = all.items; seed && (int64_t)means.count < gw_policy.most_clusters;
         seed = find_worst(&all, &means)) {
        gw_push(&means, *seed);
        for (int round = 0; round < ROUNDS; round++)
            move_means(&all, &means);
    }

    gw_clusters clusters = {0};
    GW_EACH (mean, &means) {
        gw_cluster cluster = {.time = mean->time, .distance = INFINITY};
        GW_EACH (p, &all)
            if (&means.items[p->cluster] == mean && distance(p, mean) < cluster.distance)
                cluster = (gw_cluster){p->segment, mean->time, distance(p, mean)};
        if (cluster.time > 0)
            gw_push(&clusters, cluster);
    }
    gw_sort(clusters.items, clusters.count, sizeof(gw_cluster), compare_times);
    free(all.items);
    free(means.items);
    return clusters;
}
