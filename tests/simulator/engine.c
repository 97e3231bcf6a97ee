/* Runs each rank's program until it needs an operation that another has yet to reach. Nothing is
 * shared between ranks but operations, so the order in which they run changes no time. */
#include <stdio.h>

#include "base/rank_list.h"
#include "tests/simulator/network.h"
#include "tests/simulator/trace.h"

enum {
    LAUNCH_TIME = 4 * US,    /* of a launching call */
    LAUNCH_LATENCY = 3 * US, /* from its end to the start on an idle stream */
    STREAM_GAP = 1 * US,     /* between queued pieces of work */
    CALL_TIME = 1 * US,      /* of any other call, and of the code between two */
    FIRST_USE = 3 * MS,      /* at most, for loading a kernel */
    STAGGER = 40 * MS,       /* at most, of the ranks' starts */
    OCCASIONALLY = 5,        /* steps */
};

typedef struct {
    sim_job *job;
    int64_t rank;
    sim_trace *trace;    /* only when it runs again, alone */
    int64_t collectives; /* the most that a job-wide communicator has begun */
    size_t next;         /* instruction */
    int64_t repeat;      /* of that instruction */
    bool posted;         /* it has arrived at that instruction's operation */
    bool queued;
    int64_t step, step_began, first_step_end, last_step_end;
    int64_t host, streams[SIM_STREAMS]; /* when each is next free */
    int64_t *ordinals;
} runner;

typedef struct {
    runner *runners;
    GW_VEC(int64_t) ready;
} scheduler;

bool sim_is_struck(const sim_job *job, int64_t rank, int64_t step)
{
    const sim_options *options = job->options;
    if (!sim_fault_is_on(job, step))
        return false;
    if (options->when == WHEN_ROTATING)
        return step % options->ranks == rank;
    return job->programs[rank].chosen && (options->when == WHEN_STEADY || step % OCCASIONALLY == 2);
}

static sim_fault fault_at(const runner *self, const sim_instruction *instruction)
{
    bool struck = instruction->can_fail && sim_is_struck(self->job, self->rank, self->step);
    return struck ? self->job->options->fault : FAULT_NONE;
}

static double chance(const runner *self, int64_t key)
{
    return sim_chance(self->job->options->seed, self->rank, self->step << 24 | (int64_t)self->next,
                      key);
}

static int64_t jittered(const runner *self, double duration, int64_t key)
{
    return (int64_t)(duration * (1 + self->job->options->jitter * (2 * chance(self, key) - 1)));
}

/* A duration of work, with the noise of the rank's whole step. */
static int64_t noisy(const runner *self, double duration, int64_t key)
{
    const sim_options *options = self->job->options;
    double draw = sim_chance(options->seed, self->rank, -2, self->step);
    return jittered(self, duration * (1 + options->noise * (2 * draw - 1)), key);
}

/* A call that ends no sooner than `until`. */
static sim_span call(runner *self, int64_t duration, int64_t until)
{
    sim_span span = {self->host, gw_max(self->host + duration, until)};
    self->host = span.end + CALL_TIME;
    return span;
}

/* Returns when the work can start. */
static int64_t launch(runner *self, const char *name, gw_call_kind kind, int stream, int64_t key)
{
    int64_t loading = self->step == 0 && key == 0 ? (int64_t)(chance(self, -1) * FIRST_USE) : 0;
    sim_span span = call(self, jittered(self, LAUNCH_TIME, -2 - key) + loading, 0);
    sim_trace_cuda_call(self->trace, name, kind, span);
    return gw_max(span.end + LAUNCH_LATENCY, self->streams[stream] + STREAM_GAP);
}

static void work_on_host(runner *self, const sim_instruction *work)
{
    sim_fault fault = fault_at(self, work);
    sim_span span = {self->host, self->host + noisy(self, (double)work->duration, 0)};
    sim_trace_host(self->trace, HOST_COMPUTING, span.end);
    if (fault >= FAULT_HOST_COMPUTING && fault <= FAULT_HOST_ASLEEP) {
        span.end += self->job->options->delay;
        sim_trace_host(self->trace, (sim_host_state)(fault - FAULT_HOST_COMPUTING), span.end);
    }
    if (work->can_fail && chance(self, -1) < self->job->options->hiccups) {
        span.end += self->job->options->work;
        sim_trace_host(self->trace, HOST_COMPUTING, span.end);
    }
    sim_trace_range(self->trace, work->name, span);
    self->host = span.end + CALL_TIME;
}

static void launch_copy(runner *self, const sim_instruction *copy)
{
    int64_t start = launch(self, "cudaMemcpyAsync", GW_CALL_COPY, copy->stream, 0);
    int64_t delay = fault_at(self, copy) == FAULT_LATE_COPY ? self->job->options->delay : 0;
    self->streams[copy->stream] = start + jittered(self, (double)copy->duration, 0) + delay;
    sim_trace_copy(self->trace, copy, (sim_span){start, self->streams[copy->stream]});
}

static void launch_kernels(runner *self, const sim_instruction *kernels)
{
    sim_fault fault = fault_at(self, kernels);
    double factor = self->job->options->factor, size = fault == FAULT_LARGE_GRID ? factor : 1;
    if (kernels->can_fail && self->job->variant.shared)
        size += (factor - 1) * self->job->programs[self->rank].chosen_share;
    double duration = (double)kernels->duration * (fault == FAULT_SLOW_GPU ? factor : size);
    char name[64];
    snprintf(name, sizeof name, self->job->options->own_names ? "%s_tile%lld" : "%s", kernels->name,
             (long long)self->rank);
    int64_t count = fault == FAULT_MORE_LAUNCHES ? (int64_t)((double)kernels->count * factor + 0.5)
                                                 : kernels->count;
    for (int64_t i = 0; i < count; i++) {
        int64_t start = launch(self, "cudaLaunchKernel", GW_CALL_LAUNCH, kernels->stream, i);
        self->streams[kernels->stream] = start + noisy(self, duration, i);
        sim_trace_kernel(self->trace, name, kernels->stream, size,
                         (sim_span){start, self->streams[kernels->stream]});
    }
}

static int64_t gpu_free(const runner *self)
{
    int64_t time = 0;
    for (int i = 0; i < SIM_STREAMS; i++)
        time = gw_max(time, self->streams[i]);
    return time;
}

static void synchronise(runner *self, const sim_instruction *sync)
{
    if (sync->count != 0 && self->step % sync->count != 0)
        return;
    sim_span span = call(self, CALL_TIME, gpu_free(self) + LAUNCH_LATENCY);
    sim_trace_cuda_call(self->trace, "cudaDeviceSynchronize", GW_CALL_SYNC, span);
    if (self->job->options->dependencies)
        sim_trace_wait(self->trace, span.start, NULL);
}

static void wake(scheduler *all, int64_t rank)
{
    if (!all->runners[rank].queued)
        gw_push(&all->ready, rank);
    all->runners[rank].queued = true;
}

static void arrive(runner *self, scheduler *all, sim_instruction *operation, int64_t time)
{
    operation->ordinal = self->ordinals[operation->counter]++;
    operation->posted = time;
    if (!all || !sim_network_arrive(self->job, operation))
        return;
    const sim_channel *channel = &self->job->channels.items[operation->channel];
    if (channel->from != GW_NULL)
        wake(all, channel->from == self->rank ? channel->to : channel->from);
    else
        GW_EACH (rank, &self->job->communicators.items[channel->communicator].ranks)
            wake(all, *rank);
}

/* Switches recording on or off for an operation that is about to begin. */
static void follow_windows(runner *self, const sim_instruction *operation)
{
    const sim_options *options = self->job->options;
    const sim_channel *channel = &self->job->channels.items[operation->channel];
    if (channel->from != GW_NULL || !self->job->communicators.items[channel->communicator].is_world)
        return;
    self->collectives = gw_max(self->collectives, self->ordinals[operation->counter] + 1);
    if (!options->watched)
        sim_trace_window(self->trace,
                         (self->collectives - 1) % (options->window + options->pause) <
                             options->window,
                         self->host);
}

/* False while it must wait. The host does not wait for an NCCL kernel: its own time stands still
 * here, and only the stream's moves on. */
static bool communicate(runner *self, scheduler *all, sim_instruction *operation)
{
    bool nccl = operation->action == DO_NCCL;
    for (; self->repeat < operation->count; self->repeat++) {
        int64_t issued = self->host;
        if (!self->posted) {
            follow_windows(self, operation);
            sim_trace_progress(self->trace, self->host, self->collectives);
            arrive(self, all, operation,
                   nccl ? launch(self, "cuLaunchKernelEx", GW_CALL_LAUNCH, operation->stream,
                                 self->repeat)
                        : self->host);
        }
        int64_t end = sim_network_end(self->job, operation, self->rank, self->step);
        self->posted = end == GW_NULL;
        if (self->posted)
            return false;
        if (nccl) {
            self->streams[operation->stream] = end;
            const char *own = self->job->options->own_kernel;
            sim_span span = {operation->posted, end};
            if (own && operation->kind == GW_OP_ALLREDUCE)
                sim_trace_kernel(self->trace, own, operation->stream, 1, span);
            else
                sim_trace_nccl(self->trace, operation, issued, span);
        } else if (operation->action == DO_MPI) {
            sim_trace_mpi(self->trace, operation->name, operation, 1, call(self, CALL_TIME, end));
        } else {
            self->host = end;
        }
    }
    self->repeat = 0;
    return true;
}

static bool wait_for_all(runner *self, const sim_instruction *wait)
{
    int64_t last = 0;
    for (const sim_instruction *post = wait - wait->count; post < wait; post++) {
        int64_t end = sim_network_end(self->job, post, self->rank, self->step);
        if (end == GW_NULL)
            return false;
        last = gw_max(last, end);
    }
    sim_trace_mpi(self->trace, wait->name, wait - wait->count, wait->count,
                  call(self, CALL_TIME, last));
    return true;
}

/* False if it must wait, and is to be tried again. */
static bool execute(runner *self, scheduler *all, sim_instruction *instruction)
{
    int64_t *streams = self->streams;
    if ((instruction->second_phase && self->step < self->job->options->steps / 2) ||
        (instruction->is_rare && self->step % self->job->options->reduce_every != 0))
        return true;
    switch (instruction->action) {
    case DO_HOST:
        work_on_host(self, instruction);
        return true;
    case DO_COPY:
        launch_copy(self, instruction);
        return true;
    case DO_KERNELS:
        launch_kernels(self, instruction);
        return true;
    case DO_STREAM_WAIT:
        if (self->job->options->dependencies)
            sim_trace_wait(self->trace, self->host - CALL_TIME, instruction);
        call(self, CALL_TIME, 0);
        streams[instruction->stream] =
            gw_max(streams[instruction->stream], streams[instruction->other_stream]);
        return true;
    case DO_SYNC:
        synchronise(self, instruction);
        return true;
    case DO_POST:
        sim_trace_progress(self->trace, self->host, self->collectives);
        arrive(self, all, instruction, self->host);
        sim_trace_mpi(self->trace, instruction->name, NULL, 0, call(self, CALL_TIME, 0));
        return true;
    case DO_WAIT_ALL:
        return wait_for_all(self, instruction);
    default:
        return communicate(self, all, instruction);
    }
}

static void begin_step(runner *self)
{
    const char *watched = self->job->options->watched;
    if (watched && self->trace)
        sim_trace_window(self->trace, gw_rank_list_has(watched, self->step), self->host);
    self->step_began = call(self, CALL_TIME, 0).end;
}

static void end_step(runner *self, const sim_program *program)
{
    if (self->trace) {
        char name[32];
        snprintf(name, sizeof name, "step %lld", (long long)self->step);
        sim_trace_range(self->trace, name, (sim_span){self->step_began, self->host});
    }
    self->last_step_end = gw_max(self->host, gpu_free(self));
    if (self->step == 0)
        self->first_step_end = self->last_step_end;
    if (++self->step < self->job->options->steps)
        self->next = program->step_begins;
}

static void run(runner *self, scheduler *all)
{
    sim_program *program = &self->job->programs[self->rank];
    while (self->next < program->code.count &&
           execute(self, all, &program->code.items[self->next])) {
        if (++self->next == program->step_ends)
            end_step(self, program);
        if (self->next == program->step_begins)
            begin_step(self);
    }
}

static runner make_runner(sim_job *job, int64_t rank)
{
    return (runner){.job = job,
                    .rank = rank,
                    .host = (int64_t)(sim_chance(job->options->seed, rank, -1, 0) * STAGGER),
                    .ordinals = gw_allocate(job->programs[rank].counters, sizeof(int64_t))};
}

int64_t sim_run(sim_job *job)
{
    int64_t ranks = job->options->ranks, first = 0, last = 0;
    scheduler all = {.runners = gw_allocate((size_t)ranks, sizeof(runner))};
    for (int64_t rank = 0; rank < ranks; rank++) {
        all.runners[rank] = make_runner(job, rank);
        wake(&all, rank);
    }
    while (all.ready.count) {
        runner *next = &all.runners[all.ready.items[--all.ready.count]];
        next->queued = false;
        run(next, &all);
    }
    for (const runner *done = all.runners; done < all.runners + ranks; done++) {
        if (done->next < job->programs[done->rank].code.count)
            abort(); /* a pattern that deadlocks */
        first = gw_max(first, done->first_step_end);
        last = gw_max(last, done->last_step_end);
        job->end = gw_max(job->end, done->host);
        free(done->ordinals);
    }
    free(all.runners);
    free(all.ready.items);
    return last - first;
}

gw_status sim_write_rank(sim_job *job, int64_t rank)
{
    runner alone = make_runner(job, rank);
    gw_status status = sim_trace_open(job, rank, alone.host, &alone.trace);
    if (status == GW_OK) {
        run(&alone, NULL);
        status = sim_trace_close(alone.trace, alone.host + MS);
    }
    free(alone.ordinals);
    return status;
}
