/* A hang in plain words. */
#include <string.h>

#include "analysis/report/tables/sentences.h"

enum {
    OPERATIONS_SAID = 3,
    RANKS_SAID = 3
};

static bool is_over_messages(const gw_hang *hang)
{
    bool messages = false;
    for (size_t i = 0; i < hang->causes; i++)
        messages |= gw_operation_is_message(hang->stuck.items[i].operation.kind);
    return hang->kind == GW_HANG_DEADLOCK && messages;
}

static bool is_in_kernel(const gw_hang *hang)
{
    bool all = hang->kind == GW_HANG_ABSENT;
    GW_EACH (rank, &hang->culprits)
        all &= hang->ranks[*rank].in_kernel && hang->ranks[*rank].ending.kind != GW_ENDING_EXIT;
    return all;
}

/* A graph's operations count as entered once it has been launched. */
static bool is_within_graph(const gw_hang *hang)
{
    return hang->kind == GW_HANG_STALLED &&
           hang->stuck.items->operation.library == GW_LIBRARY_NCCL &&
           hang->stuck.items->operation.round > 0;
}

static void say_headline(FILE *out, const gw_analysis *a)
{
    const gw_numbers *culprits = &a->hang.culprits;
    bool several = culprits->count > 1;
    const gw_stuck_result *first = gw_result_row(a->results, GW_R_STUCK, 0);
    gw_hang_kind kind = a->hang.kind;
    if (kind == GW_HANG_PAUSED) {
        const gw_standing *standing = &a->hang.ranks[*a->hang.culprits.items];
        gw_say(out, "", gw_name_ranks(a, &a->hang.culprits, true),
               a->hang.culprits.count > 1 ? " have" : " has");
        fprintf(out, " stood still for %s, and may yet go on.\n",
                gw_show_duration(standing->seen - standing->progress).text);
    } else if (is_in_kernel(&a->hang)) {
        gw_say(out, "The job hangs: a kernel on ", gw_name_ranks(a, culprits, false),
               " never finishes.\n");
    } else if (is_within_graph(&a->hang)) {
        fprintf(out,
                "The job hangs within a CUDA graph that every rank launched, in %s or another of "
                "its nodes.\n",
                first->operation);
    } else if (kind == GW_HANG_STALLED || culprits->count == 0) {
        fprintf(out, "The job hangs in %s, although every rank entered it.\n", first->operation);
    } else if (is_over_messages(&a->hang)) {
        gw_say(out, "The job hangs in a deadlock: ", gw_name_ranks(a, culprits, false), "");
        fprintf(out, " %s in a cycle of messages.\n", several ? "wait" : "waits");
    } else if (kind == GW_HANG_DEADLOCK) {
        gw_say(out, "The job hangs in a deadlock: ", gw_name_ranks(a, culprits, false), "");
        fprintf(out, " %s in another order than the ranks that %s for.\n",
                several ? "communicate" : "communicates", several ? "they wait" : "it waits");
    } else {
        gw_say(out, "The job hangs: ", gw_name_ranks(a, culprits, false), " ");
        if (kind == GW_HANG_ABSENT)
            fputs("never entered", out);
        else
            fputs(several ? "disagree on" : "disagrees with the others on", out);
        fprintf(out, " %s.\n", first->operation);
    }
}

static void say_operation(FILE *out, const gw_analysis *a, size_t index)
{
    const gw_stuck_result *stuck = gw_result_row(a->results, GW_R_STUCK, index);
    gw_say(out, "", gw_name_ranks(a, &a->hang.stuck.items[index].waiting, true), "");
    fprintf(out, " waited %s in %s", gw_show_duration(stuck->stuck_ns).text, stuck->operation);
    if (stuck->absent)
        gw_say(out, ", which ", gw_name_ranks(a, &a->hang.stuck.items[index].absent, false),
               " never entered");
    fputs(".\n", out);
    if (stuck->disagreement)
        fprintf(out, "%s\n", stuck->disagreement);
}

static void say_known_hang(FILE *out, const gw_analysis *a)
{
    static const char *const advice[] = {
        [GW_HANG_PAUSED] = "Report again later. If it still stands, end the job for the verdict.",
        [GW_HANG_ABSENT] =
            "Look for a branch, an early exit or a blocking call that only that rank takes.",
        [GW_HANG_MISMATCH] = "Make every rank issue the same collectives, with the same arguments; "
                             "one may have skipped an earlier one.",
        [GW_HANG_DEADLOCK] = "Issue these operations in the same order on every rank.",
        [GW_HANG_STALLED] = "Check the network and the GPUs (NCCL_DEBUG=WARN, dmesg), and that "
                            "sends and receives agree in size.",
    };
    say_headline(out, a);
    size_t count = gw_result_count(a->results, GW_R_STUCK);
    for (size_t i = 0; i < count && i < OPERATIONS_SAID; i++)
        say_operation(out, a, i);
    if (count > OPERATIONS_SAID)
        fprintf(out, "Ranks wait in %zu more operations (--section stuck).\n",
                count - OPERATIONS_SAID);

    for (size_t i = 0; i < gw_result_count(a->results, GW_R_ABSENT) && i < RANKS_SAID; i++) {
        const gw_absent_result *row = gw_result_row(a->results, GW_R_ABSENT, i);
        const gw_rank_result *rank =
            gw_result_row(a->results, GW_R_RANKS, (size_t)gw_input_find_rank(&a->input, row->rank));
        char *host = gw_short_name(rank->host ? rank->host : "unknown host", 40);
        bool is_said = row->culprit && a->hang.kind <= GW_HANG_ABSENT;
        if (is_said && row->gpu != GW_NULL)
            fprintf(out, "For GPU %" PRId64 ", ", row->gpu);
        if (is_said)
            fprintf(out, "%cank %" PRId64 " (%s) %s.\n", row->gpu == GW_NULL ? 'R' : 'r', row->rank,
                    host, row->doing);
        free(host);
    }
    gw_say_stacks(out, a);
    fprintf(
        out, "Try: %s\n",
        is_over_messages(&a->hang)
            ? "Check that peers and tags agree. Where all send first, or all receive first, use "
              "MPI_Sendrecv, non-blocking calls or an NCCL group."
        : is_in_kernel(&a->hang) ? "Check that GPU (dmesg, nvidia-smi), and whether the kernel "
                                   "waits for something or for "
                                   "room on a shared GPU. cuda-gdb -p shows where it stands."
        : is_within_graph(&a->hang)
            ? "Run cuda-gdb -p on each rank: one that is not in an NCCL kernel holds the others "
              "up. If there is none, check the network (NCCL_DEBUG=WARN, dmesg)."
            : advice[a->hang.kind]);
}

static void say_possible_hang(FILE *out, const gw_analysis *a)
{
    const gw_stuck_result *stuck = gw_result_row(a->results, GW_R_STUCK, 0);
    fputs("The job may hang, but there is no telling on whom.\n", out);
    say_operation(out, a, 0);
    fprintf(out, "%" PRId64 " of its ranks left no record of that time", stuck->unknown);
    const gw_rank_result *first = NULL;
    for (size_t i = 0; i < gw_result_count(a->results, GW_R_RANKS); i++) {
        const gw_rank_result *rank = gw_result_row(a->results, GW_R_RANKS, i);
        if (!rank->ending && (!first || rank->last_seen < first->last_seen))
            first = rank;
    }
    if (first && first->last_seen < stuck->since + stuck->stuck_ns / 2)
        fprintf(out, ": rank %" PRId64 "'s trace stops after %s (frozen, killed or cut short)",
                first->rank, gw_show_duration(first->last_seen - a->input.start).text);
    fputs(".\n", out);
    gw_say_stacks(out, a);
}

void gw_say_hang(FILE *out, const gw_analysis *a)
{
    (a->hang.kind == GW_HANG_UNPROVEN ? say_possible_hang : say_known_hang)(out, a);
}

void gw_say_long_calls(FILE *out, const gw_analysis *a)
{
    const gw_hang *hang = &a->hang;
    const gw_standing *first = NULL;
    gw_numbers ranks = {0};
    for (size_t rank = 0; rank < hang->rank_count && hang->examined; rank++) {
        const gw_standing *standing = &hang->ranks[rank];
        if (!gw_input_text(&a->input, standing->open_call) ||
            standing->seen - standing->open_since < hang->patience)
            continue;
        first = first ? first : standing;
        if (standing->open_call == first->open_call)
            gw_push(&ranks, (int64_t)rank);
    }
    if (first) {
        gw_say(out, "", gw_name_ranks(a, &ranks, true), "");
        fprintf(out, " had been in %.60s for %s when last seen, so the job may hang there.\n",
                gw_input_text(&a->input, first->open_call),
                gw_show_duration(first->seen - first->open_since).text);
    }
    free(ranks.items);
}
