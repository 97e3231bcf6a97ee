/* Reads /operations into parts, and groups them into the intervals that carry them. */
#include "analysis/graph/graph.h"
#include "format/operation.h"

/* An NCCL kernel that starts this soon after the last on its stream was queued behind that. */
enum {
    QUEUE_GAP_NS = 25000
};

typedef struct {
    gw_part part;
    int64_t start, end, row, posted, stream, library;
} carried_part;

typedef GW_VEC(carried_part) carried_parts;

typedef struct {
    gw_graph *graph;
    const gw_input *input;
} loading;

static int32_t index_or_none(int64_t index, size_t count)
{
    return index >= 0 && (uint64_t)index < count ? (int32_t)index : GW_NONE;
}

static carried_part describe(const loading *load, const gw_operation_row *row)
{
    size_t texts = gw_run_text_count(load->input->run);
    bool known_kind = gw_enum_name(&gw_operation_kind_enum, row->kind) != NULL;
    bool posted_before = row->library == GW_LIBRARY_MPI && row->start != GW_NULL &&
                         row->start < row->interval_start && row->start >= load->input->from;
    return (carried_part){
        .part.arrival = posted_before ? row->start : row->interval_start,
        .part.bytes = row->bytes >= 0 ? row->bytes : GW_NULL,
        .part.match = index_or_none(row->match, load->graph->capacity),
        .part.communicator = index_or_none(row->communicator, load->graph->communicator_count),
        .part.algorithm = index_or_none(row->algorithm, texts),
        .part.protocol = index_or_none(row->protocol, texts),
        .part.kind = known_kind ? (uint8_t)row->kind : GW_OP_UNKNOWN,
        .part.root =
            gw_operation_is_message(row->kind) ? GW_NONE : index_or_none(row->peer, INT32_MAX),
        .part.is_root = row->peer != GW_NULL && row->peer == row->member,
        .start = row->interval_start,
        /* Never empty, so that an interval's end always follows its start in the graph. */
        .end = gw_max(row->end, row->interval_start + 1),
        .row = row->interval,
        .posted = row->library == GW_LIBRARY_MPI || row->posted == GW_NULL
                      ? row->interval_start
                      : gw_min(row->posted, row->interval_start),
        .stream = (int64_t)gw_hash_mix((uint64_t)row->process,
                                       (uint64_t)gw_known_or(row->stream, row->communicator)),
        .library = row->library == GW_LIBRARY_MPI ? GW_LIBRARY_MPI : GW_LIBRARY_NCCL,
    };
}

static int compare_carried(const void *left, const void *right)
{
    const carried_part *a = left, *b = right;
    if (a->start != b->start)
        return gw_compare(a->start, b->start);
    if (a->library != b->library)
        return gw_compare(a->library, b->library);
    if (a->row != b->row)
        return gw_compare(a->row, b->row);
    return gw_compare(a->part.interval, b->part.interval);
}

static gw_status read_parts(const loading *load, size_t rank, carried_parts *parts)
{
#define WITH(field) GW_WITH(gw_operation_row, field)
    uint64_t unused = WITH(rank) | WITH(tag) | WITH(ordinal) | WITH(round) | WITH(datatype) |
                      WITH(thread) | WITH(correlation) | WITH(graph_node) | WITH(basis);
    gw_cursor *cursor = gw_input_cursor(load->input, GW_OPERATIONS, rank, GW_ALL_COLUMNS & ~unused);
    const gw_operation_row *row;
    while ((row = gw_cursor_next(cursor))) {
        if (row->interval == GW_NULL ||
            !gw_input_includes(load->input, row->interval_start, row->end))
            continue;
        carried_part carried = describe(load, row);
        carried.part.interval = (int32_t)parts->count; /* until grouped: keeps the sort stable */
        gw_push(parts, carried);
    }
    gw_sort(parts->items, parts->count, sizeof *parts->items, compare_carried);
    return gw_cursor_close(cursor);
}

static void link_to_stream(gw_graph *graph, int32_t index, gw_map *last_on_stream, int64_t stream)
{
    gw_interval *interval = &graph->intervals[index];
    int64_t last = gw_map_get(last_on_stream, (uint64_t)stream);
    if (last != GW_NULL && graph->intervals[last].end <= interval->start) {
        int64_t free_from = graph->intervals[last].end;
        interval->previous = (int32_t)last;
        interval->queued =
            interval->start - free_from <= QUEUE_GAP_NS && interval->posted <= free_from;
    }
    gw_map_set(last_on_stream, (uint64_t)stream, index);
}

static gw_status load_rank(void *context, size_t rank)
{
    const loading *load = context;
    gw_graph *graph = load->graph;
    gw_lane *lane = &graph->lanes[rank];
    carried_parts parts = {0};
    gw_status status = read_parts(load, rank, &parts);

    gw_map last_on_stream = {0};
    int32_t current = lane->first_interval - 1;
    for (size_t i = 0; i < parts.count; i++) {
        const carried_part *carried = &parts.items[i];
        int32_t part = lane->first_interval + (int32_t)i;
        if (i == 0 || carried->row != carried[-1].row || carried->library != carried[-1].library) {
            graph->intervals[++current] = (gw_interval){
                .start = carried->start,
                .end = carried->end,
                .row = carried->row,
                .posted = carried->posted,
                .rank = (int32_t)rank,
                .first_part = part,
                .blocker = GW_NONE,
                .previous = GW_NONE,
                .library = (uint8_t)carried->library,
                .selected = gw_input_selects(load->input, rank, carried->posted),
            };
            if (carried->library == GW_LIBRARY_NCCL)
                link_to_stream(graph, current, &last_on_stream, carried->stream);
        }
        gw_interval *interval = &graph->intervals[current];
        interval->part_count++;
        interval->bytes += gw_known_or(carried->part.bytes, 0);
        graph->parts[part] = carried->part;
        graph->parts[part].interval = current;
        lane->totals.nccl_operations += interval->selected && interval->library == GW_LIBRARY_NCCL;
    }
    lane->interval_count = current + 1 - lane->first_interval;
    gw_map_free(&last_on_stream);
    free(parts.items);
    return status;
}

gw_status gw_graph_load(gw_graph *graph, const gw_input *input)
{
    *graph = (gw_graph){.rank_count = input->ranks.count,
                        .communicators = input->communicators.items,
                        .communicator_count = input->communicators.count};
    graph->lanes = gw_allocate(graph->rank_count, sizeof *graph->lanes);
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        graph->lanes[rank].first_interval = (int32_t)graph->capacity;
        graph->lanes[rank].program = gw_input_process(input, rank)->program;
        graph->capacity +=
            (size_t)gw_run_rank_rows(input->run, GW_OPERATIONS, input->ranks.items[rank].rank)
                .count;
        if (graph->capacity > GW_MAX_OPERATIONS)
            return gw_fail("the run has more than %d operations, the most that can be analysed; "
                           "record a window of it, or merge fewer ranks",
                           GW_MAX_OPERATIONS);
    }
    graph->intervals = gw_allocate(graph->capacity, sizeof *graph->intervals);
    graph->parts = gw_allocate(graph->capacity, sizeof *graph->parts);
    return gw_input_each_rank(input, load_rank, &(loading){graph, input});
}

void gw_graph_free(gw_graph *graph)
{
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        free(graph->lanes[rank].nodes.items);
        gw_tallies_free(&graph->lanes[rank].kernels);
    }
    free(graph->lanes);
    free(graph->intervals);
    free(graph->parts);
    free(graph->match_first);
    free(graph->match_parts);
    free(graph->steps.items);
    free(graph->step_name);
    gw_schedule_free(graph->schedule);
}
