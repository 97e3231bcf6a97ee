/* Finds a rank's rows by their time. A "piece" is the part of them that lies in one chunk. */
#include <string.h>

#include "base/search.h"
#include "format/run_file_private.h"

enum {
    SCANNED_AT_ONCE = 256
};

/* One column of a rank's rows. */
typedef struct {
    gw_run *run;
    gw_kind kind;
    uint8_t column;
    int64_t first, end;
    gw_run_piece *pieces; /* by the chunk's number */
    gw_kept_chunk *held;
    int64_t held_number;
    gw_status status;
} search;

static gw_run_piece *pieces_of(gw_run_table *table)
{
    pthread_mutex_lock(&table->lock);
    if (!table->pieces) {
        size_t count = (size_t)(table->stored_rows / GW_CHUNK_ROWS) + table->index.count;
        table->pieces = gw_allocate(count, sizeof *table->pieces);
        for (size_t i = 0; i < count; i++)
            table->pieces[i].first_time = table->pieces[i].latest_end = GW_NULL;
    }
    pthread_mutex_unlock(&table->lock);
    return table->pieces;
}

/* It has no rows if the file lacks the column. */
static search begin_search(gw_run *run, gw_kind kind, int64_t rank, int column)
{
    gw_run_table *table = &run->tables[kind];
    const gw_index_row *entry = gw_run_index_row(run, kind, rank);
    search made = {.run = run, .kind = kind, .column = (uint8_t)column, .held_number = -1};
    if (entry && column >= 0 && table->columns[column].dataset > 0) {
        made.first = entry->first;
        made.end = entry->first + entry->count;
        made.pieces = pieces_of(table) + (entry - table->index.items);
    }
    return made;
}

static bool hold(search *s, int64_t number)
{
    if (s->held_number != number && (s->status == GW_OK || number < 0) &&
        gw_run_hold_chunks(s->run, s->kind, &s->column, 1, number, &s->held) != GW_OK)
        s->status = GW_FAILED;
    s->held_number = number;
    return s->status == GW_OK;
}

static int64_t piece_start(const search *s, size_t number)
{
    return gw_min(gw_max(s->first, (int64_t)number * GW_CHUNK_ROWS), s->end);
}

static int64_t time_of(search *s, int64_t row)
{
    int64_t time = GW_NULL;
    for (; time == GW_NULL && row < s->end && hold(s, row / GW_CHUNK_ROWS); row++)
        gw_chunk_get(s->held->chunk, (size_t)(row % GW_CHUNK_ROWS), 1, &time, 1);
    return gw_known_or(time, INT64_MAX);
}

static int64_t first_time(search *s, size_t number)
{
    gw_run_piece *piece = &s->pieces[number];
    int64_t time = piece->first_time;
    if (time == GW_NULL && (time = time_of(s, piece_start(s, number))) != INT64_MAX)
        piece->first_time = time;
    return time;
}

static int64_t first_row_from(search *s, int64_t time)
{
    if (s->first == s->end || time == INT64_MIN || time == INT64_MAX)
        return time == INT64_MAX ? s->end : s->first;
    size_t after =
        GW_SKIP_WHILE(i, (size_t)(s->first / GW_CHUNK_ROWS) + 1,
                      (size_t)((s->end - 1) / GW_CHUNK_ROWS) + 1, first_time(s, i) < time);
    return (int64_t)GW_SKIP_WHILE(row, (size_t)piece_start(s, after - 1),
                                  (size_t)piece_start(s, after), time_of(s, (int64_t)row) < time);
}

gw_status gw_run_rows_between(gw_run *run, gw_kind kind, int64_t rank, int64_t from, int64_t to,
                              gw_row_range *rows)
{
    search s = begin_search(run, kind, rank, gw_schema_time_column(kind));
    int64_t first = first_row_from(&s, from), end = first_row_from(&s, to);
    *rows = (gw_row_range){first, hold(&s, -1) ? gw_max(end - first, 0) : 0};
    return s.status;
}

static void add_rows(gw_row_ranges *ranges, int64_t first, int64_t count)
{
    gw_row_range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
    if (last && last->first + last->count == first)
        last->count += count;
    else if (count)
        gw_push(ranges, {first, count});
}

/* Adds the piece's rows before `end` that last until `time`. */
static void scan_piece(search *s, size_t number, int64_t end, int64_t time, gw_row_ranges *ranges)
{
    gw_run_piece *piece = &s->pieces[number];
    if (piece->latest_end != GW_NULL && piece->latest_end < time)
        return;
    int64_t latest = GW_NULL + 1, piece_end = piece_start(s, number + 1);
    end = gw_min(end, piece_end);
    for (int64_t row = piece_start(s, number); row < end && hold(s, (int64_t)number);) {
        int64_t ends[SCANNED_AT_ONCE];
        size_t count = (size_t)gw_min(end - row, SCANNED_AT_ONCE);
        gw_chunk_get(s->held->chunk, (size_t)(row % GW_CHUNK_ROWS), count, ends, 1);
        for (size_t i = 0; i < count; i++, row++) {
            latest = gw_max(latest, ends[i]);
            if (ends[i] >= time)
                add_rows(ranges, row, 1);
        }
    }
    if (end == piece_end && s->status == GW_OK)
        piece->latest_end = latest;
}

static int end_column(gw_kind kind)
{
    for (size_t i = 0; i < gw_schemas[kind].column_count; i++)
        if (strcmp(gw_schemas[kind].columns[i].name, "end") == 0)
            return (int)i;
    return -1;
}

gw_cursor *gw_cursor_open_between(gw_run *run, gw_kind kind, int64_t rank, int64_t from, int64_t to,
                                  uint64_t columns)
{
    gw_row_range rows;
    gw_row_ranges ranges = {0};
    gw_status status = gw_run_rows_between(run, kind, rank, from, to, &rows);
    add_rows(&ranges, rows.first, rows.count);
    return gw_cursor_open_ranges(run, kind, ranges, columns, status);
}

gw_cursor *gw_cursor_open_during(gw_run *run, gw_kind kind, int64_t rank, int64_t from, int64_t to,
                                 uint64_t columns)
{
    return gw_cursor_open_looking_back(run, kind, rank, from, to, columns, INT64_MAX);
}

gw_cursor *gw_cursor_open_looking_back(gw_run *run, gw_kind kind, int64_t rank, int64_t from,
                                       int64_t to, uint64_t columns, int64_t earlier_rows)
{
    gw_row_range rows;
    gw_row_ranges ranges = {0};
    search s = begin_search(run, kind, rank, end_column(kind));
    s.status = gw_run_rows_between(run, kind, rank, from, to, &rows);
    for (size_t number = (size_t)(gw_max(s.first, rows.first - earlier_rows) / GW_CHUNK_ROWS);
         piece_start(&s, number) < gw_min(rows.first, s.end); number++)
        scan_piece(&s, number, rows.first, from, &ranges);
    hold(&s, -1);
    add_rows(&ranges, rows.first, rows.count);
    return gw_cursor_open_ranges(run, kind, ranges, columns, s.status);
}
