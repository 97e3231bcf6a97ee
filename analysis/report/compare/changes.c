#include "analysis/report/compare/changes.h"

#include <string.h>

#include "base/units.h"

void gw_changes_add(gw_change_list *list, const char *kind, char *name, int64_t time,
                    double divisor)
{
    uint64_t key =
        gw_hash_mix(gw_hash_bytes(kind, strlen(kind)), gw_hash_bytes(name, strlen(name)));
    if (time == GW_NULL || !(divisor > 0)) {
        free(name);
        return;
    }
    size_t at = gw_map_number(&list->index, key);
    if (at >= list->all.count)
        gw_push(&list->all, {kind, name, {0, 0}});
    else
        free(name);
    list->all.items[at].times[list->side] += gw_scale(time, 1 / divisor);
}

bool gw_is_message_row(const gw_operation_result *row)
{
    return row->kind && (!strcmp(row->kind, "Send") || !strcmp(row->kind, "Recv"));
}

void gw_changes_add_operation(gw_change_list *list, const gw_operation_result *row, double divisor)
{
    /* Which end of a message waits is chance. */
    const char *kind = gw_is_message_row(row) ? "Send/Recv" : row->kind;
    char *name = gw_format("%s %s, %s", row->library ? row->library : "", kind ? kind : "",
                           gw_show_size(row->bytes).text);
    gw_changes_add(list, "wait", gw_copy_text(name), row->wait_ns, divisor);
    gw_changes_add(list, "transfer", name, row->transfer_ns, divisor);
}

static int compare_changes(const void *left, const void *right)
{
    const gw_change *a = left, *b = right;
    int order = gw_compare(llabs(b->times[1] - b->times[0]), llabs(a->times[1] - a->times[0]));
    order = order ? order : strcmp(a->kind, b->kind);
    return order ? order : strcmp(a->name, b->name);
}

void gw_changes_tabulate(gw_change_list *list, gw_table *table)
{
    gw_sort(list->all.items, list->all.count, sizeof *list->all.items, compare_changes);
    GW_EACH (item, &list->all)
        *(gw_change_result *)gw_table_add_row(table) = (gw_change_result){
            .kind = gw_copy_text(item->kind),
            .name = item->name,
            .before_ns = item->times[0],
            .after_ns = item->times[1],
            .change_ns = item->times[1] - item->times[0],
            .change = gw_ratio(item->times[1], item->times[0]) - 1,
        };
    free(list->all.items);
    gw_map_free(&list->index);
}
