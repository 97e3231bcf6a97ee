#include "wrapper/nccl/batch.h"

#include <stdlib.h>

#include "base/units.h"
#include "format/operation.h"
#include "wrapper/core/recorder.h"
#include "wrapper/nccl/describe.h"

/* How long a collective waits for its plan, which only adds the algorithm, and for its launch,
 * which a non-blocking communicator makes after connecting to its peers. */
#define PLAN_PATIENCE (100 * GW_MILLISECOND)
#define LAUNCH_PATIENCE (10 * GW_SECOND)

enum {
    MOST_WAITING = 1 << 16,
    LARGEST_PLAN = 1024, /* bytes; about 300 in NCCL 2.24 to 2.27 */
};

/* What is taken for granted about a batch; each includes those before it. */
typedef enum {
    NOTHING_ASSUMED,
    ALL_LAUNCHED,
    PLANS_LATE,
    NO_LAUNCH_COMING,
} assumption;

static LIST_HEAD(, gw_batch) newest_first;
static gw_map by_id, by_plan;

static void *note_no_memory(void)
{
    gw_record_note(GW_NOTE_LOSS, GW_NULL, "NCCL operations were left out for lack of memory");
    return NULL;
}

/* Room for one more item in an array that doubles when its count is a power of two. */
static void *grown(void *items, size_t count, size_t size)
{
    if (count & (count - 1))
        return items;
    void *larger = realloc(items, (count ? count * 2 : 1) * size);
    return larger ? larger : note_no_memory();
}

gw_batch *gw_batch_create(void)
{
    static uint32_t last_id;
    do
        last_id++;
    while (last_id == 0 || gw_batch_find(last_id));
    gw_batch *batch = malloc(sizeof *batch); /* quicker than calloc() */
    if (!batch || !gw_map_put_pointer(&by_id, last_id, batch)) {
        free(batch);
        return note_no_memory();
    }
    int64_t now = gw_now();
    *batch = (gw_batch){.id = last_id, .created = now, .touched = now};
    LIST_INSERT_HEAD(&newest_first, batch, link);
    return batch;
}

static void destroy(gw_batch *batch)
{
    if (gw_map_get_pointer(&by_plan, (uintptr_t)batch->plan_address) == batch)
        gw_map_remove(&by_plan, (uintptr_t)batch->plan_address);
    gw_map_remove(&by_id, batch->id);
    LIST_REMOVE(batch, link);
    free(batch->operations);
    free(batch->kernels);
    free(batch->waiting);
    free(batch);
}

gw_batch_operation *gw_batch_add_operation(gw_batch *batch, gw_communicator *communicator,
                                           const gw_nccl_event *event)
{
    if (batch->operation_count == GW_BATCH_MOST_OPERATIONS)
        return note_no_memory();
    gw_batch_operation *all = grown(batch->operations, batch->operation_count, sizeof *all);
    if (!all)
        return NULL;
    batch->operations = all;
    gw_batch_operation *added = &all[batch->operation_count++];
    *added = (gw_batch_operation){.communicator = communicator, .kernel = GW_NO_KERNEL};
    gw_nccl_describe(&added->row, communicator, event);
    communicator->newest_batch = batch->id;
    return added;
}

gw_batch_kernel *gw_batch_add_kernel(gw_batch *batch)
{
    gw_batch_kernel *all = grown(batch->kernels, batch->kernel_count, sizeof *all);
    if (!all)
        return NULL;
    batch->kernels = all;
    all[batch->kernel_count] = (gw_batch_kernel){0};
    return &all[batch->kernel_count++];
}

gw_batch *gw_batch_find(uint32_t id)
{
    gw_batch *newest = LIST_FIRST(&newest_first);
    if (!newest || newest->id == id)
        return newest;
    return gw_map_get_pointer(&by_id, id);
}

gw_batch_operation *gw_batch_called_as(const void *handle, gw_batch **batch)
{
    if (!(gw_nccl_handle_type(handle) & (GW_NCCL_COLLECTIVE_CALL | GW_NCCL_MESSAGE_CALL)))
        return NULL;
    uint64_t number = gw_nccl_handle_number(handle);
    size_t index = number % GW_BATCH_MOST_OPERATIONS;
    *batch = gw_batch_find((uint32_t)(number / GW_BATCH_MOST_OPERATIONS));
    return *batch && index < (*batch)->operation_count ? &(*batch)->operations[index] : NULL;
}

gw_launch gw_batch_unseen_launch(void)
{
    return (gw_launch){.time = gw_now(),
                       .thread = gw_record_thread(),
                       .correlation = GW_NULL,
                       .stream = GW_NULL,
                       .recorded = gw_recorder_is_on()};
}

gw_batch *gw_batch_reopen(uint32_t id, bool captured)
{
    gw_batch *batch = gw_batch_find(id);
    if (!batch || batch->kernel_count > 0 || batch->captured != captured ||
        gw_now() - batch->created > LAUNCH_PATIENCE)
        return NULL;
    for (size_t i = batch->operation_count; i-- > 0 && !batch->operations[i].carried_over;)
        batch->operations[i].carried_over = true;
    batch->closed = false;
    return batch;
}

void gw_batch_expect_plan(gw_batch *batch, const void *address)
{
    batch->plan_address = address;
    if (!gw_map_put_pointer(&by_plan, (uintptr_t)address, batch))
        note_no_memory();
}

gw_batch *gw_batch_find_by_plan(const void *handle_slot)
{
    gw_batch *batch = NULL;
    for (size_t offset = 0; offset < LARGEST_PLAN && !batch; offset += sizeof(void *))
        batch = gw_map_get_pointer(&by_plan, (uintptr_t)handle_slot - offset);
    return batch;
}

gw_batch *gw_batch_find_unlaunched(void)
{
    gw_batch *batch = LIST_FIRST(&newest_first);
    while (batch && !(batch->closed && batch->kernel_count == 0 && batch->operation_count > 0))
        batch = LIST_NEXT(batch, link);
    return batch;
}

static bool awaits_plan(const gw_batch_kernel *kernel)
{
    return kernel->plan_promised && !kernel->plan_seen;
}

/* How likely a kernel is to carry a collective that no plan has named; 0 for not at all. Symmetric
 * kernels up to NCCL 2.30, and broadcasts from 2.29 on, have no plan, and their launch no
 * communicator. */
static int likelihood(const gw_batch_kernel *kernel, const gw_batch_operation *operation)
{
    if (!kernel->launched || kernel->is_copies)
        return 0;
    if (kernel->communicator == operation->communicator)
        return kernel->plan_seen ? 2 : 4;
    if (kernel->communicator)
        return 0;
    return kernel->launch.stream_handle == operation->stream_handle ? 3 : 1;
}

/* Whether it may be from an earlier group, and have run in a pause. */
static bool may_be_over(const gw_batch_operation *operation)
{
    return operation->carried_over && !operation->in_window;
}

static void guess_kernel(gw_batch *batch, gw_batch_operation *operation, assumption assumed)
{
    if (operation->kernel != GW_NO_KERNEL || assumed < ALL_LAUNCHED || may_be_over(operation) ||
        gw_operation_is_message(operation->row.kind))
        return;
    gw_batch_kernel *best = NULL;
    for (gw_batch_kernel *each = batch->kernels; each < batch->kernels + batch->kernel_count;
         each++)
        if (likelihood(each, operation) > (best ? likelihood(best, operation) : 0))
            best = each;
    if (!best || (awaits_plan(best) && assumed < PLANS_LATE))
        return;
    best->communicator = operation->communicator;
    operation->kernel = (int)(best - batch->kernels);
}

/* `launch` and `replay` may be NULL. */
static void write_row(const gw_batch_operation *operation, const gw_launch *launch,
                      const gw_replay *replay)
{
    bool wanted = launch ? launch->recorded : operation->in_window;
    gw_operation_row *row = wanted ? gw_record_begin(GW_OPERATIONS) : NULL;
    if (!row)
        return;
    *row = operation->row;
    if (launch) {
        row->correlation = launch->correlation;
        row->stream = launch->stream;
    }
    if (launch && (replay || row->posted == GW_NULL)) {
        row->posted = launch->time;
        row->thread = launch->thread;
    }
    if (replay) {
        row->graph_node = replay->node;
        row->round = replay->round;
        row->estimated = replay->launch.is_whole ? 1 : GW_NULL;
    }
    gw_record_commit();
}

static void note_unreported_kernel(void)
{
    GW_RECORD_NOTE_ONCE(GW_NOTE_LOSS,
                        "NCCL launched kernels without telling what they carry, as releases before "
                        "2.28 do for some CUDA graphs and symmetric kernels; those operations are "
                        "missing, and later ones may be matched wrongly");
}

/* NCCL starts a non-blocking communicator's next batch only when the last has been launched. */
static bool is_superseded(const gw_batch *batch, const gw_batch_operation *operation)
{
    return operation->communicator->newest_batch != batch->id;
}

/* Returns how many operations are left. */
static size_t write_eager(gw_batch *batch, assumption assumed)
{
    size_t left = 0;
    for (size_t i = 0; i < batch->operation_count; i++) {
        gw_batch_operation *operation = &batch->operations[i];
        if (operation->written)
            continue;
        guess_kernel(batch, operation, assumed);
        const gw_batch_kernel *kernel =
            operation->kernel == GW_NO_KERNEL ? NULL : &batch->kernels[operation->kernel];
        bool launched = kernel && kernel->launched;
        bool hopeless = assumed == NO_LAUNCH_COMING ||
                        (assumed == PLANS_LATE && is_superseded(batch, operation));
        if (operation->row.ordinal != GW_NULL && (launched || hopeless)) {
            write_row(operation, launched ? &kernel->launch : NULL, NULL);
            operation->written = true;
        }
        left += !operation->written && !hopeless;
    }
    return left;
}

/* What NCCL describes only at a replay on some ranks is counted at the first replay on all. */
static void count_replayed(gw_batch *batch, int kernel)
{
    for (size_t i = 0; i < batch->operation_count; i++) {
        gw_batch_operation *operation = &batch->operations[i];
        if (operation->kernel == kernel && operation->row.ordinal == GW_NULL)
            operation->row.ordinal =
                gw_communicator_count(operation->communicator, &operation->row, true);
    }
}

/* Without the plan, writes only the collectives, which were described when they were called. */
static void write_replay(gw_batch *batch, gw_replay *replay, assumption assumed)
{
    bool complete = !awaits_plan(&batch->kernels[replay->kernel]);
    for (size_t i = 0; i < batch->operation_count; i++) {
        gw_batch_operation *operation = &batch->operations[i];
        guess_kernel(batch, operation, assumed);
        bool is_early =
            operation->row.posted != GW_NULL && !gw_operation_is_message(operation->row.kind);
        if (operation->kernel == replay->kernel &&
            (is_early ? !replay->collectives_written : complete))
            write_row(operation, &replay->launch, replay);
    }
    replay->collectives_written = true;
}

static void write_waiting(gw_batch *batch, int64_t late_before)
{
    for (size_t i = 0; i < batch->kernel_count; i++)
        if (batch->kernels[i].replays > 0 && batch->kernels[i].plan_seen)
            count_replayed(batch, (int)i);
    size_t kept = 0;
    for (size_t i = 0; i < batch->waiting_count; i++) {
        gw_replay *replay = &batch->waiting[i];
        bool complete = !awaits_plan(&batch->kernels[replay->kernel]);
        if (complete || (replay->launch.time < late_before && !replay->collectives_written))
            write_replay(batch, replay, complete ? ALL_LAUNCHED : PLANS_LATE);
        if (!complete)
            batch->waiting[kept++] = *replay;
    }
    batch->waiting_count = kept;
}

void gw_batch_replay(gw_batch *batch, int kernel, int64_t node, const gw_launch *launch)
{
    gw_replay replay = {*launch, kernel, node, ++batch->kernels[kernel].replays, false};
    batch->touched = launch->time;
    if (!awaits_plan(&batch->kernels[kernel])) {
        if (batch->operation_count == 0)
            note_unreported_kernel();
        if (replay.round == 1)
            count_replayed(batch, kernel);
        write_replay(batch, &replay, ALL_LAUNCHED);
    } else if (launch->recorded) {
        gw_replay *all = batch->waiting_count == MOST_WAITING
                             ? note_no_memory()
                             : grown(batch->waiting, batch->waiting_count, sizeof *all);
        if (all) {
            batch->waiting = all;
            all[batch->waiting_count++] = replay;
        }
    }
}

static bool awaits_kernel_or_plan(const gw_batch *batch, assumption assumed)
{
    for (size_t i = 0; i < batch->kernel_count; i++) {
        const gw_batch_kernel *kernel = &batch->kernels[i];
        if (kernel->launched ? awaits_plan(kernel) : assumed < NO_LAUNCH_COMING)
            return true;
    }
    return false;
}

static void settle(gw_batch *batch, assumption assumed, int64_t late_before)
{
    if (batch->captured) {
        write_waiting(batch, late_before);
        /* A replay may still be running, and bring its plan, after the graph has been destroyed. */
        if (assumed == NO_LAUNCH_COMING && batch->closed && batch->nodes == 0)
            destroy(batch);
        return;
    }
    if (write_eager(batch, assumed) > 0 || !batch->closed || awaits_kernel_or_plan(batch, assumed))
        return;
    if (batch->operation_count == 0) {
        if (assumed < NO_LAUNCH_COMING)
            return;
        if (batch->kernel_count > 0 && batch->kernels[0].launched &&
            !batch->kernels[0].communicator)
            note_unreported_kernel();
    }
    destroy(batch);
}

void gw_batch_advance(gw_batch *batch, bool all_launched)
{
    settle(batch, all_launched ? ALL_LAUNCHED : NOTHING_ASSUMED, INT64_MIN);
}

void gw_batches_flush(bool last)
{
    int64_t now = gw_now();
    for (gw_batch *batch = LIST_FIRST(&newest_first), *next; batch; batch = next) {
        next = LIST_NEXT(batch, link);
        int64_t idle = batch->closed ? now - batch->touched : 0;
        assumption assumed = idle > PLAN_PATIENCE ? PLANS_LATE : NOTHING_ASSUMED;
        /* An open batch is in a call, which the heartbeat shows with its collectives. */
        if (idle > LAUNCH_PATIENCE || (last && batch->closed && !batch->captured))
            assumed = NO_LAUNCH_COMING;
        settle(batch, assumed, last ? INT64_MAX : now - PLAN_PATIENCE);
    }
}
