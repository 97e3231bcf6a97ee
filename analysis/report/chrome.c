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

/* printf() would take three times as long as all the rest. */
static void print_text(FILE *out, const char *text)
{
    while (*text)
        putc_unlocked(*text++, out);
}

static void print_digits(FILE *out, uint64_t value, int least)
{
    char digits[24] = "", *first = digits + sizeof digits - 1;
    for (; value || least > 0; value /= 10, least--)
        *--first = (char)('0' + value % 10);
    print_text(out, first);
}

static void print_number(FILE *out, const char *before, int64_t value)
{
    print_text(out, before);
    print_text(out, value < 0 ? "-" : "");
    print_digits(out, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 1);
}

static void print_microseconds(FILE *out, const char *before, uint64_t nanoseconds)
{
    print_number(out, before, (int64_t)(nanoseconds / 1000));
    print_text(out, ".");
    print_digits(out, nanoseconds % 1000, 3);
}

static void print_between(FILE *out, const char *before, const char *text, const char *after)
{
    print_text(out, before);
    print_text(out, text);
    print_text(out, after);
}

static void begin_record(trace *t, char phase, int64_t track, const char *name)
{
    print_between(t->out, t->records++ ? ",\n{\"ph\":\"" : "\n{\"ph\":\"", (char[]){phase, '\0'},
                  "\"");
    print_number(t->out, ",\"pid\":", t->rank);
    print_number(t->out, ",\"tid\":", track);
    print_text(t->out, ",\"name\":");
    gw_json_print_string(t->out, name ? name : "unnamed");
}

static void begin_timed(trace *t, char phase, const char *category, const char *name, place at)
{
    begin_record(t, phase, at.track, name);
    print_between(t->out, ",\"cat\":\"", category, "\"");
    print_microseconds(t->out,
                       ",\"ts\":", (uint64_t)gw_max(at.time, t->input.start) - t->input.start);
}

/* Names a track, or with track 0 the rank. */
static void print_label(trace *t, int64_t track, const char *name, int64_t order)
{
    begin_record(t, 'M', track, track ? "thread_name" : "process_name");
    print_text(t->out, ",\"args\":{\"name\":");
    gw_json_print_string(t->out, name);
    print_text(t->out, "}}");
    begin_record(t, 'M', track, track ? "thread_sort_index" : "process_sort_index");
    fprintf(t->out, ",\"args\":{\"sort_index\":%" PRId64 "}}", order);
}

static void print_arrow_end(trace *t, char phase, const char *category, int64_t id, place at)
{
    begin_timed(t, phase, category, category, at);
    print_number(t->out, ",\"id\":", id + 1);
    print_text(t->out, phase == 'f' ? ",\"bp\":\"e\"}" : "}");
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
        print_between(t->out, "\"", column->name, "\":");
        if (text)
            gw_json_print_string(t->out, text);
        else
            print_number(t->out, "", value);
        print_text(t->out, ",");
    }
}

static void print_known(FILE *out, const char *before, int64_t value)
{
    if (value != GW_NULL)
        print_number(out, before, value);
}

static void print_operations(FILE *out, const gw_event *event)
{
    for (size_t i = 0; i < event->operation_count; i++) {
        const gw_carried *part = &event->operations[i];
        print_between(out, i ? ",{\"kind\":\"" : "\"operations\":[{\"kind\":\"",
                      gw_enum_name(&gw_operation_kind_enum, part->kind), "\"");
        print_known(out, ",\"bytes\":", part->size);
        print_known(out, ",\"communicator\":", part->communicator);
        print_known(out, ",\"match\":", part->match);
        print_text(out, i + 1 < event->operation_count ? "}" : "}],");
    }
}

static void print_event(trace *t, const gw_event *event, place at)
{
    int64_t end = gw_max(at.time, gw_min(event->end, t->input.to));
    begin_timed(t, 'X', gw_schemas[event->kind].name, gw_input_text(&t->input, event->name), at);
    print_microseconds(t->out, ",\"dur\":", (uint64_t)end - (uint64_t)at.time);
    print_text(t->out, ",\"args\":{");
    print_columns(t, event);
    print_operations(t->out, event);
    if (at.time > event->start || end < event->end)
        print_text(t->out, "\"cut\":true,");
    print_number(t->out, "\"rank\":", t->rank);
    print_text(t->out, "}}");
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
    print_text(t->out, "\n]}\n");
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
    gw_arrows_free(&t.arrows);
    gw_input_free(&t.input);
    return status;
}
