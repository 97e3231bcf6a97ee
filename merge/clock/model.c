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

int64_t gw_clock_align(const gw_clock_model *model, int64_t raw)
{
    if (raw == GW_NULL)
        return GW_NULL;
    const gw_clock_knot_row *before = model->knots, *after = before + model->knot_count - 1;
    if (raw <= before->raw)
        return raw + before->offset;
    if (raw >= after->raw)
        return raw + after->offset;
    after = before + GW_SKIP_WHILE(i, 1, model->knot_count - 1, before[i].raw <= raw);
    before = after - 1;
    double share = (double)(raw - before->raw) / (double)(after->raw - before->raw);
    return raw + before->offset + (int64_t)(share * (double)(after->offset - before->offset));
}
