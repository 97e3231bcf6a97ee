#include "analysis/hang/hang.h"

#include "format/operation.h"

#define LEAST_PATIENCE_NS INT64_C(1500000000)
/* "Far longer" is this many usual steps, and twice the longest. */
enum {
    STEPS_OF_PATIENCE = 5
};

/* Without steps, the gaps between a rank's operations stand in for them. */
static void list_paces(const gw_graph *graph, gw_numbers *paces)
{
    for (size_t i = 1; i < graph->steps.count && graph->step_source != GW_STEPS_NONE; i++)
        if (graph->steps.items[i].steady)
            gw_push(paces, graph->steps.items[i].end - graph->steps.items[i - 1].end);
    if (paces->count)
        return;
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        const gw_interval *before = NULL;
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank]) {
            if (!interval->complete || !gw_interval_is_traffic(graph, interval))
                continue;
            if (before)
                gw_push(paces, interval->end - before->end);
            before = interval;
        }
    }
}

/* Paces of `ignored_from` or longer are the hang itself, which an abort ended. */
static int64_t find_patience(const gw_graph *graph, int64_t ignored_from)
{
    gw_numbers paces = {0};
    list_paces(graph, &paces);
    gw_sort_numbers(paces.items, paces.count);
    size_t count = gw_count_below(paces.items, paces.count, ignored_from);
    int64_t patience = LEAST_PATIENCE_NS;
    if (count && paces.items)
        patience = gw_max(patience, gw_max(STEPS_OF_PATIENCE * gw_quantile(paces.items, count, 0.5),
                                           2 * paces.items[count - 1]));
    free(paces.items);
    return patience;
}

/* A kernel or call that ended although its partners had not all come, or disagreed with it. */
static bool was_aborted(const gw_graph *graph, const gw_interval *interval)
{
    const gw_part *part = gw_first_part(graph, interval);
    if (interval->end - interval->start < LEAST_PATIENCE_NS)
        return false;
    if (!interval->complete || part->match == GW_NONE)
        return true;
    if (part->left_early && gw_operation_order(part->kind, part->bytes) == GW_ORDER_ALL)
        return true;
    return gw_match_dissenter(graph, (size_t)part->match) != NULL;
}

/* The first aborted interval after which its rank completed next to nothing, or NULL. */
static const gw_interval *find_abort(const gw_graph *graph)
{
    enum {
        FLUSHED_NS = 1000000000
    };
    const gw_interval *first = NULL;
    for (const gw_lane *lane = graph->lanes; lane < graph->lanes + graph->rank_count; lane++) {
        int64_t last_ends[2] = {GW_NULL, GW_NULL}; /* of NCCL's and of MPI's */
        GW_EACH_INTERVAL (interval, graph, lane)
            last_ends[interval->library] = gw_max(last_ends[interval->library], interval->end);
        GW_EACH_INTERVAL (interval, graph, lane)
            if (interval->end + FLUSHED_NS >= last_ends[interval->library] &&
                was_aborted(graph, interval) && (!first || interval->end < first->end))
                first = interval;
    }
    return first;
}

static bool find_progress(gw_hang *hang, const gw_input *input, const gw_graph *graph)
{
    bool any_still = false;
    for (size_t rank = 0; rank < hang->rank_count; rank++) {
        const gw_process_row *process = gw_input_process(input, rank);
        gw_standing *standing = &hang->ranks[rank];
        standing->seen = gw_min(gw_known_or(process->last_seen, 0), hang->moment);
        standing->progress = gw_known_or(process->started, standing->seen);
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank])
            if (interval->end < hang->moment)
                standing->progress = gw_max(standing->progress, interval->end);
        any_still |= process->origin == GW_ORIGIN_GPUWRAP && gw_stands_still(hang, rank);
    }
    return any_still;
}

typedef struct {
    gw_hang *hang;
    const gw_input *input;
} search;

static gw_status examine_rank(void *context, size_t rank)
{
    const search *s = context;
    return gw_find_standing(s->hang, s->input, rank);
}

gw_status gw_find_hang(gw_hang *hang, const gw_input *input, const gw_graph *graph)
{
    const gw_interval *aborted = find_abort(graph);
    *hang = (gw_hang){
        .patience = find_patience(graph, aborted ? aborted->end - aborted->start : INT64_MAX),
        .moment = aborted ? aborted->end : INT64_MAX,
        .ranks = gw_allocate(graph->rank_count, sizeof *hang->ranks),
        .rank_count = graph->rank_count,
    };
    /* A part of the run does not show how it ends. */
    bool whole = input->from <= input->start && input->to > input->end;
    if (!whole || !input->aligned || !find_progress(hang, input, graph))
        return GW_OK;
    hang->examined = true;
    if (gw_input_each_rank(input, examine_rank, &(search){hang, input}) != GW_OK ||
        gw_take_attendance(hang, input) != GW_OK)
        return GW_FAILED;
    gw_follow_chains(hang);
    /* An operation that did end was no hang, unless a rank is shown to be at fault. */
    if (aborted && hang->culprits.count == 0)
        hang->kind = GW_HANG_NONE;
    return GW_OK;
}

void gw_hang_free(gw_hang *hang)
{
    for (size_t rank = 0; rank < hang->rank_count; rank++)
        free(hang->ranks[rank].stuck_in.items);
    GW_EACH (stuck, &hang->stuck) {
        free(stuck->waiting.items);
        free(stuck->entries.items);
        free(stuck->absent.items);
        free(stuck->dissenting.items);
    }
    free(hang->ranks);
    free(hang->stuck.items);
    free(hang->culprits.items);
}
