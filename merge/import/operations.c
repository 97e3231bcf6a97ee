#include "merge/import/operations.h"

#include "format/operation.h"

typedef struct {
    gw_gwt_file *file;
    const gw_import_job *job;
    const gw_import_window *window;
    gw_process_groups *groups;
    bool uses_subgroups;
    int64_t ungrouped_stream;
    gw_map counters, announced;
    gw_import_doubts doubts;
} writer;

static const gw_process_group *group_of(writer *out, const gw_linked_operation *operation)
{
    size_t index = gw_process_groups_find(out->groups, &operation->collective);
    return &out->groups->found.items[index];
}

static void announce(writer *out, const gw_process_group *group)
{
    if (gw_add_to_sum(&out->announced, (uint64_t)group->identity, 1) > 1)
        return;
    gw_member_row *row = gw_gwt_file_add(out->file, GW_MEMBERS);
    row->time = out->window->time.first;
    row->identity = group->identity;
    row->library = GW_LIBRARY_NCCL;
    row->name = gw_gwt_file_text(out->file, group->name);
    row->size = group->size;
    row->member = group->member;
}

static gw_operation_row describe(writer *out, const gw_linked_operation *operation)
{
    const gw_collective *collective = &operation->collective;
    const gw_process_group *group = group_of(out, operation);
    bool is_all_to_all = out->job->undescribed_agree && !operation->early;
    gw_operation_row row;
    gw_row_clear(GW_OPERATIONS, &row);
    row.posted = gw_known_or(operation->posted,
                             operation->early ? out->window->time.first : operation->issued);
    row.library = GW_LIBRARY_NCCL;
    row.kind = gw_known_or(collective->kind, is_all_to_all ? GW_OP_ALLTOALLV : GW_OP_UNKNOWN);
    row.communicator = group->identity;
    row.member = group->member;
    row.peer = gw_known_or(collective->peer, gw_process_group_member(group, collective->peer_rank));
    if (row.peer >= gw_known_or(group->size, INT32_MAX))
        row.peer = GW_NULL;
    row.bytes = gw_collective_bytes(collective, group->size);
    row.datatype = gw_gwt_file_text(out->file, gw_collective_datatype(collective));
    row.thread = operation->thread;
    row.correlation = operation->correlation;
    row.graph_node = operation->graph_node;
    row.stream = operation->stream;
    return row;
}

/* No match is better than a wrong one, which would be taken for a clock offset. */
static bool can_match(writer *out, const gw_linked_operation *operation,
                      const gw_operation_row *row)
{
    const gw_membership *membership = group_of(out, operation)->membership;
    if (membership && membership->unpaired && !gw_operation_is_message(row->kind))
        return false;
    return row->kind != GW_OP_UNKNOWN && row->member != GW_NULL &&
           (row->peer != GW_NULL || !gw_operation_is_message(row->kind)) &&
           (gw_collective_names_group(&operation->collective) || !out->uses_subgroups);
}

/* Counts within the step, or else the window. What came before the first step is counted backwards
 * from -1, since ranks agree on where that stretch ends, and not on where it begins. */
static void give_key(writer *out, const gw_linked_operation *operation, gw_operation_row *row)
{
    const gw_collective *collective = &operation->collective;
    bool is_message = gw_operation_is_message(row->kind);
    int64_t series = out->window->series * GW_IMPORT_MAX_STEP;
    /* PyTorch numbers a rank's messages to all peers in one sequence, so their ends disagree. */
    if (out->job->by_sequence && collective->sequence != GW_NULL && !is_message) {
        row->basis = GW_MATCH_COUNTED;
        row->ordinal = collective->sequence;
        row->round = series + operation->repeat ? series + operation->repeat : GW_NULL;
        return;
    }
    bool by_step = out->job->by_step && operation->step != GW_NULL;
    row->basis = by_step ? GW_MATCH_STEP : GW_MATCH_ASSUMED;
    row->round = by_step ? series + operation->step : series ? series : GW_NULL;
    const int64_t counter[] = {row->communicator, row->round, is_message ? row->kind : GW_NULL,
                               is_message ? row->peer : GW_NULL, operation->early};
    uint64_t key = gw_hash_bytes(counter, sizeof counter);
    row->ordinal = operation->early ? gw_add_to_sum(&out->counters, key, -1)
                                    : gw_add_to_sum(&out->counters, key, 1) - 1;
    const gw_membership *membership = group_of(out, operation)->membership;
    if (membership && membership->counted)
        row->basis = GW_MATCH_COUNTED;
    if (membership && !is_message)
        row->ordinal += membership->first_ordinal;
}

static void note_doubts(writer *out, const gw_linked_operation *operation,
                        const gw_operation_row *row)
{
    gw_import_doubts *doubts = &out->doubts;
    if (row->ordinal == GW_NULL) {
        doubts->unmatched |= !operation->early;
        return;
    }
    doubts->by_step |= row->basis == GW_MATCH_STEP;
    doubts->by_order |= row->basis == GW_MATCH_ASSUMED;
    doubts->guessed_purpose |= operation->collective.kind == GW_NULL;
    if (!gw_collective_names_group(&operation->collective) && !gw_operation_is_message(row->kind)) {
        out->ungrouped_stream = gw_known_or(out->ungrouped_stream, row->stream);
        doubts->guessed_group |= row->stream != out->ungrouped_stream;
    }
}

static void write_operation(writer *out, const gw_linked_operation *operation)
{
    gw_operation_row row = describe(out, operation);
    if (can_match(out, operation, &row))
        give_key(out, operation, &row);
    if (row.correlation == GW_NULL)
        return;
    note_doubts(out, operation, &row);
    announce(out, group_of(out, operation));
    gw_gwt_file_append(out->file, GW_OPERATIONS, &row, 1);
}

gw_import_doubts gw_import_write_operations(gw_gwt_file *file, const gw_import_job *job,
                                            const gw_import_window *window,
                                            gw_process_groups *groups,
                                            const gw_linked_operations *operations)
{
    writer out = {
        .file = file, .job = job, .window = window, .groups = groups, .ungrouped_stream = GW_NULL};
    GW_EACH (operation, operations)
        out.uses_subgroups |= group_of(&out, operation)->size < job->size ||
                              operation->collective.communicator != GW_NULL;

    size_t early = 0;
    while (early < operations->count && operations->items[early].early)
        early++;
    for (size_t i = early; i-- > 0;)
        write_operation(&out, &operations->items[i]);
    for (size_t i = early; i < operations->count; i++)
        write_operation(&out, &operations->items[i]);
    gw_map_free(&out.counters);
    gw_map_free(&out.announced);
    return out.doubts;
}
