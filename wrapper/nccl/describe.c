#include "wrapper/nccl/describe.h"

#include <string.h>
#include <strings.h>

#include "format/operation.h"
#include "wrapper/cuda/text_cache.h"
#include "wrapper/stacks/sites.h"

static int64_t kind_named(const char *function)
{
    for (size_t kind = 0; function && kind < gw_operation_kind_enum.count; kind++)
        if (*function == *gw_operation_kind_enum.names[kind] &&
            strcasecmp(function, gw_operation_kind_enum.names[kind]) == 0)
            return (int64_t)kind;
    return GW_OP_UNKNOWN;
}

static size_t first_number_in(const char *text)
{
    while (*text && (*text < '1' || *text > '9'))
        text++;
    size_t number = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (size_t)(*text - '0');
    return number;
}

static void set_work(gw_operation_row *row, const char *function, size_t count,
                     const char *datatype, int root)
{
    /* NCCL has no name for this type. All others have their width in theirs. */
    if (datatype && strcmp(datatype, "Unknown") == 0)
        datatype = "ncclUint8";
    size_t bits = datatype ? first_number_in(datatype) : 0;
    row->kind = kind_named(function);
    row->bytes = bits ? (int64_t)(count * bits / 8) : GW_NULL;
    row->datatype = gw_cached_text(datatype);
    gw_order order = gw_operation_order(row->kind, GW_NULL);
    if (order == GW_ORDER_FROM_ROOT || order == GW_ORDER_TO_ROOT)
        row->peer = root;
}

void gw_nccl_describe(gw_operation_row *row, const gw_communicator *communicator,
                      const gw_nccl_event *event)
{
    gw_row_clear(GW_OPERATIONS, row);
    row->library = GW_LIBRARY_NCCL;
    row->communicator = communicator->identity;
    row->member = communicator->member;
    row->basis = GW_MATCH_COUNTED;
    row->path = gw_call_path(0);
#define SET_WORK(from, root) set_work(row, (from).function, (from).count, (from).datatype, root)
    if (event->type == GW_NCCL_COLLECTIVE_CALL)
        SET_WORK(event->collective_call, event->collective_call.root);
    else if (event->type == GW_NCCL_MESSAGE_CALL)
        SET_WORK(event->message_call, 0);
    else if (event->type == GW_NCCL_COLLECTIVE_TASK)
        SET_WORK(event->collective.what, event->collective.what.root);
    else
        SET_WORK(event->message.what, 0);
}

void gw_nccl_describe_task(gw_operation_row *row, const gw_nccl_event *task)
{
    if (task->type == GW_NCCL_MESSAGE_TASK) {
        row->peer = task->message.what.peer;
    } else {
        row->algorithm = gw_cached_text(task->collective.how.algorithm);
        const char *protocol = task->collective.how.protocol; /* empty for a symmetric kernel */
        row->protocol = protocol && *protocol ? gw_cached_text(protocol) : GW_NULL;
    }
}
