#include "analysis/load/gpus.h"

#include <string.h>

#include "analysis/policy.h"

/* Positions of columns, or GW_NONE. */
typedef struct {
    int process, device, communicator, member;
} layout;

struct gw_gpu_owners {
    gw_map of_gpu, of_member;
    layout layouts[GW_KIND_COUNT];
};

/* Several processes of a rank may use one GPU. */
typedef struct {
    const gw_device_row *gpu;
    int64_t kernels, time;
} usage;

typedef struct {
    gw_run *run;
    gw_gpu_owners *owners;
    gw_rank_rows ranks;
    GW_VEC(gw_rank_share) shares;
} splitting;

static uint64_t key_of(int64_t a, int64_t b)
{
    return gw_hash_mix((uint64_t)a, (uint64_t)b);
}

int32_t gw_owner_of_gpu(const gw_rank_share *share, int64_t process, int64_t device)
{
    int64_t rank = gw_map_get(&share->owners->of_gpu,
                              gw_hash_mix(key_of(process, device), (uint64_t)share->first));
    return (int32_t)gw_known_or(rank, share->first);
}

int32_t gw_owner_of_member(const gw_rank_share *share, int64_t communicator, int64_t member)
{
    int64_t rank = gw_map_get(&share->owners->of_member,
                              gw_hash_mix(key_of(communicator, member), (uint64_t)share->first));
    return (int32_t)gw_known_or(rank, share->first);
}

bool gw_share_has_row(const void *context, gw_kind kind, const int64_t *row)
{
    const gw_rank_share *share = context;
    const layout *at = &share->owners->layouts[kind];
    if (at->member != GW_NONE && row[at->communicator] != GW_NULL)
        return gw_owner_of_member(share, row[at->communicator], row[at->member]) == share->rank;
    if (at->device != GW_NONE)
        return (row[at->device] != GW_NULL || kind != GW_CUDA_CALLS) &&
               gw_owner_of_gpu(share, row[at->process], row[at->device]) == share->rank;
    if (kind == GW_MPI_CALLS || kind == GW_METRICS || kind == GW_OPERATIONS)
        return share->rank == share->first;
    return share->rank == share->first || row[at->process] == share->process;
}

static uint64_t bit_of(int position)
{
    return position == GW_NONE ? 0 : UINT64_C(1) << position;
}

uint64_t gw_share_columns(const gw_rank_share *share, gw_kind kind)
{
    const layout *at = &share->owners->layouts[kind];
    return bit_of(at->process) | bit_of(at->device) | bit_of(at->communicator) | bit_of(at->member);
}

static int position_of(gw_kind kind, const char *name)
{
    for (size_t i = 0; i < gw_schemas[kind].column_count; i++)
        if (strcmp(gw_schemas[kind].columns[i].name, name) == 0)
            return (int)i;
    return GW_NONE;
}

static gw_gpu_owners *new_owners(void)
{
    gw_gpu_owners *owners = gw_allocate(1, sizeof *owners);
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++) {
        int communicator = position_of(kind, "communicator");
        owners->layouts[kind] =
            (layout){position_of(kind, "process"), position_of(kind, "device"), communicator,
                     communicator == GW_NONE ? GW_NONE : position_of(kind, "member")};
    }
    return owners;
}

static gw_status measure_use(gw_run *run, int64_t rank, const gw_map *places, usage *uses)
{
#define WITH(field) GW_WITH(gw_kernel_row, field)
    gw_cursor *cursor = gw_cursor_open(run, GW_KERNELS, gw_run_rank_rows(run, GW_KERNELS, rank),
                                       WITH(process) | WITH(device) | WITH(start) | WITH(end));
    for (const gw_kernel_row *row; (row = gw_cursor_next(cursor));) {
        int64_t place = gw_map_get(places, key_of(row->process, row->device));
        if (place != GW_NULL) {
            uses[place].kernels++;
            uses[place].time += gw_max(0, row->end - row->start);
        }
    }
    return gw_cursor_close(cursor);
}

/* A member is on the GPU of the first kernel that carries an operation of its. */
static gw_status place_members(const splitting *s, const gw_rank_share *first, int64_t rank)
{
    gw_status status = GW_OK;
    gw_cursor *cursor = gw_cursor_open(
        s->run, GW_OPERATIONS, gw_run_rank_rows(s->run, GW_OPERATIONS, rank),
        GW_WITH(gw_operation_row, library) | GW_WITH(gw_operation_row, communicator) |
            GW_WITH(gw_operation_row, member) | GW_WITH(gw_operation_row, interval));
    for (const gw_operation_row *row; status == GW_OK && (row = gw_cursor_next(cursor));) {
        uint64_t key = gw_hash_mix(key_of(row->communicator, row->member), (uint64_t)first->first);
        if (row->library != GW_LIBRARY_NCCL ||
            (uint64_t)row->interval >= (uint64_t)gw_run_rows(s->run, GW_KERNELS).count ||
            gw_map_get(&s->owners->of_member, key) != GW_NULL)
            continue;
        gw_cursor *kernels = gw_cursor_open(s->run, GW_KERNELS, (gw_row_range){row->interval, 1},
                                            WITH(process) | WITH(device));
        const gw_kernel_row *kernel = gw_cursor_next(kernels);
        if (kernel)
            gw_map_set(&s->owners->of_member, key,
                       gw_owner_of_gpu(first, kernel->process, kernel->device));
        status = gw_cursor_close(kernels);
    }
    return gw_cursor_close(cursor) == GW_OK ? status : GW_FAILED;
}

static void add_rank(splitting *s, gw_rank_row row, const gw_device_row *gpu, int32_t first)
{
    row.process = gpu ? gpu->process : row.process;
    gw_push(&s->shares, {gpu, s->owners, row.process, (int32_t)s->ranks.count, first});
    gw_push(&s->ranks, row);
}

static int compare_gpus(const void *left, const void *right)
{
    const gw_device_row *a = ((const usage *)left)->gpu, *b = ((const usage *)right)->gpu;
    return a->process != b->process ? gw_compare(a->process, b->process)
                                    : gw_compare(a->device, b->device);
}

static uint64_t identity_of(const gw_device_row *gpu)
{
    return key_of(gpu->uuid, gpu->uuid == GW_NULL ? gpu->device : 0);
}

/* Leaves those that do real work: a process often opens GPU 0 by accident. */
static size_t keep_busy(usage *uses, size_t count)
{
    usage most = {0};
    for (size_t i = 0; i < count; i++)
        most = (usage){.kernels = gw_max(most.kernels, uses[i].kernels),
                       .time = gw_max(most.time, uses[i].time)};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (gw_ratio(uses[i].kernels, most.kernels) >= gw_policy.gpu_in_use ||
            gw_ratio(uses[i].time, most.time) >= gw_policy.gpu_in_use)
            uses[kept++] = uses[i];
    gw_sort(uses, kept, sizeof *uses, compare_gpus);
    return kept;
}

static gw_status split_rank(splitting *s, const gw_rank_row *row, const gw_device_row *devices,
                            size_t count)
{
    gw_map identities = {0}, places = {0};
    usage *uses = gw_allocate(count, sizeof *uses);
    for (const gw_device_row *gpu = devices; gpu < devices + count; gpu++) {
        size_t place = gw_map_number(&identities, identity_of(gpu));
        gw_map_set(&places, key_of(gpu->process, gpu->device), (int64_t)place);
        if (gpu->process != GW_NULL && (!uses[place].gpu || gpu->process == row->process))
            uses[place].gpu = gpu;
    }
    gw_status status = identities.count > 1 ? measure_use(s->run, row->rank, &places, uses) : GW_OK;
    size_t known = 0;
    for (size_t i = 0; i < identities.count; i++)
        if (uses[i].gpu)
            uses[known++] = uses[i];
    size_t busy = keep_busy(uses, known);
    int32_t first = (int32_t)s->ranks.count;
    if (busy < 2)
        add_rank(s, *row, NULL, first);
    for (size_t i = 0; busy >= 2 && i < busy; i++) {
        for (const gw_device_row *gpu = devices; gpu < devices + count; gpu++)
            if (identity_of(gpu) == identity_of(uses[i].gpu))
                gw_map_set(&s->owners->of_gpu,
                           gw_hash_mix(key_of(gpu->process, gpu->device), (uint64_t)first),
                           (int64_t)s->ranks.count);
        add_rank(s, *row, uses[i].gpu, first);
    }
    if (status == GW_OK && busy >= 2)
        status = place_members(s, &s->shares.items[first], row->rank);
    free(uses);
    gw_map_free(&places);
    gw_map_free(&identities);
    return status;
}

gw_status gw_split_ranks(gw_run *run, const gw_device_rows *devices, gw_rank_rows *ranks,
                         gw_rank_share **shares)
{
    splitting s = {run, .owners = new_owners()};
    gw_status status = GW_OK;
    for (size_t rank = 0; rank < ranks->count && status == GW_OK; rank++) {
        gw_row_range own = gw_run_rank_rows(run, GW_DEVICES, ranks->items[rank].rank);
        bool sound =
            own.first >= 0 && own.count >= 0 && own.count <= (int64_t)devices->count - own.first;
        status = split_rank(&s, &ranks->items[rank], devices->items + (sound ? own.first : 0),
                            sound ? (size_t)own.count : 0);
    }
    *shares = s.shares.items;
    if (status != GW_OK || s.ranks.count == ranks->count) {
        gw_rank_shares_free(*shares);
        *shares = NULL;
        free(s.ranks.items);
        return status;
    }
    free(ranks->items);
    *ranks = s.ranks;
    return GW_OK;
}

void gw_rank_shares_free(gw_rank_share *shares)
{
    gw_gpu_owners *owners = shares ? (gw_gpu_owners *)shares->owners : NULL;
    if (owners) {
        gw_map_free(&owners->of_gpu);
        gw_map_free(&owners->of_member);
    }
    free(owners);
    free(shares);
}
