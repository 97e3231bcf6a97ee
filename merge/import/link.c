#include "merge/import/link.h"

#include "base/search.h"
#include "format/operation.h"

static int compare_calls(const void *left, const void *right)
{
    const gw_link_call *a = left, *b = right;
    if (a->thread != b->thread)
        return gw_compare(a->thread, b->thread);
    return a->start != b->start ? gw_compare(a->start, b->start) : a->is_title - b->is_title;
}

static int compare_kernels(const void *left, const void *right)
{
    const gw_kernel_row *a = &((const gw_link_kernel *)left)->row;
    const gw_kernel_row *b = &((const gw_link_kernel *)right)->row;
    if (a->correlation != b->correlation)
        return gw_compare(a->correlation, b->correlation);
    /* Kernels of one graph may run in any order, but their nodes were made in the same one. */
    if (a->graph_node != b->graph_node)
        return gw_compare(a->graph_node, b->graph_node);
    return gw_compare(a->start, b->start);
}

static int compare_steps(const void *left, const void *right)
{
    return gw_compare(((const gw_link_step *)left)->start, ((const gw_link_step *)right)->start);
}

static int compare_operations(const void *left, const void *right)
{
    const gw_linked_operation *a = left, *b = right;
    if (a->issued != b->issued)
        return gw_compare(a->issued, b->issued);
    return gw_compare(a->position, b->position);
}

/* Leaves one item for each call: a title joins the record_param_comms around it, and one of those
 * replaces another around it, as when a barrier runs an all-reduce. */
static void fold_calls(gw_link_input *in)
{
    gw_sort(in->calls.items, in->calls.count, sizeof *in->calls.items, compare_calls);
    size_t kept = 0;
    GW_EACH (call, &in->calls) {
        gw_link_call *outer = kept > 0 ? &in->calls.items[kept - 1] : NULL;
        if (!outer || outer->is_title || outer->thread != call->thread || outer->end <= call->start)
            in->calls.items[kept++] = *call;
        else if (call->is_title)
            gw_collective_complete(&outer->collective, &call->collective);
        else
            *outer = *call;
    }
    in->calls.count = kept;
}

void gw_link_sort_kernels(gw_link_input *in)
{
    gw_link_kernel *kernels = in->kernels.items;
    gw_sort(kernels, in->kernels.count, sizeof *kernels, compare_kernels);
    for (size_t first = 0, last; first < in->kernels.count; first = last) {
        bool distinct = true;
        for (last = first + 1; last < in->kernels.count &&
                               kernels[last].row.correlation == kernels[first].row.correlation;
             last++)
            distinct &= kernels[last].row.graph_node != kernels[last - 1].row.graph_node;
        for (size_t i = first; i < last && !distinct; i++)
            kernels[i].row.graph_node = (int64_t)(i - first) + 1;
    }
}

typedef struct {
    gw_link_input *in;
    gw_map by_external_id; /* to a call's index */
    gw_map kernels_of_call;
    gw_linked_operations operations;
    bool lost_a_link; /* some kernel's call is probably among those that seem to have none */
} linker;

/* The number of calls that sort at or before a kernel's launch. */
static size_t calls_before(const gw_link_input *in, const gw_link_kernel *kernel)
{
    gw_link_call key = {.thread = kernel->thread, .start = kernel->launch, .is_title = true};
    return GW_SKIP_WHILE(i, 0, in->calls.count, compare_calls(&in->calls.items[i], &key) <= 0);
}

static gw_link_call *call_of(const linker *links, const gw_link_kernel *kernel)
{
    gw_link_call *calls = links->in->calls.items;
    size_t before = kernel->launch == GW_NULL ? 0 : calls_before(links->in, kernel);
    if (before > 0 && calls[before - 1].thread == kernel->thread &&
        calls[before - 1].end >= kernel->launch)
        return &calls[before - 1];
    /* Older releases repeat the correlation there, which could equal an unrelated call's id. */
    if (kernel->external_id == kernel->row.correlation)
        return NULL;
    int64_t index = gw_map_get(&links->by_external_id, (uint64_t)kernel->external_id);
    return index == GW_NULL ? NULL : &calls[index];
}

static gw_linked_operation operation_of_call(const gw_link_call *call)
{
    return (gw_linked_operation){
        .collective = call->collective,
        .posted = call->start,
        .thread = call->thread,
        .issued = call->start,
    };
}

static void add(linker *links, gw_linked_operation operation, const gw_link_kernel *kernel)
{
    operation.correlation = operation.graph_node = operation.stream = GW_NULL;
    if (kernel && kernel->row.start != GW_NULL) {
        operation.correlation = kernel->row.correlation;
        operation.graph_node = kernel->row.graph_node;
        operation.stream = kernel->row.stream;
    }
    operation.position = (int64_t)links->operations.count;
    gw_push(&links->operations, operation);
}

/* batch_isend_irecv announces its messages one by one, and then launches one kernel for all. */
static bool add_batch(linker *links, const gw_link_kernel *kernel, const gw_link_call *around)
{
    size_t before = links->operations.count;
    for (size_t i = kernel->launch == GW_NULL ? 0 : calls_before(links->in, kernel); i-- > 0;) {
        gw_link_call *call = &links->in->calls.items[i];
        if (call == around)
            continue;
        if (call->thread != kernel->thread || call->has_kernel ||
            !gw_operation_is_message(call->collective.kind))
            break;
        call->has_kernel = true;
        add(links, operation_of_call(call), kernel);
    }
    return links->operations.count > before;
}

static void add_kernel(linker *links, const gw_link_kernel *kernel)
{
    gw_linked_operation operation = {.collective = kernel->collective,
                                     .posted = kernel->launch,
                                     .thread = kernel->thread,
                                     .issued = gw_known_or(kernel->launch, kernel->row.start)};
    gw_link_call *call = call_of(links, kernel);
    if (call) {
        gw_collective_complete(&operation.collective, &call->collective);
        operation.posted = operation.issued = call->start;
        operation.thread = call->thread;
        uint64_t index = (uint64_t)(call - links->in->calls.items);
        operation.repeat = gw_add_to_sum(&links->kernels_of_call, index, 1) - 1;
        call->has_kernel = true;
    } else if (kernel->row.correlation < links->in->first_correlation) {
        operation.early = true;
        operation.issued = 0;
    } else if (kernel->launch == GW_NULL || kernel->collective.kind != GW_NULL) {
        links->lost_a_link = true;
    }
    operation.collective.kind = gw_known_or(operation.collective.kind, kernel->kind_by_name);
    if (operation.collective.kind == GW_NULL && add_batch(links, kernel, call))
        return;
    if (operation.issued != GW_NULL)
        add(links, operation, kernel);
}

void gw_link_order(gw_link_input *in, gw_linked_operations *operations)
{
    gw_sort(operations->items, operations->count, sizeof *operations->items, compare_operations);
    gw_link_step *steps = in->steps.items;
    gw_sort(steps, in->steps.count, sizeof *steps, compare_steps);
    size_t current = 0;
    GW_EACH (operation, operations) {
        while (current + 1 < in->steps.count && steps[current + 1].start <= operation->issued)
            current++;
        operation->step = in->steps.count ? steps[current].number : GW_NULL;
        operation->before_steps = in->steps.count && operation->issued < steps[0].start;
    }
}

gw_linked_operations gw_link(gw_link_input *input)
{
    linker links = {.in = input};
    fold_calls(input);
    gw_link_sort_kernels(input);
    GW_EACH (call, &input->calls)
        if (call->external_id > 0)
            gw_map_set(&links.by_external_id, (uint64_t)call->external_id,
                       call - input->calls.items);
    GW_EACH (kernel, &input->kernels)
        add_kernel(&links, kernel);
    /* A call whose kernel the profiler dropped keeps its turn, so that later ones still match. */
    GW_EACH (call, &input->calls)
        if (!call->has_kernel && !links.lost_a_link && call->collective.kind != GW_NULL)
            add(&links, operation_of_call(call), NULL);

    gw_link_order(input, &links.operations);
    gw_map_free(&links.by_external_id);
    gw_map_free(&links.kernels_of_call);
    return links.operations;
}
