#include "analysis/report/nvprof/tables.h"

#include <inttypes.h>
#include <string.h>

#include "base/intern.h"
#include "base/search.h"

enum {
    MOST_NUMBERED_NAMES = 100 /* that differ only in a closing number, and are shown one by one */
};

/* The first of the rank's devices, which are in order of rank. */
static size_t first_device(const gw_nvprof_page *page)
{
    const gw_input *input = page->input;
    return GW_SKIP_WHILE(i, 0, input->devices.count,
                         input->devices.items[i].rank < gw_input_number(input, page->rank));
}

/* The process's device with that number, or with GW_NULL any; or NULL. */
static const gw_device_row *find_device(const gw_nvprof_page *page, int64_t device)
{
    const gw_input *input = page->input;
    const gw_device_row *found = NULL;
    for (size_t i = first_device(page);
         i < input->devices.count &&
         input->devices.items[i].rank == gw_input_number(input, page->rank);
         i++) {
        const gw_device_row *row = &input->devices.items[i];
        if (row->process == page->process &&
            (device == GW_NULL || (row->device == device && row->name != GW_NULL)))
            found = row;
    }
    return found;
}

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
    const gw_device_row *row = device == GW_NULL ? NULL : find_device(page, device);
    const char *model = row ? gw_nvprof_text(page, row->name, "GPU") : "GPU";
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

/* A step's own name, as in `step 12`, would give each step a table. `names` keeps the texts. */
static void find_families(gw_run *run, gw_strings *names, gw_map *families)
{
    size_t count = gw_run_text_count(run);
    size_t *sizes = gw_allocate(count, sizeof *sizes);
    int64_t *numbers = gw_allocate(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        const char *text = gw_run_text(run, (int64_t)i);
        size_t whole = strlen(text), length = whole;
        while (length > 0 && text[length - 1] >= '0' && text[length - 1] <= '9')
            length--;
        char *name = length < whole ? gw_format("%.*s*", (int)length, text) : NULL;
        numbers[i] = name ? gw_intern(names, name, SIZE_MAX) : GW_NULL;
        if (name)
            sizes[numbers[i]]++;
        free(name);
    }
    for (size_t i = 0; i < count; i++)
        if (numbers[i] != GW_NULL && sizes[numbers[i]] > MOST_NUMBERED_NAMES)
            gw_map_set(families, i, (intptr_t)gw_strings_text(names, numbers[i]));
    free(numbers);
    free(sizes);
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
    for (page->process = 0; page->process < (int64_t)input->processes.count; page->process++) {
        int32_t rank = gw_input_find_rank(input, input->processes.items[page->process].rank);
        page->rank = (size_t)rank;
        /* A rank's helpers count only if they used a GPU. */
        if (rank == GW_NONE || !gw_input_shows(input, page->rank) ||
            (page->process != input->ranks.items[rank].process && !find_device(page, GW_NULL)))
            continue;
        if (printed++)
            fputc('\n', page->out);
        if (print_process(page) != GW_OK)
            return GW_FAILED;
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
    gw_strings family_names = {0};
    find_families(run, &family_names, &page.families);
    if (status == GW_OK)
        status = print_ranks(&page);
    gw_strings_free(&family_names);
    gw_map_free(&page.families);
    gw_map_free(&page.symbols);
    gw_input_free(&input);
    return status;
}
