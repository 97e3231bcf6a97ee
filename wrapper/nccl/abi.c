#include "wrapper/nccl/abi.h"

#include <string.h>

#define AT(field, offset) _Static_assert(offsetof(gw_nccl_event, field) == (offset), #field)
AT(parent, 8);
AT(rank, 16);
AT(group.captured, 24);
AT(group.depth, 28);
AT(collective_call.root, 48);
AT(collective_call.captured, 64);
AT(message_call.stream, 48);
AT(message_call.captured, 56);
AT(collective.what.count, 56);
AT(collective.what.datatype, 72);
AT(collective.how.algorithm, 88);
AT(collective.plan, 104);
AT(message.what.count, 48);
AT(message.what.peer, 56);
AT(message.plan, 64);
AT(proxy_operation.peer, 32);
AT(proxy_operation.is_send, 44);
AT(copy_collective.stream, 104);
AT(collective_v2.what.function, 48);
AT(collective_v2.how.protocol, 120);
AT(collective_v3.how.protocol, 112);
AT(message_v2.what.peer, 72);
_Static_assert(offsetof(gw_nccl_plugin, finalize) == 40, "six members");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a narrow type is a wide one's low byte");

void gw_nccl_event_copy(gw_nccl_event *copy, const void *event, int version)
{
    static const size_t sizes[] = {
        [2] = 128, [3] = 120, [4] = 104, [5] = 112, [6] = 112, [7] = 136};
    memcpy(copy, event, sizes[version]);
    memset((char *)copy + sizes[version], 0, sizeof *copy - sizes[version]);
    if (!gw_nccl_tells_of_calls(version))
        copy->type &= 0xff;
}

static void convert_collective(gw_nccl_event *event, int from, int to, gw_nccl_naming *naming)
{
    gw_nccl_collective what = from < 4 ? event->collective_v2.what : event->collective.what;
    gw_nccl_tuning how = from == 2   ? event->collective_v2.how
                         : from == 3 ? event->collective_v3.how
                                     : event->collective.how;
    if (from < 4)
        *naming = event->collective_v2.naming;
    if (to == 2)
        event->collective_v2 = (__typeof__(event->collective_v2)){*naming, what, 0, how};
    else if (to == 3)
        event->collective_v3 = (__typeof__(event->collective_v3)){*naming, what, how};
    else
        event->collective = (__typeof__(event->collective)){what, how, event->parent};
}

static void convert_message(gw_nccl_event *event, int from, int to, gw_nccl_naming *naming)
{
    gw_nccl_message what = from < 4 ? event->message_v2.what : event->message.what;
    if (from < 4)
        *naming = event->message_v2.naming;
    if (to < 4)
        event->message_v2 = (__typeof__(event->message_v2)){*naming, what};
    else
        event->message = (__typeof__(event->message)){what, event->parent};
}

void gw_nccl_event_convert(gw_nccl_event *event, int from, int to, gw_nccl_naming *naming)
{
    bool collective = event->type == GW_NCCL_COLLECTIVE_TASK;
    if (from == to || (gw_nccl_tells_of_calls(from) && gw_nccl_tells_of_calls(to)) ||
        (!collective && event->type != GW_NCCL_MESSAGE_TASK))
        return;
    if (gw_nccl_tells_of_calls(from))
        event->parent = collective ? event->collective.plan : event->message.plan;
    (collective ? convert_collective : convert_message)(event, from, to, naming);
}

/* From the top: a mark that no address has, the type's bit number, and the number. */
enum {
    MARK = 0xa7,
    MARK_SHIFT = 56,
    TYPE_SHIFT = GW_NCCL_NUMBER_BITS,
};

#define NUMBER_MASK ((UINT64_C(1) << TYPE_SHIFT) - 1)

void *gw_nccl_handle(unsigned type, uint64_t number)
{
    uint64_t bits = (uint64_t)MARK << MARK_SHIFT | (uint64_t)__builtin_ctz(type) << TYPE_SHIFT |
                    (number & NUMBER_MASK);
    return (void *)(uintptr_t)bits;
}

unsigned gw_nccl_handle_type(const void *handle)
{
    uint64_t bits = (uintptr_t)handle;
    return bits >> MARK_SHIFT == MARK ? 1U << (bits >> TYPE_SHIFT & 0xf) : 0;
}

uint64_t gw_nccl_handle_number(const void *handle)
{
    return (uintptr_t)handle & NUMBER_MASK;
}
