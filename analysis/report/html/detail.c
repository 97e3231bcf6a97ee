/* The timeline's events, as flat lists of numbers that page/events.js reads. -1 is "unknown". */
#include <inttypes.h>

#include "analysis/report/events.h"
#include "analysis/report/html/html.h"
#include "analysis/report/json.h"
#include "analysis/report/phrase.h"
#include "analysis/report/reach.h"

enum {
    USUAL_EVENT_BYTES = 32,
    LABEL_WIDTH = 60,
    /* Among many ranks each gets only a few events, so the culprits and the ranks that the moments
     * name are featured: they share this fraction of the events. */
    FEATURED_SHARE = 5,
};

typedef struct {
    const gw_input *input;
    const gw_results *results;
    gw_reach around, around_featured;
    gw_map featured; /* by number */
    int64_t widest;  /* the reach within which the waits are known */
    gw_map waits;    /* rows of that table, by wait_key() */
} survey;

/* One try at writing the events within a reach. */
typedef struct {
    const survey *survey;
    int64_t reach, featured_reach, kept;
    FILE *out;
    gw_map name_numbers;
    gw_numbers names;
} attempt;

typedef struct {
    gw_map track_numbers;
    GW_VEC(char *) tracks;
    gw_numbers events, operations;
    int64_t count, last_start;
} rank_detail;

static bool is_featured(const survey *s, size_t rank)
{
    return gw_map_get(&s->featured, (uint64_t)gw_input_number(s->input, rank)) != GW_NULL;
}

static uint64_t wait_key(bool mpi, int64_t interval)
{
    return (uint64_t)interval * 2 + mpi;
}

/* As page/events.js lists them. */
static int64_t type_of(const gw_event *event)
{
    enum {
        RANGE,
        MPI,
        CALL,
        SYNC,
        KERNEL,
        NCCL,
        COPY,
        OPEN
    };
    switch (event->kind) {
    case GW_RANGES:
        return RANGE;
    case GW_MPI_CALLS:
        return MPI;
    case GW_CUDA_CALLS:
        return ((const gw_cuda_call_row *)event->row)->kind == GW_CALL_SYNC ? SYNC : CALL;
    case GW_KERNELS:
        return ((const gw_kernel_row *)event->row)->kind == GW_KERNEL_NCCL ? NCCL : KERNEL;
    case GW_COPIES:
        return COPY;
    default:
        return OPEN;
    }
}

/* A kernel's blocks, a copy's bytes, or the calls of a polling loop. */
static int64_t amount_of(const gw_event *event)
{
    const gw_kernel_row *kernel = (const gw_kernel_row *)event->row;
    if (event->kind == GW_KERNELS && kernel->grid_x != GW_NULL)
        return (int64_t)((uint64_t)kernel->grid_x * (uint64_t)gw_known_or(kernel->grid_y, 1) *
                         (uint64_t)gw_known_or(kernel->grid_z, 1));
    if (event->kind == GW_COPIES)
        return ((const gw_copy_row *)event->row)->bytes;
    return event->kind == GW_MPI_CALLS ? ((const gw_mpi_call_row *)event->row)->calls : GW_NULL;
}

static void add_numbers(gw_numbers *list, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gw_push(list, gw_known_or(values[i], -1));
}

static void add_operation(const survey *s, rank_detail *r, const gw_carried *part)
{
    int64_t row = gw_map_get(&s->waits, wait_key(part->library == GW_LIBRARY_MPI, part->interval));
    gw_wait_result wait = {.wait_ns = s->input->aligned && part->match != GW_NULL ? 0 : GW_NULL,
                           .blocker = GW_NULL};
    if (row != GW_NULL)
        wait = *(gw_wait_result *)gw_result_row(s->results, GW_R_WAITS, (size_t)row);
    int64_t fields[] = {r->count,           part->match,  part->kind,  part->size,
                        part->communicator, wait.wait_ns, wait.blocker};
    add_numbers(&r->operations, fields, GW_COUNT_OF(fields));
}

static void add_event(attempt *a, rank_detail *r, const gw_event *event)
{
    size_t track = gw_map_number(&r->track_numbers, gw_event_track_key(event));
    if (track == r->tracks.count)
        gw_push(&r->tracks, gw_event_track_name(event));
    size_t name = gw_map_number(&a->name_numbers, (uint64_t)event->name);
    if (name == a->names.count)
        gw_push(&a->names, event->name);
    int64_t fields[] = {(int64_t)track,
                        type_of(event),
                        (int64_t)name,
                        event->start - r->last_start,
                        event->end - event->start,
                        amount_of(event),
                        event->on_gpu && event->issued != GW_NULL ? event->start - event->issued
                                                                  : GW_NULL};
    add_numbers(&r->events, fields, GW_COUNT_OF(fields));
    for (size_t i = 0; i < event->operation_count; i++)
        add_operation(a->survey, r, &event->operations[i]);
    r->last_start = event->start;
    r->count++;
}

/* Also frees them. */
static void print_numbers(FILE *out, const char *key, gw_numbers *numbers)
{
    fprintf(out, "\"%s\":[", key);
    for (size_t i = 0; i < numbers->count; i++)
        fprintf(out, "%s%" PRId64, i ? "," : "", numbers->items[i]);
    fputs("],", out);
    free(numbers->items);
}

static gw_status print_rank(attempt *a, size_t rank)
{
    const gw_input *input = a->survey->input;
    bool featured = is_featured(a->survey, rank);
    int64_t reach = featured ? a->featured_reach : a->reach;
    rank_detail r = {.last_start = input->start};
    gw_events events;
    gw_events_open(&events, input, rank, true);
    for (const gw_event *event; (event = gw_events_next(&events));)
        if (gw_reach_needed(&a->survey->around, event->start, event->end) <= reach)
            add_event(a, &r, event);
    a->kept += r.count;

    fprintf(a->out, "\n\"%" PRId64 "\":{\"featured\":%s,", gw_input_number(input, rank),
            featured ? "true" : "false");
    print_numbers(a->out, "events", &r.events);
    print_numbers(a->out, "operations", &r.operations);
    fputs("\"tracks\":[", a->out);
    for (size_t i = 0; i < r.tracks.count; i++) {
        fprintf(a->out, "%s\"%s\"", i ? "," : "", r.tracks.items[i]);
        free(r.tracks.items[i]);
    }
    fputs("]}", a->out);
    free(r.tracks.items);
    gw_map_free(&r.track_numbers);
    return gw_events_close(&events);
}

static void print_names(const attempt *a)
{
    fputs(",\n\"names\":[", a->out);
    GW_EACH (number, &a->names) {
        const char *text = gw_input_text(a->survey->input, *number),
                   *name = text ? text : "unnamed";
        char *label = gw_short_name(name, LABEL_WIDTH);
        fputs(number == a->names.items ? "[" : ",\n[", a->out);
        gw_json_print_string(a->out, label);
        fputc(',', a->out);
        gw_json_print_string(a->out, name);
        fputc(']', a->out);
        free(label);
    }
    fputs("],\n\"kinds\":[", a->out);
    for (size_t kind = 0; kind < gw_operation_kind_enum.count; kind++)
        fprintf(a->out, "%s\"%s\"", kind ? "," : "", gw_operation_kind_enum.names[kind]);
    fputc(']', a->out);
}

static void print_windows(const attempt *a, const char *key, int64_t reach)
{
    const gw_numbers *instants = &a->survey->around.instants;
    fprintf(a->out, ",\"%s\":[", key);
    for (size_t i = 0; i < instants->count && a->reach >= 0; i++) {
        gw_stretch window = gw_reach_window(instants->items[i] - a->survey->input->start, reach);
        fprintf(a->out, "%s[%" PRId64 ",%" PRId64 "]", i ? "," : "", window.start, window.end);
    }
    fputc(']', a->out);
}

static gw_status print_within(attempt *a)
{
    const gw_input *input = a->survey->input;
    gw_status status = GW_OK;
    fputs("{\"ranks\":{", a->out);
    for (size_t rank = 0, printed = 0; rank < input->ranks.count && status == GW_OK; rank++) {
        if (a->reach < 0 || !gw_input_shows(input, rank))
            continue;
        fputs(printed++ ? "," : "", a->out);
        status = print_rank(a, rank);
    }
    fputc('}', a->out);
    print_names(a);
    print_windows(a, "windows", a->reach);
    print_windows(a, "featuredWindows", a->featured_reach);
    fprintf(a->out, ",\"kept\":%" PRId64 ",\"total\":%" PRId64 "}", a->kept,
            a->survey->around.total);
    gw_map_free(&a->name_numbers);
    free(a->names.items);
    return status;
}

static void read_results(survey *s)
{
    for (size_t row = 0; row < gw_result_count(s->results, GW_R_MOMENTS); row++) {
        const gw_moment_result *moment = gw_result_row(s->results, GW_R_MOMENTS, row);
        gw_push(&s->around.instants, gw_known_or(moment->focus, s->input->start));
        gw_push(&s->around_featured.instants, s->around.instants.items[row]);
        gw_map_set(&s->featured, (uint64_t)moment->waiting_rank, true);
        s->widest = gw_min(GW_REACH_ALL, gw_known_or(moment->reach_ns, GW_REACH_ALL));
    }
    for (size_t row = 0; row < gw_result_count(s->results, GW_R_WAITS); row++) {
        const gw_wait_result *wait = gw_result_row(s->results, GW_R_WAITS, row);
        gw_map_set(&s->waits, wait_key(wait->mpi == 1, wait->interval), (int64_t)row);
    }
    for (size_t row = 0; row < gw_result_count(s->results, GW_R_CULPRITS); row++) {
        const gw_culprit_result *culprit = gw_result_row(s->results, GW_R_CULPRITS, row);
        gw_map_set(&s->featured, (uint64_t)culprit->rank, true);
    }
}

static gw_status count_events(survey *s)
{
    gw_status status = GW_OK;
    for (size_t rank = 0; rank < s->input->ranks.count && status == GW_OK; rank++) {
        if (!gw_input_shows(s->input, rank))
            continue;
        gw_events events;
        gw_events_open(&events, s->input, rank, false);
        bool featured = is_featured(s, rank);
        for (const gw_event *event; (event = gw_events_next(&events));) {
            gw_reach_count(&s->around, event->start, event->end);
            if (featured)
                gw_reach_count(&s->around_featured, event->start, event->end);
        }
        status = gw_events_close(&events);
    }
    return status;
}

static attempt plan(const survey *s, int64_t budget, FILE *out)
{
    int64_t share = budget / FEATURED_SHARE;
    int64_t reach = gw_min(s->widest, gw_reach_within(&s->around, budget - share));
    int64_t featured_reach = gw_min(s->widest, gw_reach_within(&s->around_featured, share));
    return (attempt){s, reach, gw_max(reach, featured_reach), .out = out};
}

/* Long names and fused operations make events larger than usual; it then tries again with fewer. */
gw_status gw_html_print_detail(FILE *out, const gw_input *input, const gw_results *results,
                               int64_t most_bytes)
{
    survey s = {.input = input, .results = results, .widest = -1};
    read_results(&s);
    gw_status status = count_events(&s);
    int64_t budget = most_bytes / USUAL_EVENT_BYTES;
    for (bool fits = false; status == GW_OK && !fits;) {
        gw_draft draft;
        gw_draft_open(&draft);
        attempt a = plan(&s, budget, draft.out);
        status = print_within(&a);
        char *text = gw_draft_close(&draft);
        fits = (int64_t)draft.size <= most_bytes || a.reach < 0;
        fputs(fits ? text : "", out);
        free(text);
        budget = gw_scale(a.kept, 0.9 * gw_ratio(most_bytes, (int64_t)draft.size)) - 1;
    }
    gw_map_free(&s.waits);
    gw_map_free(&s.featured);
    free(s.around.instants.items);
    free(s.around_featured.instants.items);
    return status;
}
