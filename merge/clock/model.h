/* What the clock fit takes, and the model of a clock that it gives. */
#ifndef GW_MERGE_CLOCK_MODEL_H
#define GW_MERGE_CLOCK_MODEL_H

#include "format/schema.h"

/* One rank's part in a matched operation, in its own clock's stamps. For a party that is only a
 * sink, `start` is best the time at which it began to wait. */
typedef struct {
    int64_t start, end;
    int32_t clock;
    bool source; /* its start is certain to precede every sink's end */
    bool sink;
} gw_clock_party;

/* A matched operation. Where ends coincide but no party is a source or a sink (NCCL's uneven
 * all-to-all), the order is only presumed: it stands in for scarce evidence, and never bounds. */
typedef struct {
    size_t first, count; /* in `parties` */
    bool ends_together;  /* a blocking collective of all with all, whose ends nearly coincide */
    gw_library library;
    bool mismatched; /* its parts differ in kind or size: it counts as outvoted, and nothing else */
} gw_clock_meeting;

typedef struct {
    int64_t first, last; /* its earliest and latest stamp */
    int64_t to_wall;     /* added to a stamp, gives that host's wall clock; or GW_NULL */
    int64_t set_out;     /* when it left MPI_Init, as all do at about the same time; or 0 */
    bool imported;       /* its stamps may already be aligned */
} gw_clock_input;

/* Clock 0 is the reference. */
typedef struct {
    const gw_clock_input *clocks;
    size_t clock_count;
    const gw_clock_meeting *meetings;
    size_t meeting_count;
    const gw_clock_party *parties;
    bool paired_by_order; /* no meeting rests on a count from the start or on a step's number */
} gw_clock_problem;

typedef struct {
    gw_clock_row summary;     /* all but its name */
    gw_clock_knot_row *knots; /* at least one, in order */
    size_t knot_count;
    bool may_be_slip; /* a wrong pairing may have shifted it, so its bounds include no shift */
} gw_clock_model;

void gw_clock_models_free(gw_clock_model *models, size_t count);

/* A stamp on the aligned clock; a later stamp never comes out earlier. GW_NULL stays. */
int64_t gw_clock_align(const gw_clock_model *model, int64_t raw);

/* The stamps between two knots, or outside them all, for aligning many that lie close together. */
typedef struct {
    int64_t first, end;
    int64_t raw, offset;
    double length, change;
} gw_clock_piece;

gw_clock_piece gw_clock_piece_at(const gw_clock_model *model, int64_t raw);

static inline int64_t gw_clock_piece_align(const gw_clock_piece *piece, int64_t raw)
{
    if (piece->change == 0)
        return raw + piece->offset;
    return raw + piece->offset +
           (int64_t)((double)(raw - piece->raw) / piece->length * piece->change);
}

#endif
