/* Finds communicators that are much slower than others of their shape (library, members and hosts)
 * at the same kind and size of collective, and the host that they have in common. */
#include "analysis/tables/folding.h"
#include "analysis/tables/traffic.h"
#include "base/rank_list.h"
#include "format/operation.h"

enum {
    FEWEST_SAMPLES = 6
};
static const double SLOW = 1.5;

typedef enum {
    NOT_COMPARED,
    USUAL,
    SLOWER
} standing;

typedef struct {
    const gw_traffic *traffic;
    standing *standings; /* for each communicator */
    gw_savings savings;
    const gw_traffic_class *top; /* the slow class with the most time to gain */
    int64_t top_usual, top_loss;
} search;

static const gw_communicator_result *row_of(const gw_traffic *traffic, int64_t communicator)
{
    return gw_result_row(traffic->study->results, GW_R_COMMUNICATORS, (size_t)communicator);
}

/* Its "ranks" are classes here. */
static void compare_classes(search *s, const gw_group *alike)
{
    const gw_traffic_class *classes = s->traffic->classes.items;
    gw_numbers medians = {0};
    GW_EACH (index, &alike->ranks)
        gw_push(&medians, classes[*index].median_transfer);
    gw_sort_numbers(medians.items, medians.count);
    /* The lower median, since a bad host can slow half of them. */
    int64_t usual = medians.count > 1 ? medians.items[(medians.count - 1) / 2] : GW_NULL;
    free(medians.items);

    GW_EACH (index, &alike->ranks) {
        const gw_traffic_class *class = &classes[*index];
        double slowdown = gw_ratio(class->median_transfer, usual);
        standing *now = &s->standings[class->communicator];
        if (slowdown < SLOW && *now == NOT_COMPARED)
            *now = USUAL;
        if (!(slowdown >= SLOW))
            continue;
        *now = SLOWER;
        GW_EACH (part, &class->parts)
            gw_savings_note(&s->savings, *part, 1 / slowdown);
        int64_t loss = (class->median_transfer - usual) * class->count;
        if (!s->top || loss > s->top_loss) {
            s->top = class;
            s->top_usual = usual;
            s->top_loss = loss;
        }
    }
}

/* The one host that is in every slow communicator and no usual one that spans hosts, or NULL. */
static const char *common_host(const search *s, size_t *slow_count)
{
    const gw_input *input = &s->traffic->study->input;
    gw_folding hosts = {0};
    for (size_t id = 0; id < input->communicators.count; id++) {
        const gw_communicator_result *row = row_of(s->traffic, (int64_t)id);
        bool slow = s->standings[id] == SLOWER,
             clears = s->standings[id] == USUAL && row->hosts > 1;
        *slow_count += slow;
        int64_t first, last;
        for (const char *list = row->ranks ? row->ranks : "";
             (slow || clears) && gw_rank_list_next(&list, &first, &last);) {
            for (int64_t number = first; number <= last; number++) {
                int32_t rank = gw_input_find_rank(input, number);
                if (rank != GW_NONE)
                    gw_folding_add(&hosts, input->ranks.items[rank].host, 0,
                                   slow ? (int64_t)id : GW_NULL)
                        ->sum += clears;
            }
        }
    }
    const char *found = NULL;
    size_t candidates = 0;
    GW_EACH (host, &hosts.groups) {
        if (host->ranks.count == *slow_count && host->sum == 0) {
            found = gw_input_text(input, host->key);
            candidates++;
        }
    }
    gw_folding_free(&hosts);
    return candidates == 1 ? found : NULL;
}

static void report(search *s)
{
    gw_study *study = s->traffic->study;
    size_t slow = 0;
    const char *host = common_host(s, &slow);
    char *operation = gw_study_operation(study, s->top->parts.items[0]);
    char *name = gw_short_name(host ? host : "", 40);
    gw_draft evidence;
    gw_draft_open(&evidence);
    fprintf(evidence.out, "%s takes %s, and %s on communicators of the same shape.", operation,
            gw_show_duration(s->top->median_transfer).text, gw_show_duration(s->top_usual).text);
    if (slow > 1)
        fprintf(evidence.out, " %zu communicators are slow.", slow);
    if (host)
        fprintf(evidence.out, " Host %s is in every slow one, and in none of the others.", name);
    gw_study_add_finding(
        study, "slow_communicator", gw_savings_replay(&s->savings), gw_draft_close(&evidence),
        host ? gw_format("Check the network cards and links of %s, or run without it.", name)
             : gw_copy_text("Compare the transports that NCCL_DEBUG=INFO shows for it and for a "
                            "quick one."),
        gw_traffic_worst(s->traffic, s->top));
    free(name);
    free(operation);
}

void gw_find_slow_communicators(const gw_traffic *traffic)
{
    gw_folding shapes = {0};
    GW_EACH (class, &traffic->classes) {
        if (class->communicator == GW_NONE || gw_operation_is_message(class->kind) ||
            class->samples < FEWEST_SAMPLES || class->rounded)
            continue;
        const gw_communicator_result *row = row_of(traffic, class->communicator);
        uint64_t shape = gw_hash_mix(gw_hash_mix((uint64_t)row->size, (uint64_t)row->hosts),
                                     class->kind * 2U + class->library);
        gw_folding_add(&shapes, (int64_t)shape, class->size, class - traffic->classes.items);
    }

    search s = {.traffic = traffic,
                .standings =
                    gw_allocate(traffic->study->input.communicators.count, sizeof(standing)),
                .savings = {.traffic = traffic}};
    GW_EACH (alike, &shapes.groups)
        compare_classes(&s, alike);
    if (s.top)
        report(&s);
    free(s.standings);
    gw_folding_free(&shapes);
}
