/* Reading a fitted model. */
#include <stdlib.h>

#include "merge/clock/fit.h"

void gw_clock_models_free(gw_clock_model *models, size_t count)
{
    for (size_t i = 0; models && i < count; i++)
        free(models[i].knots);
    free(models);
}

int64_t gw_clock_align(const gw_clock_model *model, int64_t raw)
{
    if (raw == GW_NULL)
        return GW_NULL;
    const gw_clock_knot_row *before = model->knots, *after = before + model->knot_count - 1;
    if (raw <= before->raw)
        return raw + before->offset;
    if (raw >= after->raw)
        return raw + after->offset;
    while (after - before > 1) {
        const gw_clock_knot_row *middle = before + (after - before) / 2;
        if (middle->raw <= raw)
            before = middle;
        else
            after = middle;
    }
    double share = (double)(raw - before->raw) / (double)(after->raw - before->raw);
    return raw + before->offset + (int64_t)(share * (double)(after->offset - before->offset));
}
