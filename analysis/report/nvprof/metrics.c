/* nvprof's "Metric result": what --metrics measured in one process, for each GPU and kernel. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/report/nvprof/events.h"
#include "gpu/metrics.h"

enum {
    DEVICE,
    KERNEL,
    LAUNCHES,
    NAME,
    DESCRIPTION,
    LEAST,
    MOST,
    MEAN,
    COLUMN_COUNT,
};

enum {
    NARROWEST_TEXT = 40
};

typedef struct {
    int64_t device;
    const char *kernel, *name, *unit;
    size_t order;
    int64_t launches;
    double least, most, sum;
} line;

typedef struct {
    const gw_nvprof_page *page;
    gw_map devices; /* by the correlation of a measured launch */
    GW_VEC(line) lines;
    gw_map numbers;
} table;

static gw_status each_row(table *t, void (*see)(table *, const gw_metric_row *))
{
    const gw_nvprof_page *page = t->page;
    gw_cursor *cursor = gw_input_cursor(page->input, GW_METRICS, page->rank, GW_ALL_COLUMNS);
    for (const gw_metric_row *row; (row = gw_cursor_next(cursor));)
        if (row->process == page->process && row->digits != GW_NULL &&
            gw_input_includes(page->input, row->start, row->end) &&
            gw_input_selects(page->input, page->rank, row->start))
            see(t, row);
    return gw_cursor_close(cursor);
}

static void note_launch(table *t, const gw_metric_row *row)
{
    gw_map_set(&t->devices, (uint64_t)row->correlation, GW_NONE);
}

static gw_status find_devices(table *t)
{
    gw_nvprof_events kernels;
    gw_nvprof_events_open(&kernels, t->page, t->devices.count ? GW_NVPROF_KERNELS : 0);
    for (const gw_nvprof_event *kernel; (kernel = gw_nvprof_events_next(&kernels));)
        if (kernel->device != GW_NULL &&
            gw_map_get(&t->devices, (uint64_t)kernel->correlation) != GW_NULL)
            gw_map_set(&t->devices, (uint64_t)kernel->correlation, kernel->device);
    return gw_nvprof_events_close(&kernels);
}

static void add_value(table *t, const gw_metric_row *row)
{
    int64_t device = gw_map_get(&t->devices, (uint64_t)row->correlation);
    uint64_t key =
        gw_hash_mix(gw_hash_mix((uint64_t)device, (uint64_t)row->kernel), (uint64_t)row->name);
    size_t at = gw_map_number(&t->numbers, key);
    if (at >= t->lines.count)
        gw_push(&t->lines, {.device = device == GW_NONE ? GW_NULL : device,
                            .kernel = gw_nvprof_kernel_name(t->page, row->kernel),
                            .name = gw_nvprof_text(t->page, row->name, "<unnamed>"),
                            .unit = gw_nvprof_text(t->page, row->unit, ""),
                            .order = at,
                            .least = INFINITY,
                            .most = -INFINITY});
    line *found = &t->lines.items[at];
    double value = (double)row->digits * pow(10, (double)gw_known_or(row->exponent, 0));
    found->launches++;
    found->sum += value;
    found->least = fmin(found->least, value);
    found->most = fmax(found->most, value);
}

static int compare_lines(const void *left, const void *right)
{
    const line *a = left, *b = right;
    if (a->device != b->device)
        return gw_compare(a->device, b->device);
    int order = strcmp(a->kernel, b->kernel);
    return order ? order : gw_compare((int64_t)a->order, (int64_t)b->order);
}

static char *description_of(const line *each)
{
    const gw_metric *metric = gw_metric_find(each->name);
    if (metric && metric->substitute)
        return gw_format("%s (substitute: %s)", metric->help, metric->substitute);
    return gw_copy_text(metric ? metric->help : each->name);
}

/* Scripts read counts as integers, and nvprof gave the others six decimals. */
static gw_sheet_cell cell_of(const line *each, double value)
{
    const gw_metric *metric = gw_metric_find(each->name);
    bool is_ratio = metric && (metric->divisor || !strstr(metric->terms[0].counter, ".sum"));
    gw_sheet_type type = GW_SHEET_COUNT;
    if (strcmp(each->unit, "%") == 0)
        type = GW_SHEET_PERCENT;
    else if (strcmp(each->unit, "B/s") == 0)
        type = GW_SHEET_RATE;
    else if (is_ratio || each->least != floor(each->least) || each->most != floor(each->most))
        type = GW_SHEET_REAL;
    return (gw_sheet_cell){.number = value, .is_number = true, .own_type = type};
}

static void print_line(const table *t, const gw_sheet *sheet, const line *each)
{
    char *device = gw_nvprof_device_name(t->page, each->device);
    char *description = description_of(each);
    bool is_new_device = each == t->lines.items || each[-1].device != each->device;
    if (!sheet->style.csv && is_new_device) {
        fputs("Device \"", sheet->out);
        gw_print_plainly(sheet->out, device);
        fputs("\"\n", sheet->out);
    }
    if (!sheet->style.csv && (is_new_device || each[-1].kernel != each->kernel)) {
        fputs("    Kernel: ", sheet->out);
        gw_print_plainly(sheet->out, each->kernel);
        fputc('\n', sheet->out);
    }
    gw_sheet_print_row(
        sheet, (gw_sheet_cell[]){[DEVICE] = {.text = device},
                                 [KERNEL] = {.text = each->kernel},
                                 [LAUNCHES] = {.number = (double)each->launches, .is_number = true},
                                 [NAME] = {.text = each->name},
                                 [DESCRIPTION] = {.text = description},
                                 [LEAST] = cell_of(each, each->least),
                                 [MOST] = cell_of(each, each->most),
                                 [MEAN] = cell_of(each, each->sum / (double)each->launches)});
    free(description);
    free(device);
}

static void print(table *t)
{
    gw_sheet_column columns[COLUMN_COUNT] = {
        [DEVICE] = {NULL, "Device", 0, GW_SHEET_TEXT},
        [KERNEL] = {NULL, "Kernel", 0, GW_SHEET_TEXT},
        [LAUNCHES] = {"Invocations", "Invocations", 11, GW_SHEET_COUNT},
        [NAME] = {"Metric Name", "Metric Name", NARROWEST_TEXT, GW_SHEET_TEXT},
        [DESCRIPTION] = {"Metric Description", "Metric Description", NARROWEST_TEXT, GW_SHEET_TEXT},
        [LEAST] = {"Min", "Min", 10, GW_SHEET_COUNT},
        [MOST] = {"Max", "Max", 10, GW_SHEET_COUNT},
        [MEAN] = {"Avg", "Avg", 10, GW_SHEET_COUNT}};
    GW_EACH (each, &t->lines) {
        char *description = description_of(each);
        columns[NAME].width = (int)gw_max(columns[NAME].width, (int64_t)strlen(each->name));
        columns[DESCRIPTION].width =
            (int)gw_max(columns[DESCRIPTION].width, (int64_t)strlen(description));
        free(description);
    }
    gw_sheet sheet = {t->page->out, t->page->request->style, columns, .column_count = COLUMN_COUNT,
                      .keeps_units = true};
    gw_sort(t->lines.items, t->lines.count, sizeof *t->lines.items, compare_lines);
    gw_nvprof_say(t->page, "Metric result:", "", "");
    gw_sheet_print_head(&sheet);
    GW_EACH (each, &t->lines)
        print_line(t, &sheet, each);
}

gw_status gw_nvprof_print_metrics(const gw_nvprof_page *page)
{
    table t = {.page = page};
    bool is_read = each_row(&t, note_launch) == GW_OK && find_devices(&t) == GW_OK &&
                   each_row(&t, add_value) == GW_OK;
    if (is_read && t.lines.count)
        print(&t);
    else if (is_read)
        fputs("No events/metrics were profiled.\n", page->out);
    gw_map_free(&t.devices);
    gw_map_free(&t.numbers);
    free(t.lines.items);
    return is_read ? GW_OK : GW_FAILED;
}
