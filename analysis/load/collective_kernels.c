#include "analysis/load/collective_kernels.h"

#include <regex.h>
#include <string.h>

#include "analysis/policy.h"
#include "base/parallel.h"

/* A part of the name, and what the kernel does. */
static const struct {
    const char *name;
    gw_operation_kind kind;
} families[] = {
    /* vLLM, SGLang and TensorRT-LLM */
    {"cross_device_reduce", GW_OP_ALLREDUCE},
    {"oneShotAllReduceKernel", GW_OP_ALLREDUCE},
    {"twoShotAllReduceKernel", GW_OP_ALLREDUCE},
    {"allreduce_fusion_kernel", GW_OP_ALLREDUCE},
    /* PyTorch's symmetric memory */
    {"multimem_all_reduce", GW_OP_ALLREDUCE},
    {"one_shot_all_reduce", GW_OP_ALLREDUCE},
    {"two_shot_all_reduce", GW_OP_ALLREDUCE},
    {"multimem_all_gather", GW_OP_ALLGATHER},
    {"symmetric_memory::barrier_kernel", GW_OP_BARRIER},
    /* DeepEP */
    {"::notify_dispatch", GW_OP_ALLTOALLV},
    {"::cached_notify", GW_OP_ALLTOALLV},
    {"intranode::dispatch", GW_OP_ALLTOALLV},
    {"intranode::combine", GW_OP_ALLTOALLV},
    {"internode::dispatch", GW_OP_ALLTOALLV},
    {"internode::combine", GW_OP_ALLTOALLV},
    {"internode_ll::dispatch", GW_OP_ALLTOALLV},
    {"internode_ll::combine", GW_OP_ALLTOALLV},
    /* NVSHMEM */
    {"barrier_on_stream_kernel", GW_OP_BARRIER},
    {"sync_on_stream_kernel", GW_OP_BARRIER},
    {"rdxn_on_stream_kernel", GW_OP_ALLREDUCE},
    {"fcollect_on_stream_kernel", GW_OP_ALLGATHER},
    {"alltoall_on_stream_kernel", GW_OP_ALLTOALL},
    /* RCCL and MSCCL, which use one kernel for everything */
    {"rcclGenericKernel", GW_OP_UNKNOWN},
    {"mscclKernel", GW_OP_UNKNOWN},
};

enum {
    EXAMINED_RANKS = 8,
    EXAMINED_LAUNCHES = 1 << 14, /* of a kernel on a rank */
};

gw_status gw_name_collective_kernels(const gw_input *input, gw_map *names)
{
    regex_t pattern;
    const char *given = input->collective_kernels;
    int error = given ? regcomp(&pattern, given, REG_EXTENDED | REG_NOSUB) : 0;
    if (error) {
        char reason[100];
        regerror(error, &pattern, reason, sizeof reason);
        return gw_fail_usage("--collective-kernels '%s': %s; give an extended regular expression",
                             given, reason);
    }
    bool fits = false;
    for (size_t number = 0; number < gw_run_text_count(input->run); number++) {
        const char *text = gw_input_text(input, (int64_t)number);
        if (text && given && regexec(&pattern, text, 0, NULL, 0) == 0) {
            gw_map_set(names, number, GW_OP_UNKNOWN);
            fits = true;
        }
        for (size_t i = 0; text && i < GW_COUNT_OF(families); i++)
            if (strstr(text, families[i].name))
                gw_map_set(names, number, families[i].kind);
    }
    if (given)
        regfree(&pattern);
    return !given || fits ? GW_OK
                          : gw_fail_usage("--collective-kernels '%s' fits no kernel of this run; "
                                          "--section kernels lists them",
                                          given);
}

/* A kernel is worth a look if some rank spends much more time in it than its shortest launch on any
 * rank needs. */
typedef struct {
    int64_t name;
    size_t quickest; /* the rank with the least time in it, which the others may wait for */
} candidate;

typedef struct {
    const gw_input *input;
    GW_VEC(candidate) candidates;
    gw_map index;           /* of the candidates, by name */
    gw_numbers ranks;       /* those that are examined */
    gw_stretches *launches; /* for each of those, and each candidate */
} examination;

static void find_candidates(examination *e, const gw_model *model)
{
    gw_map shortest = {0};
    GW_EACH (rank, &model->ranks)
        GW_EACH (kernel, &rank->kernels.all)
            gw_map_set(
                &shortest, (uint64_t)kernel->name,
                gw_min(kernel->shortest,
                       gw_known_or(gw_map_get(&shortest, (uint64_t)kernel->name), INT64_MAX)));
    GW_EACH (rank, &model->ranks) {
        GW_EACH (kernel, &rank->kernels.all) {
            int64_t beyond =
                kernel->time - kernel->count * gw_map_get(&shortest, (uint64_t)kernel->name);
            if (kernel->doing == GW_DOING_COMPUTE && kernel->count >= gw_policy.fewest_meetings &&
                gw_ratio(beyond, rank->totals.gpu) >= gw_policy.worth_listing - 1 &&
                gw_set_add(&e->index, (uint64_t)kernel->name))
                gw_push(&e->candidates, {kernel->name, (size_t)(rank - model->ranks.items)});
        }
    }
    gw_map_free(&shortest);
    GW_EACH (kernel, &e->candidates) {
        gw_tally least =
            gw_tallies_get(&model->ranks.items[kernel->quickest].kernels, kernel->name);
        GW_EACH (rank, &model->ranks) {
            gw_tally other = gw_tallies_get(&rank->kernels, kernel->name);
            if (other.time < least.time &&
                gw_ratio(other.count, least.count) >= gw_policy.nearly_always) {
                least.time = other.time;
                kernel->quickest = (size_t)(rank - model->ranks.items);
            }
        }
    }
}

/* The quickest rank of each candidate, and its neighbours: groups are mostly made of those. */
static void choose_ranks(examination *e, const gw_model *model)
{
    gw_map chosen = {0};
    for (size_t distance = 0; distance < EXAMINED_RANKS / 2; distance++) {
        GW_EACH (kernel, &e->candidates) {
            size_t rank = (kernel->quickest ^ distance) % model->ranks.count;
            if (e->ranks.count < EXAMINED_RANKS && gw_set_add(&chosen, rank))
                gw_push(&e->ranks, (int64_t)rank);
        }
    }
    gw_map_free(&chosen);
}

static int compare_ends(const void *left, const void *right)
{
    return gw_compare(((const gw_stretch *)left)->end, ((const gw_stretch *)right)->end);
}

static gw_status read_launches(void *context, size_t place)
{
    const examination *e = context;
    gw_stretches *launches = e->launches + place * e->candidates.count;
    gw_cursor *cursor =
        gw_input_cursor(e->input, GW_KERNELS, (size_t)e->ranks.items[place],
                        GW_WITH(gw_kernel_row, start) | GW_WITH(gw_kernel_row, end) |
                            GW_WITH(gw_kernel_row, name) | GW_WITH(gw_kernel_row, estimated));
    for (const gw_kernel_row *row; (row = gw_cursor_next(cursor));) {
        int64_t at = gw_map_get(&e->index, (uint64_t)row->name);
        if (at != GW_NULL && row->estimated != 1 && launches[at].count < EXAMINED_LAUNCHES &&
            gw_input_includes(e->input, row->start, row->end))
            gw_push(&launches[at], {row->start, row->end});
    }
    for (size_t at = 0; at < e->candidates.count; at++)
        gw_sort_mostly_sorted(launches[at].items, launches[at].count, sizeof(gw_stretch),
                              compare_ends);
    return gw_cursor_close(cursor);
}

/* A rank's time in the kernel, and in known operations between its first and last launch. */
static void add_times(const gw_model *model, int64_t rank, const gw_stretches *launches, int sign,
                      int64_t *in_kernel, int64_t *in_operations)
{
    GW_EACH (launch, launches)
        *in_kernel += sign * (launch->end - launch->start);
    GW_EACH_INTERVAL (interval, model, &model->ranks.items[rank])
        if (interval->start >= launches->items->start &&
            interval->end <= launches->items[launches->count - 1].end)
            *in_operations += sign * (interval->end - interval->start);
}

/* Launches can end together by accident. If the rank on which they are shorter makes up for that by
 * waiting in known operations, the other's extra time is work. */
static bool is_waited_for(const examination *e, const gw_model *model, size_t at, size_t a,
                          size_t b)
{
    int64_t in_kernel = 0, in_operations = 0;
    add_times(model, e->ranks.items[a], &e->launches[a * e->candidates.count + at], 1, &in_kernel,
              &in_operations);
    add_times(model, e->ranks.items[b], &e->launches[b * e->candidates.count + at], -1, &in_kernel,
              &in_operations);
    return gw_ratio(in_kernel > 0 ? -in_operations : in_operations, llabs(in_kernel)) >=
           gw_policy.mostly;
}

static bool is_collective(const examination *e, const gw_model *model, size_t at)
{
    for (size_t a = 0; a < e->ranks.count; a++) {
        for (size_t b = 0; b < a; b++) {
            const gw_stretches *one = &e->launches[a * e->candidates.count + at];
            const gw_stretches *other = &e->launches[b * e->candidates.count + at];
            if (gw_launches_meet(one, other) && gw_launches_meet(other, one) &&
                !is_waited_for(e, model, at, a, b))
                return true;
        }
    }
    return false;
}

gw_status gw_discover_collective_kernels(const gw_input *input, const gw_model *model,
                                         gw_map *names)
{
    examination e = {.input = input};
    if (model->ranks.count > 1 && model->aligned)
        find_candidates(&e, model);
    choose_ranks(&e, model);
    e.launches = gw_allocate(e.ranks.count * e.candidates.count, sizeof *e.launches);
    gw_status status = gw_parallel_try(e.ranks.count, read_launches, &e);
    for (size_t at = 0; at < e.candidates.count && status == GW_OK; at++)
        if (is_collective(&e, model, at))
            gw_map_set(names, (uint64_t)e.candidates.items[at].name, GW_OP_UNKNOWN);
    for (size_t i = 0; i < e.ranks.count * e.candidates.count; i++)
        free(e.launches[i].items);
    free(e.launches);
    free(e.ranks.items);
    free(e.candidates.items);
    gw_map_free(&e.index);
    return status;
}
