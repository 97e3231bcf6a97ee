/* The gain of mending the slow links: each operation that crosses one takes what the sound ranks
 * need for their part of it. */
#include "analysis/diagnose/detectors.h"
#include "base/search.h"

static const gw_mending *mending_for(const gw_evidence *e, const gw_part *part)
{
    const gw_model *model = e->model;
    const gw_part *partner = gw_message_partner(model, part);
    int32_t own = GW_NONE, other = GW_NONE;
    if (partner) {
        own = model->intervals.items[part->interval].rank;
        other = model->intervals.items[partner->interval].rank;
    }
    bool receives = part->kind == GW_OP_RECV;
    int64_t key = gw_mending_key(part->communicator, receives ? GW_OP_SEND : part->kind,
                                 part->bytes, receives ? other : own, receives ? own : other);
    const gw_mending *all = e->links->mendings.items;
    size_t at = GW_SKIP_WHILE(i, 0, e->links->mendings.count, all[i].key < key);
    return at < e->links->mendings.count && all[at].key == key ? &all[at] : NULL;
}

void gw_detect_slow_links(const gw_evidence *e, gw_diagnosis *d)
{
    if (!e->links || e->links->mendings.count == 0)
        return;
    gw_finding finding = {.kind = GW_FOUND_SLOW_LINK};
    gw_savings savings = {0};
    double most = 0;
    GW_EACH (part, &e->model->parts) {
        const gw_interval *interval = &e->model->intervals.items[part->interval];
        const gw_mending *mending = mending_for(e, part);
        if (!mending || !interval->matched || interval->end < mending->during.start ||
            interval->start > mending->during.end)
            continue;
        double transfer = (double)gw_max(1, gw_interval_transfer(interval));
        /* A hiccup stays. */
        double mended = mending->mended * (double)part->bytes +
                        fmax(0, transfer - mending->slow * (double)part->bytes);
        gw_savings_note(e, &savings, part, mended / transfer);
        if (transfer - mended > most && gw_interval_is_judged(e->steps, interval)) {
            most = transfer - mended;
            finding.worst = interval;
            finding.operation = part;
        }
    }
    finding.gain = gw_savings_gain(e, d, &savings);
    if (finding.operation)
        gw_add_finding(d, finding);
}
