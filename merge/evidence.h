/* Turns matched operations into what the clock fit takes. Pure: no files. */
#ifndef GW_MERGE_EVIDENCE_H
#define GW_MERGE_EVIDENCE_H

#include <pthread.h>

#include "merge/match.h"
#include "merge/sample.h"

typedef struct {
    const int32_t *clocks; /* of each process */
    size_t clock_count;
    bool folds;           /* the parties of one clock into one, where their ends coincide */
    pthread_mutex_t lock; /* for the rest */
    gw_meeting_sample sample;
    bool anchored; /* some part's key rests on more than its order in an imported window */
    /* MPI_Init, or the set-up that stands in for it where recording began later. */
    int64_t init_row;
    GW_VEC(gw_clock_party) init;
} gw_clock_evidence;

/* `clocks` must outlive it. `length` is about that of the run, and the same for the whole team. */
gw_clock_evidence gw_clock_evidence_start(const int32_t *clocks, size_t clock_count, size_t ranks,
                                          int64_t parts, int64_t length);

/* Gives a part its evidence, from the row that it describes. */
void gw_clock_evidence_describe(const gw_operation_row *row, gw_match_part *part);

/* Says that its group's ends need not coincide, as when a kernel carries it along with others. */
void gw_clock_evidence_part_ends(gw_match_part *part);

/* Adds the groups that span clocks and agree. A guessed one that disagrees is added too: it is a
 * wrong match, and the fit must see those to refuse a run full of them. For several threads. */
void gw_clock_evidence_add(gw_clock_evidence *evidence, const gw_matcher *matcher);

/* What arrives is added. */
void gw_clock_evidence_carry(gw_clock_evidence *evidence, gw_parcel *parcel);

/* Sets the clocks' `set_out`. The caller frees the problem's `meetings` and `parties`. */
gw_clock_problem gw_clock_evidence_pose(gw_clock_evidence *evidence, gw_clock_input *clocks);
void gw_clock_evidence_free(gw_clock_evidence *evidence);

#endif
