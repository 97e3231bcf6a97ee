/* The arrows between ranks in a Chrome trace. Each operation has one source: the sender, the root
 * that data flows from, or else the last rank to arrive. An arrow leads from the source's start to
 * the end of each part that ends later, since viewers drop arrows that point back in time. */
#ifndef GW_ANALYSIS_REPORT_CHROME_ARROWS_H
#define GW_ANALYSIS_REPORT_CHROME_ARROWS_H

#include "analysis/report/events.h"

typedef struct gw_fan gw_fan;

typedef struct {
    const gw_input *input;
    GW_VEC(gw_fan) fans;
    gw_map numbers; /* of those, by match */
    int64_t count;
} gw_arrows;

/* Free them also after a failure. */
gw_status gw_arrows_find(gw_arrows *arrows, const gw_input *input);
void gw_arrows_free(gw_arrows *arrows);

/* The numbers of the arrows that leave this part. They are below `count`. */
gw_row_range gw_arrows_from(const gw_arrows *arrows, const gw_carried *part);

/* The number of the arrow that ends at this part, or GW_NULL. To be asked once for each part. */
int64_t gw_arrow_to(gw_arrows *arrows, const gw_carried *part);

/* Where arrows end: inside the event, and not at the start of the next. */
static inline int64_t gw_arrow_tip(const gw_input *input, const gw_carried *part)
{
    return gw_max(part->start, gw_min(part->end, input->to) - 1);
}

#endif
