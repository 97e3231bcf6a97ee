#include "merge/import/nsight/nsight.h"

#include <string.h>

#include "base/intern.h"
#include "config.h"
#include "format/gwt.h"
#include "format/operation.h"
#include "merge/import/decimal.h"
#include "merge/import/nsight/export.h"

enum {
    MAX_PROCESSES = 1 << 14,
    UNKNOWN_BASE = 1000000000, /* a stamp must be positive, and the session's own may not be */
};

const char *gw_nsight_string(const gw_nsight_export *in, int64_t id)
{
    return gw_strings_text(&in->strings, gw_map_get(&in->string_numbers, (uint64_t)id));
}

static int64_t process_id(int64_t global_id)
{
    return global_id < 0 ? 0 : global_id >> 24;
}

gw_nsight_process *gw_nsight_process_of(const gw_nsight_export *in, int64_t global_id)
{
    int64_t number = gw_map_get(&in->process_numbers, (uint64_t)process_id(global_id));
    return number == GW_NULL || in->processes.items[number].rank_count == 0
               ? NULL
               : &in->processes.items[number];
}

size_t gw_nsight_rank_of_device(const gw_nsight_process *process, int64_t device)
{
    for (size_t rank = 1; rank < process->rank_count; rank++)
        if (process->nccl_devices[rank] == device)
            return rank;
    return 0;
}

bool gw_nsight_thread_serves(const gw_nsight_process *process, int64_t thread, size_t rank)
{
    int64_t ranks = process->rank_count > 1 ? gw_map_get(&process->threads, (uint64_t)thread) : 1;
    return gw_known_or(ranks, INT64_MAX) >> rank & 1;
}

gw_extent gw_nsight_time(const gw_nsight_export *in, gw_builder *builder, int64_t start,
                         int64_t end)
{
    if (start <= -GW_DECIMAL_LIMIT || end >= GW_DECIMAL_LIMIT || end < start ||
        (start == 0 && end == 0))
        return gw_builder_time(builder, GW_NULL, GW_NULL);
    /* With --ts-normalize, the export has added the session's start itself. */
    bool is_absolute = in->base > UNKNOWN_BASE && start > in->base / 2;
    return gw_builder_time(builder, is_absolute ? start : start + in->base, end - start);
}

int64_t gw_nsight_text(const gw_nsight_export *in, gw_builder *builder, const char *text)
{
    int64_t number = gw_builder_text(builder, text);
    gw_database_keep(in->database, gw_builder_check(builder));
    return number;
}

static void read_strings(gw_nsight_export *in, const char *name)
{
    size_t bytes = 0;
    GW_EACH_ROW (row, in->database, "StringIds", "id value") {
        size_t size;
        const char *text = gw_query_text(&row, 1, &size);
        bytes += size;
        if (text && row.numbers[0] != GW_NULL)
            gw_map_set(&in->string_numbers, (uint64_t)row.numbers[0],
                       gw_intern(&in->strings, text, GW_GWT_MAX_TEXT));
        if (bytes > GW_IMPORT_MAX_TEXT_BYTES || in->string_numbers.count > GW_IMPORT_MAX_TEXTS)
            gw_database_keep(in->database,
                             gw_fail("%s has more names than the limit of %d, or %d MiB of them. "
                                     "Export less of it, with --times.",
                                     name, GW_IMPORT_MAX_TEXTS, GW_IMPORT_MAX_TEXT_BYTES >> 20));
    }
}

/* NULL beyond the limit, which is far above that of ranks. */
static gw_nsight_process *meet_process(gw_nsight_export *in, int64_t global_id)
{
    uint64_t id = (uint64_t)process_id(global_id);
    if (in->processes.count == MAX_PROCESSES && gw_map_get(&in->process_numbers, id) == GW_NULL)
        return NULL;
    size_t number = gw_map_number(&in->process_numbers, id);
    if (number == in->processes.count)
        gw_push(&in->processes,
                {.id = (int64_t)id, .mpi_rank = GW_NULL, .first_device = INT64_MAX});
    return &in->processes.items[number];
}

static void add_nccl_device(gw_nsight_process *process, int64_t device)
{
    int64_t *devices = process->nccl_devices;
    size_t place = 0, count = process->nccl_device_count;
    while (place < count && devices[place] < device)
        place++;
    if ((place < count && devices[place] == device) || count == GW_NSIGHT_MAX_GPUS)
        return;
    memmove(&devices[place + 1], &devices[place], (count - place) * sizeof *devices);
    devices[place] = device;
    process->nccl_device_count++;
}

static void meet_launchers_of(gw_nsight_export *in, const char *table)
{
    GW_EACH_ROW (row, in->database, table, "globalPid deviceId demangledName shortName") {
        gw_nsight_process *process = meet_process(in, row.numbers[0]);
        const char *name = gw_nsight_string(in, gw_known_or(row.numbers[2], row.numbers[3]));
        if (!process)
            continue;
        process->has_kernels = true;
        process->first_device = gw_min(process->first_device, row.numbers[1]);
        if (name && gw_kernel_is_nccl(name))
            add_nccl_device(process, row.numbers[1]);
    }
}

static void find_processes(gw_nsight_export *in)
{
    static const char *const lesser[][2] = {{"CUPTI_ACTIVITY_KIND_MEMCPY", "globalPid"},
                                            {"CUPTI_ACTIVITY_KIND_RUNTIME", "globalTid"},
                                            {"MPI_COLLECTIVES_EVENTS", "globalTid"},
                                            {"NVTX_EVENTS", "globalTid"}};
    meet_launchers_of(in, "CUPTI_ACTIVITY_KIND_KERNEL");
    meet_launchers_of(in, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE");
    GW_EACH_ROW (row, in->database, "MPI_RANKS", "globalTid rank") {
        gw_nsight_process *process = meet_process(in, row.numbers[0]);
        if (process)
            process->mpi_rank = gw_below(row.numbers[1], GW_IMPORT_MAX_RANKS);
    }
    for (size_t i = 0; i < GW_COUNT_OF(lesser) && in->processes.count == 0; i++)
        GW_EACH_ROW (row, in->database, lesser[i][0], lesser[i][1])
            meet_process(in, row.numbers[0]);
}

static int compare_processes(const void *left, const void *right)
{
    const gw_nsight_process *a = left, *b = right;
    if (a->mpi_rank != b->mpi_rank)
        return gw_compare(a->mpi_rank, b->mpi_rank);
    return a->first_gpu != b->first_gpu ? gw_compare(a->first_gpu, b->first_gpu)
                                        : gw_compare(a->id, b->id);
}

static bool communicates(const gw_nsight_process *process)
{
    return process->mpi_rank != GW_NULL || process->nccl_device_count > 0;
}

static void open_ranks_of(gw_nsight_export *in, gw_nsight_process *process,
                          gw_import_source *source)
{
    size_t count = process->nccl_device_count > 1 ? process->nccl_device_count : 1;
    for (; process->rank_count < count; process->rank_count++) {
        gw_builder *builder = gw_builder_open(source, GW_ORIGIN_NSIGHT);
        gw_database_keep(in->database, builder ? GW_OK : GW_FAILED);
        if (!builder)
            return;
        builder->capture->pid = gw_nsight_pid(process);
        builder->capture->rank = process->mpi_rank;
        builder->capture->sibling = (int64_t)process->rank_count;
        builder->capture->siblings = (int64_t)count;
        process->ranks[process->rank_count].builder = builder;
    }
}

/* Beside processes that communicate, one that does not is a helper, such as a compiler's worker. */
static void open_ranks(gw_nsight_export *in, gw_import_source *source)
{
    bool some_communicate = false, has_helpers = false;
    GW_EACH (process, &in->processes) {
        process->first_gpu = gw_nsight_gpu_of(in, process, process->first_device);
        some_communicate |= communicates(process);
    }
    gw_sort(in->processes.items, in->processes.count, sizeof *in->processes.items,
            compare_processes);
    GW_EACH (process, &in->processes) {
        gw_map_set(&in->process_numbers, (uint64_t)process->id, process - in->processes.items);
        if (some_communicate && !communicates(process))
            has_helpers |= process->has_kernels;
        else
            open_ranks_of(in, process, source);
    }
    if (has_helpers && source->captures.count > 0)
        gw_capture_warn(source->captures.items[0],
                        "Processes that ran kernels but used neither NCCL nor MPI were left out.");
}

static void finish_process(gw_nsight_export *in, gw_nsight_process *process)
{
    for (size_t i = 0; i < process->rank_count; i++)
        gw_builder_end_events(process->ranks[i].builder);
    gw_nsight_link_nccl(process);
    for (size_t i = 0; i < process->rank_count; i++) {
        gw_nsight_add_devices(in, process, process->ranks[i].builder);
        gw_database_keep(in->database, gw_builder_close(process->ranks[i].builder));
        gw_map_free(&process->ranks[i].texts);
    }
    gw_map_free(&process->correlations);
    gw_map_free(&process->threads);
    free(process->nccl_calls.items);
}

gw_status gw_nsight_read(gw_import_source *source)
{
    gw_nsight_export in = {.database = gw_database_open(source->path, source->name),
                           .base = UNKNOWN_BASE};
    source->is_trace = true;
    GW_EACH_ROW (row, in.database, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs")
        in.base = gw_max(gw_below(row.numbers[0], GW_DECIMAL_LIMIT), UNKNOWN_BASE);
    gw_nsight_read_gpus(&in);
    read_strings(&in, source->name);
    find_processes(&in);
    if (in.processes.count == 0)
        gw_database_keep(in.database,
                         gw_fail("%s is an export of Nsight Systems with no events of CUDA, "
                                 "MPI or NVTX; record with nsys profile --trace=cuda,nvtx",
                                 source->name));
    open_ranks(&in, source);
    gw_nsight_read_gpu_work(&in);
    gw_nsight_read_ranges(&in);
    gw_nsight_read_mpi(&in);
    gw_nsight_read_host(&in, source);

    GW_EACH (process, &in.processes)
        finish_process(&in, process);
    /* An export without events, such as a launcher's, must not stop the others from being read. */
    source->is_trace = in.processes.count > 0 || gw_database_is_damaged(in.database);
    free(in.gpus.items);
    gw_map_free(&in.gpu_ids);
    free(in.processes.items);
    gw_map_free(&in.process_numbers);
    gw_map_free(&in.string_numbers);
    gw_strings_free(&in.strings);
    return gw_database_close(in.database);
}
