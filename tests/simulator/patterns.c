/* One step of each kind of job. --help describes them. */
#include "tests/simulator/program.h"

enum {
    MAIN_STREAM,
    NCCL_STREAM,
    SIDE_STREAM,
    BUCKETS = 4,
    LAYERS = 12,
    MICROBATCHES = 4,
    PIECES = 256, /* into which the fault `small-collectives` cuts each all-reduce */
};

/* Kernels that take `share` of the step's work. */
static void compute(sim_builder *builder, const char *name, double share)
{
    const sim_options *options = builder->options;
    int64_t count = gw_max((int64_t)(share * (double)options->kernels + 0.5), 1);
    sim_add(builder, (sim_instruction){DO_KERNELS, name, count,
                                       (int64_t)(share * (double)options->work) / count,
                                       .can_fail = !options->hidden});
}

static void all_reduce(sim_builder *builder, size_t communicator, int64_t bytes, int stream)
{
    bool mpi = builder->job->communicators.items[communicator].library == GW_LIBRARY_MPI;
    bool cut = builder->job->variant.faulty && builder->options->fault == FAULT_SMALL_COLLECTIVES;
    sim_add_collective(builder, communicator,
                       (sim_instruction){mpi ? DO_MPI : DO_NCCL, "MPI_Allreduce", cut ? PIECES : 1,
                                         .bytes = cut ? gw_max(bytes / PIECES, 8) : bytes,
                                         .stream = stream, .kind = GW_OP_ALLREDUCE});
}

static void host_work(sim_builder *builder, const char *name, int64_t duration, bool can_fail)
{
    sim_add(builder, (sim_instruction){DO_HOST, name, .duration = duration, .can_fail = can_fail});
}

static void load_batch(sim_builder *builder, int stream)
{
    int64_t work = builder->options->work;
    host_work(builder, "load_batch", work / 50, true);
    sim_add(builder, (sim_instruction){DO_COPY, .duration = work / 50, .bytes = work / 2,
                                       .stream = stream, .can_fail = true});
    sim_add(builder, (sim_instruction){DO_KERNELS, "prepare_batch", 1, work / 20, .stream = stream,
                                       .can_fail = true});
}

static void add_second_phase(sim_builder *builder, gw_library library)
{
    if (!builder->options->phases)
        return;
    size_t first = builder->program->code.count;
    if (library == GW_LIBRARY_MPI)
        host_work(builder, "evaluate", builder->options->work / 2, false);
    else
        compute(builder, "evaluate", 0.5);
    all_reduce(builder, sim_join_world(builder, library), 512, MAIN_STREAM);
    for (size_t i = first; i < builder->program->code.count; i++)
        builder->program->code.items[i].second_phase = true;
}

static void begin_step(sim_builder *builder)
{
    add_second_phase(builder, GW_LIBRARY_NCCL);
    if (!builder->options->hidden)
        load_batch(builder, MAIN_STREAM);
    if (builder->options->overlap) {
        sim_add(builder, (sim_instruction){DO_STREAM_WAIT, .stream = SIDE_STREAM,
                                           .other_stream = MAIN_STREAM});
        sim_add(builder,
                (sim_instruction){DO_KERNELS, "update_average", 2, builder->options->work / 8,
                                  .stream = SIDE_STREAM, .can_fail = true});
    }
}

/* With --hidden the next batch is made ready beside the kernels just launched. Peers then do wait
 * for a late rank, but on a stream that holds nothing up. */
static void prefetch(sim_builder *builder)
{
    if (!builder->options->hidden)
        return;
    load_batch(builder, SIDE_STREAM);
    all_reduce(builder, sim_join(builder, GW_LIBRARY_NCCL, "batch_statistics", 0), 1024,
               SIDE_STREAM);
}

static void synchronise(sim_builder *builder, int64_t every)
{
    sim_add(builder, (sim_instruction){DO_SYNC, .count = every});
}

static void end_step(sim_builder *builder)
{
    compute(builder, "optimizer_step", 0.05);
    prefetch(builder);
    synchronise(builder, builder->options->sync_every);
}

static void data_parallel(sim_builder *builder)
{
    begin_step(builder);
    compute(builder, "forward", 0.3);
    compute(builder, "backward", 0.6);
    all_reduce(builder, sim_join_world(builder, GW_LIBRARY_NCCL), builder->options->bytes,
               MAIN_STREAM);
    end_step(builder);
}

static void buckets(sim_builder *builder)
{
    begin_step(builder);
    compute(builder, "forward", 0.3);
    for (int i = 0; i < BUCKETS; i++) {
        compute(builder, "backward", 0.6 / BUCKETS);
        sim_add(builder, (sim_instruction){DO_STREAM_WAIT, .stream = NCCL_STREAM,
                                           .other_stream = MAIN_STREAM});
        all_reduce(builder, sim_join_world(builder, GW_LIBRARY_NCCL),
                   builder->options->bytes / BUCKETS, NCCL_STREAM);
    }
    sim_add(builder,
            (sim_instruction){DO_STREAM_WAIT, .stream = MAIN_STREAM, .other_stream = NCCL_STREAM});
    end_step(builder);
}

static void layers(sim_builder *builder)
{
    begin_step(builder);
    for (int i = 0; i < LAYERS; i++) {
        compute(builder, "layer", 0.9 / LAYERS);
        all_reduce(builder, sim_join_world(builder, GW_LIBRARY_NCCL),
                   builder->options->bytes / (LAYERS + i), MAIN_STREAM);
    }
    end_step(builder);
}

static void chain(sim_builder *builder)
{
    int64_t bytes = builder->options->bytes / 4;
    begin_step(builder);
    compute(builder, "attention", 0.3);
    all_reduce(builder, sim_join(builder, GW_LIBRARY_NCCL, "pair", builder->rank / 2), bytes,
               MAIN_STREAM);
    compute(builder, "feed_forward", 0.3);
    all_reduce(builder, sim_join(builder, GW_LIBRARY_NCCL, "column", builder->rank % 2), bytes,
               MAIN_STREAM);
    compute(builder, "backward", 0.3);
    all_reduce(builder, sim_join_world(builder, GW_LIBRARY_NCCL), bytes, MAIN_STREAM);
    end_step(builder);
}

static void pass_on(sim_builder *builder, gw_operation_kind kind, int64_t peer)
{
    if (peer != GW_NULL)
        sim_add_message(
            builder, sim_join_world(builder, GW_LIBRARY_NCCL), peer, GW_NULL,
            (sim_instruction){DO_NCCL, .bytes = builder->options->bytes / 16, .kind = kind});
}

/* All microbatches forwards, then all backwards. */
static void run_stage(sim_builder *builder, int64_t stages, const char *const names[2])
{
    int64_t stage = builder->rank % stages;
    int64_t neighbours[] = {stage > 0 ? builder->rank - 1 : GW_NULL,
                            stage + 1 < stages && builder->rank + 1 < builder->options->ranks
                                ? builder->rank + 1
                                : GW_NULL};
    for (int back = 0; back < 2; back++) {
        for (int i = 0; i < MICROBATCHES; i++) {
            pass_on(builder, GW_OP_RECV, neighbours[back]);
            compute(builder, names[back], (back ? 0.6 : 0.3) / MICROBATCHES);
            pass_on(builder, GW_OP_SEND, neighbours[!back]);
        }
    }
}

static void pipeline(sim_builder *builder)
{
    begin_step(builder);
    run_stage(builder, builder->options->ranks, (const char *const[]){"forward", "backward"});
    all_reduce(builder, sim_join_world(builder, GW_LIBRARY_NCCL), 1024, MAIN_STREAM);
    end_step(builder);
}

static void pipeline_data(sim_builder *builder)
{
    static const char *const names[][2] = {{"embed_forward", "embed_backward"},
                                           {"block_forward", "block_backward"},
                                           {"head_forward", "head_backward"}};
    int64_t stages = builder->options->stages, stage = builder->rank % stages;
    int role = stage == 0 ? 0 : stage + 1 < stages ? 1 : 2;
    begin_step(builder);
    run_stage(builder, stages, names[role]);
    all_reduce(builder, sim_join(builder, GW_LIBRARY_NCCL, "replicas", stage),
               builder->options->bytes / stages, MAIN_STREAM);
    end_step(builder);
}

/* A message with the rank `distance` along a ring; the tag tells the two directions apart. */
static void exchange(sim_builder *builder, sim_action action, const char *name,
                     gw_operation_kind kind, int64_t distance)
{
    int64_t ranks = builder->options->ranks;
    sim_add_message(
        builder, sim_join_world(builder, GW_LIBRARY_MPI),
        (builder->rank + distance + ranks) % ranks, (kind == GW_OP_SEND) == (distance > 0),
        (sim_instruction){action, name, .bytes = builder->options->bytes / 64, .kind = kind});
}

static void halo(sim_builder *builder)
{
    add_second_phase(builder, GW_LIBRARY_MPI);
    host_work(builder, "update_cells", builder->options->work * 9 / 10, true);
    exchange(builder, DO_POST, "MPI_Irecv", GW_OP_RECV, -1);
    exchange(builder, DO_POST, "MPI_Irecv", GW_OP_RECV, 1);
    exchange(builder, DO_POST, "MPI_Isend", GW_OP_SEND, -1);
    exchange(builder, DO_POST, "MPI_Isend", GW_OP_SEND, 1);
    sim_add(builder, (sim_instruction){DO_WAIT_ALL, "MPI_Waitall", .count = 4});
    host_work(builder, "residual", builder->options->work / 10, false);
    all_reduce(builder, sim_join_world(builder, GW_LIBRARY_MPI), 8, 0);
    builder->program->code.items[builder->program->code.count - 1].is_rare = true;
}

static void mixed(sim_builder *builder)
{
    begin_step(builder);
    compute(builder, "stencil_step", 0.6);
    prefetch(builder);
    synchronise(builder, 0);
    for (int64_t turn = 0; turn < 2; turn++) {
        if (turn == builder->rank % 2)
            exchange(builder, DO_MPI, "MPI_Send", GW_OP_SEND, 1);
        else
            exchange(builder, DO_MPI, "MPI_Recv", GW_OP_RECV, -1);
    }
    compute(builder, "apply_boundary", 0.35);
    all_reduce(builder, sim_join_world(builder, GW_LIBRARY_NCCL), builder->options->bytes,
               MAIN_STREAM);
    synchronise(builder, 0);
    all_reduce(builder, sim_join_world(builder, GW_LIBRARY_MPI), 8, 0);
}

static void mpmd(sim_builder *builder)
{
    bool ocean = builder->rank < builder->options->ranks / 2;
    builder->program->name = ocean ? "ocean" : "atmosphere";
    begin_step(builder);
    compute(builder, ocean ? "advect_tracers" : "radiation", ocean ? 0.5 : 0.25);
    compute(builder, ocean ? "barotropic_solve" : "dynamics", ocean ? 0.45 : 0.55);
    all_reduce(builder, sim_join(builder, GW_LIBRARY_NCCL, builder->program->name, 0),
               builder->options->bytes, MAIN_STREAM);
    prefetch(builder);
    synchronise(builder, 0);
    all_reduce(builder, sim_join_world(builder, GW_LIBRARY_MPI), 4096, 0);
}

const sim_pattern sim_patterns[] = {
    {"data-parallel", true, false, data_parallel},
    {"buckets", true, false, buckets},
    {"layers", true, false, layers},
    {"chain", true, false, chain},
    {"pipeline", true, false, pipeline},
    {"pipeline-data", true, false, pipeline_data},
    {"halo", false, true, halo},
    {"mixed", true, true, mixed},
    {"mpmd", true, true, mpmd},
    {0},
};
