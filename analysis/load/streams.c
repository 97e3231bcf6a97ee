#include "analysis/load/streams.h"

gw_status gw_streams_read(gw_streams *streams, gw_reading *reading)
{
    gw_cursor *cursor =
        gw_input_whole_cursor(reading->input, GW_STREAMS, reading->index, GW_ALL_COLUMNS);
    for (const gw_blocking_stream_row *row; (row = gw_cursor_next(cursor));) {
        if (row->legacy_stream == GW_NULL || row->legacy_stream == row->stream)
            continue;
        int32_t legacy = gw_number_stream(reading, row->process, row->device, row->legacy_stream);
        int32_t lane = gw_number_stream(reading, row->process, row->device, row->stream);
        gw_stream_at(streams, lane)->legacy = legacy;
    }
    gw_stream_at(streams, (int32_t)reading->rank->lanes.count);
    return gw_cursor_close(cursor);
}

void gw_streams_free(gw_streams *streams)
{
    GW_EACH (stream, streams) {
        free(stream->waits.events.items);
        free(stream->followed.events.items);
        free(stream->news.items);
    }
    free(streams->items);
}

gw_stream_state *gw_stream_at(gw_streams *streams, int32_t lane)
{
    while (streams->count <= (size_t)lane)
        gw_push(streams, {.waits.end = GW_NULL, .legacy = GW_NONE});
    return &streams->items[lane];
}

bool gw_frontier_add(gw_frontier *frontier, gw_event_ref event)
{
    GW_EACH (known, &frontier->events) {
        if (known->lane == event.lane) {
            bool is_later = event.number > known->number;
            known->number = is_later ? event.number : known->number;
            return is_later;
        }
    }
    if (event.number != 0)
        gw_push(&frontier->events, event);
    return event.number != 0;
}

void gw_streams_await(gw_streams *streams, gw_event_ref event)
{
    gw_stream_state *stream = &streams->items[event.lane];
    stream->last_is_awaited |= stream->last == event.number;
}

void gw_frontier_add_stream(gw_frontier *frontier, gw_streams *streams, int32_t lane)
{
    gw_stream_state *stream = &streams->items[lane];
    stream->last_is_awaited = true;
    gw_frontier_add(frontier, (gw_event_ref){lane, stream->last});
    GW_EACH (event, &stream->waits.events) {
        gw_streams_await(streams, *event);
        gw_frontier_add(frontier, *event);
    }
    frontier->end = gw_max(frontier->end, stream->waits.end);
}

void gw_stream_use(gw_streams *streams, int32_t lane)
{
    gw_stream_state *stream = gw_stream_at(streams, lane);
    stream->changes++;
    GW_EACH (blocking, &stream->news) {
        gw_frontier_add_stream(&stream->waits, streams, (int32_t)*blocking);
        streams->items[*blocking].is_news = false;
    }
    stream->news.count = 0;
    if (stream->legacy == GW_NONE)
        return;
    gw_stream_state *legacy = &streams->items[stream->legacy];
    if (stream->legacy_known != legacy->changes)
        gw_frontier_add_stream(&stream->waits, streams, stream->legacy);
    stream->legacy_known = legacy->changes;
    if (!stream->is_news)
        gw_push(&legacy->news, lane);
    stream->is_news = true;
}
