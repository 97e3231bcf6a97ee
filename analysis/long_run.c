#include "analysis/long_run.h"

#include <malloc.h>

#include "analysis/history.h"
#include "analysis/summary/conclusion.h"
#include "analysis/summary/survey.h"
#include "base/parallel.h"
#include "team/team.h"

enum {
    LARGEST_IN_THE_HEAP = 32 << 20 /* all that glibc allows */
};

typedef struct {
    const gw_subject *subject;
    gw_numbers bins;
    gw_summary summary;
    gw_suspects suspects;
    gw_trends trends;
    gw_clusters clusters;
    gw_analysis held; /* the segment that was diagnosed last */
    gw_diagnosis whole;
    gw_hang hang;
} long_run;

static void carry_summary(void *summary, gw_parcel *parcel, int member)
{
    (void)member;
    gw_numbers words = parcel->arrived ? (gw_numbers){0} : gw_summary_pack(summary);
    gw_carry_vector(parcel, &words);
    if (parcel->arrived)
        gw_summary_add_packed(summary, words.items);
    else
        gw_summary_free(summary);
    free(words.items);
}

static gw_status add_up(gw_summary *summary, gw_status status)
{
    status = gw_team_agree(status);
    if (status == GW_OK)
        gw_team_reduce(carry_summary, summary);
    gw_summary_sort(summary);
    return status;
}

/* Segments that are surveyed side by side. */
typedef struct {
    const long_run *run;
    size_t first;
    gw_summary *summaries;
} batch;

static gw_status survey_segment(void *context, size_t index)
{
    const batch *b = context;
    gw_analysis a;
    gw_status status = gw_examine(b->run->subject, b->first + index, &a);
    gw_evidence e = gw_evidence_of(&a);
    if (status == GW_OK) {
        gw_survey(&b->summaries[index], &e, NULL, &b->run->bins);
        status = gw_survey_mpi_calls(&b->summaries[index], &a.part, &a.model);
    }
    gw_analysis_free(&a);
    return status;
}

static gw_status survey_segments(const long_run *run, size_t first, size_t number, gw_summary *sum)
{
    const gw_segments *segments = &run->subject->segments;
    size_t member = (size_t)gw_team_member(), members = (size_t)gw_team_size();
    size_t after = first + (member + 1) * number / members;
    size_t most = (size_t)gw_min((int64_t)segments->at_once, (int64_t)gw_parallel_cores());
    batch b = {run, first + member * number / members, gw_allocate(most, sizeof(gw_summary))};
    gw_status status = GW_OK;
    for (; b.first < after && status == GW_OK; b.first += most) {
        size_t count = after - b.first < most ? after - b.first : most;
        for (size_t i = 0; i < count; i++)
            b.summaries[i] = gw_summary_empty();
        status = gw_parallel_try(count, survey_segment, &b);
        for (size_t i = 0; i < count; i++)
            gw_summary_absorb(sum, &b.summaries[i]);
    }
    free(b.summaries);
    malloc_trim(0); /* what the other threads have kept */
    return add_up(sum, status);
}

/* Each group of windows is weighed by the time that it stands for. All are then scaled back to the
 * time that was judged, so that totals stay those of the windows. */
static gw_status survey_windows(long_run *run)
{
    const gw_segments *segments = &run->subject->segments;
    gw_history *history = run->subject->history;
    int64_t judged = 0;
    double steps = 0, step_time = 0;
    gw_status status = GW_OK;
    for (size_t first = 0, after = 0; first < segments->all.count && status == GW_OK;
         first = after) {
        size_t part = segments->all.items[first].part;
        while (after < segments->all.count && segments->all.items[after].part == part)
            after++;
        gw_summary sum = gw_summary_empty();
        status = survey_segments(run, first, after - first, &sum);
        gw_run_figures figures = gw_summary_figures(&sum);
        if (figures.judged_time > 0) {
            const gw_window_group *group = &history->groups.items[part];
            double weight = group->is_fair ? gw_ratio(group->stands_for, figures.judged_time) : 1;
            gw_summary_weigh(&sum, weight);
            history->represented += gw_scale(figures.judged_time, weight);
            judged += figures.judged_time;
            steps += weight * (double)figures.step_count;
            step_time += weight * (double)figures.step_time;
        }
        gw_summary_absorb(&run->summary, &sum);
    }
    if (history->represented > 0)
        gw_summary_weigh(&run->summary, gw_ratio(judged, history->represented));
    history->step_time = steps > 0 ? llrint(step_time / steps) : 0;
    gw_summary_sort(&run->summary);
    return status;
}

static void carry_choice(void *input, gw_parcel *parcel, int member)
{
    (void)member;
    gw_carry(parcel, &((gw_input *)input)->judges_all_replays);
}

static gw_status survey(long_run *run, gw_input *input)
{
    size_t count = run->subject->segments.all.count;
    if (run->subject->history->groups.count)
        return survey_windows(run);
    gw_status status = survey_segments(run, 0, count, &run->summary);
    if (status != GW_OK)
        return status;
    input->judges_all_replays =
        gw_traced_replays_mislead(gw_summary_figures(&run->summary).unjudged);
    gw_team_announce(carry_choice, input);
    if (!input->judges_all_replays)
        return GW_OK;
    gw_summary_free(&run->summary);
    return survey_segments(run, 0, count, &run->summary);
}

/* No gain is claimed for a time that no window stands for. */
static void choose_clusters(long_run *run)
{
    const gw_history *history = run->subject->history;
    if (history->groups.count)
        gw_suspect_slowed_ranks(history, gw_summary_figures(&run->summary).judged_time,
                                &run->suspects);
    run->clusters = gw_find_clusters(&run->summary, &run->suspects);
    double share = fmin(1, gw_ratio(history->represented, gw_history_time(&history->pace)));
    GW_EACH (cluster, &run->clusters)
        cluster->time = history->groups.count ? gw_scale(cluster->time, share) : cluster->time;
}

static void carry_plan(void *context, gw_parcel *parcel, int member)
{
    long_run *run = context;
    (void)member;
    for (size_t reading = 0; reading < GW_READINGS; reading++)
        gw_carry_vector(parcel, &run->suspects.readings[reading]);
    gw_carry_vector(parcel, &run->trends);
    gw_carry_vector(parcel, &run->clusters);
}

static gw_status plan_replays(long_run *run)
{
    gw_status status = GW_OK;
    if (gw_team_leads()) {
        run->suspects = gw_summary_suspects(&run->summary);
        run->trends = gw_summary_trends(&run->summary);
        status = gw_find_slowdowns(run->subject, &run->summary, NULL);
        choose_clusters(run);
        if (status == GW_OK && run->subject->input.step_at &&
            gw_summary_figures(&run->summary).step_count == 0)
            status = gw_refuse_step_at(&run->subject->input, 0);
    }
    gw_team_announce(carry_plan, run);
    return gw_team_agree(status);
}

static gw_status hold(long_run *run, size_t segment)
{
    gw_analysis *a = &run->held;
    if (a->model.segment.count && a->model.segment.index == segment)
        return GW_OK;
    gw_analysis_free(a);
    gw_status status = gw_examine(run->subject, segment, a);
    return status == GW_OK ? gw_examine_causes(a, &run->suspects, &run->trends) : status;
}

/* The leader ends with the longest cluster's, which mostly shows the verdict too. */
static gw_status replay(long_run *run)
{
    gw_status status = GW_OK;
    for (size_t i = run->clusters.count; i-- > 0 && status == GW_OK;) {
        const gw_cluster *cluster = &run->clusters.items[i];
        const gw_diagnosis *d = &run->held.diagnosis;
        if (i % (size_t)gw_team_size() != (size_t)gw_team_member())
            continue;
        status = hold(run, cluster->segment);
        if (status != GW_OK || !d->judged)
            continue;
        gw_evidence e = gw_evidence_of(&run->held);
        gw_survey_gains(&run->summary, &e, d, cluster);
        status =
            gw_survey_critical_path(&run->summary, &e, gw_ratio(cluster->time, d->judged_time));
    }
    return add_up(&run->summary, status);
}

static gw_status conclude(long_run *run)
{
    if (hold(run, run->clusters.count ? run->clusters.items->segment : 0) != GW_OK)
        return GW_FAILED;
    gw_evidence typical = gw_evidence_of(&run->held);
    gw_conclude(&run->summary, &run->suspects, &typical, &run->held.diagnosis,
                gw_analysed(&run->subject->input), &run->whole);
    gw_judge_history(run->subject->history, &run->whole);
    return gw_examine_ending(&run->held, &run->summary, &run->hang);
}

static gw_status tabulate(long_run *run, size_t segment, gw_status (*make)(const gw_analysis *))
{
    gw_analysis *a = &run->held;
    if (hold(run, segment) != GW_OK)
        return GW_FAILED;
    gw_adopt_conclusion(&run->summary, &run->whole, segment, &a->diagnosis);
    a->summary = &run->summary;
    a->bins = &run->bins;
    a->whole = &run->whole;
    a->hang = run->hang;
    return make(a);
}

static gw_status describe(long_run *run)
{
    size_t main = run->hang.kind != GW_HANG_NONE ? run->subject->segments.all.count - 1
                  : run->whole.lead              ? run->whole.lead->segment
                                                 : run->held.model.segment.index;
    gw_numbers others = {0};
    gw_push(&others, gw_summary_disagreement(&run->summary));
    GW_EACH (finding, &run->whole.findings)
        gw_push(&others, (int64_t)finding->segment);
    gw_sort_numbers(others.items, others.count);
    gw_status status = tabulate(run, main, gw_tabulate_segment);
    GW_EACH (other, &others)
        if (status == GW_OK && *other != GW_NONE && *other != (int64_t)main &&
            (other == others.items || other[-1] != *other))
            status = tabulate(run, (size_t)*other, gw_tabulate_segment);
    free(others.items);
    return status == GW_OK ? tabulate(run, main, gw_tabulate) : status;
}

gw_status gw_analyse_long_run(gw_subject *subject)
{
    long_run run = {subject,
                    gw_make_bins(gw_analysed(&subject->input), subject->segments.busy,
                                 subject->input.ranks.count, NULL),
                    .summary = gw_summary_empty()};
    /* Each segment takes over the memory of the one before, which the kernel need not clear anew.
     */
    mallopt(M_MMAP_THRESHOLD, LARGEST_IN_THE_HEAP);
    mallopt(M_TOP_PAD, 2 * LARGEST_IN_THE_HEAP);
    gw_status status = survey(&run, &subject->input);
    if (status == GW_OK)
        status = plan_replays(&run);
    if (status == GW_OK)
        status = replay(&run);
    if (status == GW_OK && gw_team_leads())
        status = conclude(&run);
    if (status == GW_OK && gw_team_leads())
        status = describe(&run);
    gw_hang_free(&run.hang);
    gw_diagnosis_free(&run.whole);
    gw_analysis_free(&run.held);
    free(run.clusters.items);
    free(run.trends.items);
    gw_suspects_free(&run.suspects);
    gw_summary_free(&run.summary);
    free(run.bins.items);
    return status;
}
