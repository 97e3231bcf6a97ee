#include "analysis/baseline/link_series.h"

#include "analysis/model/model.h"
#include "analysis/policy.h"

static double busy_per_byte(const gw_link_sample *one)
{
    return gw_ratio(one->passage->busy, one->passage->bytes);
}

double gw_alone_per_byte(const gw_link_sample *one)
{
    return gw_ratio(one->passage->alone, one->passage->bytes);
}

/* A chunk in a socket's buffer makes some of its way unseen. So a link is compared with the most
 * that the others may have taken. */
static double most_per_byte(const gw_passage *passage, int64_t time)
{
    return gw_ratio(time + passage->hidden, gw_max(1, passage->bytes - passage->buffered));
}

static double most_busy_per_byte(const gw_link_sample *one)
{
    return most_per_byte(one->passage, one->passage->busy);
}

static double most_alone_per_byte(const gw_link_sample *one)
{
    return most_per_byte(one->passage, one->passage->alone);
}

/* The operation's span is free of late ranks, and the passage's own of errors in the clocks. */
static double busy_share(const gw_link_sample *one)
{
    const gw_passage *passage = one->passage;
    int64_t own = passage->busy + passage->for_sender + passage->for_receiver;
    return gw_ratio(passage->busy, gw_max(1, gw_min(one->span, own)));
}

static int compare_paces(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double gw_pace_quantile(gw_paces *paces, double fraction)
{
    gw_sort(paces->items, paces->count, sizeof(double), compare_paces);
    double place = ((double)paces->count - 1) * fraction;
    double found =
        paces->count ? paces->items[(size_t)(fraction > 0.5 ? ceil(place) : floor(place))] : NAN;
    free(paces->items);
    *paces = (gw_paces){0};
    return found;
}

double gw_link_median(const gw_link_sample *first, const gw_link_sample *end,
                      double (*of)(const gw_link_sample *))
{
    gw_paces paces = {0};
    for (const gw_link_sample *one = first; one < end; one++)
        gw_push(&paces, of(one));
    return gw_pace_quantile(&paces, 0.5);
}

/* The lower median of the links, since a bad host can slow half of them. */
static double usual(const gw_link_class *class, double (*of)(const gw_link_sample *))
{
    gw_paces paces = {0};
    GW_EACH (each, class)
        gw_push(&paces, gw_link_median(each->first, each->end, of));
    return gw_pace_quantile(&paces, 0.5);
}

/* Finds the stretch in which slow samples lead the others by most, and returns that lead. */
static int64_t find_slow_stretch(gw_link_series *of)
{
    int64_t best = 0, lead = 0;
    for (gw_link_sample *one = of->first, *from = one; one < of->end; one++) {
        lead += one->slow ? 1 : -1;
        if (lead > best) {
            best = lead;
            of->slow_first = from;
            of->slow_end = one + 1;
        } else if (lead < 0) {
            lead = 0;
            from = one + 1;
        }
    }
    return best;
}

/* Noise lasts for many operations in a row. So a link that is not slow in most of the run must stay
 * slow for a long time, to which a pause between two samples adds nothing. */
static bool lasts(const gw_link_series *of)
{
    int64_t count = 0;
    gw_paces gaps = {0};
    for (const gw_link_sample *one = of->first; one < of->end; one++)
        count += one->slow;
    for (const gw_link_sample *one = of->slow_first + 1; one < of->slow_end; one++)
        gw_push(&gaps, (double)(one->operation->arrival - one[-1].operation->arrival));
    double time = gw_pace_quantile(&gaps, 0.5) * (double)(of->slow_end - of->slow_first);
    return gw_ratio(count, of->end - of->first) >= gw_policy.mostly ||
           time >= (double)gw_policy.lasting_fault;
}

static bool is_of_gpus(const gw_link_class *class)
{
    return class->items->first->passage->receiver == GW_NONE;
}

/* A sample is slow if its link takes `factor` times as long as the others, with and without
 * allowance for a shared card. GPUs usually take next to no time, so theirs must also matter.
 * Returns the usual link's rate of such samples. */
static double mark_samples(gw_link_class *class, double factor)
{
    double busy = factor * usual(class, most_busy_per_byte);
    double alone = factor * usual(class, most_alone_per_byte);
    gw_paces rates = {0};
    GW_EACH (each, class) {
        int64_t count = 0;
        for (gw_link_sample *one = each->first; one < each->end; one++)
            count += one->slow = busy_per_byte(one) > busy && gw_alone_per_byte(one) > alone &&
                                 (!is_of_gpus(class) || busy_share(one) >= gw_policy.sets_the_pace);
        gw_push(&rates, gw_ratio(count + 1, each->end - each->first + 2));
    }
    return gw_pace_quantile(&rates, 0.5);
}

/* A series is slow if its slow samples lead by more than the usual rate of them could bring about
 * anywhere in the run. Returns the pace of the worst that the operations wait for, or 0. */
static double mark_series(gw_link_class *class, double factor, size_t tests)
{
    double rate = mark_samples(class, factor), worst = 0;
    int64_t sound = 0;
    GW_EACH (each, class) {
        int64_t lead = find_slow_stretch(each);
        double chance = (double)(each->end - each->first) * pow(rate / (1 - rate), (double)lead);
        each->slow = lead >= gw_policy.fewest_samples && lasts(each) &&
                     chance * (double)tests < gw_policy.false_alarm;
        sound += each->slow ? 0 : each->end - each->first;
        if (each->slow &&
            gw_link_median(each->slow_first, each->slow_end, busy_share) >= gw_policy.sets_the_pace)
            worst =
                fmax(worst, gw_link_median(each->slow_first, each->slow_end, gw_alone_per_byte));
    }
    return sound >= gw_policy.fewest_samples ? worst : 0;
}

double gw_find_slow_series(gw_link_class *class, size_t tests)
{
    double usual_alone = usual(class, gw_alone_per_byte), slowest = 0;
    double factor = is_of_gpus(class) ? gw_policy.slow_gpus : gw_policy.slow_transfer;
    double worst = mark_series(class, factor, 2 * tests);
    /* On a noisy network, a very slow link stands out only by a higher bar: half way to it. */
    GW_EACH (each, class)
        slowest = fmax(slowest, gw_link_median(each->first, each->end, gw_alone_per_byte));
    if (worst == 0 && usual_alone > 0 && sqrt(slowest / usual_alone) > factor)
        worst = mark_series(class, sqrt(slowest / usual_alone), 2 * tests);
    /* Such a link also keeps its ends busy, and so slows their other links a little. */
    GW_EACH (each, class)
        each->slow = each->slow && worst > 0 &&
                     gw_link_median(each->slow_first, each->slow_end, gw_alone_per_byte) >=
                         sqrt(worst * usual_alone);
    return usual_alone;
}
