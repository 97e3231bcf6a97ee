/* Turns matched operations into what the clock fit takes. Pure: no files. */
#ifndef GW_MERGE_EVIDENCE_H
#define GW_MERGE_EVIDENCE_H

#include "merge/clock/fit.h"
#include "merge/match.h"

typedef struct {
    uint32_t parties;
    int32_t clock; /* that of its first party */
    bool spans_clocks, ends_apart, is_mpi;
    bool is_guessed; /* its parts were paired by their order in imported traces */
} gw_clock_evidence_group;

/* Start one as {0}. */
typedef struct {
    GW_VEC(gw_clock_evidence_group) groups; /* as the matcher numbers them */
    GW_VEC(gw_clock_party) parties;
    GW_VEC(uint32_t) places; /* each party's group */
    GW_VEC(gw_clock_meeting) meetings;
    bool anchored; /* some part's key rests on more than its order in an imported window */
    int64_t init;  /* MPI_Init's group plus 1, or 0 */
} gw_clock_evidence;

/* Adds a part of the matcher's `group`, with stamps of `clock`. */
void gw_clock_evidence_add(gw_clock_evidence *evidence, const gw_operation_row *part, int64_t group,
                           int32_t clock);

/* Sets the clock's `set_out` if this is a part of MPI_Init, or of the set-up that stands in for it
 * where recording began later. */
void gw_clock_evidence_note_init(gw_clock_evidence *evidence, const gw_operation_row *part,
                                 int64_t group, gw_clock_input *clock);

/* Says that the group's ends need not coincide, as when a kernel carries it along with others. */
void gw_clock_evidence_part_ends(gw_clock_evidence *evidence, int64_t group);

/* Leaves in `meetings` and `parties` the groups that span clocks and agree. A guessed one that
 * disagrees stays: it is a wrong match, and the fit must see those to refuse a run full of them. */
void gw_clock_evidence_finish(gw_clock_evidence *evidence, const gw_matcher *matcher);

void gw_clock_evidence_free(gw_clock_evidence *evidence);

#endif
