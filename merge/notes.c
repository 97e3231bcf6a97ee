#include "merge/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/intern.h"
#include "base/log.h"
#include "base/rank_list.h"

enum {
    MAX_NAMED = 4,
    MAX_PRINTED = 20,
    MAX_TEXT = 4096,
};

void gw_notes_add(gw_notes *notes, gw_note_kind kind, int64_t rank, const char *format, ...)
{
    char text[MAX_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    gw_note_row row;
    gw_row_clear(GW_NOTES, &row);
    row.rank = rank;
    row.kind = kind;
    row.text = gw_intern(notes->strings, text, sizeof text);
    gw_push(&notes->rows, row);
}

void gw_notes_add_list(gw_notes *notes, gw_note_kind kind, const char *before, char *const *names,
                       size_t count)
{
    if (!count)
        return;
    char *list = gw_format("%s %s", before, names[0]);
    for (size_t i = 1; i < count && i <= MAX_NAMED; i++) {
        char *longer = i < MAX_NAMED ? gw_format("%s, %s", list, names[i])
                                     : gw_format("%s and %zu more", list, count - i);
        free(list);
        list = longer;
    }
    gw_notes_add(notes, kind, GW_NULL, "%s", list);
    free(list);
}

static int compare_for_storing(const void *left, const void *right)
{
    const gw_note_row *a = left, *b = right;
    if (a->rank != b->rank)
        return gw_compare(a->rank, b->rank);
    return a->time != b->time ? gw_compare(a->time, b->time) : gw_compare(a->text, b->text);
}

gw_status gw_notes_store(gw_notes *notes, gw_run *run)
{
    gw_sort(notes->rows.items, notes->rows.count, sizeof(gw_note_row), compare_for_storing);
    return gw_run_append(run, GW_NOTES, notes->rows.items, notes->rows.count);
}

/* Those about the whole job come first. */
static int compare_for_printing(const void *left, const void *right)
{
    const gw_note_row *a = left, *b = right;
    if ((a->rank == GW_NULL) != (b->rank == GW_NULL))
        return a->rank == GW_NULL ? -1 : 1;
    return a->text != b->text ? gw_compare(a->text, b->text) : gw_compare(a->rank, b->rank);
}

static void print_note(const gw_note_row *rows, size_t count, const char *text)
{
    const char *label = rows->kind == GW_NOTE_INFO ? "note" : "warning";
    if (rows->rank == GW_NULL) {
        gw_log("%s: %s", label, text);
        return;
    }
    GW_VEC(int64_t) ranks = {0};
    for (size_t i = 0; i < count; i++)
        if (i == 0 || rows[i].rank != rows[i - 1].rank)
            gw_push(&ranks, rows[i].rank);
    char *list = gw_rank_list_fold(ranks.items, ranks.count);
    if (!list)
        gw_out_of_memory();
    gw_log("%s: rank%s %.200s%s: %s", label, ranks.count > 1 ? "s" : "", list,
           strlen(list) > 200 ? "..." : "", text);
    free(list);
    free(ranks.items);
}

void gw_notes_print(gw_notes *notes)
{
    gw_note_row *rows = notes->rows.items;
    gw_sort(rows, notes->rows.count, sizeof *rows, compare_for_printing);
    size_t shown = 0;
    for (size_t first = 0, end = 0; first < notes->rows.count; first = end) {
        while (end < notes->rows.count && rows[end].text == rows[first].text)
            end++;
        const char *text = gw_strings_text(notes->strings, rows[first].text);
        if (text && (rows[first].kind != GW_NOTE_INFO || rows[first].rank == GW_NULL) &&
            shown++ < MAX_PRINTED)
            print_note(rows + first, end - first, text);
    }
    if (shown > MAX_PRINTED)
        gw_log("warning: %zu more warnings are in the run file's /notes", shown - MAX_PRINTED);
}
