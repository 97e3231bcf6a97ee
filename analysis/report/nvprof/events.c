#include "analysis/report/nvprof/events.h"

#include <string.h>

/* In the order of the GW_NVPROF_ bits, which also decides between events that start together. */
static const gw_kind kinds[GW_NVPROF_SOURCE_COUNT] = {GW_COPIES, GW_KERNELS, GW_RANGES,
                                                      GW_MPI_CALLS, GW_CUDA_CALLS};

static const char *text_of(const gw_nvprof_page *page, int64_t number)
{
    return gw_nvprof_text(page, number, "<unnamed>");
}

/* A copy's name begins with "Memcpy" and its direction. */
static const char *name_of_copy(const gw_nvprof_page *page, const gw_copy_row *copy)
{
    static const char *const names[] = {
        "[CUDA memcpy HtoD]", "[CUDA memcpy DtoH]", "[CUDA memcpy DtoD]", "[CUDA memcpy PtoP]",
        "[CUDA memcpy HtoH]", "[CUDA memcpy HtoA]", "[CUDA memcpy AtoH]", "[CUDA memcpy AtoA]",
        "[CUDA memcpy AtoD]", "[CUDA memcpy DtoA]"};
    if (copy->kind == GW_COPY_MEMSET)
        return "[CUDA memset]";
    const char *direction = strchr(text_of(page, copy->name), ' ');
    for (size_t i = 0; direction && i < GW_COUNT_OF(names); i++)
        if (strncmp(direction, strrchr(names[i], ' '), strlen(" HtoD")) == 0)
            return names[i];
    return "[CUDA memcpy Unknown]";
}

/* Sets all but the times, and returns when the host issued it. */
static int64_t describe(const gw_nvprof_page *page, gw_nvprof_event *event)
{
    const gw_kernel_row *kernel = event->row;
    const gw_copy_row *copy = event->row;
    const gw_cuda_call_row *call = event->row;
    const gw_mpi_call_row *mpi_call = event->row;
    const gw_range_row *range = event->row;
    event->thread = event->correlation = event->device = event->stream = GW_NULL;
    switch (event->kind) {
    case GW_KERNELS:
        event->name = gw_nvprof_kernel_name(page, kernel->name);
        event->correlation = kernel->correlation;
        event->device = kernel->device;
        event->stream = kernel->stream;
        return gw_known_or(kernel->launch, kernel->start);
    case GW_COPIES:
        event->name = name_of_copy(page, copy);
        event->correlation = copy->correlation;
        event->device = copy->device;
        event->stream = copy->stream;
        return gw_known_or(copy->launch, copy->start);
    case GW_CUDA_CALLS:
        event->name = text_of(page, call->name);
        event->thread = call->thread;
        event->correlation = call->correlation;
        return call->start;
    case GW_MPI_CALLS:
        event->name = text_of(page, mpi_call->name);
        event->thread = mpi_call->thread;
        return mpi_call->start;
    default:
        event->name = gw_map_get_pointer(&page->families, (uint64_t)range->name);
        event->name = event->name ? event->name : text_of(page, range->name);
        event->thread = range->thread;
        return range->start;
    }
}

/* Every kind with an interval begins with the same columns. */
static void advance(gw_nvprof_events *events, size_t source)
{
    const gw_nvprof_page *page = events->page;
    gw_nvprof_event *head = &events->heads[source];
    for (const int64_t *row; (head->row = row = gw_cursor_next(events->cursors[source]));) {
        int64_t start = row[GW_COLUMN(gw_range_row, start)],
                end = row[GW_COLUMN(gw_range_row, end)];
        if (row[GW_COLUMN(gw_range_row, process)] != page->process ||
            !gw_input_includes(page->input, start, end) ||
            __builtin_sub_overflow(end, start, &head->duration))
            continue;
        head->start = start;
        if (gw_input_selects(page->input, page->rank, describe(page, head)))
            return;
    }
}

void gw_nvprof_events_open(gw_nvprof_events *events, const gw_nvprof_page *page, unsigned sources)
{
    *events = (gw_nvprof_events){.page = page};
    for (size_t source = 0; source < GW_NVPROF_SOURCE_COUNT; source++) {
        if (!(sources >> source & 1))
            continue;
        events->heads[source].kind = kinds[source];
        events->cursors[source] = gw_cursor_open_between(
            page->input->run, kinds[source], gw_input_number(page->input, page->rank),
            page->input->from, page->input->to, GW_ALL_COLUMNS);
        advance(events, source);
    }
}

static int64_t due_time(const gw_nvprof_events *events, const gw_nvprof_event *event)
{
    bool is_on_gpu = event->kind == GW_KERNELS || event->kind == GW_COPIES;
    return event->start + (is_on_gpu ? events->gpu_lag : 0);
}

const gw_nvprof_event *gw_nvprof_events_next(gw_nvprof_events *events)
{
    if (events->last)
        advance(events, (size_t)(events->last - events->heads));
    const gw_nvprof_event *first = NULL;
    for (size_t source = 0; source < GW_NVPROF_SOURCE_COUNT; source++) {
        const gw_nvprof_event *head = &events->heads[source];
        if (head->row && (!first || due_time(events, head) < due_time(events, first)))
            first = head;
    }
    return events->last = first;
}

gw_status gw_nvprof_events_close(gw_nvprof_events *events)
{
    gw_status status = GW_OK;
    for (size_t source = 0; source < GW_NVPROF_SOURCE_COUNT; source++)
        if (events->cursors[source] && gw_cursor_close(events->cursors[source]) != GW_OK)
            status = GW_FAILED;
    return status;
}
