#include "wrapper/mpi/operations.h"

#include <stdlib.h>

#include "wrapper/mpi/matching.h"

enum {
    ANNOUNCE_AFTER_NS = 1000000000,
    PROBE_MARGIN_NS = 10000, /* by which a probe must outlast the receive, to carry it */
};

typedef TAILQ_HEAD(, gw_mpi_operation) operation_list;
static operation_list lasting = TAILQ_HEAD_INITIALIZER(lasting);
static operation_list spare = TAILQ_HEAD_INITIALIZER(spare);

static void record(const gw_mpi_operation *operation, bool with_end)
{
    gw_mpi_interval carrier = operation->carrier;
    if (!with_end)
        carrier = (gw_mpi_interval){.start = GW_NULL,
                                    .end = GW_NULL,
                                    .thread = carrier.thread,
                                    .recorded = carrier.recorded};
    int64_t arrived = gw_max(operation->posted, operation->ready);
    gw_mpi_plan_record(&operation->plan, operation->posted, arrived, operation->path, &carrier);
}

static void release(gw_mpi_operation *operation)
{
    if (operation->lasting)
        TAILQ_REMOVE(&lasting, operation, in_lasting);
    gw_mpi_comm_release(operation->plan.comm);
    TAILQ_INSERT_HEAD(&spare, operation, in_lasting);
}

static void retire_if_done(gw_mpi_operation *operation)
{
    if (!operation->finished || operation->queued)
        return;
    bool nothing_new = operation->announced && operation->carrier.end == GW_NULL;
    if (!operation->written && !nothing_new)
        record(operation, true);
    release(operation);
}

static void make_lasting(gw_mpi_operation *operation)
{
    if (!operation->lasting)
        TAILQ_INSERT_TAIL(&lasting, operation, in_lasting);
    operation->lasting = true;
}

gw_mpi_operation *gw_mpi_operation_post(const gw_mpi_plan *plan, const gw_mpi_interval *posting)
{
    gw_mpi_operation *operation = TAILQ_FIRST(&spare);
    if (operation)
        TAILQ_REMOVE(&spare, operation, in_lasting);
    else if (!(operation = malloc(sizeof *operation))) {
        gw_mpi_out_of_memory();
        return NULL;
    }
    operation->plan = *plan;
    operation->posted = posting->start;
    operation->path = posting->path;
    operation->ready = GW_NULL;
    operation->probe = (gw_mpi_interval){0};
    operation->carrier = (gw_mpi_interval){.start = GW_NULL, .end = GW_NULL};
    operation->queued = operation->spoiled = operation->finished = false;
    operation->lasting = operation->announced = operation->written = false;
    plan->comm->references++;
    if (gw_mpi_plan_is_plain_message(plan))
        gw_mpi_matching_post(operation, retire_if_done);
    else
        gw_mpi_plan_number(&operation->plan);
    return operation;
}

void gw_mpi_operation_keep(gw_mpi_operation *operation, const gw_mpi_interval *posting)
{
    operation->carrier.thread = posting->thread;
    operation->carrier.recorded = posting->recorded;
    /* MPIs often do all of these in the call that posts them. */
    if (gw_operation_is_file_io(operation->plan.kind) ||
        gw_operation_is_one_sided(operation->plan.kind))
        operation->probe = *posting;
    make_lasting(operation);
}

void gw_mpi_operation_resolve(gw_mpi_operation *operation, const void *status)
{
    if (gw_mpi_plan_read_status(&operation->plan, status))
        gw_mpi_matching_resolve(operation, gw_mpi_plan_sender(&operation->plan, status),
                                gw_mpi_envelope_of(status)->tag, retire_if_done);
}

/* The waiting for a message may have been done in a probe, which then stands for the receive. */
static void choose_carrier(gw_mpi_operation *operation, const gw_mpi_interval *completing)
{
    const gw_mpi_interval *probe = &operation->probe;
    bool by_probe = probe->recorded &&
                    gw_mpi_time_spent(probe) > gw_mpi_time_spent(completing) + PROBE_MARGIN_NS;
    /* `posted` ties the row to the one that announced it, and then must not move. */
    by_probe &= !operation->announced || probe->start >= operation->posted;
    operation->carrier = by_probe ? *probe : *completing;
    /* A polling loop can begin before the operation that ends it is posted. */
    operation->posted = gw_min(operation->posted, operation->carrier.start);
    operation->ready = gw_min(operation->ready, operation->carrier.start);
}

void gw_mpi_operation_finish(gw_mpi_operation *operation, const gw_mpi_interval *carrier)
{
    if (carrier)
        choose_carrier(operation, carrier);
    if (operation->queued && !gw_mpi_plan_is_specific(&operation->plan)) {
        operation->plan.comm->doubtful = true;
        gw_mpi_matching_remove(operation, retire_if_done);
    }
    operation->finished = true;
    if (operation->queued)
        make_lasting(operation);
    retire_if_done(operation);
}

/* Messages like it that were posted later move up. */
static void return_message_ordinal(const gw_mpi_plan *gone)
{
    gw_mpi_matching_count(gone, -1);
    gw_mpi_operation *other;
    TAILQ_FOREACH(other, &lasting, in_lasting)
    {
        gw_mpi_plan *plan = &other->plan;
        if (plan->comm == gone->comm && plan->kind == gone->kind && plan->peer == gone->peer &&
            plan->tag == gone->tag && plan->ordinal > gone->ordinal)
            plan->ordinal--;
    }
}

void gw_mpi_return_ordinal(const gw_mpi_plan *gone)
{
    if (gw_mpi_plan_is_plain_message(gone))
        return_message_ordinal(gone);
    else if (gone->round == GW_NULL && gone->ordinal == gone->comm->collectives - 1)
        gone->comm->collectives--;
}

void gw_mpi_operation_withdraw(gw_mpi_operation *operation)
{
    if (operation->queued)
        gw_mpi_matching_remove(operation, retire_if_done);
    else
        gw_mpi_return_ordinal(&operation->plan);
    release(operation);
}

void gw_mpi_operations_flush(bool last)
{
    int64_t now = gw_now();
    gw_mpi_operation *operation;
    TAILQ_FOREACH(operation, &lasting, in_lasting)
    {
        if (last && operation->finished && !operation->written) {
            record(operation, true);
            operation->written = operation->announced = true;
        } else if (!operation->announced && (last || now - operation->posted > ANNOUNCE_AFTER_NS)) {
            record(operation, false);
            operation->announced = true;
        }
    }
}
