#include "analysis/report/nvprof/tally.h"

#include <string.h>

static const gw_sheet_column columns[] = {
    {"Type", "Type", 16, GW_SHEET_TEXT}, {"Time(%)", "Time(%)", 7, GW_SHEET_PERCENT},
    {"Time", "Time", 8, GW_SHEET_TIME},  {"Calls", "Calls", 8, GW_SHEET_COUNT},
    {"Avg", "Avg", 8, GW_SHEET_TIME},    {"Min", "Min", 8, GW_SHEET_TIME},
    {"Max", "Max", 8, GW_SHEET_TIME},    {"Name", "Name", 0, GW_SHEET_TEXT},
};

static const struct {
    const char *text, *csv;
} section_names[GW_TALLY_SECTIONS] = {
    {"Range:", "Range:"}, {"GPU activities:", "GPU activities"}, {"API calls:", "API calls"}};

static gw_nvprof_tally_section section_of(gw_kind kind)
{
    if (kind == GW_KERNELS || kind == GW_COPIES)
        return GW_TALLY_GPU;
    return kind == GW_CUDA_CALLS ? GW_TALLY_API : GW_TALLY_RANGE;
}

/* Only a damaged file can reach the limit. */
static void add_up(int64_t *total, int64_t duration)
{
    *total += gw_min(duration, INT64_MAX - *total);
}

void gw_nvprof_tally_add(gw_nvprof_tally *tally, const gw_nvprof_event *event)
{
    gw_nvprof_tally_section section = section_of(event->kind);
    size_t at = gw_map_number(&tally->numbers, gw_hash_mix(section, (uintptr_t)event->name));
    if (at >= tally->lines.count)
        gw_push(&tally->lines, {section, event->name, .least = INT64_MAX});
    gw_nvprof_tally_line *line = &tally->lines.items[at];
    line->calls++;
    line->least = gw_min(line->least, event->duration);
    line->most = gw_max(line->most, event->duration);
    add_up(&line->total, event->duration);
    tally->calls[section]++;
    add_up(&tally->totals[section], event->duration);
}

static int compare_lines(const void *left, const void *right)
{
    const gw_nvprof_tally_line *a = left, *b = right;
    if (a->section != b->section)
        return gw_compare(a->section, b->section);
    return a->total != b->total ? gw_compare(b->total, a->total) : strcmp(a->name, b->name);
}

static gw_sheet_cell number(double value)
{
    return (gw_sheet_cell){.number = value, .is_number = true};
}

static void fill_row(gw_sheet_cell *row, const gw_nvprof_tally *tally,
                     const gw_nvprof_tally_line *line, bool csv)
{
    bool is_first = line == tally->lines.items || line[-1].section != line->section;
    const char *type = is_first ? section_names[line->section].text : "";
    int64_t average = line->total / line->calls;
    const gw_sheet_cell cells[GW_COUNT_OF(columns)] = {
        {.text = csv ? section_names[line->section].csv : type},
        number(100.0 * (double)line->total / (double)gw_max(1, tally->totals[line->section])),
        number((double)line->total),
        number((double)line->calls),
        number((double)average),
        number((double)line->least),
        number((double)line->most),
        {.text = line->name}};
    memcpy(row, cells, sizeof cells);
}

void gw_nvprof_tally_print(gw_nvprof_tally *tally, const gw_nvprof_page *page)
{
    if (tally->lines.count == 0)
        return;
    gw_sort(tally->lines.items, tally->lines.count, sizeof *tally->lines.items, compare_lines);
    gw_sheet sheet = {page->out, page->request->style, columns,
                      .column_count = GW_COUNT_OF(columns)};
    gw_sheet_cell row[GW_COUNT_OF(columns)];
    GW_EACH (line, &tally->lines) {
        fill_row(row, tally, line, sheet.style.csv);
        gw_sheet_measure(&sheet, row);
    }
    gw_sheet_print_head(&sheet);
    GW_EACH (line, &tally->lines) {
        fill_row(row, tally, line, sheet.style.csv);
        gw_sheet_print_row(&sheet, row);
    }
}

void gw_nvprof_tally_free(gw_nvprof_tally *tally)
{
    free(tally->lines.items);
    gw_map_free(&tally->numbers);
}
