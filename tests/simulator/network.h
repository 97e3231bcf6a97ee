/* When a rank's part in a collective or message ends. */
#ifndef GW_TESTS_SIMULATOR_NETWORK_H
#define GW_TESTS_SIMULATOR_NETWORK_H

#include "tests/simulator/simulator.h"

/* Notes the arrival at an operation, whose `ordinal` and `posted` are set. Returns whether another
 * rank may now be able to go on. */
bool sim_network_arrive(sim_job *job, const sim_instruction *operation);

/* When the operation is over for this rank; GW_NULL until those that it needs have arrived. */
int64_t sim_network_end(const sim_job *job, const sim_instruction *operation, int64_t rank,
                        int64_t step);

#endif
