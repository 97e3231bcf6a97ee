#include "analysis/load/event_edges.h"

#include "base/search.h"

enum {
    MOST_EDGES = 200 /* of a task, which must have room for inferred ones too */
};

typedef struct {
    int32_t first_event, task;
} numbered_task;

typedef GW_VEC(numbered_task) lane_tasks;

static int compare_latest_first(const void *left, const void *right, void *tasks)
{
    return gw_compare(((gw_task *)tasks)[*(const int32_t *)right].end,
                      ((gw_task *)tasks)[*(const int32_t *)left].end);
}

static void add_edges(const gw_event_edges *edges, int32_t number, const lane_tasks *lanes,
                      gw_reading *reading)
{
    for (size_t at = GW_SKIP_WHILE(i, 0, edges->count, edges->items[i].to < number);
         at < edges->count && edges->items[at].to == number; at++) {
        gw_event_ref from = edges->items[at].from;
        const lane_tasks *lane = &lanes[from.lane];
        size_t after = GW_SKIP_WHILE(i, 0, lane->count, lane->items[i].first_event <= from.number);
        if (after > 0)
            gw_push(&reading->edges, lane->items[after - 1].task);
    }
}

void gw_resolve_event_edges(const gw_event_edges *edges, gw_reading *reading)
{
    lane_tasks *lanes = gw_allocate(reading->rank->lanes.count, sizeof *lanes);
    GW_EACH (task, &reading->tasks) {
        int32_t number = task->first_edge;
        size_t first = reading->edges.count;
        task->first_edge = (int32_t)first;
        if (number == 0)
            continue;
        add_edges(edges, number, lanes, reading);
        if (reading->edges.count - first > MOST_EDGES) {
            qsort_r(reading->edges.items + first, reading->edges.count - first, sizeof(int32_t),
                    compare_latest_first, reading->tasks.items);
            reading->edges.count = first + MOST_EDGES;
        }
        task->edge_count = (uint8_t)(reading->edges.count - first);
        if (task->lane != GW_NONE)
            gw_push(&lanes[task->lane], {number, (int32_t)(task - reading->tasks.items)});
    }
    for (size_t lane = 0; lane < reading->rank->lanes.count; lane++)
        free(lanes[lane].items);
    free(lanes);
}
