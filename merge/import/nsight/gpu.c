/* Kernels, copies and the calls to CUDA. */
#include <stdio.h>
#include <string.h>

#include "merge/import/call_kind.h"
#include "merge/import/nsight/export.h"

#define GPU_COLUMNS "start end globalPid deviceId streamId correlationId graphNodeId "

/* Those columns, and the first after them. */
enum {
    START,
    END,
    PROCESS,
    DEVICE,
    STREAM,
    CORRELATION,
    GRAPH_NODE,
    OWN
};

/* NULL if the process is no rank. */
static gw_nsight_rank *rank_of_work(const gw_nsight_export *in, const int64_t *numbers)
{
    gw_nsight_process *process = gw_nsight_process_of(in, numbers[PROCESS]);
    if (!process)
        return NULL;
    size_t rank = gw_nsight_rank_of_device(process, numbers[DEVICE]);
    if (process->rank_count > 1 && numbers[CORRELATION] != GW_NULL)
        gw_map_set(&process->correlations, (uint64_t)numbers[CORRELATION], (int64_t)rank);
    return &process->ranks[rank];
}

#define SET_GPU_COLUMNS(row, numbers, time)          \
    do {                                             \
        (row)->start = (time).first;                 \
        (row)->end = (time).last;                    \
        (row)->device = (numbers)[DEVICE];           \
        (row)->stream = (numbers)[STREAM];           \
        (row)->correlation = (numbers)[CORRELATION]; \
        (row)->graph_node = (numbers)[GRAPH_NODE];   \
    } while (0)

static int64_t kernel_name(const gw_nsight_export *in, gw_nsight_rank *rank, int64_t id)
{
    int64_t number = gw_map_get(&rank->texts, (uint64_t)id);
    if (number == GW_NULL) {
        const char *name = gw_nsight_string(in, id);
        number = gw_nsight_text(in, rank->builder, name ? name : "(unnamed)");
        gw_map_set(&rank->texts, (uint64_t)id, number);
    }
    return number;
}

/* By default Nsight Systems times a replayed graph as a whole, which then stands as one kernel. */
static void read_kernels(gw_nsight_export *in, const char *table, bool are_graphs)
{
    GW_EACH_ROW (query, in->database, table,
                 GPU_COLUMNS "demangledName shortName gridX gridY gridZ blockX blockY blockZ "
                             "registersPerThread staticSharedMemory dynamicSharedMemory") {
        const int64_t *numbers = query.numbers;
        gw_nsight_rank *rank = rank_of_work(in, numbers);
        if (!rank)
            continue;
        gw_kernel_row row;
        gw_row_clear(GW_KERNELS, &row);
        gw_extent time = gw_nsight_time(in, rank->builder, numbers[START], numbers[END]);
        SET_GPU_COLUMNS(&row, numbers, time);
        row.name = are_graphs ? gw_nsight_text(in, rank->builder, "CUDA graph")
                              : kernel_name(in, rank, gw_known_or(numbers[OWN], numbers[OWN + 1]));
        size_t shape =
            GW_COLUMN(gw_kernel_row, dynamic_shared) - GW_COLUMN(gw_kernel_row, grid_x) + 1;
        memcpy((int64_t *)&row + GW_COLUMN(gw_kernel_row, grid_x), &numbers[OWN + 2],
               shape * sizeof *numbers);
        gw_builder_add_kernel(rank->builder, &row);
        if (are_graphs)
            gw_capture_warn(rank->builder->capture,
                            "CUDA graphs were traced as wholes, so any wait for a peer inside them "
                            "looks like work. Record with nsys profile --cuda-graph-trace=node.");
    }
}

static const char *name_in(const char *const *names, size_t count, int64_t index)
{
    return gw_below(index, (int64_t)count) == GW_NULL ? "Unknown" : names[index];
}

/* Nsight Systems numbers these in its own way, which is not CUPTI's. */
static const char *memory_name(int64_t kind)
{
    static const char *const names[] = {"Pageable", "Pinned",        "Device",        "Array",
                                        "Managed",  "Device Static", "Managed Static"};
    return name_in(names, GW_COUNT_OF(names), kind);
}

/* The last three are moves of managed pages. */
static const char *direction_name(int64_t kind)
{
    static const char *const names[] = {"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD",
                                        "DtoA",    "DtoD", "HtoH", "PtoP", "HtoD", "DtoH", "DtoD"};
    return name_in(names, GW_COUNT_OF(names), kind);
}

static void read_copies(gw_nsight_export *in, const char *table, gw_copy_kind kind)
{
    GW_EACH_ROW (query, in->database, table, GPU_COLUMNS "bytes copyKind srcKind dstKind memKind") {
        const int64_t *numbers = query.numbers;
        gw_nsight_rank *rank = rank_of_work(in, numbers);
        if (!rank)
            continue;
        char name[64];
        if (kind == GW_COPY_MEMSET)
            snprintf(name, sizeof name, "Memset (%s)", memory_name(numbers[OWN + 4]));
        else
            snprintf(name, sizeof name, "Memcpy %s (%s -> %s)", direction_name(numbers[OWN + 1]),
                     memory_name(numbers[OWN + 2]), memory_name(numbers[OWN + 3]));
        gw_copy_row row;
        gw_row_clear(GW_COPIES, &row);
        gw_extent time = gw_nsight_time(in, rank->builder, numbers[START], numbers[END]);
        SET_GPU_COLUMNS(&row, numbers, time);
        row.name = gw_nsight_text(in, rank->builder, name);
        row.kind = kind;
        row.bytes = numbers[OWN];
        gw_builder_add_copy(rank->builder, &row);
    }
}

#define CALL_TABLE "CUPTI_ACTIVITY_KIND_RUNTIME"

/* Only a launch shows which GPU a thread works for. */
static void find_threads_of_ranks(gw_nsight_export *in)
{
    GW_EACH_ROW (query, in->database, CALL_TABLE, "globalTid correlationId") {
        gw_nsight_process *process = gw_nsight_process_of(in, query.numbers[0]);
        int64_t rank =
            process ? gw_map_get(&process->correlations, (uint64_t)query.numbers[1]) : GW_NULL;
        uint64_t thread = (uint64_t)gw_nsight_thread(query.numbers[0]);
        if (rank != GW_NULL)
            gw_map_set(&process->threads, thread,
                       gw_known_or(gw_map_get(&process->threads, thread), 0) | INT64_C(1) << rank);
    }
}

typedef struct {
    char name[64];
    gw_call_kind kind;
} function;

/* The export adds the release that brought a function, as in "cudaFree_v3020". */
static function function_named(const char *name)
{
    function found;
    snprintf(found.name, sizeof found.name, "%s", name ? name : "");
    char *suffix = strrchr(found.name, '_');
    if (suffix && suffix[1] == 'v' && strspn(suffix + 2, "0123456789") == strlen(suffix + 2))
        *suffix = '\0';
    found.kind = gw_call_kind_of_name(found.name);
    return found;
}

static void add_call(const gw_nsight_export *in, gw_builder *builder, const int64_t *numbers,
                     const function *called)
{
    gw_cuda_call_row row;
    gw_row_clear(GW_CUDA_CALLS, &row);
    gw_extent time = gw_nsight_time(in, builder, numbers[0], numbers[1]);
    row.start = time.first;
    row.end = time.last;
    row.name = gw_nsight_text(in, builder, called->name);
    row.kind = called->kind;
    row.thread = gw_nsight_thread(numbers[2]);
    row.correlation = numbers[3];
    gw_builder_add_call(builder, &row);
}

static void read_calls(gw_nsight_export *in)
{
    gw_map known = {0};
    GW_VEC(function) functions = {0};
    GW_EACH_ROW (query, in->database, CALL_TABLE, "start end globalTid correlationId nameId") {
        const int64_t *numbers = query.numbers;
        gw_nsight_process *process = gw_nsight_process_of(in, numbers[2]);
        size_t index =
            gw_map_number(&known, (uint64_t)gw_map_get(&in->string_numbers, (uint64_t)numbers[4]));
        if (index >= functions.count)
            gw_push(&functions, function_named(gw_nsight_string(in, numbers[4])));
        if (!process || functions.items[index].kind == GW_CALL_OTHER)
            continue;
        int64_t owner = gw_map_get(&process->correlations, (uint64_t)numbers[3]);
        for (size_t rank = 0; rank < process->rank_count; rank++)
            if (owner == GW_NULL
                    ? gw_nsight_thread_serves(process, gw_nsight_thread(numbers[2]), rank)
                    : owner == (int64_t)rank)
                add_call(in, process->ranks[rank].builder, numbers, &functions.items[index]);
    }
    gw_map_free(&known);
    free(functions.items);
}

void gw_nsight_read_gpu_work(gw_nsight_export *in)
{
    read_kernels(in, "CUPTI_ACTIVITY_KIND_KERNEL", false);
    read_kernels(in, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE", true);
    read_copies(in, "CUPTI_ACTIVITY_KIND_MEMCPY", GW_COPY_MEMCPY);
    read_copies(in, "CUPTI_ACTIVITY_KIND_MEMSET", GW_COPY_MEMSET);
    bool some_have_several = false;
    GW_EACH (process, &in->processes)
        some_have_several |= process->rank_count > 1;
    if (some_have_several)
        find_threads_of_ranks(in);
    read_calls(in);
}
