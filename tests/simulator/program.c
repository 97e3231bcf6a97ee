#include "tests/simulator/program.h"

#include <string.h>

#include "base/rank_list.h"

/* The key's value; `fresh` if it had none. */
static size_t find_or_put(gw_map *map, uint64_t key, size_t fresh)
{
    int64_t found = gw_map_get(map, key);
    if (found == GW_NULL)
        gw_map_set(map, key, (int64_t)fresh);
    return found == GW_NULL ? fresh : (size_t)found;
}

void sim_add(sim_builder *builder, sim_instruction instruction)
{
    gw_push(&builder->program->code, instruction);
}

size_t sim_join(sim_builder *builder, gw_library library, const char *name, int64_t colour)
{
    sim_job *job = builder->job;
    uint64_t key = gw_hash_mix(gw_hash_bytes(name, strlen(name)), (uint64_t)colour);
    size_t index = find_or_put(&builder->communicators, key, job->communicators.count);
    if (index == job->communicators.count)
        gw_push(&job->communicators, (sim_communicator){.library = library, .name = name});
    sim_communicator *joined = &job->communicators.items[index];
    if (find_or_put(&builder->places, index, joined->ranks.count) == joined->ranks.count)
        gw_push(&joined->ranks, builder->rank);
    joined->has_slow_link |= builder->program->chosen;
    return index;
}

size_t sim_join_world(sim_builder *builder, gw_library library)
{
    size_t index =
        sim_join(builder, library, library == GW_LIBRARY_MPI ? "MPI_COMM_WORLD" : "world", 0);
    builder->job->communicators.items[index].is_world = true;
    return index;
}

static void add_on_channel(sim_builder *builder, sim_channel channel, sim_instruction instruction)
{
    sim_job *job = builder->job;
    uint64_t key =
        gw_hash_mix(gw_hash_mix(gw_hash_mix(channel.communicator, (uint64_t)channel.from),
                                (uint64_t)channel.to),
                    (uint64_t)channel.tag);
    instruction.channel = find_or_put(&builder->channels, key, job->channels.count);
    if (instruction.channel == job->channels.count)
        gw_push(&job->channels, channel);
    instruction.counter =
        find_or_put(&builder->counters, instruction.channel, builder->counters.count);
    instruction.member = job->communicators.items[channel.communicator].is_world
                             ? job->numbers[builder->rank]
                             : gw_map_get(&builder->places, channel.communicator);
    instruction.count = gw_max(instruction.count, 1);
    sim_add(builder, instruction);
}

void sim_add_collective(sim_builder *builder, size_t communicator, sim_instruction instruction)
{
    add_on_channel(builder, (sim_channel){communicator, GW_NULL, GW_NULL, GW_NULL, {0}},
                   instruction);
}

void sim_add_message(sim_builder *builder, size_t communicator, int64_t peer, int64_t tag,
                     sim_instruction instruction)
{
    bool sends = instruction.kind == GW_OP_SEND;
    add_on_channel(
        builder,
        (sim_channel){
            communicator, sends ? builder->rank : peer, sends ? peer : builder->rank, tag, {0}},
        instruction);
}

static void build_program(sim_builder *builder)
{
    const sim_options *options = builder->options;
    sim_program *program = builder->program;
    program->name = options->pattern->name;
    program->chosen = options->on_host == GW_NULL
                          ? gw_rank_list_has(options->on, builder->rank)
                          : sim_host_of(options, builder->rank) == options->on_host;
    if (options->pattern->mpi)
        sim_add_collective(
            builder, sim_join_world(builder, GW_LIBRARY_MPI),
            (sim_instruction){DO_MPI, "MPI_Init", .bytes = GW_NULL, .kind = GW_OP_SETUP});
    if (options->pattern->gpu)
        sim_add_collective(builder, sim_join(builder, GW_LIBRARY_NCCL, "set-up", 0),
                           (sim_instruction){DO_SET_UP, .kind = GW_OP_SETUP});
    program->step_begins = program->code.count;
    options->pattern->build(builder);
    program->step_ends = program->code.count;
    if (options->pattern->gpu)
        sim_add(builder, (sim_instruction){.action = DO_SYNC});
    if (options->pattern->mpi)
        sim_add_collective(
            builder, sim_join_world(builder, GW_LIBRARY_MPI),
            (sim_instruction){DO_MPI, "MPI_Finalize", .bytes = GW_NULL, .kind = GW_OP_FINALIZE});
    program->counters = builder->counters.count;
    gw_map_free(&builder->counters);
    gw_map_free(&builder->places);
}

static int64_t *number_ranks(const sim_options *options)
{
    int64_t *numbers = gw_allocate((size_t)options->ranks, sizeof *numbers);
    for (int64_t rank = 0; rank < options->ranks; rank++) {
        int64_t other = rank;
        if (options->permutation)
            other = (int64_t)(sim_chance(options->permutation, rank, 0, 0) * (double)(rank + 1));
        numbers[rank] = numbers[other];
        numbers[other] = rank;
    }
    return numbers;
}

/* The ranks of one program follow each other. */
static void count_chosen(sim_job *job)
{
    sim_program *end = job->programs + job->options->ranks;
    for (sim_program *first = job->programs, *next = first; first < end; first = next) {
        double chosen = 0;
        for (; next < end && strcmp(next->name, first->name) == 0; next++)
            chosen += next->chosen;
        for (sim_program *program = first; program < next; program++)
            program->chosen_share = chosen / (double)(next - first);
    }
}

sim_job sim_job_build(const sim_options *options, sim_variant variant)
{
    sim_job job = {.options = options,
                   .variant = variant,
                   .numbers = number_ranks(options),
                   .programs = gw_allocate((size_t)options->ranks, sizeof(sim_program))};
    sim_builder builder = {.job = &job, .options = options};
    for (; builder.rank < options->ranks; builder.rank++) {
        builder.program = &job.programs[builder.rank];
        build_program(&builder);
    }
    if (variant.shared)
        count_chosen(&job);
    gw_map_free(&builder.communicators);
    gw_map_free(&builder.channels);
    return job;
}

void sim_job_free(sim_job *job)
{
    for (int64_t rank = 0; rank < job->options->ranks; rank++)
        free(job->programs[rank].code.items);
    GW_EACH (communicator, &job->communicators)
        free(communicator->ranks.items);
    GW_EACH (channel, &job->channels)
        free(channel->meetings.items);
    free(job->communicators.items);
    free(job->channels.items);
    free(job->programs);
    free(job->numbers);
}
