#include "analysis/steps/sequence.h"

#include "analysis/policy.h"

static void describe_operation(const gw_model *model, const gw_interval *interval, gw_item *item)
{
    const gw_part *part = gw_first_part(model, interval);
    uint64_t with = part->partner != GW_NONE             ? (uint64_t)part->partner_rank
                    : interval->library == GW_OWN_KERNEL ? (uint64_t)part->algorithm
                                                         : 0;
    bool message = gw_operation_is_message(part->kind);
    item->kind = gw_hash_mix((uint64_t)part->communicator << 8 | part->kind, with);
    item->is_traffic = gw_interval_is_traffic(model, interval);
    item->operation = (int8_t)part->kind;
    item->bytes = interval->bytes;
    item->wait = interval->wait;
    item->width =
        message || part->match == GW_NONE ? 0 : (int32_t)gw_match_size(model, (size_t)part->match);
    item->detail = gw_hash_mix(item->detail, message ? 0 : (uint64_t)part->bytes);
}

/* A message to oneself says nothing of the other ranks' steps. */
static bool is_shared(const gw_model *model, const gw_interval *interval)
{
    bool shared = false;
    GW_EACH_PART (part, model, interval)
        shared |= part->partner_rank != interval->rank;
    return interval->complete && shared;
}

static int32_t site_of(const gw_marks *marks, const gw_interval *interval)
{
    uint64_t call = (uint64_t)interval->row - (uint64_t)marks->first_call;
    return interval->library == GW_LIBRARY_MPI && call < marks->call_sites.count
               ? marks->call_sites.items[call]
               : GW_NONE;
}

static gw_sequence list(const gw_model *model, const gw_rank *rank, const gw_marks *marks, bool any)
{
    const gw_stretches *pauses = marks && marks->pauses ? &marks->pauses[marks->rank] : NULL;
    gw_sequence sequence = {0};
    gw_reserve(&sequence, any ? rank->task_count : rank->interval_count);
    gw_item item = {0};
    GW_EACH_TASK (task, model, rank) {
        const gw_interval *interval = gw_task_interval(model, task);
        item.work += gw_rank_has_gpu(rank) ? task->compute : task->host;
        item.host_stops |= gw_task_blocks(task) && task->kind != GW_TASK_POST;
        if (task->kind == GW_TASK_WORK && item.detail == 0)
            item.detail = (uint64_t)task->item + 2;
        if (any ? task->kind == GW_TASK_POST : !interval || !is_shared(model, interval))
            continue;
        item.task = (int32_t)(task - model->tasks.items);
        item.issued = task->issued;
        item.site = marks && interval && gw_task_blocks(task) ? site_of(marks, interval) : GW_NONE;
        item.window = pauses ? (int32_t)gw_stretches_find(pauses, task->issued) : 0;
        item.is_traffic = true;
        item.operation = GW_NONE;
        item.kind = task->kind == GW_TASK_SYNC ? task->site : 0;
        if (interval)
            describe_operation(model, interval, &item);
        item.detail = gw_hash_mix(item.detail, item.kind);
        gw_push(&sequence, item);
        /* Work is cut into tasks differently from step to step, so it leads up to what follows. */
        item = (gw_item){.detail = task->kind == GW_TASK_WORK ? (uint64_t)task->item + 2 : 0};
    }
    return sequence;
}

gw_sequence gw_list_sequence(const gw_model *model, size_t rank, const gw_marks *marks)
{
    const gw_rank *of = &model->ranks.items[rank];
    gw_sequence sequence = list(model, of, marks, false);
    int64_t traffic = 0;
    GW_EACH (item, &sequence)
        traffic += item->is_traffic;
    if (!marks || traffic >= gw_policy.fewest_steps || !gw_rank_has_gpu(of) ||
        (traffic > 0 && model->imported))
        return sequence;
    free(sequence.items);
    return list(model, of, marks, true);
}

gw_numbers gw_work_between(const gw_sequence *sequence, const int64_t *cuts, size_t count)
{
    gw_numbers pieces = {0};
    for (size_t i = 1; i < count; i++) {
        int64_t work = 0;
        for (int64_t item = cuts[i - 1] + 1; item <= cuts[i]; item++)
            work += sequence->items[item].work + GW_LEAST_WORK;
        gw_push(&pieces, work);
    }
    return pieces;
}
