#include "analysis/load/issue_order.h"

enum {
    HELD = 4096
};

static bool precedes(const gw_event_in_flight *a, const gw_event_in_flight *b)
{
    return a->issued != b->issued ? a->issued < b->issued : a->sequence < b->sequence;
}

bool gw_issue_order_add(gw_issue_order *order, gw_event_in_flight event)
{
    if (!order->ring)
        order->ring = gw_reallocate(NULL, HELD, sizeof *order->ring);
    event.sequence = order->added++;
    if (order->count == 0 ||
        !precedes(&event, &order->ring[(order->first + order->count - 1) % HELD])) {
        order->ring[(order->first + order->count++) % HELD] = event;
    } else {
        gw_push(&order->heap, event);
        gw_event_in_flight *heap = order->heap.items;
        size_t at = order->heap.count - 1;
        for (; at > 0 && precedes(&event, &heap[(at - 1) / 2]); at = (at - 1) / 2)
            heap[at] = heap[(at - 1) / 2];
        heap[at] = event;
    }
    return order->count + order->heap.count >= HELD;
}

static void remove_least(gw_issue_order *order)
{
    gw_event_in_flight *heap = order->heap.items, last = heap[--order->heap.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < order->heap.count; at = child) {
        child += child + 1 < order->heap.count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
}

bool gw_issue_order_take(gw_issue_order *order, gw_event_in_flight *event)
{
    if (order->heap.count &&
        (order->count == 0 || precedes(order->heap.items, &order->ring[order->first]))) {
        *event = *order->heap.items;
        remove_least(order);
        return true;
    }
    if (order->count == 0)
        return false;
    *event = order->ring[order->first];
    order->first = (order->first + 1) % HELD;
    order->count--;
    return true;
}

void gw_issue_order_free(gw_issue_order *order)
{
    free(order->ring);
    free(order->heap.items);
}
