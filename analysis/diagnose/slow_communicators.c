/* Communicators that are much slower than others of their shape (library, members and hosts) at the
 * same kind and size of collective, and the host that they have in common. */
#include "analysis/diagnose/detectors.h"
#include "analysis/folding.h"

typedef enum {
    NOT_COMPARED,
    USUAL,
    SLOWER
} pace;

typedef struct {
    const gw_evidence *e;
    pace *paces; /* for each communicator */
    gw_savings savings;
    gw_finding finding; /* about the slow class with the most time to gain */
    int64_t top_loss;
} search;

/* The group's "ranks" are classes here. */
static void compare_classes(search *s, const gw_group *alike)
{
    const gw_traffic_class *classes = s->e->traffic->classes.items;
    gw_numbers medians = {0};
    GW_EACH (index, &alike->ranks)
        gw_push(&medians, classes[*index].median_transfer);
    /* The lower median, since a bad host can slow half of them. */
    int64_t usual = medians.count > 1
                        ? gw_select(medians.items, medians.count, (medians.count - 1) / 2)
                        : GW_NULL;
    free(medians.items);

    GW_EACH (index, &alike->ranks) {
        const gw_traffic_class *class = &classes[*index];
        double slowdown = gw_ratio(class->median_transfer, usual);
        pace *now = &s->paces[class->communicator];
        if (slowdown < gw_policy.slow_transfer && *now == NOT_COMPARED)
            *now = USUAL;
        if (!(slowdown >= gw_policy.slow_transfer))
            continue;
        *now = SLOWER;
        GW_EACH (part, &class->parts)
            gw_savings_note(s->e, &s->savings, *part, 1 / slowdown);
        int64_t loss = (class->median_transfer - usual) * class->count;
        if (!s->finding.operation || loss > s->top_loss) {
            s->finding.operation = *class->parts.items;
            s->finding.worst = class->worst;
            s->finding.network.time = class->median_transfer;
            s->finding.network.usual = usual;
            s->top_loss = loss;
        }
    }
}

/* The one host that is in every slow communicator and in no usual one that spans hosts. */
static void find_common_host(search *s)
{
    const gw_model *model = s->e->model;
    gw_folding hosts = {0};
    for (size_t id = 0; id < model->communicator_count; id++) {
        bool slow = s->paces[id] == SLOWER;
        bool clears = s->paces[id] == USUAL && gw_count_hosts(model, &model->members[id]) > 1;
        s->finding.network.count += slow;
        GW_EACH (rank, &model->members[id])
            if (slow || clears)
                gw_folding_add(&hosts, model->ranks.items[*rank].host, 0,
                               slow ? (int64_t)id : GW_NULL)
                    ->sum += clears;
    }
    int64_t found = GW_NULL, candidates = 0;
    GW_EACH (host, &hosts.groups) {
        if ((int64_t)host->ranks.count == s->finding.network.count && host->sum == 0) {
            found = host->key;
            candidates++;
        }
    }
    s->finding.network.rank = GW_NONE;
    GW_EACH (rank, &model->ranks)
        if (candidates == 1 && hosts.groups.count > 1 && found != GW_NULL && rank->host == found)
            s->finding.network.rank = (int32_t)(rank - model->ranks.items);
    gw_folding_free(&hosts);
}

void gw_detect_slow_communicators(const gw_evidence *e, gw_diagnosis *d)
{
    const gw_model *model = e->model;
    gw_folding shapes = {0};
    GW_EACH (class, &e->traffic->classes) {
        if (class->communicator == GW_NONE || gw_operation_is_message(class->kind) ||
            !gw_class_is_network(class) || (int64_t) class->samples < gw_policy.fewest_samples ||
            class->rounded)
            continue;
        uint64_t shape = gw_hash_mix(
            gw_hash_mix((uint64_t)model->communicators[class->communicator].size,
                        (uint64_t)gw_count_hosts(model, &model->members[class->communicator])),
            class->kind * 2U + class->library);
        gw_folding_add(&shapes, (int64_t)shape, class->size, class - e->traffic->classes.items);
    }
    search s = {e, gw_allocate(model->communicator_count, sizeof(pace)),
                .finding.kind = GW_FOUND_SLOW_COMMUNICATOR};
    GW_EACH (alike, &shapes.groups)
        compare_classes(&s, alike);
    if (s.finding.operation) {
        find_common_host(&s);
        s.finding.gain = gw_savings_gain(e, d, &s.savings);
        gw_add_finding(d, s.finding);
    }
    free(s.paces);
    gw_folding_free(&shapes);
}
