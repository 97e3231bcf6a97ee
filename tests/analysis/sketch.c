#include "tests/analysis/sketch.h"

#include "analysis/load/infer.h"

typedef struct {
    GW_VEC(gw_task) tasks;
    int64_t host, stream; /* how far each has come */
    int64_t free_since;   /* when the host issued, or came back from, its last task */
} timeline;

typedef struct {
    gw_interval interval;
    gw_part part;
} operation;

typedef struct {
    int ranks, library, matches;
    timeline of[SKETCH_RANKS];
    GW_VEC(operation) operations;
    gw_map sets; /* numbers the communicators */
    gw_communicator_row communicators[EVERYONE];
} drawing;

sketch_stages sketch;
static drawing draft;

static int32_t communicator_of(unsigned ranks)
{
    size_t id = gw_map_number(&draft.sets, ranks);
    if (id == sketch.model.communicator_count) {
        sketch.model.communicator_count++;
        draft.communicators[id].size = __builtin_popcount(ranks);
        for (int rank = 0; rank < draft.ranks; rank++)
            if (ranks >> rank & 1)
                gw_push(&sketch.model.members[id], rank);
    }
    return (int32_t)id;
}

void sketch_begin(int ranks, int library)
{
    free(sketch.schedule.events.items);
    gw_peers_free(&sketch.peers);
    gw_ledger_free(&sketch.ledger);
    gw_steps_free(&sketch.steps);
    gw_model_free(&sketch.model);
    for (int rank = 0; rank < draft.ranks; rank++)
        free(draft.of[rank].tasks.items);
    free(draft.operations.items);
    gw_map_free(&draft.sets);

    draft = (drawing){.ranks = ranks, .library = library};
    sketch = (sketch_stages){.model = {.communicators = draft.communicators,
                                       .members = gw_allocate(EVERYONE, sizeof(gw_numbers)),
                                       .size = ranks,
                                       .aligned = true}};
    for (int rank = 0; rank < ranks; rank++) {
        gw_push(&sketch.model.ranks, {.origin = GW_NULL});
        for (int lane = 0; lane < 2 && library == ON_GPUS; lane++)
            gw_push(&sketch.model.ranks.items[rank].lanes, {.process = rank, .number = lane});
    }
    communicator_of((1U << ranks) - 1);
}

void sketch_task(int rank, gw_task task)
{
    timeline *line = &draft.of[rank];
    task.rank = rank;
    task.polled = GW_NONE;
    task.launched = task.selected = true;
    task.is_in_graph = sketch.is_in_graph && !gw_task_blocks(&task);
    task.is_estimated = sketch.is_estimated && !gw_task_blocks(&task);
    task.host = task.issued - line->free_since;
    task.pause = task.host >= gw_policy.host_pause ? task.host : 0;
    if (task.kind == GW_TASK_WORK && task.copy == 0)
        task.compute = task.end - task.start;
    task.site = task.kind + 4U * (uint32_t)(task.kind == GW_TASK_WORK ? task.item : 0);
    gw_push(&line->tasks, task);
    line->host = line->free_since = gw_task_blocks(&task) ? task.end : task.issued;
    line->stream = task.lane == 0 ? task.end : line->stream;
}

void sketch_part(int rank, gw_part part, int64_t start, int64_t end)
{
    part.arrival = start;
    part.root = part.algorithm = part.protocol = part.post = GW_NONE;
    bool blocks = draft.library == ON_CPUS;
    sketch_task(rank, (gw_task){.issued = blocks ? start : draft.of[rank].host,
                                .start = start,
                                .end = end,
                                .item = (int32_t)draft.operations.count,
                                .lane = blocks ? GW_NONE : 0,
                                .kind = GW_TASK_COMMUNICATION});
    gw_push(&draft.operations, {{.start = start,
                                 .end = end,
                                 .bytes = part.bytes,
                                 .exposed = end - start,
                                 .rank = rank,
                                 .part_count = 1,
                                 .blocker = GW_NONE,
                                 .stalled = GW_NONE,
                                 .library = (uint8_t)draft.library,
                                 .selected = true},
                                part});
}

static int64_t ready(int rank)
{
    return gw_max(draft.of[rank].host, draft.of[rank].stream);
}

int64_t sketch_host(int rank, int64_t time)
{
    return draft.of[rank].host += time;
}

void sketch_kernel(int rank, int name, int64_t time)
{
    sketch_task(rank,
                (gw_task){draft.of[rank].host, ready(rank), ready(rank) + time, .item = name});
}

void sketch_sync(int rank)
{
    int64_t now = draft.of[rank].host;
    sketch_task(rank, (gw_task){now, now, ready(rank), .lane = GW_NONE, .kind = GW_TASK_SYNC});
}

void sketch_work(int rank, int64_t time)
{
    if (draft.library == ON_GPUS)
        sketch_kernel(rank, 1, time);
    else
        sketch_host(rank, time);
}

void sketch_collective(unsigned ranks, int kind, int64_t bytes, int64_t transfer)
{
    gw_part part = {.bytes = bytes,
                    .match = draft.matches++,
                    .communicator = communicator_of(ranks & ((1U << draft.ranks) - 1)),
                    .kind = (uint8_t)kind};
    int64_t last = 0;
    GW_EACH (rank, &sketch.model.members[part.communicator])
        last = gw_max(last, ready((int)*rank));
    GW_EACH (rank, &sketch.model.members[part.communicator])
        sketch_part((int)*rank, part, ready((int)*rank), last + transfer);
}

void sketch_message(int from, int to, int64_t transfer)
{
    int64_t end = gw_max(ready(from), ready(to)) + transfer;
    gw_part part = {.bytes = MIB, .match = draft.matches++, .kind = GW_OP_SEND};
    sketch_part(from, part, ready(from), end);
    part.kind = GW_OP_RECV;
    sketch_part(to, part, ready(to), end);
}

void sketch_end_step(void)
{
    sketch_collective(EVERYONE, GW_OP_ALLREDUCE, MIB, MS);
    for (int rank = 0; rank < draft.ranks && draft.library == ON_GPUS; rank++)
        sketch_sync(rank);
}

void sketch_steps(int count, const int *work)
{
    for (int step = 0; step < count; step++) {
        for (int rank = 0; rank < draft.ranks; rank++)
            sketch_work(rank, work[rank] * MS);
        sketch_end_step();
    }
}

void sketch_pipeline(int first, int stages, int batches)
{
    for (int batch = 0; batch < batches; batch++) {
        for (int rank = first; rank < first + stages; rank++) {
            sketch_work(rank, 10 * MS);
            if (rank + 1 < first + stages)
                sketch_message(rank, rank + 1, US);
        }
    }
}

static void append_task(gw_model *model, gw_rank *rank, gw_task task)
{
    if (task.kind == GW_TASK_COMMUNICATION) {
        operation it = draft.operations.items[task.item];
        task.item = it.part.interval = it.interval.first_part = (int32_t)model->intervals.count;
        it.interval.task = (int32_t)model->tasks.count;
        gw_push(&model->intervals, it.interval);
        gw_push(&model->parts, it.part);
        rank->interval_count++;
        rank->totals.mpi_calls += gw_task_blocks(&task);
    }
    gw_push(&model->tasks, task);
    rank->task_count++;
    rank->totals.compute += task.compute;
    rank->alive.end = gw_max(rank->alive.end, task.end);
    model->span.end = gw_max(model->span.end, task.end);
}

void sketch_finish(void)
{
    gw_model *model = &sketch.model;
    model->edges.items = gw_allocate(1, sizeof *model->edges.items);
    GW_EACH (rank, &model->ranks) {
        rank->first_task = (int32_t)model->tasks.count;
        rank->first_interval = (int32_t)model->intervals.count;
        GW_EACH (task, &draft.of[rank - model->ranks.items].tasks)
            append_task(model, rank, *task);
    }
    gw_index_matches(model);
    gw_fit_whole_replays(model);
    gw_find_waits(model);
    gw_find_stalls(model);
    gw_infer_edges(model);
}

void sketch_analyse(void)
{
    sketch_finish();
    sketch.steps = gw_find_steps(&sketch.model, &sketch.marks);
    sketch.ledger = gw_make_ledger(&sketch.model, &sketch.steps, sketch.marks.pauses);
    sketch.peers = gw_find_peers(&sketch.model, &sketch.steps, &sketch.ledger);
    sketch.schedule = gw_make_schedule(&sketch.model, &sketch.steps);
}

const gw_task *sketched_task(int rank, int index)
{
    return &sketch.model.tasks.items[sketch.model.ranks.items[rank].first_task + index];
}

const gw_interval *sketched_interval(int rank, int index)
{
    return &sketch.model.intervals.items[sketch.model.ranks.items[rank].first_interval + index];
}

unsigned rank_set(const gw_numbers *ranks)
{
    unsigned set = 0;
    GW_EACH (rank, ranks)
        set |= 1U << *rank;
    return set;
}

int64_t noise(int rank, int step, int64_t most)
{
    uint64_t hash = gw_hash_mix(gw_hash_mix(1, (uint64_t)rank), (uint64_t)step);
    return (int64_t)(hash % (uint64_t)(2 * most + 1)) - most;
}
