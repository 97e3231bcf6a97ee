/* The verdict's row, the culprits and the findings. */
#include <string.h>

#include "analysis/folding.h"
#include "analysis/report/tables/sentences.h"

#define NAME(constant, name) name,
const char *const gw_finding_names[] = {GW_FINDING_KINDS(NAME)};
const char *const gw_reason_names[] = {GW_REASONS(NAME)};

static void add_cause(const gw_analysis *a, const gw_cause *cause)
{
    static const char *const remedies[] = {
        [GW_REMOVE] = "remove", [GW_EITHER] = "either", [GW_SHARE] = "share"};
    *(gw_culprit_result *)gw_result_add(a->results, GW_R_CULPRITS) = (gw_culprit_result){
        .rank = gw_input_number(&a->input, (size_t)cause->rank),
        .speedup = cause->speedup,
        .late_steps = cause->late_steps,
        .cause = gw_cell_resource(cause->resource),
        .reason = gw_result_text(gw_reason_names[cause->reason]),
        .name = gw_cell_text(a, cause->name),
        .time_ns = cause->time,
        .peer_time_ns = cause->usual,
        .factor = cause->factor,
        .share = cause->share,
        .overall =
            cause->resource == GW_ON_HOST ? NAN : gw_ratio(cause->all_time, cause->all_usual),
        .throttled_by = gw_name_throttle_reasons(cause->throttle_reasons),
        .remedy = gw_copy_text(remedies[cause->remedy]),
        .where = gw_name_location(&cause->where, false),
        .gpu = gw_input_gpu_number(&a->input, (size_t)cause->rank),
    };
}

static void add_finding(const gw_analysis *a, const gw_finding *finding)
{
    const gw_task *task = gw_finding_task(&a->model, finding);
    char *evidence = gw_finding_evidence(a, finding);
    if (!gw_segment_is_whole(a->model.segment) && finding->kind != GW_FOUND_AFTER_STEPS) {
        char *when = gw_name_segment(a), *seen = gw_format("(As seen %s.)", when);
        gw_result_append(&evidence, " ", seen);
        free(seen);
        free(when);
    }
    *(gw_finding_result *)gw_result_add(a->results, GW_R_FINDINGS) = (gw_finding_result){
        .kind = gw_copy_text(gw_finding_names[finding->kind]),
        .gain_ns = finding->gain.time,
        .speedup = finding->gain.speedup,
        .speedup_low = finding->gain.low,
        .speedup_high = finding->gain.high,
        .evidence = evidence,
        .advice = gw_finding_advice(a, finding),
        .rank = task ? gw_input_number(&a->input, (size_t)task->rank) : GW_NULL,
        .at = task ? task->start : GW_NULL,
        .where = gw_name_location(gw_finding_location(finding), false),
    };
}

size_t gw_find_slow_hosts(const gw_analysis *a, const gw_numbers *culprits, char **names)
{
    gw_folding hosts = {0};
    for (size_t rank = 0; rank < a->model.ranks.count; rank++)
        gw_folding_add(&hosts, a->model.ranks.items[rank].host, 0, (int64_t)rank);
    GW_EACH (rank, culprits)
        gw_folding_add(&hosts, a->model.ranks.items[*rank].host, 0, GW_NULL)->sum++;
    size_t covered = 0;
    GW_EACH (host, &hosts.groups) {
        const char *name = gw_input_text(&a->input, host->key);
        if (name && hosts.groups.count > 1 && host->sum > 1 &&
            (size_t)host->sum == host->ranks.count) {
            gw_result_append(names, ",", name);
            covered += host->ranks.count;
        }
    }
    gw_folding_free(&hosts);
    return covered;
}

/* Returns whether whole hosts are all the culprits. */
static bool describe_straggler(const gw_analysis *a, gw_verdict_result *verdict)
{
    const gw_culprits *culprits = &a->diagnosis.culprits;
    verdict->ranks = gw_cell_ranks_in_order(a, &culprits->ranks);
    verdict->gpus = gw_cell_gpus(a, &culprits->ranks);
    verdict->speedup_if_removed = culprits->if_removed.speedup;
    verdict->speedup_if_shared = culprits->if_shared.speedup;
    if (culprits->causes.count)
        verdict->cause = gw_cell_resource(culprits->causes.items->resource);
    bool throughout =
        gw_segment_is_whole(a->model.segment) || a->diagnosis.lead->extent >= gw_policy.mostly;
    if (culprits->causes.count && gw_has_steps(a))
        verdict->pattern =
            gw_copy_text(culprits->are_occasional || !throughout ? "occasional" : "steady");
    return gw_find_slow_hosts(a, &culprits->ranks, &verdict->hosts) == culprits->ranks.count &&
           !culprits->are_stages;
}

static bool describe_lead(const gw_analysis *a, gw_verdict_result *verdict)
{
    const gw_diagnosis *d = &a->diagnosis;
    verdict->kind = gw_copy_text(gw_verdict_names[d->verdict]);
    if (d->verdict == GW_VERDICT_BALANCED)
        verdict->speedup = 1;
    /* The text of `balanced` quotes the largest finding. */
    const gw_finding *largest = d->findings.items;
    if (d->verdict == GW_VERDICT_BALANCED && d->findings.count && largest->where.only_here &&
        largest->gain.speedup >= gw_policy.balance_matters)
        gw_tabulate_where(a, &largest->where);
    if (!d->lead)
        return false;
    gw_tabulate_where(a, gw_finding_location(d->lead));
    verdict->speedup = d->lead->gain.speedup;
    verdict->speedup_low = d->lead->gain.low;
    verdict->speedup_high = d->lead->gain.high;
    if (d->lead->kind == GW_FOUND_SLOW_LINK)
        gw_describe_slow_links(a, verdict);
    if (d->verdict == GW_VERDICT_ROTATING) {
        verdict->cause = gw_cell_resource(d->lead->rotating.resource);
        verdict->pattern = gw_copy_text("rotating");
        verdict->speedup_if_removed = d->lead->rotating.if_removed.speedup;
        verdict->speedup_if_shared = d->lead->rotating.if_shared.speedup;
    }
    return d->verdict == GW_VERDICT_STRAGGLER && describe_straggler(a, verdict);
}

/* A verdict has its finding, and a straggler its row among the culprits. */
static void list_slowdown(const gw_analysis *a, const gw_verdict_result *verdict, bool is_straggler)
{
    const gw_slowdown *lead = a->history->lead;
    gw_finding_result *finding = gw_result_add(a->results, GW_R_FINDINGS);
    finding->kind = gw_copy_text(verdict->kind);
    finding->gain_ns = gw_scale(a->whole->judged_time, 1 - 1 / verdict->speedup);
    finding->speedup = verdict->speedup;
    finding->evidence = gw_copy_text(gw_slowdown_row(a, lead)->text);
    for (char *line = finding->evidence; (line = strchr(line, '\n'));)
        *line = ' ';
    finding->advice = gw_slowdown_advice(a, lead);
    finding->where = gw_name_location(&lead->cause.where, false);
    gw_table_sort_down(&a->results->tables[GW_R_FINDINGS], GW_COLUMN(gw_finding_result, gain_ns));
    if (!is_straggler)
        return;
    gw_culprit_result *culprit = gw_result_add(a->results, GW_R_CULPRITS);
    culprit->rank = gw_input_number(&a->input, (size_t)lead->cause.rank);
    culprit->gpu = gw_input_gpu_number(&a->input, (size_t)lead->cause.rank);
    culprit->speedup = lead->ranks.count == 1 ? verdict->speedup : NAN;
    culprit->cause = gw_result_text(verdict->cause);
    culprit->reason = gw_result_text(gw_reason_names[lead->cause.reason]);
    culprit->name = gw_cell_text(a, lead->cause.name);
    culprit->where = gw_name_location(&lead->cause.where, false);
}

/* Ranks that slowed are stragglers by their own past, also where no replay has shown it. */
static void describe_slowdown(const gw_analysis *a, gw_verdict_result *verdict)
{
    const gw_slowdown *lead = a->history->lead;
    verdict->speedup = gw_slowdown_gain(a->history, lead);
    bool is_straggler = lead->ranks.count && a->whole->verdict != GW_VERDICT_STRAGGLER &&
                        verdict->speedup >= gw_policy.balance_matters;
    verdict->kind =
        gw_copy_text(gw_verdict_names[is_straggler ? GW_VERDICT_STRAGGLER : GW_VERDICT_SLOWDOWN]);
    verdict->speedup_if_removed = is_straggler ? verdict->speedup : NAN;
    verdict->ranks = gw_cell_ranks_in_order(a, &lead->ranks);
    verdict->gpus = gw_cell_gpus(a, &lead->ranks);
    verdict->cause = gw_result_text(gw_slowdown_row(a, lead)->cause);
    gw_find_slow_hosts(a, &lead->ranks, &verdict->hosts);
    gw_tabulate_where(a, &lead->cause.where);
    list_slowdown(a, verdict, is_straggler);
}

/* What the steps before it showed stays in the findings. */
static void describe_hang(const gw_analysis *a, gw_verdict_result *verdict)
{
    static const char *const patterns[] = {[GW_HANG_ABSENT] = "absent",
                                           [GW_HANG_MISMATCH] = "mismatch",
                                           [GW_HANG_DEADLOCK] = "deadlock",
                                           [GW_HANG_STALLED] = "stalled"};
    verdict->kind =
        gw_copy_text(gw_verdict_names[gw_hangs(a) ? GW_VERDICT_HANG : GW_VERDICT_UNKNOWN]);
    verdict->ranks = gw_hangs(a) ? gw_cell_ranks(a, &a->hang.culprits) : NULL;
    verdict->gpus = gw_hangs(a) ? gw_cell_gpus(a, &a->hang.culprits) : NULL;
    verdict->pattern = gw_result_text(patterns[a->hang.kind]);
    if (gw_hangs(a))
        gw_tabulate_where(a, gw_hang_location(&a->hang));
}

gw_status gw_tabulate_findings(const gw_analysis *a)
{
    GW_EACH (finding, &a->diagnosis.findings) {
        add_finding(a, finding);
        if (finding->kind == GW_FOUND_STRAGGLER)
            GW_EACH (cause, &finding->late.culprits->causes)
                add_cause(a, cause);
    }
    gw_table_sort_down(&a->results->tables[GW_R_FINDINGS], GW_COLUMN(gw_finding_result, gain_ns));
    return GW_OK;
}

gw_status gw_tabulate_verdict(const gw_analysis *a)
{
    gw_verdict_result *verdict = gw_result_row(a->results, GW_R_VERDICT, 0);
    bool whole_hosts = false;
    if (a->hang.kind != GW_HANG_NONE)
        describe_hang(a, verdict);
    else if (a->history->lead)
        describe_slowdown(a, verdict);
    else
        whole_hosts = describe_lead(a, verdict);
    verdict->text = gw_verdict_text(a, whole_hosts ? verdict->hosts : NULL);
    return GW_OK;
}
