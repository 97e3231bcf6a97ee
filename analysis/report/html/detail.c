/* Chooses the timeline's events: those nearest to the worst moments, as far as the page has room.
 * Time and memory grow with what is chosen, and not with the run. */
#include <inttypes.h>

#include "analysis/report/html/html.h"
#include "analysis/report/html/nearby.h"
#include "analysis/report/html/rank_detail.h"
#include "analysis/report/json.h"
#include "analysis/report/phrase.h"
#include "base/rank_list.h"

enum {
    USUAL_EVENT_BYTES = 32,
    LABEL_WIDTH = 60,
    /* Among many ranks each gets only a moment, so the culprits and the ranks that the moments name
     * are featured: they may take this fraction of the events. */
    FEATURED_SHARE = 2,
    FEATURED_CULPRITS = 8,
};

/* The featured ranks, or the others. */
typedef struct {
    gw_nearby nearby;
    int64_t ranks, events;
    gw_stretches windows;
} rank_group;

typedef struct {
    gw_detail detail;
    gw_map featured; /* by number */
    rank_group others, first;
} survey;

static rank_group *group_of(survey *s, size_t rank)
{
    int64_t number = gw_input_number(s->detail.input, rank);
    return gw_map_get(&s->featured, (uint64_t)number) != GW_NULL ? &s->first : &s->others;
}

static void print_names(FILE *out, const gw_detail *d)
{
    fputs(",\n\"names\":[", out);
    GW_EACH (number, &d->names) {
        const char *text = gw_input_text(d->input, *number), *name = text ? text : "unnamed";
        char *label = gw_short_name(name, LABEL_WIDTH);
        fputs(number == d->names.items ? "[" : ",\n[", out);
        gw_json_print_string(out, label);
        fputc(',', out);
        gw_json_print_string(out, name);
        fputc(']', out);
        free(label);
    }
    fputs("],\n\"kinds\":[", out);
    for (size_t kind = 0; kind < gw_operation_kind_enum.count; kind++)
        fprintf(out, "%s\"%s\"", kind ? "," : "", gw_operation_kind_enum.names[kind]);
    fputc(']', out);
}

static void print_windows(FILE *out, const char *key, const gw_stretches *windows, int64_t start)
{
    fprintf(out, ",\"%s\":[", key);
    GW_EACH (window, windows)
        fprintf(out, "%s[%" PRId64 ",%" PRId64 "]", window == windows->items ? "" : ",",
                window->start - start, window->end - start);
    fputc(']', out);
}

static gw_status print_chosen(FILE *out, survey *s, bool all)
{
    gw_detail *d = &s->detail;
    gw_status status = GW_OK;
    d->kept = 0;
    fputs("{\"ranks\":{", out);
    for (size_t rank = 0, printed = 0; rank < d->input->ranks.count && status == GW_OK; rank++) {
        const rank_group *group = group_of(s, rank);
        if (group->windows.count == 0 || !gw_input_shows(d->input, rank))
            continue;
        fprintf(out, "%s\n\"%" PRId64 "\":{\"featured\":%s,", printed++ ? "," : "",
                gw_input_number(d->input, rank), group == &s->first ? "true" : "false");
        status = gw_print_rank_detail(out, d, rank, &group->windows);
        fputc('}', out);
    }
    fputc('}', out);
    print_names(out, d);
    print_windows(out, "windows", &s->others.windows, d->input->start);
    print_windows(out, "featuredWindows", &s->first.windows, d->input->start);
    fprintf(out, ",\"kept\":%" PRId64 ",\"total\":%" PRId64 "}", d->kept,
            all ? d->kept : gw_max(d->kept + 1, s->first.events + s->others.events));
    gw_map_free(&d->name_numbers);
    free(d->names.items);
    d->name_numbers = (gw_map){0};
    d->names = (gw_numbers){0};
    return status;
}

static void read_results(survey *s)
{
    const gw_results *results = s->detail.results;
    for (size_t row = 0; row < gw_result_count(results, GW_R_MOMENTS); row++) {
        const gw_moment_result *moment = gw_result_row(results, GW_R_MOMENTS, row);
        int64_t focus = gw_known_or(moment->focus, s->detail.input->start);
        gw_push(&s->others.nearby.around.instants, focus);
        gw_push(&s->first.nearby.around.instants, focus);
        gw_map_set(&s->featured, (uint64_t)moment->waiting_rank, true);
        s->detail.waits_reach =
            gw_min(s->detail.waits_reach, gw_known_or(moment->reach_ns, GW_REACH_ALL));
    }
    for (size_t row = 0; row < gw_result_count(results, GW_R_WAITS); row++) {
        const gw_wait_result *wait = gw_result_row(results, GW_R_WAITS, row);
        gw_map_set(&s->detail.waits, gw_wait_key(wait->mpi == 1, wait->interval), (int64_t)row);
    }
    for (size_t row = 0; row < gw_result_count(results, GW_R_RANKS); row++)
        s->detail.several_gpus |=
            ((gw_rank_result *)gw_result_row(results, GW_R_RANKS, row))->gpu != GW_NULL;
    const char *list = ((gw_verdict_result *)gw_result_row(results, GW_R_VERDICT, 0))->ranks;
    int64_t room = FEATURED_CULPRITS;
    for (int64_t first, last; list && gw_rank_list_next(&list, &first, &last);)
        for (; first <= last && room > 0; first++, room--)
            gw_map_set(&s->featured, (uint64_t)first, true);
}

static gw_status count_events(survey *s, int64_t budget)
{
    const gw_input *input = s->detail.input;
    int64_t *counts = gw_allocate(input->ranks.count, sizeof *counts);
    gw_status status = GW_OK;
    for (size_t rank = 0; rank < input->ranks.count && status == GW_OK; rank++) {
        if (gw_input_shows(input, rank))
            status = gw_count_events(input, rank, &counts[rank]);
        group_of(s, rank)->ranks += counts[rank] > 0;
        group_of(s, rank)->events += counts[rank];
    }
    for (size_t rank = 0; rank < input->ranks.count && status == GW_OK; rank++) {
        rank_group *group = group_of(s, rank);
        if (counts[rank] > 0)
            status =
                gw_nearby_add_rank(&group->nearby, input, rank,
                                   gw_max(budget / gw_max(1, group->ranks),
                                          gw_scale(budget, gw_ratio(counts[rank], group->events))) +
                                       1);
    }
    free(counts);
    return status;
}

static void set_windows(rank_group *group, int64_t reach)
{
    gw_numbers *instants = &group->nearby.around.instants;
    gw_sort_numbers(instants->items, instants->count);
    group->windows.count = 0;
    for (size_t i = 0; i < instants->count && reach >= 0; i++) {
        gw_stretch window = gw_reach_window(instants->items[i], reach);
        gw_stretches_add(&group->windows, window.start, window.end);
    }
}

/* Returns whether every event is chosen. */
static bool choose(survey *s, int64_t budget)
{
    rank_group *first = &s->first, *others = &s->others;
    int64_t share = gw_max(
        budget / FEATURED_SHARE,
        gw_scale(budget, (double)first->events / (double)(first->events + others->events + 1)));
    share = gw_min(first->events, gw_max(share, budget - others->events));
    int64_t first_reach = gw_nearby_reach(&first->nearby, share);
    int64_t reach = gw_min(first_reach, gw_nearby_reach(&others->nearby, budget - share));
    set_windows(first, budget < 0 ? -1 : first_reach);
    set_windows(others, budget < 0 ? -1 : reach);
    return budget >= 0 && reach == GW_REACH_ALL;
}

/* Long names and fused operations make events larger than usual; it then tries again with fewer. */
gw_status gw_html_print_detail(FILE *out, const gw_input *input, const gw_results *results,
                               int64_t most_bytes)
{
    survey s = {.detail = {input, results, &s.first.nearby.around, .waits_reach = GW_REACH_ALL},
                .others.nearby.limit = GW_REACH_ALL,
                .first.nearby.limit = GW_REACH_ALL};
    read_results(&s);
    int64_t budget = most_bytes / USUAL_EVENT_BYTES;
    gw_status status = count_events(&s, gw_max(0, budget));
    for (bool fits = false; status == GW_OK && !fits;) {
        gw_draft draft;
        gw_draft_open(&draft);
        status = print_chosen(draft.out, &s, choose(&s, budget));
        char *text = gw_draft_close(&draft);
        fits = (int64_t)draft.size <= most_bytes || budget < 0;
        fputs(fits ? text : "", out);
        free(text);
        budget = gw_scale(gw_min(budget, s.detail.kept),
                          0.9 * gw_ratio(most_bytes, (int64_t)draft.size)) -
                 1;
    }
    gw_map_free(&s.detail.waits);
    gw_map_free(&s.featured);
    free(s.others.nearby.around.instants.items);
    free(s.first.nearby.around.instants.items);
    free(s.others.windows.items);
    free(s.first.windows.items);
    return status;
}
