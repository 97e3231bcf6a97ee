#include "wrapper/core/hang.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/map.h"
#include "base/units.h"
#include "format/operation.h"
#include "wrapper/core/texts.h"
#include "wrapper/core/trace.h"

enum {
    MAX_NAMES = 4096
};

static struct {
    gw_map communicator_names;
    gw_open_call_row stuck; /* the oldest overdue call that has not been told of, if `has_stuck` */
    bool has_stuck, has_open_call;
    int64_t told_start; /* calls that began up to then have been told of */
    gw_operation_row last_operation;
    int64_t still_since, last_off, last_pause;
} hang;

void gw_hang_start(void)
{
    memset(&hang, 0, sizeof hang);
    gw_row_clear(GW_OPERATIONS, &hang.last_operation);
    hang.told_start = hang.still_since = GW_NULL;
}

static void see_open_call(const gw_open_call_row *call, int64_t timeout)
{
    hang.has_open_call = true;
    if (call->start <= hang.told_start || call->time - call->start < timeout ||
        (hang.has_stuck && hang.stuck.start <= call->start))
        return;
    hang.stuck = *call;
    hang.has_stuck = true;
}

void gw_hang_see(gw_kind kind, const void *row)
{
    const gw_member_row *member = row;
    if (kind == GW_OPERATIONS)
        hang.last_operation = *(const gw_operation_row *)row;
    else if (kind == GW_OPEN_CALLS)
        see_open_call(row, gw_recorder_settings()->hang_timeout);
    else if (kind == GW_MEMBERS && member->name != GW_NULL &&
             hang.communicator_names.count < MAX_NAMES)
        gw_map_put(&hang.communicator_names, (uint64_t)member->identity, member->name);
}

typedef struct {
    char text[512];
} phrase;

/* As in "; it waits for AllReduce 12 on MPI_COMM_WORLD", or nothing if there is no operation. */
static phrase describe(const char *lead, int64_t kind, int64_t communicator, int64_t peer,
                       int64_t ordinal)
{
    phrase said = {""};
    const char *operation = gw_enum_name(&gw_operation_kind_enum, kind);
    if (!operation)
        return said;
    char detail[64] = "";
    if ((gw_operation_is_message(kind) || gw_operation_is_one_sided(kind)) && peer != GW_NULL)
        snprintf(detail, sizeof detail, " %s member %" PRId64,
                 gw_operation_receives(kind) ? "from" : "to", peer);
    else if (ordinal != GW_NULL)
        snprintf(detail, sizeof detail, " %" PRId64, ordinal);
    int64_t name = gw_map_get(&hang.communicator_names, (uint64_t)communicator);
    snprintf(said.text, sizeof said.text, "; %s %s%s%s%s", lead, operation, detail,
             name == GW_NULL ? "" : " on ", name == GW_NULL ? "" : gw_text_of(name));
    return said;
}

static phrase describe_last_operation(void)
{
    const gw_operation_row *last = &hang.last_operation;
    if (!gw_recorder_is_on() || last->posted < hang.last_pause)
        return (phrase){""}; /* there may have been later ones */
    return describe("its last operation was", last->kind, last->communicator, last->peer,
                    last->ordinal);
}

static void tell_of_call(const gw_identity *identity, int64_t now)
{
    const gw_open_call_row *call = &hang.stuck;
    phrase detail = call->kind == GW_NULL ? describe_last_operation()
                                          : describe("it waits for", call->kind, call->communicator,
                                                     call->peer, call->ordinal);
    gw_log("rank %" PRId64 " (%s, pid %" PRId64 ") has been stuck in %s for %s%s. To see who holds "
           "it up: gpuwrap-report %s",
           identity->job.rank, identity->host, identity->pid, gw_text_of(call->name),
           gw_show_duration(now - call->start).text, detail.text, identity->folder);
    hang.told_start = call->start;
}

bool gw_hang_check(const gw_identity *identity, int64_t now)
{
    if (hang.has_stuck)
        tell_of_call(identity, now);
    bool is_in_call = hang.has_open_call;
    hang.has_stuck = hang.has_open_call = false;

    if (!gw_recorder_sees_work())
        hang.last_off = now;
    if (!gw_recorder_is_on())
        hang.last_pause = now;
    int64_t since = gw_max(gw_max(gw_trace_last_work(), identity->started), hang.last_off);
    /* What the forced flush brings to light is older than the flush, and so no new work. */
    if (now - since < gw_recorder_settings()->hang_timeout || since <= hang.still_since)
        return false;
    hang.still_since = now;
    if (!is_in_call)
        gw_log("rank %" PRId64 " (%s, pid %" PRId64
               ") has been outside CUDA, NCCL and MPI for %s%s",
               identity->job.rank, identity->host, identity->pid,
               gw_show_duration(now - since).text, describe_last_operation().text);
    return true;
}
