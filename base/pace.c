#include "base/pace.h"

#include "base/number.h"
#include "base/select.h"
#include "base/units.h"

#define SHORTEST_SPAN (500 * GW_MILLISECOND)

enum {
    RECENT = 4,      /* spans that must all be off; one pause spoils two at most */
    FEWEST_PAST = 5, /* spans that show a spread */
    TAIL = 10,       /* one in so many, at either end, lies outside the spread */
};

/* As for a straggler, less is not worth anybody's attention. */
static const double least_change = 1.05;
/* So much needs no margin, which a past that was still warming up would make wide. */
static const double gross_change = 1.5;

typedef struct {
    int64_t low, median, high;
} spread;

static int64_t span_of(size_t scale)
{
    return SHORTEST_SPAN << scale;
}

/* Of `count` spans, the newest of which is followed by `skipped` others. */
static spread spread_of(const gw_pace_scale *scale, size_t skipped, size_t count)
{
    int64_t rates[GW_PACE_SPANS];
    for (size_t i = 0; i < count; i++)
        rates[i] = scale->rates[(scale->spans - 1 - skipped - i) % GW_PACE_SPANS];
    int64_t low = gw_select(rates, count, count / TAIL);
    int64_t high = gw_select(rates, count, count - 1 - count / TAIL);
    return (spread){low, gw_select(rates, count, count / 2), high};
}

static size_t kept_spans(const gw_pace_scale *scale)
{
    return scale->spans < GW_PACE_SPANS ? scale->spans : GW_PACE_SPANS;
}

static bool is_even(spread rates)
{
    return rates.low > 0 && rates.high - rates.low <= rates.median / 2;
}

static bool differ(int64_t rate, int64_t other, double factor)
{
    return (double)gw_max(rate, other) >= factor * (double)gw_min(rate, other);
}

/* The recent spans lie outside the past's spread by half its width, or by more if few spans have
 * shown it. */
static bool has_changed(spread past, size_t past_spans, spread recent)
{
    if (past.low == 0 || recent.low == 0)
        return false;
    int64_t width = past.high - past.low;
    int64_t margin = differ(recent.median, past.median, gross_change)
                         ? 0
                         : gw_max(width / 2, width * FEWEST_PAST / (int64_t)past_spans);
    if (recent.high < past.median)
        return recent.high < past.low - margin && differ(recent.high, past.median, least_change);
    return recent.low > past.high + margin && differ(recent.low, past.median, least_change);
}

/* The past begins anew at each change, or longer spans would come upon the same one later. */
static bool judge(gw_pace *pace, size_t index, gw_pace_change *change)
{
    const gw_pace_scale *scale = &pace->scales[index];
    size_t since_change = (size_t)((pace->elapsed - pace->past_begins) / span_of(index));
    size_t count = kept_spans(scale) < since_change ? kept_spans(scale) : since_change;
    if (count < FEWEST_PAST + RECENT)
        return false;
    spread past = spread_of(scale, RECENT, count - RECENT), recent = spread_of(scale, 0, RECENT);
    if (!has_changed(past, count - RECENT, recent))
        return false;
    *change =
        (gw_pace_change){(double)past.median / (double)recent.median, RECENT * span_of(index)};
    pace->past_begins = pace->elapsed - change->lasted;
    return true;
}

static size_t latest_spans(const gw_pace_scale *scale)
{
    return kept_spans(scale) < TAIL ? kept_spans(scale) : TAIL;
}

/* GW_PACE_SCALES if there is none. */
static size_t first_even_scale(const gw_pace *pace)
{
    size_t index = 0;
    for (; index < GW_PACE_SCALES; index++) {
        size_t count = latest_spans(&pace->scales[index]);
        if (count >= FEWEST_PAST && is_even(spread_of(&pace->scales[index], 0, count)))
            break;
    }
    return index;
}

/* The stops of start-up would widen the past's spread, and hide a change that follows soon. */
static void forget_start_up(gw_pace *pace)
{
    size_t index = first_even_scale(pace);
    if (index == GW_PACE_SCALES)
        return;
    size_t count = latest_spans(&pace->scales[index]);
    int64_t even_for = (int64_t)(count - count / TAIL) * span_of(index);
    pace->past_begins = gw_max(pace->past_begins, pace->elapsed - even_for);
    pace->has_settled = true;
}

bool gw_pace_add(gw_pace *pace, int64_t elapsed, int64_t count, gw_pace_change *change)
{
    bool changed = false;
    pace->elapsed += elapsed;
    for (size_t i = 0; i < GW_PACE_SCALES; i++) {
        gw_pace_scale *scale = &pace->scales[i];
        scale->elapsed += elapsed;
        scale->count += count;
        if (scale->elapsed < span_of(i))
            continue;
        scale->rates[scale->spans++ % GW_PACE_SPANS] =
            (int64_t)((double)scale->count * 1e3 * GW_SECOND / (double)scale->elapsed);
        scale->elapsed = scale->count = 0;
        changed = changed || judge(pace, i, change);
    }
    if (!pace->has_settled)
        forget_start_up(pace);
    return changed;
}

int64_t gw_pace_even_span(const gw_pace *pace)
{
    size_t index = first_even_scale(pace);
    return index < GW_PACE_SCALES ? span_of(index) : GW_NULL;
}
