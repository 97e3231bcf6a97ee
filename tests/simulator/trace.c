#include "tests/simulator/trace.h"

#include <string.h>

enum {
    FIRST_STREAM = 7,
    GRID = 1024,
    IO_BYTES_PER_US = 500,
};

static const int64_t epoch = 1790000000000000000, uptime = 3600000 * MS;

typedef struct {
    int64_t base;
    double drift;
} host_clock;

struct sim_trace {
    const sim_job *job;
    gw_gwt_file *file;
    host_clock clock;
    int64_t rank, pid, wall;
    int64_t correlation;
    int64_t accounted, next_heartbeat;
    int64_t spent[HOST_STATES];
    int64_t collectives, calls, in_mpi;
    sim_span mpi_call; /* the latest, which `in_mpi` does not have yet */
    bool is_paused;
};

static host_clock clock_of(const sim_options *options, int64_t host)
{
    double offset = sim_chance(options->seed, host, -2, 0) * (double)options->clock_offset;
    double drift = (2 * sim_chance(options->seed, host, -2, 1) - 1) * (double)options->drift;
    return (host_clock){uptime + (int64_t)offset, drift / 1e6};
}

static int64_t reading(host_clock clock, int64_t time)
{
    return clock.base + time + (int64_t)(clock.drift * (double)time);
}

int64_t sim_clock_reading(const sim_options *options, int64_t host, int64_t time)
{
    return reading(clock_of(options, host), time);
}

static int64_t text(sim_trace *trace, const char *words)
{
    return gw_gwt_file_text(trace->file, words);
}

static int64_t take_text(sim_trace *trace, char *words)
{
    int64_t number = text(trace, words);
    free(words);
    return number;
}

static int64_t identity_of(size_t communicator)
{
    return (int64_t)(gw_hash_mix(1, communicator) >> 1);
}

static void write_process(sim_trace *trace, int64_t started)
{
    const sim_options *options = trace->job->options;
    long long host = sim_host_of(options, trace->rank),
              local = trace->rank % options->ranks_per_host;
    gw_process_row *row = gw_gwt_file_add(trace->file, GW_PROCESSES);
    row->rank = trace->job->numbers[trace->rank];
    row->started = reading(trace->clock, started);
    row->wall = trace->wall + started;
    row->origin = GW_ORIGIN_GPUWRAP;
    row->size = options->ranks;
    row->local_rank = local;
    row->pid = trace->pid;
    row->host = take_text(trace, gw_format("node%03lld", host));
    row->clock_name = take_text(trace, gw_format("boot-of-node%03lld", host));
    row->job = row->attempt =
        take_text(trace, gw_format("simulated-%lld", (long long)options->seed));
    row->launcher = text(trace, "simulator");
    row->program = text(trace, trace->job->programs[trace->rank].name);
    row->cores = take_text(trace, gw_format("%lld-%lld", 8 * local, 8 * local + 7));
    row->numa_nodes = text(trace, "0");
    if (!options->pattern->gpu)
        return;
    gw_device_row *device = gw_gwt_file_add(trace->file, GW_DEVICES);
    device->device = device->numa_node = 0;
    device->name = text(trace, "Simulated GPU");
    device->uuid = take_text(trace, gw_format("GPU-%08llx-0000-0000-0000-%012llx", host, local));
    device->bus_id = take_text(trace, gw_format("0000:%02llx:00.0", local + 1));
    device->host_index = local;
    device->host_gpus = options->ranks_per_host;
}

static void write_members(sim_trace *trace, int64_t started)
{
    const sim_program *program = &trace->job->programs[trace->rank];
    gw_map written = {0};
    for (size_t i = 0; i < program->code.count; i++) {
        const sim_instruction *use = &program->code.items[i];
        if (use->kind == GW_OP_UNKNOWN || use->action == DO_SET_UP)
            continue;
        size_t index = trace->job->channels.items[use->channel].communicator;
        if (gw_map_get(&written, index) != GW_NULL)
            continue;
        gw_map_set(&written, index, 1);
        const sim_communicator *communicator = &trace->job->communicators.items[index];
        gw_member_row *row = gw_gwt_file_add(trace->file, GW_MEMBERS);
        row->time = reading(trace->clock, started);
        row->identity = identity_of(index);
        row->library = communicator->library;
        row->name = text(trace, communicator->name);
        row->size = (int64_t)communicator->ranks.count;
        row->member = use->member;
    }
    gw_map_free(&written);
}

static void write_heartbeat(sim_trace *trace, int64_t time)
{
    gw_heartbeat_row *row = gw_gwt_file_add(trace->file, GW_HEARTBEATS);
    row->time = reading(trace->clock, time);
    row->wall = trace->wall + time;
    row->cpu = trace->spent[HOST_COMPUTING];
    row->run_queue = trace->spent[HOST_STARVED];
    row->io_wait = trace->spent[HOST_IO];
    row->read = trace->spent[HOST_IO] / US * IO_BYTES_PER_US;
    row->written = 0;
    if (trace->job->options->watched) {
        gw_progress_row *progress = gw_gwt_file_add(trace->file, GW_PROGRESS);
        progress->time = reading(trace->clock, time);
        progress->collectives = trace->collectives;
        progress->calls = trace->calls;
        if (trace->job->options->pattern->mpi)
            progress->in_mpi =
                trace->in_mpi + gw_min(time, trace->mpi_call.end) - trace->mpi_call.start;
    }
    gw_gwt_file_flush(trace->file);
}

gw_status sim_trace_open(const sim_job *job, int64_t rank, int64_t started, sim_trace **trace)
{
    const sim_options *options = job->options;
    int64_t host = sim_host_of(options, rank);
    sim_trace made = {
        .job = job,
        .clock = clock_of(options, host),
        .rank = rank,
        .pid = 4000 + rank,
        .wall = epoch + (int64_t)(sim_chance(options->seed, host, -2, 2) * 4 * MS),
        .accounted = started,
        .next_heartbeat = started + options->heartbeat,
    };
    char *path = gw_format("%s/rank%lld.gwt", options->folder, (long long)job->numbers[rank]);
    gw_status status = gw_gwt_file_create(path, &made.file);
    free(path);
    if (status != GW_OK)
        return status;
    write_process(&made, started);
    write_members(&made, started);
    write_heartbeat(&made, started);
    *trace = memcpy(gw_allocate(1, sizeof made), &made, sizeof made);
    return GW_OK;
}

gw_status sim_trace_close(sim_trace *trace, int64_t time)
{
    sim_trace_host(trace, HOST_COMPUTING, time);
    write_heartbeat(trace, time);
    gw_ending_row *row = gw_gwt_file_add(trace->file, GW_PROCESS_ENDINGS);
    row->time = reading(trace->clock, time);
    row->kind = GW_ENDING_EXIT;
    row->code = 0;
    gw_status status = gw_gwt_file_close(trace->file);
    free(trace);
    return status;
}

void sim_trace_host(sim_trace *trace, sim_host_state state, int64_t until)
{
    while (trace && trace->accounted < until) {
        int64_t next = gw_min(until, trace->next_heartbeat);
        trace->spent[state] += next - trace->accounted;
        trace->accounted = next;
        if (next == trace->next_heartbeat) {
            write_heartbeat(trace, next);
            trace->next_heartbeat += trace->job->options->heartbeat;
        }
    }
}

/* Fills the columns that every interval's row begins with. */
static void *add_interval(sim_trace *trace, gw_kind kind, const char *name, sim_span span)
{
    int64_t *row = gw_gwt_file_add(trace->file, kind);
    row[GW_COLUMN(gw_range_row, start)] = reading(trace->clock, span.start);
    row[GW_COLUMN(gw_range_row, end)] = reading(trace->clock, span.end);
    row[GW_COLUMN(gw_range_row, name)] = text(trace, name);
    return row;
}

static gw_operation_row describe(sim_trace *trace, const sim_instruction *operation, int64_t issued)
{
    const sim_job *job = trace->job;
    const sim_channel *channel = &job->channels.items[operation->channel];
    gw_operation_row row;
    gw_row_clear(GW_OPERATIONS, &row);
    row.posted = reading(trace->clock, issued);
    row.library = job->communicators.items[channel->communicator].library;
    row.kind = operation->kind;
    row.communicator = identity_of(channel->communicator);
    row.member = operation->member;
    if (channel->from != GW_NULL)
        row.peer = job->numbers[operation->kind == GW_OP_SEND ? channel->to : channel->from];
    row.tag = channel->tag;
    row.ordinal = operation->ordinal;
    if (job->options->own_tags && row.tag != GW_NULL) {
        row.tag += 8 * row.ordinal;
        row.ordinal = 0;
    }
    row.bytes = operation->bytes;
    if (operation->bytes != GW_NULL)
        row.datatype = text(trace, row.library == GW_LIBRARY_MPI ? "MPI_DOUBLE" : "float32");
    row.thread = trace->pid;
    row.basis = GW_MATCH_COUNTED;
    return row;
}

static void write_open_call(sim_trace *trace, const char *name, int64_t start,
                            const sim_instruction *operation)
{
    gw_open_call_row *row = gw_gwt_file_add(trace->file, GW_OPEN_CALLS);
    row->time = reading(trace->clock, trace->next_heartbeat);
    row->start = reading(trace->clock, start);
    row->name = text(trace, name);
    row->thread = trace->pid;
    if (!operation)
        return;
    gw_operation_row key = describe(trace, operation, start);
#define COPY_COLUMN(column, ...) row->column = key.column;
    GW_OPERATION_KEY_COLUMNS(COPY_COLUMN)
}

static void spend_in_call(sim_trace *trace, const char *name, const sim_instruction *operations,
                          int64_t count, sim_span span)
{
    sim_trace_host(trace, HOST_COMPUTING, span.start);
    while (trace->next_heartbeat < span.end) {
        for (int64_t i = 0; i < gw_max(count, 1); i++)
            write_open_call(trace, name, span.start, count ? &operations[i] : NULL);
        sim_trace_host(trace, HOST_COMPUTING, trace->next_heartbeat);
    }
}

void sim_trace_window(sim_trace *trace, bool open, int64_t time)
{
    if (!trace || open != trace->is_paused)
        return;
    trace->is_paused = !open;
    gw_window_row *row = gw_gwt_file_add(trace->file, GW_WINDOWS);
    row->time = reading(trace->clock, time);
    row->open = open;
}

void sim_trace_progress(sim_trace *trace, int64_t time, int64_t collectives)
{
    if (!trace)
        return;
    sim_trace_host(trace, HOST_COMPUTING, time);
    trace->collectives = collectives;
    trace->calls++;
}

static bool records(const sim_trace *trace)
{
    return trace && !trace->is_paused;
}

void sim_trace_range(sim_trace *trace, const char *name, sim_span span)
{
    if (records(trace) && trace->job->options->ranges)
        ((gw_range_row *)add_interval(trace, GW_RANGES, name, span))->thread = trace->pid;
}

void sim_trace_cuda_call(sim_trace *trace, const char *name, gw_call_kind kind, sim_span span)
{
    if (!records(trace))
        return;
    if (kind == GW_CALL_SYNC)
        spend_in_call(trace, name, NULL, 0, span);
    sim_trace_host(trace, HOST_COMPUTING, span.end);
    gw_cuda_call_row *row = add_interval(trace, GW_CUDA_CALLS, name, span);
    row->kind = kind;
    row->thread = trace->pid;
    row->correlation = ++trace->correlation;
}

void sim_trace_wait(sim_trace *trace, int64_t time, const sim_instruction *streams)
{
    if (!records(trace))
        return;
    gw_dependency_row *row = gw_gwt_file_add(trace->file, GW_DEPENDENCIES);
    row->time = row->issued_by = reading(trace->clock, time);
    row->kind = streams ? GW_DEPENDENCY_STREAM : GW_DEPENDENCY_HOST;
    row->correlation = streams ? ++trace->correlation : trace->correlation;
    row->on_device = 0;
    if (streams) {
        row->device = 0;
        row->stream = FIRST_STREAM + streams->stream;
        row->on_stream = FIRST_STREAM + streams->other_stream;
    }
}

void sim_trace_kernel(sim_trace *trace, const char *name, int stream, double size, sim_span span)
{
    if (!records(trace))
        return;
    gw_kernel_row *row = add_interval(trace, GW_KERNELS, name, span);
    row->device = row->static_shared = row->dynamic_shared = 0;
    row->stream = FIRST_STREAM + stream;
    row->correlation = trace->correlation;
    row->grid_x = (int64_t)(size * GRID);
    row->grid_y = row->grid_z = row->block_y = row->block_z = 1;
    row->block_x = 256;
    row->registers = 64;
}

void sim_trace_copy(sim_trace *trace, const sim_instruction *copy, sim_span span)
{
    if (!records(trace))
        return;
    gw_copy_row *row = add_interval(trace, GW_COPIES, "Memcpy HtoD (Pinned -> Device)", span);
    row->kind = GW_COPY_MEMCPY;
    row->device = 0;
    row->stream = FIRST_STREAM + copy->stream;
    row->correlation = trace->correlation;
    row->bytes = copy->bytes;
}

void sim_trace_nccl(sim_trace *trace, const sim_instruction *operation, int64_t issued,
                    sim_span span)
{
    if (!records(trace))
        return;
    bool collective = operation->kind == GW_OP_ALLREDUCE;
    sim_trace_kernel(
        trace, collective ? "ncclDevKernel_AllReduce_Sum_f32_RING_LL" : "ncclDevKernel_SendRecv",
        operation->stream, 16.0 / GRID, span);
    gw_operation_row row = describe(trace, operation, issued);
    row.correlation = trace->correlation;
    row.stream = FIRST_STREAM + operation->stream;
    if (collective) {
        row.algorithm = text(trace, "RING");
        row.protocol = text(trace, operation->bytes < 1 << 20 ? "LL" : "SIMPLE");
    }
    gw_gwt_file_append(trace->file, GW_OPERATIONS, &row, 1);
}

void sim_trace_mpi(sim_trace *trace, const char *name, const sim_instruction *operations,
                   int64_t count, sim_span span)
{
    if (!trace)
        return;
    sim_trace_host(trace, HOST_COMPUTING, span.start);
    trace->in_mpi += trace->mpi_call.end - trace->mpi_call.start;
    trace->mpi_call = span;
    spend_in_call(trace, name, operations, count, span);
    if (!records(trace))
        return;
    gw_mpi_call_row *call = add_interval(trace, GW_MPI_CALLS, name, span);
    call->thread = trace->pid;
    call->calls = 1;
    for (int64_t i = 0; i < count; i++) {
        gw_operation_row row = describe(trace, &operations[i], operations[i].posted);
        row.start = row.posted;
        row.interval_start = reading(trace->clock, span.start);
        row.end = reading(trace->clock, span.end);
        gw_gwt_file_append(trace->file, GW_OPERATIONS, &row, 1);
    }
}
