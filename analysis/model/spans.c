#include "analysis/model/spans.h"

enum {
    MOST_SPANS = 1 << 16 /* two or three seconds each, after a day */
};

static void append(gw_spans *spans, gw_span span)
{
    if (spans->count && spans->items[spans->count - 1].time < spans->shortest)
        gw_span_join(&spans->items[spans->count - 1], span);
    else
        gw_push(spans, span);
}

void gw_spans_add(gw_spans *spans, gw_span span)
{
    if (span.time <= 0 || span.count <= 0)
        return;
    append(spans, span);
    if (spans->count < MOST_SPANS)
        return;
    int64_t time = 0;
    GW_EACH (each, spans)
        time += each->time;
    spans->shortest = gw_max(2 * spans->shortest, time / (MOST_SPANS / 2) + 1);
    spans->count = 0;
    for (size_t i = 0; i < MOST_SPANS; i++)
        append(spans, spans->items[i]);
}
