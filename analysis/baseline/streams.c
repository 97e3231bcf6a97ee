#include "analysis/baseline/streams.h"

/* `count` if it is not there. */
static size_t place_of(const gw_stream_times *streams, int64_t number)
{
    size_t at = 0;
    while (at < streams->count && streams->numbers[at] != number)
        at++;
    return at - (at == GW_COMPARED_STREAMS);
}

static int64_t stream_of(const gw_model *model, const gw_task *task)
{
    return model->ranks.items[task->rank].lanes.items[task->lane].number;
}

gw_stream_times gw_time_streams(const gw_model *model, gw_task_range range)
{
    gw_stream_times streams = {0};
    GW_EACH_IN (task, model->tasks, range.first, range.after - range.first) {
        if (!task->selected || task->compute <= 0)
            continue;
        size_t at = place_of(&streams, stream_of(model, task));
        if (at == streams.count)
            streams.numbers[streams.count++] = stream_of(model, task);
        streams.times[at] += task->compute;
    }
    return streams;
}

bool gw_share_cut(gw_stream_times *own, const gw_stream_times *peer, double cut)
{
    int64_t differences[GW_COMPARED_STREAMS], sum = 0;
    for (size_t at = 0; at < own->count; at++) {
        int64_t beyond = own->times[at] - peer->times[place_of(peer, own->numbers[at])];
        sum += differences[at] = gw_max(0, cut > 0 ? beyond : -beyond);
    }
    for (size_t at = 0; at < own->count && sum > 0; at++)
        own->shares[at] = fmin(1, cut * gw_ratio(differences[at], sum) / (double)own->times[at]);
    return sum > 0;
}

double gw_share_of_task(const gw_stream_times *own, const gw_model *model, const gw_task *task)
{
    return task->selected && task->compute > 0 ? own->shares[place_of(own, stream_of(model, task))]
                                               : 0;
}
