/* What the recorder and the merge noted, and what is amiss in how the ranks were set up. */
#include <string.h>

#include "analysis/folding.h"
#include "analysis/report/tables/tables.h"
#include "base/rank_list.h"

/* Takes over the text. `ranks` may be empty. */
static void warn(const gw_analysis *a, const gw_numbers *ranks, char *text)
{
    gw_warning_result *row = gw_result_add(a->results, GW_R_WARNINGS);
    row->text = text;
    if (ranks->count == 0)
        return;
    char *folded = gw_fold_ranks(ranks->items, ranks->count), *shown = gw_short_ranks(folded, 40);
    row->text = gw_format("%s %s: %s", ranks->count == 1 ? "Rank" : "Ranks", shown, text);
    free(shown);
    free(folded);
    free(text);
}

static gw_status add_notes(const gw_analysis *a)
{
    gw_run *run = a->input.run;
    gw_folding folding = {0};
    gw_cursor *cursor = gw_cursor_open(run, GW_NOTES, gw_run_rows(run, GW_NOTES), GW_ALL_COLUMNS);
    for (const gw_note_row *note; (note = gw_cursor_next(cursor));) {
        if (!gw_run_text(run, note->text))
            continue;
        gw_group *group = gw_folding_add(&folding, note->text, note->kind, note->rank);
        group->sum = group->sum == GW_NULL || note->count < 0 ? GW_NULL : group->sum + note->count;
    }
    GW_EACH (group, &folding.groups) {
        const char *text = gw_run_text(run, group->key);
        if (strcmp(text, GW_DETACHED_NOTE) == 0)
            continue;
        if (group->sum > 0)
            warn(a, &group->ranks, gw_format("%s (count: %" PRId64 ")", text, group->sum));
        else if (group->detail == GW_NOTE_LOSS)
            warn(a, &group->ranks, gw_format("%s (count: unknown)", text));
        else
            warn(a, &group->ranks, gw_copy_text(text));
    }
    gw_folding_free(&folding);
    return gw_cursor_close(cursor);
}

static gw_status add_replays(const gw_analysis *a)
{
    gw_run *run = a->input.run;
    gw_folding folding = {0};
    gw_cursor *cursor =
        gw_cursor_open(run, GW_REPLAYS, gw_run_rows(run, GW_REPLAYS), GW_ALL_COLUMNS);
    for (const gw_replay_row *replay; (replay = gw_cursor_next(cursor));)
        if (replay->passes != 0 && gw_input_includes(&a->input, replay->start, replay->end))
            gw_folding_add(&folding, 0, 0, replay->rank)->sum += replay->end - replay->start;
    GW_EACH (group, &folding.groups)
        warn(a, &group->ranks,
             gw_format("--metrics held the program up for %s in all; the verdict leaves those "
                       "steps out, but totals of idle time and wait include them",
                       gw_show_duration(group->sum).text));
    gw_folding_free(&folding);
    return gw_cursor_close(cursor);
}

static bool is_far(const gw_input *input, const gw_device_row *device)
{
    if ((uint64_t)device->process >= input->processes.count || device->numa_node < 0)
        return false;
    const char *near = gw_input_text(input, input->processes.items[device->process].numa_nodes);
    return near && *near && !gw_rank_list_has(near, device->numa_node);
}

static void add_placement(const gw_analysis *a)
{
    const gw_input *input = &a->input;
    gw_folding gpus = {0}, faults = {0};
    gw_map gpus_in_use = {0};
    GW_EACH (device, &input->devices) {
        int32_t rank = gw_input_find_rank(input, device->rank);
        if (rank == GW_NONE || device->uuid == GW_NULL)
            continue;
        int64_t host = input->ranks.items[rank].host;
        size_t known = gpus.groups.count;
        gw_folding_add(&gpus, host, device->uuid, device->rank)->sum = device->host_gpus;
        if (gpus.groups.count > known)
            gw_add_to_sum(&gpus_in_use, (uint64_t)host, 1);
        if (is_far(input, device))
            gw_folding_add(&faults, 0, 0, device->rank);
    }
    GW_EACH (far, &faults.groups)
        warn(
            a, &far->ranks,
            gw_copy_text("bound to cores on another NUMA node than their GPU's, which slows copies "
                         "and launches; try --devices nearest"));

    gw_numbers crowded = {0};
    GW_EACH (gpu, &gpus.groups)
        if (gpu->ranks.count > 1 && gw_map_get(&gpus_in_use, (uint64_t)gpu->key) < gpu->sum)
            GW_EACH (rank, &gpu->ranks)
                gw_push(&crowded, *rank);
    gw_sort_numbers(crowded.items, crowded.count);
    if (crowded.count)
        warn(a, &crowded,
             gw_copy_text("share a GPU while another on their host is idle; try --devices auto"));
    free(crowded.items);
    gw_map_free(&gpus_in_use);
    gw_folding_free(&gpus);
    gw_folding_free(&faults);
}

/* These name a host's own parts, and are meant to differ. */
static bool differs_by_design(const char *name)
{
    return strstr(name, "HOSTID") || strstr(name, "_FILE") || strstr(name, "_HCA") ||
           strstr(name, "_IFNAME");
}

static void add_differing_settings(const gw_analysis *a)
{
    const char *last = "";
    for (size_t i = 0; i < gw_result_count(a->results, GW_R_SETTINGS); i++) {
        const gw_setting_result *row = gw_result_row(a->results, GW_R_SETTINGS, i);
        if (!row->differs || !row->name || strncmp(row->name, "NCCL_", 5) != 0 ||
            differs_by_design(row->name) || strcmp(row->name, last) == 0)
            continue;
        last = row->name;
        char *ranks = gw_short_ranks(row->ranks, 40);
        warn(a, &(gw_numbers){0},
             gw_format("%s differs between ranks: it is '%s' only on %s", row->name,
                       row->value ? row->value : "", ranks));
        free(ranks);
    }
}

/* As in "ranks 0-1,3 call Broadcast (8 B, ranks 0-3) with root 2". To be freed. */
static char *describe_side(const gw_analysis *a, size_t match, const gw_part *side)
{
    const gw_model *model = &a->model;
    gw_numbers ranks = {0};
    for (size_t i = 0; i < gw_match_size(model, match); i++) {
        const gw_part *part = &model->parts.items[gw_match_parts(model, match)[i]];
        if (!gw_parts_disagree(side, part))
            gw_push(&ranks, model->intervals.items[part->interval].rank);
    }
    char *list = gw_cell_ranks(a, &ranks), *shown = gw_short_ranks(list, 24);
    char *operation = gw_name_operation(a, side);
    gw_draft draft;
    gw_draft_open(&draft);
    fprintf(draft.out, ranks.count == 1 ? "rank %s calls %s" : "ranks %s call %s", shown,
            operation);
    if (side->root != GW_NONE)
        fprintf(draft.out, " with root %d", (int)side->root);
    free(operation);
    free(shown);
    free(list);
    free(ranks.items);
    return gw_draft_close(&draft);
}

/* Only the first is told: one skipped collective makes all later ones disagree. */
gw_status gw_tabulate_disagreement(const gw_analysis *a)
{
    const gw_model *model = &a->model;
    if (gw_summary_disagreement(a->summary) != (int64_t)model->segment.index)
        return GW_OK;
    size_t match = (size_t)gw_first_disagreement(model);
    char *one = describe_side(a, match, &model->parts.items[*gw_match_parts(model, match)]);
    char *other = describe_side(a, match, gw_match_dissenter(model, match));
    warn(a, &(gw_numbers){0}, gw_format("Ranks disagree on a collective: %s where %s", one, other));
    free(one);
    free(other);
    return GW_OK;
}

gw_status gw_tabulate_warnings(const gw_analysis *a)
{
    gw_status status = add_notes(a);
    if (status == GW_OK)
        status = add_replays(a);
    add_placement(a);
    add_differing_settings(a);
    return status;
}
