/* Reading a fitted model. */
#include <stdlib.h>

#include "base/search.h"
#include "merge/clock/model.h"

void gw_clock_models_free(gw_clock_model *models, size_t count)
{
    for (size_t i = 0; models && i < count; i++)
        free(models[i].knots);
    free(models);
}

gw_clock_piece gw_clock_piece_at(const gw_clock_model *model, int64_t raw)
{
    const gw_clock_knot_row *before = model->knots, *after = before + model->knot_count - 1;
    if (raw < before->raw)
        return (gw_clock_piece){INT64_MIN, before->raw, .offset = before->offset};
    if (raw >= after->raw)
        return (gw_clock_piece){after->raw, INT64_MAX, .offset = after->offset};
    after = before + GW_SKIP_WHILE(i, 1, model->knot_count - 1, before[i].raw <= raw);
    before = after - 1;
    return (gw_clock_piece){before->raw,
                            after->raw,
                            before->raw,
                            before->offset,
                            (double)(after->raw - before->raw),
                            (double)(after->offset - before->offset)};
}

int64_t gw_clock_align(const gw_clock_model *model, int64_t raw)
{
    gw_clock_piece piece = gw_clock_piece_at(model, raw);
    return raw == GW_NULL ? GW_NULL : gw_clock_piece_align(&piece, raw);
}
