/* The largest call paths, each after its caller, and their times on a few ranks. */
#include <string.h>

#include "analysis/report/places.h"
#include "analysis/report/tables/tables.h"

enum {
    MOST_PATHS = 2000,
    MOST_RANKS = 32,
    MOST_CULPRITS = 8,
};

typedef struct {
    int64_t total, weight;
    char *name;
    gw_numbers callees; /* places in the listing */
} listed_path;

typedef struct {
    const gw_analysis *a;
    gw_path_totals totals;
    GW_VEC(listed_path) paths;
    gw_numbers order; /* the totals, as the table has them */
} listing;

/* A caller's is no less than its callees', so the largest ones form a tree. Among many ranks most
 * paths have one sample at most, and differ only in their means. */
static int64_t weight_of(const gw_path_totals *totals, const gw_path_total *total)
{
    int64_t weight = 0;
    for (gw_measure measure = 0; measure < GW_MEASURE_COUNT; measure++) {
        const gw_spread *time = &total->times[measure];
        int64_t mean = time->sum / gw_max(1, totals->ranks[measure]);
        weight = gw_max(weight, measure == GW_STARTUP_TIME ? mean / 2 : mean + time->most);
    }
    return weight;
}

/* The weight above which the paths fit. */
static int64_t find_cut(const gw_path_totals *totals)
{
    gw_numbers weights = {0};
    GW_EACH (total, &totals->all)
        gw_push(&weights, weight_of(totals, total));
    int64_t cut = weights.count > MOST_PATHS
                      ? gw_select(weights.items, weights.count, weights.count - MOST_PATHS - 1)
                      : 0;
    free(weights.items);
    return cut;
}

static int compare_paths(const void *left, const void *right, void *context)
{
    const listing *l = context;
    const listed_path *a = &l->paths.items[*(const int64_t *)left];
    const listed_path *b = &l->paths.items[*(const int64_t *)right];
    const gw_place *x = l->totals.all.items[a->total].place,
                   *y = l->totals.all.items[b->total].place;
    int order = gw_compare(b->weight, a->weight);
    order = order ? order : strcmp(a->name, b->name);
    return order || !x || !y
               ? order
               : gw_compare(x->routine, y->routine) * 2 + gw_compare(x->line, y->line);
}

static int64_t mean_of(int64_t sum, int64_t ranks)
{
    return ranks ? sum / ranks : GW_NULL;
}

/* Mean, least, most and the rank of that, in four cells in a row. */
static void fill_spread(const listing *l, const gw_path_total *total, gw_measure measure,
                        int64_t *cells)
{
    const gw_spread *spread = &total->times[measure];
    int64_t ranks = l->totals.ranks[measure];
    if (ranks == 0)
        return;
    cells[0] = spread->sum / ranks;
    cells[1] = gw_spread_least(spread, ranks);
    cells[2] = spread->most;
    cells[3] = spread->ranks ? gw_input_number(&l->a->input, spread->most_rank) : GW_NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): a path's depth has a limit */
static void add_callees(listing *l, gw_numbers *callees, int64_t caller)
{
    static const char *const owners[] = {"own", "library", "system"};
    if (callees->count > 1)
        qsort_r(callees->items, callees->count, sizeof(int64_t), compare_paths, l);
    GW_EACH (callee, callees) {
        listed_path *path = &l->paths.items[*callee];
        const gw_path_total *total = &l->totals.all.items[path->total];
        const gw_place *place = total->place;
        gw_call_path_result *row = gw_result_add(l->a->results, GW_R_CALL_PATHS);
        int64_t id = row->id = (int64_t)l->order.count;
        row->caller = caller;
        row->function = gw_result_text(path->name);
        row->file = place ? gw_result_text(place->file) : NULL;
        row->line = place && gw_total_has_line(place) ? place->line : GW_NULL;
        row->library = place ? gw_result_text(place->library) : NULL;
        row->plumbing = place && place->owner != GW_OWN_CODE && place->is_plumbing;
        row->code = place ? gw_copy_text(owners[place->owner]) : NULL;
        fill_spread(l, total, GW_HOST_TIME,
                    (int64_t *)row + GW_COLUMN(gw_call_path_result, host_ns));
        fill_spread(l, total, GW_GPU_TIME, (int64_t *)row + GW_COLUMN(gw_call_path_result, gpu_ns));
        row->peer_host_ns = mean_of(total->of_peers[GW_HOST_TIME], l->totals.peers[GW_HOST_TIME]);
        row->peer_gpu_ns = mean_of(total->of_peers[GW_GPU_TIME], l->totals.peers[GW_GPU_TIME]);
        row->startup_ns =
            mean_of(total->times[GW_STARTUP_TIME].sum, l->totals.ranks[GW_STARTUP_TIME]);
        gw_push(&l->order, path->total);
        add_callees(l, &path->callees, id);
    }
}

static void add_paths(listing *l)
{
    gw_numbers roots = {0};
    gw_map places = {0};
    int64_t cut = find_cut(&l->totals);
    GW_EACH (total, &l->totals.all) {
        if (weight_of(&l->totals, total) <= cut)
            continue;
        int64_t number = total - l->totals.all.items, place = (int64_t)l->paths.count;
        int64_t caller = gw_map_get(&places, (uint64_t)total->caller);
        gw_map_set(&places, (uint64_t)number, place);
        gw_push(&l->paths, {number, total->times[GW_HOST_TIME].sum + total->times[GW_GPU_TIME].sum,
                            .name = gw_name_total(total)});
        gw_push(caller == GW_NULL ? &roots : &l->paths.items[caller].callees, place);
    }
    add_callees(l, &roots, GW_NULL);
    GW_EACH (path, &l->paths) {
        free(path->name);
        free(path->callees.items);
    }
    free(l->paths.items);
    free(roots.items);
    gw_map_free(&places);
}

static char *list_times(const listing *l, size_t rank, gw_measure measure)
{
    if (l->totals.ranks[measure] == 0)
        return NULL;
    gw_draft draft;
    gw_draft_open(&draft);
    GW_EACH (total, &l->order) {
        int64_t time = gw_map_get(&l->totals.kept[rank], gw_total_key((size_t)*total, measure));
        fprintf(draft.out, "%s%" PRId64, total == l->order.items ? "" : " ",
                (gw_known_or(time, 0) + 500) / 1000);
    }
    return gw_draft_close(&draft);
}

/* The worst culprits, and others spread evenly over those that are shown. */
static void choose_ranks(const gw_analysis *a, const gw_numbers *culprits, bool *is_kept)
{
    gw_numbers shown = {0};
    for (size_t rank = 0; rank < a->input.ranks.count; rank++)
        if (gw_input_shows(&a->input, rank))
            gw_push(&shown, (int64_t)rank);
    size_t room = shown.count <= MOST_RANKS ? shown.count : MOST_RANKS - MOST_CULPRITS;
    for (size_t i = 0; i < room; i++)
        is_kept[shown.items[i * shown.count / room]] = true;
    for (size_t i = 0; i < culprits->count && i < MOST_CULPRITS; i++)
        is_kept[culprits->items[i]] = true;
    /* Of a process's several GPUs, one stands for its rank: a late one, or else the first. */
    gw_map numbers = {0};
    GW_EACH (rank, culprits)
        is_kept[*rank] &= gw_set_add(&numbers, (uint64_t)gw_input_number(&a->input, (size_t)*rank));
    GW_EACH (rank, &shown)
        if (is_kept[*rank] && !(culprits->count && a->diagnosis.culprits.is_culprit[*rank]))
            is_kept[*rank] =
                gw_set_add(&numbers, (uint64_t)gw_input_number(&a->input, (size_t)*rank));
    gw_map_free(&numbers);
    free(shown.items);
}

gw_status gw_tabulate_call_paths(const gw_analysis *a)
{
    const gw_culprits *culprits = &a->diagnosis.culprits;
    size_t count = a->input.ranks.count;
    bool *is_peer = gw_allocate(2 * count, sizeof *is_peer), *is_kept = is_peer + count;
    if (culprits->ranks.count)
        GW_EACH (rank,
                 &culprits->groups->all.items[culprits->groups->of_rank[*culprits->ranks.items]])
            is_peer[*rank] = !culprits->is_culprit[*rank];
    choose_ranks(a, &culprits->ranks, is_kept);
    gw_stretches steady = {0};
    GW_EACH_SUM (step, a->summary, step)
        if (step->sum.judged && !gw_hangs(a))
            gw_stretches_add(&steady, step->sum.start, step->sum.start + step->sum.time);
    listing l = {a, .totals = {steady.count ? &steady : NULL, is_peer, .is_kept = is_kept}};
    gw_status status = gw_load_path_totals(&a->input, &l.totals);
    add_paths(&l);
    for (size_t rank = 0; rank < count && l.order.count; rank++)
        if (l.totals.kept[rank].count)
            *(gw_rank_path_result *)gw_result_add(a->results, GW_R_RANK_PATHS) =
                (gw_rank_path_result){gw_input_number(&a->input, rank),
                                      list_times(&l, rank, GW_HOST_TIME),
                                      list_times(&l, rank, GW_GPU_TIME)};
    gw_path_totals_free(&l.totals);
    free(l.order.items);
    free(steady.items);
    free(is_peer);
    return status;
}
