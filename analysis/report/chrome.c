/* All ranks as one trace in Chrome's Trace Event format, written rank by rank. A rank is a process,
 * and times count from the start of the run. */
#include <inttypes.h>
#include <string.h>

#include "analysis/report/chrome_arrows.h"
#include "analysis/report/chrome_tracks.h"
#include "analysis/report/gzip.h"
#include "analysis/report/json.h"
#include "analysis/report/report.h"
#include "format/operation.h"

/* Launches are remembered for this many CUDA calls, which is far more than a GPU queues. */
enum {
    RECENT_CALLS = 1 << 18
};

/* A place in the trace: a track of the rank in hand, and a time. */
typedef struct {
    int64_t track, time;
} place;

typedef struct {
    int64_t process, correlation;
    place at; /* its track is 0 in a free slot */
} launch;

typedef struct {
    FILE *out;
    gw_input input;
    gw_arrows arrows;
    launch *launches;
    int64_t records, launch_arrows;
    int64_t rank;        /* its number */
    int64_t first_track; /* viewers want ids that no other process or thread has */
} trace;

static void print_microseconds(FILE *out, const char *key, uint64_t nanoseconds)
{
    fprintf(out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, nanoseconds / 1000, nanoseconds % 1000);
}

static void begin_record(trace *t, char phase, int64_t track, const char *name)
{
    fprintf(t->out, "%s\n{\"ph\":\"%c\",\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",\"name\":",
            t->records++ ? "," : "", phase, t->rank, track);
    gw_json_print_string(t->out, name ? name : "unnamed");
}

static void begin_timed(trace *t, char phase, const char *category, const char *name, place at)
{
    begin_record(t, phase, at.track, name);
    fprintf(t->out, ",\"cat\":\"%s\"", category);
    print_microseconds(t->out, "ts", (uint64_t)gw_max(at.time, t->input.start) - t->input.start);
}

/* Names a track, or with track 0 the rank. */
static void print_label(trace *t, int64_t track, const char *name, int64_t order)
{
    begin_record(t, 'M', track, track ? "thread_name" : "process_name");
    fputs(",\"args\":{\"name\":", t->out);
    gw_json_print_string(t->out, name);
    fputs("}}", t->out);
    begin_record(t, 'M', track, track ? "thread_sort_index" : "process_sort_index");
    fprintf(t->out, ",\"args\":{\"sort_index\":%" PRId64 "}}", order);
}

static void print_arrow_end(trace *t, char phase, const char *category, int64_t id, place at)
{
    begin_timed(t, phase, category, category, at);
    fprintf(t->out, ",\"id\":%" PRId64 "%s}", id + 1, phase == 'f' ? ",\"bp\":\"e\"" : "");
}

/* The columns after the name, each followed by a comma. */
static void print_columns(const trace *t, const gw_event *event)
{
    const gw_schema *schema = &gw_schemas[event->kind];
    for (size_t i = GW_COLUMN(gw_range_row, name) + 1; event->row && i < schema->column_count;
         i++) {
        const gw_column *column = &schema->columns[i];
        int64_t value = event->row[i];
        if (value == GW_NULL || column->type == GW_TYPE_TIME)
            continue;
        const char *text = column->type == GW_TYPE_TEXT   ? gw_input_text(&t->input, value)
                           : column->type == GW_TYPE_ENUM ? gw_enum_name(column->values, value)
                                                          : NULL;
        fprintf(t->out, "\"%s\":", column->name);
        if (text)
            gw_json_print_string(t->out, text);
        else
            fprintf(t->out, "%" PRId64, value);
        fputc(',', t->out);
    }
}

static void print_known(FILE *out, const char *key, int64_t value)
{
    if (value != GW_NULL)
        fprintf(out, ",\"%s\":%" PRId64, key, value);
}

static void print_operations(FILE *out, const gw_event *event)
{
    for (size_t i = 0; i < event->operation_count; i++) {
        const gw_carried *part = &event->operations[i];
        fprintf(out, "%s{\"kind\":\"%s\"", i ? "," : "\"operations\":[",
                gw_enum_name(&gw_operation_kind_enum, part->kind));
        print_known(out, "bytes", part->size);
        print_known(out, "communicator", part->communicator);
        print_known(out, "match", part->match);
        fputs(i + 1 < event->operation_count ? "}" : "}],", out);
    }
}

static void print_event(trace *t, const gw_event *event, place at)
{
    int64_t end = gw_max(at.time, gw_min(event->end, t->input.to));
    begin_timed(t, 'X', gw_schemas[event->kind].name, gw_input_text(&t->input, event->name), at);
    print_microseconds(t->out, "dur", (uint64_t)end - (uint64_t)at.time);
    fputs(",\"args\":{", t->out);
    print_columns(t, event);
    print_operations(t->out, event);
    if (at.time > event->start || end < event->end)
        fputs("\"cut\":true,", t->out);
    fprintf(t->out, "\"rank\":%" PRId64 "}}", t->rank);
}

static void print_launch_arrow(trace *t, const gw_event *event, place at)
{
    if (event->correlation == GW_NULL)
        return;
    uint64_t first_slot = gw_hash_mix(0, (uint64_t)event->process);
    launch *call = &t->launches[(first_slot + (uint64_t)event->correlation) % RECENT_CALLS];
    if (!event->on_gpu) {
        *call = (launch){event->process, event->correlation, at};
    } else if (call->at.track && call->process == event->process &&
               call->correlation == event->correlation) {
        int64_t id = t->arrows.count + t->launch_arrows++;
        print_arrow_end(t, 's', "launch", id, call->at);
        print_arrow_end(t, 'f', "launch", id, at);
    }
}

static void print_rank_arrows(trace *t, const gw_carried *part, place at)
{
    const char *category = gw_operation_is_message(part->kind) ? "message" : "collective";
    gw_row_range leaving = gw_arrows_from(&t->arrows, part);
    for (int64_t i = 0; i < leaving.count; i++)
        print_arrow_end(t, 's', category, leaving.first + i, at);
    int64_t arriving = gw_arrow_to(&t->arrows, part);
    if (arriving != GW_NULL)
        print_arrow_end(t, 'f', category, arriving,
                        (place){at.track, gw_arrow_tip(&t->input, part)});
}

static void print_labels(trace *t, size_t rank, const gw_tracks *tracks)
{
    const char *host = gw_input_text(&t->input, t->input.ranks.items[rank].host);
    char *name = gw_format("Rank %" PRId64 " (%s)", t->rank, host ? host : "unknown host");
    print_label(t, 0, name, t->rank);
    free(name);
    int64_t count = (int64_t)tracks->all.count;
    for (int64_t i = 0; i < count; i++)
        print_label(t, t->first_track + i, tracks->all.items[i].name,
                    tracks->all.items[i].on_gpu ? count + i : i);
}

static gw_status print_rank(trace *t, size_t rank)
{
    t->rank = gw_input_number(&t->input, rank);
    gw_tracks tracks = {0};
    gw_events events;
    gw_events_open(&events, &t->input, rank, INT64_MAX);
    for (const gw_event *event; (event = gw_events_next(&events));) {
        place at = {t->first_track + (int64_t)gw_tracks_place(&tracks, event),
                    gw_max(event->start, gw_max(t->input.from, t->input.start))};
        print_event(t, event, at);
        print_launch_arrow(t, event, at);
        for (size_t i = 0; i < event->operation_count; i++)
            print_rank_arrows(t, &event->operations[i], at);
    }
    print_labels(t, rank, &tracks);
    t->first_track += (int64_t)tracks.all.count;
    gw_tracks_free(&tracks);
    return gw_events_close(&events);
}

static gw_status print_trace(trace *t, FILE *file)
{
    fprintf(t->out,
            "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"start_ns\":\"%" PRId64 "\"},"
            "\"traceEvents\":[",
            t->input.start);
    t->first_track = gw_input_number(&t->input, t->input.ranks.count - 1) + 1;
    gw_status status = GW_OK;
    for (size_t rank = 0; rank < t->input.ranks.count && status == GW_OK && !ferror(file); rank++)
        if (gw_input_shows(&t->input, rank))
            status = print_rank(t, rank);
    fputs("\n]}\n", t->out);
    return status;
}

gw_status gw_render_chrome(FILE *out, const gw_report *report)
{
    const char *ending = report->output ? strrchr(report->output, '.') : NULL;
    trace t = {.out = ending && strcmp(ending, ".gz") == 0 ? gw_gzip_open(out) : out,
               .launches = gw_allocate(RECENT_CALLS, sizeof *t.launches)};
    gw_status status = gw_input_load(&t.input, report->run, &report->selection);
    if (status == GW_OK)
        status = gw_arrows_find(&t.arrows, &t.input);
    if (status == GW_OK)
        status = print_trace(&t, out);
    if (t.out != out)
        fclose(t.out);
    free(t.launches);
    free(t.arrows.fans.items);
    gw_input_free(&t.input);
    return status;
}
