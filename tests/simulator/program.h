/* Building one rank's program, an instruction at a time. */
#ifndef GW_TESTS_SIMULATOR_PROGRAM_H
#define GW_TESTS_SIMULATOR_PROGRAM_H

#include "tests/simulator/simulator.h"

struct sim_builder {
    sim_job *job;
    const sim_options *options;
    int64_t rank;
    sim_program *program;
    gw_map communicators, channels; /* the job's, by a hash of what tells them apart */
    gw_map counters, places;        /* this rank's, by channel and by communicator */
};

void sim_add(sim_builder *builder, sim_instruction instruction);

/* Joins the communicator of all ranks that give this name and colour. */
size_t sim_join(sim_builder *builder, gw_library library, const char *name, int64_t colour);
size_t sim_join_world(sim_builder *builder, gw_library library);

/* Adds a collective, or a message with the rank `peer`, on a communicator. */
void sim_add_collective(sim_builder *builder, size_t communicator, sim_instruction instruction);
void sim_add_message(sim_builder *builder, size_t communicator, int64_t peer, int64_t tag,
                     sim_instruction instruction);

#endif
