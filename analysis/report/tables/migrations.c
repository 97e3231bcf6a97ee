/* What --unified-memory-profiling recorded, by rank and kind. */
#include "analysis/report/tables/tables.h"

enum {
    KINDS = GW_MIGRATION_CPU_FAULT + 1
};

static void add_to(int64_t *sum, int64_t value)
{
    if (value != GW_NULL)
        *sum = gw_known_or(*sum, 0) + value;
}

static gw_status add_rank(const gw_analysis *a, size_t rank)
{
    gw_migration_result sums[KINDS];
    for (size_t kind = 0; kind < KINDS; kind++)
        sums[kind] = (gw_migration_result){.rank = gw_input_number(&a->input, rank),
                                           .bytes = GW_NULL,
                                           .max_bytes = GW_NULL,
                                           .faults = GW_NULL,
                                           .time_ns = GW_NULL};
    gw_cursor *cursor = gw_input_cursor(&a->input, GW_MIGRATIONS, rank, GW_ALL_COLUMNS);
    for (const gw_migration_row *row; (row = gw_cursor_next(cursor));) {
        if ((uint64_t)row->kind >= KINDS || !gw_input_includes(&a->input, row->start, row->end) ||
            !gw_input_selects(&a->input, rank, row->start))
            continue;
        gw_migration_result *sum = &sums[row->kind];
        sum->count++;
        sum->max_bytes = gw_max(sum->max_bytes, row->bytes);
        add_to(&sum->bytes, row->bytes);
        add_to(&sum->faults, row->faults);
        if (row->kind != GW_MIGRATION_CPU_FAULT)
            add_to(&sum->time_ns, row->end - row->start);
    }
    for (int64_t kind = 0; kind < KINDS; kind++) {
        if (sums[kind].count == 0)
            continue;
        sums[kind].kind = gw_result_text(gw_enum_name(&gw_migration_kind_enum, kind));
        *(gw_migration_result *)gw_result_add(a->results, GW_R_MIGRATIONS) = sums[kind];
    }
    return gw_cursor_close(cursor);
}

gw_status gw_tabulate_migrations(const gw_analysis *a)
{
    gw_status status = GW_OK;
    for (size_t rank = 0; rank < a->input.ranks.count && status == GW_OK; rank++)
        if (gw_input_shows(&a->input, rank))
            status = add_rank(a, rank);
    return status;
}
