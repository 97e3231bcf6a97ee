/* The GPU trace and the API trace, which share one table when both are asked for. */
#include <inttypes.h>
#include <string.h>

#include "analysis/report/nvprof/events.h"

/* clang-format off */
#define COLUMNS(X) \
    X(START, "Start", "Start", 8, GW_SHEET_TIME) \
    X(DURATION, "Duration", "Duration", 8, GW_SHEET_TIME) \
    X(GRID, "Grid Size", NULL, 19, GW_SHEET_TEXT) \
    X(BLOCK, "Block Size", NULL, 14, GW_SHEET_TEXT) \
    X(GRID_X, NULL, "Grid X", 0, GW_SHEET_COUNT) \
    X(GRID_Y, NULL, "Grid Y", 0, GW_SHEET_COUNT) \
    X(GRID_Z, NULL, "Grid Z", 0, GW_SHEET_COUNT) \
    X(BLOCK_X, NULL, "Block X", 0, GW_SHEET_COUNT) \
    X(BLOCK_Y, NULL, "Block Y", 0, GW_SHEET_COUNT) \
    X(BLOCK_Z, NULL, "Block Z", 0, GW_SHEET_COUNT) \
    X(REGISTERS, "Regs*", "Registers Per Thread", 8, GW_SHEET_COUNT) \
    X(STATIC_SHARED, "SSMem*", "Static SMem", 8, GW_SHEET_SIZE) \
    X(DYNAMIC_SHARED, "DSMem*", "Dynamic SMem", 8, GW_SHEET_SIZE) \
    X(SIZE, "Size", "Size", 8, GW_SHEET_SIZE) \
    X(THROUGHPUT, "Throughput", "Throughput", 10, GW_SHEET_RATE) \
    X(SOURCE, "SrcMemType", "SrcMemType", 10, GW_SHEET_TEXT) \
    X(DESTINATION, "DstMemType", "DstMemType", 10, GW_SHEET_TEXT) \
    X(DEVICE, "Device", "Device", 15, GW_SHEET_TEXT) \
    X(CONTEXT, "Context", "Context", 8, GW_SHEET_TEXT) \
    X(STREAM, "Stream", "Stream", 8, GW_SHEET_TEXT) \
    X(NAME, "Name", "Name", 0, GW_SHEET_TEXT) \
    X(CORRELATION, NULL, "Correlation_ID", 0, GW_SHEET_COUNT)

#define COLUMN_CONSTANT(constant, ...) constant,
#define COLUMN(constant, ...) {__VA_ARGS__},
enum { COLUMNS(COLUMN_CONSTANT) COLUMN_COUNT };
static const gw_sheet_column columns[] = {COLUMNS(COLUMN)};
/* clang-format on */

enum {
    KERNELS_AHEAD = 1 << 16,
    PIECE_SIZE = 72,
};

typedef struct {
    char *name;
    char context[24];
} gpu;

typedef struct {
    const gw_nvprof_page *page;
    gw_sheet sheet;
    unsigned sources;
    int64_t origin;
    bool has_gpu_events, has_copies, has_calls;

    GW_VEC(gpu) gpus; /* in the order of their first events */
    gw_map gpu_numbers;
    gw_nvprof_events kernels; /* read ahead, to name the kernel of a launch */
    gw_map kernels_by_launch; /* their names' addresses */

    gw_sheet_cell row[COLUMN_COUNT];
    char pieces[COLUMN_COUNT][PIECE_SIZE];
} trace;

static void set_number(trace *t, size_t column, int64_t value)
{
    t->row[column] = (gw_sheet_cell){.number = (double)value, .is_number = value != GW_NULL};
}

static void set_numbers(trace *t, const gw_nvprof_event *event)
{
    memset(t->row, 0, sizeof t->row);
    set_number(t, START, event->start - t->origin);
    set_number(t, DURATION, event->duration);
    set_number(t, CORRELATION, event->correlation);
    if (event->kind == GW_KERNELS) {
        const gw_kernel_row *kernel = event->row;
        const int64_t values[] = {kernel->grid_x,    kernel->grid_y,        kernel->grid_z,
                                  kernel->block_x,   kernel->block_y,       kernel->block_z,
                                  kernel->registers, kernel->static_shared, kernel->dynamic_shared};
        for (size_t i = 0; i < GW_COUNT_OF(values); i++)
            set_number(t, GRID_X + i, values[i]);
    } else if (event->kind == GW_COPIES) {
        set_number(t, SIZE, ((const gw_copy_row *)event->row)->bytes);
        if (t->row[SIZE].is_number && event->duration > 0)
            t->row[THROUGHPUT] = (gw_sheet_cell){
                .number = t->row[SIZE].number * 1e9 / (double)event->duration, .is_number = true};
    }
}

static void set_shape(trace *t, size_t column, size_t x)
{
    if (!t->row[x].is_number || !t->row[x + 1].is_number || !t->row[x + 2].is_number)
        return;
    snprintf(t->pieces[column], PIECE_SIZE, "(%.0f %.0f %.0f)", t->row[x].number,
             t->row[x + 1].number, t->row[x + 2].number);
    t->row[column].text = t->pieces[column];
}

/* From "Memcpy HtoD (Pinned -> Device)" or "Memset (Device)". */
static void set_memory_kinds(trace *t, const gw_copy_row *copy)
{
    const char *name = gw_input_text(t->page->input, copy->name);
    const char *kinds = name ? strchr(name, '(') : NULL;
    const char *arrow = kinds ? strstr(kinds, "->") : NULL;
    if (kinds && sscanf(kinds, "(%63[A-Za-z]", t->pieces[SOURCE]) == 1)
        t->row[SOURCE].text = t->pieces[SOURCE];
    if (arrow && sscanf(arrow, "-> %63[A-Za-z]", t->pieces[DESTINATION]) == 1)
        t->row[DESTINATION].text = t->pieces[DESTINATION];
}

/* Contexts are not recorded, so each GPU stands for one, as with the CUDA runtime. */
static void set_place(trace *t, const gw_nvprof_event *event)
{
    size_t at = gw_map_number(&t->gpu_numbers, (uint64_t)event->device);
    if (at >= t->gpus.count) {
        gpu added = {.name = gw_nvprof_device_name(t->page, event->device)};
        snprintf(added.context, sizeof added.context, "%zu", at + 1);
        gw_push(&t->gpus, added);
    }
    t->row[DEVICE].text = t->gpus.items[at].name;
    t->row[CONTEXT].text = t->gpus.items[at].context;
    snprintf(t->pieces[STREAM], PIECE_SIZE, "%" PRId64, event->stream);
    t->row[STREAM].text = event->stream == GW_NULL ? NULL : t->pieces[STREAM];
}

/* NULL if the call launched no single kernel. */
static const char *kernel_launched_by(trace *t, const gw_nvprof_event *call)
{
    if (((const gw_cuda_call_row *)call->row)->kind != GW_CALL_LAUNCH)
        return NULL;
    uint64_t key = (uint64_t)call->correlation;
    const gw_nvprof_event *event;
    while (gw_map_get(&t->kernels_by_launch, key) == GW_NULL &&
           t->kernels_by_launch.count < KERNELS_AHEAD &&
           (event = gw_nvprof_events_next(&t->kernels))) {
        const gw_kernel_row *kernel = event->row;
        if (kernel->graph_node == GW_NULL && kernel->launch >= call->start)
            gw_map_set(&t->kernels_by_launch, (uint64_t)event->correlation, (intptr_t)event->name);
    }
    int64_t name = gw_map_get(&t->kernels_by_launch, key);
    gw_map_remove(&t->kernels_by_launch, key);
    return name == GW_NULL ? NULL : (const char *)(intptr_t)name;
}

/* As text, a kernel and its launch carry their correlation. NULL where the plain name will do. */
static char *annotated_name(trace *t, const gw_nvprof_event *event)
{
    if (t->sheet.style.csv || event->correlation == GW_NULL || event->kind == GW_COPIES)
        return NULL;
    if (event->kind == GW_KERNELS)
        return gw_format("%s [%" PRId64 "]", event->name, event->correlation);
    const char *kernel = kernel_launched_by(t, event);
    return kernel ? gw_format("%s (%s [%" PRId64 "])", event->name, kernel, event->correlation)
                  : NULL;
}

static void print_event(trace *t, const gw_nvprof_event *event)
{
    set_numbers(t, event);
    set_shape(t, GRID, GRID_X);
    set_shape(t, BLOCK, BLOCK_X);
    if (event->kind == GW_COPIES)
        set_memory_kinds(t, event->row);
    if (event->kind != GW_CUDA_CALLS)
        set_place(t, event);
    char *name = annotated_name(t, event);
    t->row[NAME].text = name ? name : event->name;
    gw_sheet_print_row(&t->sheet, t->row);
    free(name);
}

static void measure_event(trace *t, const gw_nvprof_event *event)
{
    if (t->origin == GW_NULL) {
        int64_t started = t->page->input->processes.items[t->page->process].started;
        t->origin = started >= t->page->input->start ? gw_min(started, event->start) : event->start;
    }
    t->has_calls |= event->kind == GW_CUDA_CALLS;
    t->has_gpu_events |= event->kind != GW_CUDA_CALLS;
    t->has_copies |= event->kind == GW_COPIES;
    set_numbers(t, event);
    gw_sheet_measure(&t->sheet, t->row);
}

static gw_status each_event(trace *t, void (*see)(trace *, const gw_nvprof_event *))
{
    gw_nvprof_events events;
    gw_nvprof_events_open(&events, t->page, t->sources);
    for (const gw_nvprof_event *event; (event = gw_nvprof_events_next(&events));)
        see(t, event);
    return gw_nvprof_events_close(&events);
}

static void print_legend(const trace *t)
{
    fputs("\nRegs: registers of each thread, with those that the driver adds.\n"
          "SSMem: shared memory of each block that the kernel declares.\n"
          "DSMem: shared memory of each block that the launch asks for.\n",
          t->page->out);
    if (t->has_copies)
        fputs("SrcMemType: the kind of memory that a copy reads, or a memset fills.\n"
              "DstMemType: the kind of memory that a copy writes.\n",
              t->page->out);
}

static gw_status print_table(trace *t)
{
    for (size_t column = GRID; column <= STREAM; column++)
        t->sheet.is_hidden[column] =
            column >= SIZE && column <= DESTINATION ? !t->has_copies : !t->has_gpu_events;
    gw_sheet_print_head(&t->sheet);
    gw_nvprof_events_open(&t->kernels, t->page, t->has_calls ? GW_NVPROF_KERNELS : 0);
    gw_status status = each_event(t, print_event);
    if (t->has_gpu_events && !t->sheet.style.csv)
        print_legend(t);
    return gw_nvprof_events_close(&t->kernels) == GW_OK ? status : GW_FAILED;
}

gw_status gw_nvprof_print_trace(const gw_nvprof_page *page)
{
    const gw_nvprof_request *request = page->request;
    trace t = {.page = page,
               .sheet = {page->out, request->style, columns, .column_count = COLUMN_COUNT},
               .sources = (request->gpu_trace ? GW_NVPROF_GPU : 0) |
                          (request->api_trace ? GW_NVPROF_CALLS : 0),
               .origin = GW_NULL};
    if (each_event(&t, measure_event) != GW_OK)
        return GW_FAILED;
    if (request->gpu_trace && !t.has_gpu_events)
        fputs("No kernels were profiled.\n", page->out);
    gw_status status = t.has_gpu_events || t.has_calls ? print_table(&t) : GW_OK;
    if (request->api_trace && !t.has_calls)
        fputs("No API activities were profiled.\n", page->out);
    GW_EACH (each, &t.gpus)
        free(each->name);
    free(t.gpus.items);
    gw_map_free(&t.gpu_numbers);
    gw_map_free(&t.kernels_by_launch);
    return status;
}
