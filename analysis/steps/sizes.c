/* Checks steps against the sizes of the host's messages. Without call sites, one exchange looks
 * like the next. But their sizes come round again in each step, until the program shares its data
 * out anew, and unlike times they have no noise. */
#include "analysis/policy.h"
#include "analysis/steps/sequence.h"

enum {
    LONGEST_PERIOD = 256,
    SAMPLED_MESSAGES = 2048
};

/* How often, among some messages, a whole period of them is like the period before. */
static int64_t count_repeats(const gw_sizes *sizes, size_t first, size_t after, size_t period)
{
    const gw_item *items = sizes->sequence->items;
    int64_t repeats = 0;
    for (size_t i = first + period, in_a_row = 0; i < after; i++) {
        const gw_item *a = &items[sizes->messages.items[i - period]];
        const gw_item *b = &items[sizes->messages.items[i]];
        in_a_row = a->kind == b->kind && a->bytes == b->bytes ? in_a_row + 1 : 0;
        repeats += in_a_row == period;
        in_a_row = in_a_row == period ? 0 : in_a_row;
    }
    return repeats;
}

gw_sizes gw_study_sizes(const gw_sequence *sequence)
{
    gw_sizes sizes = {.sequence = sequence};
    GW_EACH (item, sequence)
        if (gw_item_is_host_message(item))
            gw_push(&sizes.messages, item - sequence->items);
    size_t sampled = (size_t)gw_min(SAMPLED_MESSAGES, (int64_t)sizes.messages.count);
    size_t first = (sizes.messages.count - sampled) / 2;
    int64_t best = gw_scale((int64_t)sampled, gw_policy.period_coverage);
    for (size_t period = 1; period <= LONGEST_PERIOD; period++) {
        int64_t covered = count_repeats(&sizes, first, first + sampled, period) * (int64_t)period;
        /* A multiple of the period fits about as well. */
        if (gw_scale(covered, gw_policy.nearly_always) > best) {
            best = covered;
            sizes.period = period;
        }
    }
    return sizes;
}

static size_t messages_until(const gw_sizes *sizes, int64_t cut)
{
    return gw_count_below(sizes->messages.items, sizes->messages.count, cut + 1);
}

static size_t messages_within(const gw_sizes *sizes, const gw_numbers *cuts)
{
    return messages_until(sizes, cuts->items[cuts->count - 1]) -
           messages_until(sizes, *cuts->items);
}

bool gw_cuts_split_periods(const gw_sizes *sizes, const gw_numbers *cuts)
{
    size_t within = messages_within(sizes, cuts);
    return within * 2 > sizes->messages.count &&
           gw_ratio((int64_t)within, (int64_t)((cuts->count - 1) * sizes->period)) <
               gw_policy.nearly_always;
}

int64_t gw_periods_between(const gw_sizes *sizes, const gw_numbers *cuts)
{
    if (sizes->period == 0)
        return 1;
    gw_numbers held = {0};
    for (size_t i = 1; i < cuts->count; i++)
        gw_push(&held, 1 + count_repeats(sizes, messages_until(sizes, cuts->items[i - 1]),
                                         messages_until(sizes, cuts->items[i]), sizes->period));
    int64_t usual = gw_median(held.items, held.count), off = 0;
    GW_EACH (periods, &held)
        off += llabs(*periods - usual);
    free(held.items);
    int64_t periods = usual * (int64_t)held.count;
    bool are_enough = periods * (int64_t)sizes->period >=
                      gw_scale((int64_t)messages_within(sizes, cuts), gw_policy.period_coverage);
    return are_enough && gw_ratio(off, periods) <= 1 - gw_policy.nearly_always ? usual : GW_NULL;
}
