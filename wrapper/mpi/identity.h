/* Gives communicators identities on which all members agree, from what each knows by itself. */
#ifndef GW_WRAPPER_MPI_IDENTITY_H
#define GW_WRAPPER_MPI_IDENTITY_H

#include "wrapper/mpi/communicators.h"

/* Takes over the group of all processes of the job, against which the others are told, and gives
 * the place in it. Call it first, and gw_mpi_identity_end() while the group is still valid. */
gw_mpi_place gw_mpi_identity_begin(gw_mpi_word world_group);
void gw_mpi_identity_end(void);
bool gw_mpi_identity_has_begun(void);

int64_t gw_mpi_identity_of_self(const gw_mpi_place *in_job);

/* For a copy of `parent`, made by its collective with that ordinal. */
int64_t gw_mpi_identity_of_copy(const gw_mpi_place *parent, int64_t ordinal);

/* Both are false if the communicator reaches outside the job. The first is for one of the disjoint
 * communicators that a collective on `parent` made. The second is for one that its members alone
 * made, all giving the same `label`: it counts how often they have done so. */
bool gw_mpi_identify_child(gw_mpi_word comm, const gw_mpi_place *parent, int64_t ordinal,
                           gw_mpi_place *place);
bool gw_mpi_identify_assembled(gw_mpi_word comm, uint64_t label, gw_mpi_place *place);

#endif
