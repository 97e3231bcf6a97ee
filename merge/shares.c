#include "merge/shares.h"

#include <math.h>

#include "merge/fetch.h"
#include "team/team.h"

static int view_of(const gw_merge_rank *rank)
{
    for (size_t i = 1; i < rank->trace_count; i++)
        if (rank->traces[i].view != rank->traces->view)
            return GW_LEADER_ONLY;
    return rank->traces->view;
}

static gw_status bring_to_leader(gw_merge_rank *rank, const char *scratch)
{
    gw_status status = GW_OK;
    for (gw_trace *trace = rank->traces; trace < rank->traces + rank->trace_count; trace++) {
        char *copy = NULL;
        if (trace->view != GW_LEADER && trace->view != GW_LEADER_ONLY &&
            gw_team_fetch(trace->holder, trace->path, scratch, &copy) != GW_OK)
            status = GW_FAILED;
        if (copy) {
            free(trace->path);
            trace->path = copy;
        }
    }
    return status;
}

static double work_of(const gw_merge_rank *rank)
{
    /* An operation is read twice, and is set aside in between. */
    return (double)(1 + gw_merge_rank_rows(rank) + 2 * rank->rows[GW_OPERATIONS]);
}

typedef struct {
    GW_VEC(int) members;
    size_t ranks;
    double work, assigned;
} view_share;

/* The leader also fits the clocks and writes the file, which is about this share of the work. */
static const double leaders_own = 0.125;

/* A rank goes to the member in whose part of the view's work its middle lies. */
static int next_member(view_share *view, double work)
{
    double members = (double)view->members.count;
    /* With few ranks, sparing it would give another member two. */
    bool is_spared = view->members.items[0] == GW_LEADER && view->ranks >= 4 * view->members.count;
    double spared = is_spared ? fmin(1, (members - 1) * leaders_own) : 0;
    size_t place = (size_t)((view->assigned + work / 2) / view->work * (members - spared) + spared);
    view->assigned += work;
    return view->members.items[place < view->members.count ? place : 0];
}

gw_status gw_shares_assign(gw_merge *merge, const char *scratch)
{
    view_share *views = gw_allocate((size_t)gw_team_size(), sizeof *views);
    for (int member = 0; member < gw_team_size(); member++)
        gw_push(&views[merge->views[member]].members, member);
    GW_EACH (rank, &merge->ranks)
        if (view_of(rank) != GW_LEADER_ONLY) {
            views[view_of(rank)].work += work_of(rank);
            views[view_of(rank)].ranks++;
        }

    gw_status status = GW_OK;
    GW_EACH (rank, &merge->ranks) {
        int view = view_of(rank);
        rank->member =
            view == GW_LEADER_ONLY ? GW_LEADER : next_member(&views[view], work_of(rank));
        if (view == GW_LEADER_ONLY && bring_to_leader(rank, scratch) != GW_OK)
            status = GW_FAILED;
    }
    for (int view = 0; view < gw_team_size(); view++)
        free(views[view].members.items);
    free(views);
    return gw_team_agree(status);
}

/* Moves on from the span before, or from {0}; false after the last. */
static bool next_span(gw_merge *merge, gw_rank_span *span)
{
    gw_merge_rank *first = span->items ? span->items + span->count : merge->ranks.items;
    size_t left = merge->ranks.count - (size_t)(first - merge->ranks.items);
    *span = (gw_rank_span){first, 0};
    while (span->count < left && first[span->count].member == first->member)
        span->count++;
    return span->count > 0;
}

static void carry_models(gw_merge *merge, gw_parcel *parcel)
{
    merge->models =
        gw_carry_array(parcel, merge->models, merge->clocks.count, sizeof *merge->models);
    for (gw_clock_model *model = merge->models; model < merge->models + merge->clocks.count;
         model++)
        model->knots =
            gw_carry_array(parcel, model->knots, model->knot_count, sizeof *model->knots);
}

static void carry_results(void *context, gw_parcel *parcel, int member)
{
    (void)member;
    gw_merge *merge = context;
    carry_models(merge, parcel);
    gw_carry_vector(parcel, &merge->communicators);
    for (size_t i = 0; parcel->arrived && i < merge->communicators.count; i++)
        gw_map_set(&merge->communicator_numbers,
                   (uint64_t)merge->communicators.items[i].row.identity, (int64_t)i);
}

static void carry_text_numbers(void *context, gw_parcel *parcel, int member)
{
    (void)member;
    GW_EACH (rank, (gw_rank_span *)context)
        for (gw_trace *trace = rank->traces; trace < rank->traces + rank->trace_count; trace++)
            gw_carry_bytes(parcel, trace->texts.items, trace->texts.count * sizeof(gw_trace_text));
}

void gw_shares_brief(gw_merge *merge)
{
    gw_team_announce(carry_results, merge);
    for (gw_rank_span span = {0}; next_span(merge, &span);)
        gw_team_hand(GW_LEADER, span.items->member, carry_text_numbers, &span);
}
