/* The slowdowns, what changed in the worst one, and the pace over time. */
#include "analysis/report/tables/sentences.h"

enum {
    PACE_ROWS = 300
};

_Static_assert(sizeof(gw_slowdown_change_result) == sizeof(gw_change_result),
               "both tables have the same columns");

static void add_side(const gw_analysis *a, const gw_slowdown *slowdown, gw_change_list *list)
{
#define NAME(constant, name, words) name,
    static const char *const accounts[] = {GW_ACCOUNTS(NAME)};
    const gw_side *side = &slowdown->sides[list->side];
    gw_changes_add(list, "step", gw_copy_text("mean"), side->time, side->units);
    GW_EACH (tally, &side->profiles->work.all)
        if (tally->doing == GW_DOING_COMPUTE && gw_input_text(&a->input, tally->name))
            gw_changes_add(list, "kernel", gw_copy_text(gw_input_text(&a->input, tally->name)),
                           tally->time, side->units);
    GW_EACH (class, &side->traffic) {
        gw_operation_result row = {
            .library = gw_cell_library(class->library),
            .kind = gw_result_text(gw_enum_name(&gw_operation_kind_enum, class->kind)),
            .bytes = class->size,
            .wait_ns = class->wait,
            .transfer_ns = class->transfer};
        gw_changes_add_operation(list, &row, side->units * (double)a->input.ranks.count);
        free(row.library);
        free(row.kind);
    }
    for (gw_account account = 0; account < GW_STARTUP; account++)
        gw_changes_add(list, "ledger", gw_copy_text(accounts[account]), side->accounts[account],
                       side->units);
}

static void list_changes(const gw_analysis *a, const gw_slowdown *slowdown, gw_table *table)
{
    gw_change_list list = {0};
    for (; list.side < GW_SIDES && gw_slowdown_is_seen(slowdown); list.side++)
        add_side(a, slowdown, &list);
    gw_changes_tabulate(&list, table);
}

static void describe_cause(const gw_analysis *a, const gw_slowdown *slowdown,
                           const gw_reasons *reasons, gw_slowdown_result *row)
{
    static const char *const origins[] = {
        [GW_SLOWED_SOME] = "ranks", [GW_SLOWED_ALL] = "all", [GW_SLOWED_BETWEEN] = "between"};
    const gw_cause *cause = &slowdown->cause;
    const gw_change_result *account = gw_chief_account(reasons);
    const gw_change_result *detail = account ? gw_account_detail(reasons, account) : NULL;
    row->origin = gw_result_text(origins[slowdown->slowed]);
    row->account = account ? gw_copy_text(account->name) : NULL;
    row->name = cause->name != GW_NULL ? gw_cell_text(a, cause->name)
                : detail               ? gw_copy_text(detail->name)
                                       : NULL;
    if (cause->time > cause->usual || cause->reason != GW_REASON_UNKNOWN)
        row->cause = gw_cell_resource(cause->resource);
    row->reason = gw_result_text(gw_reason_names[cause->reason]);
    row->where = gw_name_location(&cause->where, false);
    if (slowdown->port.port.name != GW_NULL)
        row->port = gw_cell_text(a, slowdown->port.port.name);
}

static void add_slowdown(const gw_analysis *a, const gw_slowdown *slowdown, gw_table *changes)
{
    const gw_slow_period *period = &slowdown->period;
    const gw_side *before = &slowdown->sides[GW_BEFORE];
    list_changes(a, slowdown, changes);
    gw_slowdown_result *row = gw_result_add(a->results, GW_R_SLOWDOWNS);
    row->start = period->during.start;
    row->earliest = period->before.end;
    row->wall_ns = slowdown->wall;
    row->wall = gw_name_wall_clock(slowdown->wall);
    row->end = period->recovered ? period->during.end : GW_NULL;
    row->duration_ns = gw_length(period->during);
    row->slowdown = gw_slowdown_factor(slowdown) - 1;
    row->gradual = period->gradual;
    row->lost_ns = period->lost;
    row->speedup = gw_slowdown_gain(a->history, slowdown);
    row->seen = gw_slowdown_is_seen(slowdown);
    if (row->seen && before->steps) {
        row->step_before_ns = gw_per_unit(before, before->time);
        row->step_ns = gw_per_unit(&slowdown->sides[GW_DURING], slowdown->sides[GW_DURING].time);
    }
    row->ranks = gw_cell_ranks_in_order(a, &slowdown->ranks);
    bool whole_hosts =
        gw_find_slow_hosts(a, &slowdown->ranks, &row->hosts) == slowdown->ranks.count;
    gw_reasons reasons = {changes, 1, 1, .kernels_alike = slowdown->cause.name == GW_NULL};
    describe_cause(a, slowdown, &reasons, row);
    row->text = gw_slowdown_text(a, slowdown, row, &reasons, whole_hosts);
}

static void list_pace(const gw_analysis *a)
{
    const gw_pace_history *history = &a->history->pace;
    if (history->periods.count == 0)
        return;
    double usual = a->history->slowdowns.count ? a->history->slowdowns.items->period.usual
                                               : history->periods.items->pace;
    int64_t least = gw_history_time(history) / PACE_ROWS;
    gw_span row = {0};
    GW_EACH (block, &history->blocks) {
        if (block->end <= history->periods.items->time.start)
            continue;
        gw_span_join(&row, *block);
        if (row.end - row.start < least &&
            block + 1 < history->blocks.items + history->blocks.count)
            continue;
        *(gw_pace_result *)gw_result_add(a->results, GW_R_PACE) =
            (gw_pace_result){row.start, row.end - row.start, gw_span_pace(row) / usual};
        row = (gw_span){0};
    }
}

gw_status gw_tabulate_slowdowns(const gw_analysis *a)
{
    GW_EACH (slowdown, &a->history->slowdowns) {
        gw_table others = {.layout = &gw_result_layouts[GW_R_SLOWDOWN_CHANGES]};
        add_slowdown(a, slowdown,
                     slowdown == gw_main_slowdown(a->history)
                         ? &a->results->tables[GW_R_SLOWDOWN_CHANGES]
                         : &others);
        gw_table_free(&others);
    }
    list_pace(a);
    return GW_OK;
}
