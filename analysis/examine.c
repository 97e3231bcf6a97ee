#include "analysis/examine.h"

#include "analysis/diagnose/where.h"
#include "analysis/load/chunks.h"
#include "analysis/load/paths.h"
#include "analysis/load/ports.h"
#include "analysis/load/settings.h"
#include "team/team.h"

static gw_traffic sort_shown_traffic(const gw_analysis *a)
{
    bool *shown = gw_allocate(a->model.ranks.count, sizeof *shown);
    for (size_t rank = 0; rank < a->model.ranks.count; rank++)
        shown[rank] = gw_input_shows(&a->input, rank);
    gw_traffic traffic = gw_sort_traffic(&a->model, &a->steps, shown);
    free(shown);
    return traffic;
}

static void carry_mendings(void *links, gw_parcel *parcel, int member)
{
    (void)member;
    gw_carry_vector(parcel, &((gw_links *)links)->mendings);
    gw_carry(parcel, &((gw_links *)links)->rank);
}

gw_status gw_examine_links(gw_subject *subject)
{
    gw_chunks chunks = {0};
    gw_status status = gw_team_leads() ? gw_load_chunks(&subject->input, &chunks) : GW_OK;
    if (status == GW_OK)
        subject->links = gw_compare_links(&chunks);
    gw_chunks_free(&chunks);
    gw_team_announce(carry_mendings, &subject->links);
    return gw_team_agree(status);
}

gw_status gw_examine(const gw_subject *subject, size_t segment, gw_analysis *a)
{
    const gw_segment_place *place = &subject->segments.all.items[segment];
    *a = (gw_analysis){.input = subject->input,
                       .links = &subject->links,
                       .history = subject->history,
                       .results = subject->results,
                       .part = gw_input_narrow(&subject->input, place->segment, place->read)};
    if (!gw_segment_is_whole(place->segment))
        a->part.around = (gw_stretch){
            gw_max(subject->segments.busy.start,
                   place->segment.owned.start - gw_policy.sample_reach),
            gw_min(subject->segments.busy.end, place->segment.owned.end + gw_policy.sample_reach)};
    gw_status status = gw_load_marks(&a->part, &subject->names, &a->marks);
    if (status == GW_OK)
        status = gw_load_model(&a->part, &subject->names, &a->marks, &a->model);
    if (status != GW_OK)
        return status;
    a->steps = gw_find_steps(&a->model, &a->marks);
    a->ledger = gw_make_ledger(&a->model, &a->steps, a->input.pauses);
    a->peers = gw_find_peers(&a->model, &a->steps, &a->ledger);
    a->traffic = gw_sort_traffic(&a->model, &a->steps, NULL);
    if (a->input.shown_ranks)
        a->shown_traffic = sort_shown_traffic(a);
    return GW_OK;
}

gw_evidence gw_evidence_of(const gw_analysis *a)
{
    return (gw_evidence){
        &a->model,         &a->steps,
        &a->ledger,        &a->peers,
        &a->traffic,       .profiler = {gw_load_profiles, &a->part},
        .links = a->links, .shown_traffic = a->input.shown_ranks ? &a->shown_traffic : &a->traffic};
}

gw_status gw_examine_causes(gw_analysis *a, const gw_suspects *suspects, const gw_trends *trends)
{
    gw_schedule schedule = gw_make_schedule(&a->model, &a->steps);
    gw_evidence e = gw_evidence_of(a);
    e.schedule = &schedule;
    e.suspects = suspects;
    e.trends = trends;
    gw_status status = gw_load_ports(&a->part, &a->steps.judged, &e.ports);
    if (status == GW_OK)
        status = gw_load_differences(&a->input, &e.differences);
    if (status == GW_OK)
        status = gw_diagnose(&e, &a->diagnosis);
    gw_differences_free(&e.differences);
    gw_ports_free(&e.ports);
    free(schedule.events.items);
    return status;
}

gw_status gw_examine_ending(const gw_analysis *a, const gw_summary *summary, gw_hang *hang)
{
    int64_t patience = 0, moment = 0;
    GW_EACH_SUM (segment, summary, segment) {
        patience = gw_max(patience, segment->sum.patience);
        moment = segment->sum.moment;
    }
    *hang = gw_begin_hang(&a->model, patience, moment);
    GW_EACH_SUM (progress, summary, progress)
        hang->ranks[progress->key.rank].progress = progress->best.time;
    /* A part of the run does not show how it ends. */
    bool whole = a->input.from <= a->input.start && a->input.to > a->input.end;
    if (whole && gw_load_last_moves(&a->input, hang) != GW_OK)
        return GW_FAILED;
    if (!whole || !gw_suspect_hang(&a->model, hang))
        return GW_OK;
    if (gw_load_standings(&a->input, hang) != GW_OK || gw_load_issued(&a->input, hang) != GW_OK ||
        gw_take_attendance(&a->input, hang) != GW_OK)
        return GW_FAILED;
    gw_follow_chains(hang);
    if (hang->kind != GW_HANG_NONE && gw_load_stacks(&a->input, hang) != GW_OK)
        return GW_FAILED;
    gw_locate_threads(&a->input.tree, hang);
    return GW_OK;
}

void gw_analysis_free(gw_analysis *a)
{
    gw_diagnosis_free(&a->diagnosis);
    gw_traffic_free(&a->shown_traffic);
    gw_traffic_free(&a->traffic);
    gw_peers_free(&a->peers);
    gw_ledger_free(&a->ledger);
    gw_steps_free(&a->steps);
    gw_model_free(&a->model);
    gw_marks_free(&a->marks);
    *a = (gw_analysis){0};
}
