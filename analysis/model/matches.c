/* The parts that belong to one operation. */
#include "analysis/model/model.h"

static void find_partner(const gw_model *model, gw_part *part)
{
    part->partner = part->partner_rank = GW_NONE;
    if (part->match == GW_NONE || !gw_operation_is_message(part->kind) ||
        gw_match_size(model, (size_t)part->match) != 2)
        return;
    const int32_t *both = gw_match_parts(model, (size_t)part->match);
    part->partner = both[&model->parts.items[both[0]] == part];
    part->partner_rank = gw_interval_of(model, part->partner)->rank;
}

void gw_index_matches(gw_model *model)
{
    GW_EACH (part, &model->parts)
        model->match_count = (size_t)gw_max((int64_t)model->match_count, part->match + 1);
    model->match_first = gw_allocate(model->match_count + 1, sizeof *model->match_first);
    model->match_parts = gw_allocate(model->parts.count, sizeof *model->match_parts);
    GW_EACH (part, &model->parts)
        if (part->match != GW_NONE)
            model->match_first[part->match]++;
    for (size_t match = 1; match <= model->match_count; match++)
        model->match_first[match] += model->match_first[match - 1];
    GW_EACH (part, &model->parts)
        if (part->match != GW_NONE)
            model->match_parts[--model->match_first[part->match]] =
                (int32_t)(part - model->parts.items);
    GW_EACH (part, &model->parts)
        find_partner(model, part);
}

bool gw_parts_disagree(const gw_part *a, const gw_part *b)
{
    if (gw_operation_is_message(a->kind))
        return false;
    bool sized = gw_operation_order(a->kind, GW_NULL) != GW_ORDER_NONE && a->bytes != GW_NULL &&
                 b->bytes != GW_NULL;
    bool rooted = a->root != GW_NONE && b->root != GW_NONE;
    return a->kind != b->kind || (sized && a->bytes != b->bytes) || (rooted && a->root != b->root);
}

const gw_part *gw_match_dissenter(const gw_model *model, size_t match)
{
    const int32_t *parts = gw_match_parts(model, match);
    for (size_t i = 1; i < gw_match_size(model, match); i++)
        if (gw_parts_disagree(&model->parts.items[*parts], &model->parts.items[parts[i]]))
            return &model->parts.items[parts[i]];
    return NULL;
}

int32_t gw_first_disagreement(const gw_model *model)
{
    const gw_part *first = NULL;
    GW_EACH (part, &model->parts)
        if (part->match != GW_NONE && !gw_operation_is_message(part->kind) &&
            (!first || part->arrival < first->arrival) &&
            gw_parts_disagree(&model->parts.items[*gw_match_parts(model, (size_t)part->match)],
                              part))
            first = part;
    return first ? first->match : GW_NONE;
}
