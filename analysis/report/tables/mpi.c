/* MPI's calls by function and by call site. */
#include "analysis/load/paths.h"
#include "analysis/report/places.h"
#include "analysis/report/tables/tables.h"

enum {
    MOST_SITES = 1000
};

typedef struct {
    int64_t name;
    const gw_place *place;  /* that calls MPI, or NULL */
    const gw_place *caller; /* the user's code above that, if it is a library's; or NULL */
    gw_mpi_figures figures;
    int64_t longest;
    gw_spread spread;
    int64_t of_rank; /* the time of the rank in hand, or GW_NULL */
} site;

typedef struct {
    GW_VEC(site) all;
    gw_map index;
    gw_numbers of_rank; /* those that the rank in hand has */
} sites;

static void add(sites *to, const gw_mpi_sum *row, const gw_place *place, const gw_place *caller)
{
    uint64_t key = gw_hash_mix((uint64_t)row->key.name, place ? (uint64_t)place->site + 1 : 0);
    size_t number =
        gw_map_number(&to->index, gw_hash_mix(key, caller ? (uint64_t)caller->site + 1 : 0));
    if (number >= to->all.count)
        gw_push(&to->all, {row->key.name, place, caller, .of_rank = GW_NULL});
    site *sum = &to->all.items[number];
    for (size_t i = 0; i < sizeof sum->figures / sizeof(int64_t); i++)
        ((int64_t *)&sum->figures)[i] += ((const int64_t *)&row->sum.figures)[i];
    sum->longest = gw_max(sum->longest, row->best.longest);
    if (sum->of_rank == GW_NULL)
        gw_push(&to->of_rank, (int64_t)number);
    sum->of_rank = gw_known_or(sum->of_rank, 0) + row->sum.figures.time;
}

static void end_rank(sites *of, size_t rank)
{
    GW_EACH (number, &of->of_rank) {
        gw_spread_add(&of->all.items[*number].spread, rank, of->all.items[*number].of_rank);
        of->all.items[*number].of_rank = GW_NULL;
    }
    of->of_rank.count = 0;
}

/* The site is the first frame above MPI's own bindings. */
static void add_at_site(sites *to, const gw_mpi_sum *row, const gw_rank_paths *paths)
{
    const gw_call_tree *tree = &paths->input->tree;
    int32_t path = gw_rank_path(paths, row->key.process, row->key.path);
    int32_t inner = gw_innermost(tree, path, GW_LIBRARY_CODE);
    int32_t own = gw_innermost(tree, path, GW_OWN_CODE);
    bool above = own != inner && own != GW_NONE && gw_place_of(tree, own)->function;
    add(to, row, inner == GW_NONE ? NULL : gw_place_of(tree, inner),
        above ? gw_place_of(tree, own) : NULL);
}

/* Sets how many ranks make calls. */
static gw_status add_up(const gw_analysis *a, sites *functions, sites *places, int64_t *ranks)
{
    const gw_mpi_sum *row = GW_SUM_ROWS(a->summary, mpi),
                     *end = gw_sums_end(GW_SUMS(a->summary, mpi));
    gw_status status = GW_OK;
    for (; row != end && status == GW_OK; ++*ranks) {
        gw_rank_paths paths;
        status = gw_rank_paths_open(&paths, &a->input, (size_t)row->key.rank);
        for (; row != end && row->key.rank == (int64_t)paths.rank; row++) {
            add(functions, row, NULL, NULL);
            if (gw_has_paths(&a->input))
                add_at_site(places, row, &paths);
        }
        end_rank(functions, paths.rank);
        end_rank(places, paths.rank);
        gw_rank_paths_close(&paths);
    }
    return status;
}

static void fill_figures(const gw_analysis *a, gw_mpi_result *row, const site *sum, int64_t ranks,
                         int64_t all)
{
    *row = (gw_mpi_result){
        .function = gw_cell_text(a, sum->name),
        .calls = sum->figures.calls,
        .time_ns = sum->figures.time,
        .share = gw_ratio(sum->figures.time, all),
        .wait_ns = sum->figures.matched ? sum->figures.wait : GW_NULL,
        .bytes = sum->figures.bytes,
        .sent_bytes = sum->figures.sent,
        .longest_ns = sum->longest,
        .mean_ns = sum->figures.time / gw_max(1, ranks),
        .min_ns = gw_spread_least(&sum->spread, ranks),
        .max_ns = sum->spread.most,
        .max_rank = gw_input_number(&a->input, sum->spread.most_rank),
    };
}

static void finish(gw_table *table, sites *from)
{
    gw_table_sort_down(table, GW_COLUMN(gw_mpi_result, time_ns));
    gw_table_truncate(table, MOST_SITES);
    free(from->all.items);
    free(from->of_rank.items);
    gw_map_free(&from->index);
}

gw_status gw_tabulate_mpi(const gw_analysis *a)
{
    sites functions = {0}, places = {0};
    int64_t ranks = 0, all = 0;
    gw_status status = add_up(a, &functions, &places, &ranks);
    GW_EACH (sum, &functions.all)
        all += sum->figures.time;
    GW_EACH (sum, &functions.all)
        fill_figures(a, gw_result_add(a->results, GW_R_MPI), sum, ranks, all);
    GW_EACH (sum, &places.all) {
        void *cells = gw_result_add(a->results, GW_R_MPI_SITES);
        fill_figures(a, cells, sum, ranks, all); /* both tables begin alike */
        gw_mpi_site_result *row = cells;
        row->site = sum->place ? gw_name_place(sum->place, true) : NULL;
        row->caller = sum->caller ? gw_name_place(sum->caller, true) : NULL;
    }
    finish(&a->results->tables[GW_R_MPI], &functions);
    finish(&a->results->tables[GW_R_MPI_SITES], &places);
    return status;
}
