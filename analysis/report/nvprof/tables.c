#include "analysis/report/nvprof/tables.h"

#include <inttypes.h>

void gw_nvprof_say(const gw_nvprof_page *page, const char *before, const char *text,
                   const char *after)
{
    fprintf(page->out, "%s %s", page->mark, before);
    gw_print_plainly(page->out, text);
    gw_print_plainly(page->out, after);
    fputc('\n', page->out);
}

const char *gw_nvprof_text(const gw_nvprof_page *page, int64_t number, const char *otherwise)
{
    const char *text = gw_input_text(page->input, number);
    return text ? text : otherwise;
}

const char *gw_nvprof_kernel_name(const gw_nvprof_page *page, int64_t name)
{
    return gw_nvprof_text(page, gw_known_or(gw_map_get(&page->symbols, (uint64_t)name), name),
                          "<unnamed>");
}

char *gw_nvprof_device_name(const gw_nvprof_page *page, int64_t device)
{
    const char *model = "GPU";
    GW_EACH (row, &page->input->devices)
        if (row->process == page->process && row->device == device)
            model = gw_nvprof_text(page, row->name, model);
    return device == GW_NULL ? gw_copy_text(model) : gw_format("%s (%" PRId64 ")", model, device);
}

/* Scripts count these lines: three from a process that ends, and one from an imported file. */
static void print_heading(gw_nvprof_page *page)
{
    const gw_process_row *process = &page->input->processes.items[page->process];
    const char *command = page->request->command;
    bool is_named = command || page->input->processes.count > 1;
    if (is_named && process->pid != GW_NULL)
        snprintf(page->mark, sizeof page->mark, "==%" PRId64 "==", process->pid);
    else
        snprintf(page->mark, sizeof page->mark, "========");
    if (command) {
        char *before =
            gw_format("NVPROF is profiling process %" PRId64 ", command: ", process->pid);
        gw_nvprof_say(page, before, command, "");
        free(before);
    }
    if (is_named) {
        char *place = gw_format(" (rank %" PRId64 " on %s)", process->rank,
                                gw_nvprof_text(page, process->host, "an unknown host"));
        gw_nvprof_say(page, "Profiling application: ",
                      command ? command : gw_nvprof_text(page, process->program, "unknown"),
                      process->size == 1 ? "" : place);
        free(place);
    }
    gw_nvprof_say(page, "Profiling result:", "", "");
}

static gw_status print_process(gw_nvprof_page *page)
{
    const gw_nvprof_request *request = page->request;
    bool has_summary = request->gpu_summary || request->api_summary;
    print_heading(page);
    gw_status status = has_summary || request->per_gpu ? gw_nvprof_print_summary(page) : GW_OK;
    if (status == GW_OK && has_summary)
        status = gw_nvprof_print_ranges(page);
    bool has_table = has_summary || request->per_gpu;
    if (status == GW_OK && (request->gpu_trace || request->api_trace)) {
        fputs(has_table ? "\n" : "", page->out);
        status = gw_nvprof_print_trace(page);
        has_table = true;
    }
    if (status == GW_OK && request->metrics) {
        fputs(has_table ? "\n" : "", page->out);
        status = gw_nvprof_print_metrics(page);
    }
    return status;
}

/* A rank's helpers count only if they used a GPU. */
static bool is_shown(const gw_nvprof_page *page)
{
    const gw_rank_row *rank = &page->input->ranks.items[page->rank];
    if (page->input->processes.items[page->process].rank != rank->rank)
        return false;
    bool has_gpu = false;
    GW_EACH (device, &page->input->devices)
        has_gpu |= device->process == page->process;
    return has_gpu || page->process == rank->process;
}

static gw_status load_symbols(gw_run *run, gw_map *symbols)
{
    gw_cursor *cursor =
        gw_cursor_open(run, GW_SYMBOLS, gw_run_rows(run, GW_SYMBOLS), GW_ALL_COLUMNS);
    for (const gw_symbol_row *row; (row = gw_cursor_next(cursor));)
        if (row->symbol != GW_NULL)
            gw_map_set(symbols, (uint64_t)row->name, row->symbol);
    return gw_cursor_close(cursor);
}

static gw_status print_ranks(gw_nvprof_page *page)
{
    const gw_input *input = page->input;
    size_t printed = 0;
    for (page->rank = 0; page->rank < input->ranks.count; page->rank++) {
        if (!gw_input_shows(input, page->rank))
            continue;
        for (page->process = 0; page->process < (int64_t)input->processes.count; page->process++) {
            if (!is_shown(page))
                continue;
            if (printed++)
                fputc('\n', page->out);
            if (print_process(page) != GW_OK)
                return GW_FAILED;
        }
    }
    return GW_OK;
}

gw_status gw_nvprof_print(FILE *out, gw_run *run, const gw_selection *selection,
                          const gw_nvprof_request *request)
{
    gw_input input;
    gw_nvprof_page page = {.out = out, .request = request, .input = &input};
    gw_status status = gw_input_load(&input, run, selection);
    if (status == GW_OK && request->is_mangled)
        status = load_symbols(run, &page.symbols);
    if (status == GW_OK)
        status = print_ranks(&page);
    gw_map_free(&page.symbols);
    gw_input_free(&input);
    return status;
}
