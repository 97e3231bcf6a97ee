/* The operations that ranks are stuck in, and what the ranks that they wait for were doing. */
#include "analysis/folding.h"
#include "analysis/policy.h"
#include "analysis/report/tables/tables.h"

enum {
    GROUPS_SAID = 3
};

static const char *kind_name(int64_t kind)
{
    const char *name = gw_enum_name(&gw_operation_kind_enum, kind);
    return name ? name : "Unknown";
}

/* The job's number for a member of a communicator, or GW_NULL. */
static int64_t rank_of_member(const gw_analysis *a, int64_t communicator, int64_t number)
{
    GW_EACH (member, &a->input.members)
        if (member->communicator == communicator && member->member == number)
            return member->rank;
    return GW_NULL;
}

static char *describe(const gw_analysis *a, const gw_open_call_row *op)
{
    const char *call = gw_input_text(&a->input, op->name);
    bool message = gw_operation_is_message(op->kind);
    int64_t peer = message ? rank_of_member(a, op->communicator, op->peer) : GW_NULL;
    gw_draft draft;
    gw_draft_open(&draft);
    if (call && op->kind == GW_OP_SETUP)
        fprintf(draft.out, "%.40s", call);
    else
        fprintf(draft.out, "%s %s", op->library == GW_LIBRARY_MPI ? "MPI" : "NCCL",
                kind_name(op->kind));
    if (peer != GW_NULL)
        fprintf(draft.out, " %s rank %" PRId64, gw_operation_sends(op->kind) ? "to" : "from", peer);
    else if (op->ordinal != GW_NULL && op->kind != GW_OP_FINALIZE && op->kind != GW_OP_SETUP)
        fprintf(draft.out, " %" PRId64, op->ordinal);
    fputs(" (", draft.out);
    if (op->round != GW_NULL)
        fprintf(draft.out, "%s %" PRId64 ", ", op->library == GW_LIBRARY_MPI ? "round" : "replay",
                op->round);
    if (op->tag != GW_NULL)
        fprintf(draft.out, "tag %" PRId64 ", ", op->tag);
    char *communicator = gw_name_communicator(a, op->communicator);
    fprintf(draft.out, "%s)", communicator);
    free(communicator);
    return gw_draft_close(&draft);
}

static char *describe_disagreement(const gw_analysis *a, const gw_stuck *stuck)
{
    gw_folding groups = {0};
    GW_EACH (entry, &stuck->entries)
        gw_folding_add(&groups, (int64_t)gw_hang_arguments(entry), 0, entry->rank)->sum =
            entry - stuck->entries.items;
    gw_draft draft;
    gw_draft_open(&draft);
    for (size_t i = 0; i < groups.groups.count && i < GROUPS_SAID; i++) {
        gw_group *group = &groups.groups.items[i];
        const gw_entry *entry = &stuck->entries.items[group->sum];
        const char *type = gw_input_text(&a->input, entry->datatype);
        gw_say(draft.out, i ? "; " : "", gw_name_ranks(a, &group->ranks, i == 0), " called ");
        fputs(kind_name(entry->kind), draft.out);
        if (entry->bytes != GW_NULL && gw_operation_bus_factor(entry->kind, 2) > 0)
            fprintf(draft.out, " with %" PRId64 " bytes%s%.40s", entry->bytes, type ? " of " : "",
                    type ? type : "");
        if (entry->root != GW_NULL)
            fprintf(draft.out, " and root %" PRId64, entry->root);
    }
    fputc('.', draft.out);
    gw_folding_free(&groups);
    return gw_draft_close(&draft);
}

/* The operation as most of its ranks called it. */
static gw_open_call_row usual_form(const gw_stuck *stuck)
{
    gw_open_call_row op = stuck->operation;
    size_t next = 0;
    GW_EACH (entry, &stuck->entries) {
        if (next == stuck->dissenting.count || stuck->dissenting.items[next] != entry->rank) {
            op.kind = stuck->dissenting.count ? entry->kind : op.kind;
            break;
        }
        next++;
    }
    return op;
}

static void add_stuck(const gw_analysis *a, const gw_stuck *stuck)
{
    gw_numbers entered = {0};
    GW_EACH (entry, &stuck->entries)
        gw_push(&entered, entry->rank);
    gw_open_call_row op = usual_form(stuck);
    *(gw_stuck_result *)gw_result_add(a->results, GW_R_STUCK) = (gw_stuck_result){
        .operation = describe(a, &op),
        .kind = gw_copy_text(kind_name(op.kind)),
        .communicator = op.communicator,
        .ordinal = op.ordinal,
        .since = stuck->since,
        .stuck_ns = stuck->until - stuck->since,
        .waiting = gw_cell_ranks(a, &stuck->waiting),
        .entered = gw_cell_ranks(a, &entered),
        .absent = gw_cell_ranks(a, &stuck->absent),
        .unknown = stuck->unknown,
        .disagreement = stuck->dissenting.count ? describe_disagreement(a, stuck) : NULL,
    };
    free(entered.items);
}

static void say_last_operation(FILE *out, const gw_analysis *a, size_t rank)
{
    const gw_standing *standing = &a->hang.ranks[rank];
    const gw_interval *last = NULL;
    GW_EACH_INTERVAL (interval, &a->model, &a->model.ranks.items[rank])
        if (interval->end == standing->progress)
            last = interval;
    if (!last)
        return;
    char *operation = gw_name_operation(a, gw_first_part(&a->model, last));
    fprintf(out, "; its last operation, %s earlier, was %s",
            gw_show_duration(standing->seen - last->end).text, operation);
    free(operation);
}

static char *describe_doing(const gw_analysis *a, size_t rank, int64_t hang_end)
{
    const gw_standing *standing = &a->hang.ranks[rank];
    const char *call = gw_input_text(&a->input, standing->open_call);
    const char *kernel = gw_input_text(&a->input, standing->kernel);
    gw_draft draft;
    gw_draft_open(&draft);
    if (standing->stuck_in.count &&
        (uint64_t)standing->stuck_in.items->communicator < a->input.communicators.count) {
        char *operation = describe(a, standing->stuck_in.items);
        fprintf(draft.out, "was waiting in %s", operation);
        free(operation);
        return gw_draft_close(&draft);
    }
    char *ending = gw_name_ending(&standing->ending);
    if (ending && standing->ending.time < hang_end - a->hang.patience / 2)
        fprintf(draft.out, "had ended (%s)", ending);
    else if (standing->in_kernel && kernel)
        gw_say(draft.out, "had launched a kernel that never finished: ", gw_short_name(kernel, 60),
               ", to go by what ran at that place before");
    else if (standing->in_kernel)
        fputs("had launched a kernel that never finished", draft.out);
    else if (call)
        fprintf(draft.out, "was in %.60s", call);
    else
        fprintf(draft.out, "was outside CUDA, NCCL and MPI%s",
                isnan(standing->cpu)                   ? ""
                : standing->cpu >= gw_policy.busy_core ? ", computing"
                                                       : ", asleep or blocked");
    free(ending);
    say_last_operation(draft.out, a, rank);
    return gw_draft_close(&draft);
}

static void add_absent(const gw_analysis *a)
{
    const gw_hang *hang = &a->hang;
    gw_map listed = {0};
    GW_EACH (stuck, &hang->stuck) {
        GW_EACH (rank, &stuck->absent) {
            size_t at = gw_count_below(hang->culprits.items, hang->culprits.count, *rank);
            if (gw_set_add(&listed, (uint64_t)*rank))
                *(gw_absent_result *)gw_result_add(a->results, GW_R_ABSENT) = (gw_absent_result){
                    gw_input_number(&a->input, (size_t)*rank),
                    at < hang->culprits.count && hang->culprits.items[at] == *rank,
                    describe_doing(a, (size_t)*rank, stuck->until),
                    gw_input_gpu_number(&a->input, (size_t)*rank)};
        }
    }
    gw_map_free(&listed);
    gw_table_sort_down(&a->results->tables[GW_R_ABSENT], GW_COLUMN(gw_absent_result, culprit));
}

gw_status gw_tabulate_hang(const gw_analysis *a)
{
    if (a->hang.kind == GW_HANG_NONE)
        return GW_OK;
    GW_EACH (stuck, &a->hang.stuck)
        add_stuck(a, stuck);
    add_absent(a);
    return GW_OK;
}
