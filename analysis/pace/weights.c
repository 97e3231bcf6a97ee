/* Windows are no fair sample of a run: they open at its start, and when something is wrong. So each
 * period's time is shared among those of its windows that ran at its pace. */
#include "analysis/pace/pace.h"
#include "analysis/policy.h"
#include "base/search.h"

typedef struct {
    size_t period;
    int64_t inside; /* its time in that */
    bool is_inside; /* it holds neither the start nor a change of pace */
    bool is_mixed;  /* it holds a change of pace */
    double pace;    /* its own, or its period's if that is slower */
    bool is_fair;
} placing;

/* Of one period. */
typedef struct {
    double quickest[2]; /* the pace of its quickest window, by `is_inside`; or 0 */
    int64_t fair_time;  /* of its fair windows */
    gw_span progress;   /* in those */
    int64_t rest;       /* the time that they stand for */
} account;

static placing place(const gw_window *window, bool is_first, const gw_pace_history *history)
{
    const gw_period *periods = history->periods.items;
    int64_t length = gw_length(window->time), middle = window->time.start + length / 2;
    size_t at = GW_SKIP_WHILE(i, 0, history->periods.count - 1, periods[i].time.end <= middle);
    /* After the last period, the job ends or stands still. */
    int64_t end = at + 1 == history->periods.count ? INT64_MAX : periods[at].time.end;
    int64_t inside =
        gw_min(window->time.end, end) - gw_max(window->time.start, periods[at].time.start);
    int64_t since_start = gw_min(length, window->time.end - periods->time.start);
    bool is_mixed = gw_ratio(inside, since_start) < gw_policy.nearly_always;
    return (placing){at, gw_max(0, inside),
                     .is_inside = !is_first && gw_ratio(inside, length) >= gw_policy.nearly_always,
                     is_mixed, .pace = fmax(periods[at].pace, gw_span_pace(window->progress))};
}

static bool are_alike(const placing *a, const placing *b)
{
    return a->period == b->period && gw_paces_are_alike(a->pace, b->pace);
}

/* Recording has cost more than is usual only if the next window or the last agrees. */
static bool can_be_fair(const placing *places, size_t count, size_t i, double limit)
{
    return !places[i].is_mixed &&
           (places[i].pace <= limit || (i > 0 && are_alike(&places[i - 1], &places[i])) ||
            (i + 1 < count && are_alike(&places[i], &places[i + 1])));
}

/* Recording costs all windows the same, so one that is slower than another has met with more. */
static void choose_fair(const gw_windows *windows, const gw_period *periods, double cost,
                        placing *places, account *accounts)
{
    for (size_t i = 0; i < windows->count; i++) {
        placing *it = &places[i];
        double *quickest = &accounts[it->period].quickest[it->is_inside];
        it->is_fair = can_be_fair(places, windows->count, i, cost * periods[it->period].pace);
        *quickest = it->is_fair && (*quickest == 0 || it->pace < *quickest) ? it->pace : *quickest;
    }
    for (size_t i = 0; i < windows->count; i++) {
        const gw_window *window = &windows->items[i];
        account *of = &accounts[places[i].period];
        places[i].is_fair &= (places[i].is_inside || of->quickest[true] == 0) &&
                             gw_paces_are_alike(places[i].pace, of->quickest[places[i].is_inside]);
        if (places[i].is_fair) {
            of->fair_time += gw_length(window->time);
            gw_span_join(&of->progress, window->progress);
        } else {
            of->rest -= places[i].inside;
        }
    }
}

/* Of the periods with fair windows and nearly this pace, the nearest in time; or NULL. */
static account *find_stand_in(const gw_pace_history *history, account *accounts, size_t period)
{
    const gw_period *periods = history->periods.items;
    for (size_t distance = 0; distance < history->periods.count; distance++) {
        const size_t sides[] = {period - distance, period + distance};
        for (const size_t *at = sides; at < sides + GW_COUNT_OF(sides); at++)
            if (*at < history->periods.count && accounts[*at].fair_time &&
                gw_paces_are_alike(periods[*at].pace, periods[period].pace))
                return &accounts[*at];
    }
    return NULL;
}

/* Where a period was much slower than its windows, they have missed what took the rest. */
static void share_periods(const gw_pace_history *history, account *accounts)
{
    for (size_t i = 0; i < history->periods.count; i++) {
        const gw_period *period = &history->periods.items[i];
        account *by = find_stand_in(history, accounts, i);
        if (!by)
            continue;
        double seen = gw_span_pace(by->progress) / period->pace;
        by->rest +=
            gw_scale(gw_length(period->time), seen * gw_policy.overhead_matters < 1 ? seen : 1);
    }
}

gw_window_groups gw_weigh_windows(const gw_windows *windows, const gw_pace_history *history,
                                  double cost)
{
    gw_window_groups groups = {0};
    if (history->periods.count == 0)
        return groups;
    placing *places = gw_allocate(windows->count, sizeof *places);
    account *accounts = gw_allocate(history->periods.count, sizeof *accounts);
    for (size_t i = 0; i < windows->count; i++)
        places[i] = place(&windows->items[i], i == 0, history);
    choose_fair(windows, history->periods.items, cost, places, accounts);
    share_periods(history, accounts);
    for (size_t i = 0; i < windows->count; i++) {
        gw_stretch time = windows->items[i].time;
        const account *of = &accounts[places[i].period];
        if (i == 0 || places[i].period != places[i - 1].period ||
            places[i].is_fair != places[i - 1].is_fair)
            gw_push(&groups, {time, .is_fair = places[i].is_fair});
        gw_window_group *group = &groups.items[groups.count - 1];
        group->time.end = time.end;
        group->pace = gw_span_pace(windows->items[i].progress);
        group->stands_for += gw_scale(
            gw_length(time), group->is_fair ? fmax(1, gw_ratio(of->rest, of->fair_time)) : 1);
    }
    free(accounts);
    free(places);
    return groups;
}
