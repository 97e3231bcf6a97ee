#include "analysis/report/chrome_arrows.h"

#include "format/operation.h"

struct gw_fan {
    int64_t start, interval; /* the source's */
    int64_t first_arrow;
    int32_t targets, reached;
    bool has_source, from_sender;
};

static gw_fan *fan_of(const gw_arrows *arrows, const gw_carried *part)
{
    int64_t number = gw_map_get(&arrows->numbers, (uint64_t)part->match);
    return number == GW_NULL ? NULL : &arrows->fans.items[number];
}

static void consider_source(gw_arrows *arrows, const gw_carried *part)
{
    if (part->match != GW_NULL &&
        gw_map_number(&arrows->numbers, (uint64_t)part->match) == arrows->fans.count)
        gw_push(&arrows->fans, {0});
    gw_fan *fan = fan_of(arrows, part);
    bool sends = gw_operation_sends(part->kind) ||
                 (part->root && gw_operation_order(part->kind, part->size) == GW_ORDER_FROM_ROOT);
    if (fan && !fan->from_sender && (sends || !fan->has_source || part->start > fan->start))
        *fan = (gw_fan){part->start, part->interval, .has_source = true, .from_sender = sends};
}

static bool is_target(const gw_arrows *arrows, const gw_fan *fan, const gw_carried *part)
{
    return fan && part->interval != fan->interval &&
           gw_arrow_tip(arrows->input, part) > gw_max(fan->start, arrows->input->from);
}

static void count_target(gw_arrows *arrows, const gw_carried *part)
{
    gw_fan *fan = fan_of(arrows, part);
    if (is_target(arrows, fan, part))
        fan->targets++;
}

static gw_status each_part(gw_arrows *arrows, void (*visit)(gw_arrows *, const gw_carried *))
{
    gw_status status = GW_OK;
    gw_carried_list parts = {0};
    for (size_t rank = 0; rank < arrows->input->ranks.count && status == GW_OK; rank++) {
        parts.count = 0;
        if (gw_input_shows(arrows->input, rank))
            status = gw_events_read_operations(arrows->input, rank, &parts);
        GW_EACH (part, &parts)
            visit(arrows, part);
    }
    free(parts.items);
    return status;
}

gw_status gw_arrows_find(gw_arrows *arrows, const gw_input *input)
{
    *arrows = (gw_arrows){.input = input};
    if (each_part(arrows, consider_source) != GW_OK || each_part(arrows, count_target) != GW_OK)
        return GW_FAILED;
    GW_EACH (fan, &arrows->fans) {
        fan->first_arrow = arrows->count;
        arrows->count += fan->targets;
    }
    return GW_OK;
}

void gw_arrows_free(gw_arrows *arrows)
{
    free(arrows->fans.items);
    gw_map_free(&arrows->numbers);
}

gw_row_range gw_arrows_from(const gw_arrows *arrows, const gw_carried *part)
{
    const gw_fan *fan = fan_of(arrows, part);
    bool is_source = fan && fan->interval == part->interval &&
                     (!gw_operation_receives(part->kind) || !fan->from_sender);
    return is_source ? (gw_row_range){fan->first_arrow, fan->targets} : (gw_row_range){0, 0};
}

int64_t gw_arrow_to(gw_arrows *arrows, const gw_carried *part)
{
    gw_fan *fan = fan_of(arrows, part);
    return is_target(arrows, fan, part) ? fan->first_arrow + fan->reached++ : GW_NULL;
}
