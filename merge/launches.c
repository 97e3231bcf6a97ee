#include "merge/launches.h"

#include "base/map.h"
#include "base/vector.h"

enum {
    /* CUDA blocks a thread that is about a thousand launches ahead of a stream. */
    MAX_REMEMBERED = 1 << 17
};

typedef struct {
    int64_t start, end, name;
} open_range;

typedef GW_VEC(open_range) range_stack; /* the innermost is last */

typedef struct {
    int64_t process, correlation;
    gw_launch_origin launch;
    size_t older; /* the call before it in its bucket */
} remembered_call;

/* Calls are counted from 1, and lie in a ring. */
struct gw_launches {
    remembered_call *ring;
    size_t *newest; /* in each bucket */
    size_t size, count;
    GW_VEC(range_stack) threads;
    gw_map thread_numbers;
};

gw_launches *gw_launches_new(int64_t calls)
{
    gw_launches *launches = gw_allocate(1, sizeof *launches);
    launches->size = 1;
    while ((int64_t)launches->size < gw_min(calls, MAX_REMEMBERED))
        launches->size *= 2;
    launches->ring = gw_reallocate(NULL, launches->size, sizeof *launches->ring);
    launches->newest = gw_allocate(launches->size, sizeof *launches->newest);
    return launches;
}

void gw_launches_free(gw_launches *launches)
{
    GW_EACH (stack, &launches->threads)
        free(stack->items);
    free(launches->threads.items);
    gw_map_free(&launches->thread_numbers);
    free(launches->newest);
    free(launches->ring);
    free(launches);
}

static range_stack *stack_of(gw_launches *launches, int64_t process, int64_t thread)
{
    uint64_t key = gw_hash_mix((uint64_t)process, (uint64_t)thread);
    size_t number = gw_map_number(&launches->thread_numbers, key);
    if (number == launches->threads.count)
        gw_push(&launches->threads, (range_stack){0});
    return &launches->threads.items[number];
}

/* Ranges need not nest, so ended ones can lie under open ones. */
static void drop_ended(range_stack *stack, int64_t now)
{
    size_t kept = 0;
    GW_EACH (range, stack)
        if (range->end > now)
            stack->items[kept++] = *range;
    stack->count = kept;
}

void gw_launches_add_range(gw_launches *launches, const gw_range_row *range)
{
    range_stack *stack = stack_of(launches, range->process, range->thread);
    if (stack->count == stack->capacity) {
        drop_ended(stack, range->start);
        stack->capacity = 2 * stack->count + 8; /* so that this is seldom, however many stay open */
        stack->items = gw_reallocate(stack->items, stack->capacity, sizeof *stack->items);
    }
    open_range opened = {range->start, gw_known_or(range->end, INT64_MAX), range->name};
    gw_push(stack, opened);
    /* Of those that start together, the shortest is the innermost. */
    open_range *place = &stack->items[stack->count - 1];
    for (; place > stack->items && place[-1].start == opened.start && place[-1].end < opened.end;
         place--)
        *place = place[-1];
    *place = opened;
}

static int64_t range_around(gw_launches *launches, const gw_cuda_call_row *call)
{
    if (!launches->threads.count)
        return GW_NULL;
    range_stack *stack = stack_of(launches, call->process, call->thread);
    while (stack->count && stack->items[stack->count - 1].end <= call->start)
        stack->count--;
    return stack->count ? stack->items[stack->count - 1].name : GW_NULL;
}

/* Ids mostly count up, so their low bits spread them and keep the accesses close together. */
static size_t bucket_of(const gw_launches *launches, int64_t correlation)
{
    uint64_t id = (uint64_t)correlation;
    return (id + (id >> 10) + (id >> 32)) & (launches->size - 1);
}

gw_launch_origin gw_launches_find(const gw_launches *launches, int64_t process, int64_t correlation)
{
    size_t number = launches->newest[bucket_of(launches, correlation)];
    while (number && launches->count - number < launches->size) {
        const remembered_call *call = &launches->ring[number & (launches->size - 1)];
        if (call->correlation == correlation && call->process == process)
            return call->launch;
        number = call->older;
    }
    return (gw_launch_origin){GW_NULL, GW_NULL};
}

void gw_launches_add_call(gw_launches *launches, const gw_cuda_call_row *call)
{
    /* A runtime call shares its id with the driver call inside it, and comes first. */
    if (call->kind == GW_CALL_SYNC || call->correlation == GW_NULL ||
        gw_launches_find(launches, call->process, call->correlation).time != GW_NULL)
        return;
    size_t *newest = &launches->newest[bucket_of(launches, call->correlation)];
    launches->ring[++launches->count & (launches->size - 1)] = (remembered_call){
        call->process, call->correlation, {call->start, range_around(launches, call)}, *newest};
    *newest = launches->count;
}
