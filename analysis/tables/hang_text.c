#include "analysis/tables/hang_text.h"

#include <string.h>

#include "format/operation.h"

enum {
    OPERATIONS_SAID = 3,
    RANKS_SAID = 3
};

static bool is_several(const char *ranks)
{
    return strpbrk(ranks, ",-") != NULL;
}

static void say_ranks(FILE *out, const char *before, const char *ranks, const char *after)
{
    char *shown = gw_short_ranks(ranks, 30);
    fprintf(out, "%sank%s %s%s", before, is_several(ranks) ? "s" : "", shown, after);
    free(shown);
}

static bool is_over_messages(const gw_hang *hang)
{
    bool messages = false;
    for (size_t i = 0; i < hang->causes; i++)
        messages |= gw_operation_is_message(hang->stuck.items[i].operation.kind);
    return hang->kind == GW_HANG_DEADLOCK && messages;
}

static void say_headline(FILE *out, const gw_study *study)
{
    const gw_verdict_result *verdict = gw_result_row(study->results, GW_R_VERDICT, 0);
    const gw_stuck_result *first = gw_result_row(study->results, GW_R_STUCK, 0);
    gw_hang_kind kind = study->hang.kind;
    if (kind == GW_HANG_STALLED || !verdict->ranks) {
        fprintf(out, "The job hangs in %s, although every rank entered it.\n", first->operation);
    } else if (is_over_messages(&study->hang)) {
        say_ranks(out, "The job hangs in a deadlock: r", verdict->ranks, "");
        fprintf(out, " %s in a cycle of messages.\n",
                is_several(verdict->ranks) ? "wait" : "waits");
    } else if (kind == GW_HANG_DEADLOCK) {
        say_ranks(out, "The job hangs in a deadlock: r", verdict->ranks, "");
        fprintf(out, " %s in another order than the ranks that %s for.\n",
                is_several(verdict->ranks) ? "communicate" : "communicates",
                is_several(verdict->ranks) ? "they wait" : "it waits");
    } else {
        say_ranks(out, "The job hangs: r", verdict->ranks, " ");
        if (kind == GW_HANG_ABSENT)
            fputs("never entered", out);
        else
            fputs(is_several(verdict->ranks) ? "disagree on" : "disagrees with the others on", out);
        fprintf(out, " %s.\n", first->operation);
    }
}

static void say_operation(FILE *out, const gw_stuck_result *stuck)
{
    say_ranks(out, "R", stuck->waiting, "");
    fprintf(out, " waited %s in %s", gw_show_duration(stuck->stuck_ns).text, stuck->operation);
    if (stuck->absent)
        say_ranks(out, ", which r", stuck->absent, " never entered");
    fputs(".\n", out);
    if (stuck->disagreement)
        fprintf(out, "%s\n", stuck->disagreement);
}

void gw_say_hang(FILE *out, const gw_study *study)
{
    static const char *const advice[] = {
        [GW_HANG_ABSENT] =
            "Look for a branch, an early exit or a blocking call that only that rank takes.",
        [GW_HANG_MISMATCH] = "Make every rank issue the same collectives, with the same arguments; "
                             "one may have skipped an earlier one.",
        [GW_HANG_DEADLOCK] = "Issue these operations in the same order on every rank.",
        [GW_HANG_STALLED] = "Check the network and the GPUs (NCCL_DEBUG=WARN, dmesg), and that "
                            "sends and receives agree in size.",
    };
    say_headline(out, study);
    size_t count = gw_result_count(study->results, GW_R_STUCK);
    for (size_t i = 0; i < count && i < OPERATIONS_SAID; i++)
        say_operation(out, gw_result_row(study->results, GW_R_STUCK, i));
    if (count > OPERATIONS_SAID)
        fprintf(out, "Ranks wait in %zu more operations (--section stuck).\n",
                count - OPERATIONS_SAID);

    for (size_t i = 0; i < gw_result_count(study->results, GW_R_ABSENT) && i < RANKS_SAID; i++) {
        const gw_absent_result *row = gw_result_row(study->results, GW_R_ABSENT, i);
        const gw_rank_result *rank = gw_result_row(
            study->results, GW_R_RANKS, (size_t)gw_input_find_rank(&study->input, row->rank));
        char *host = gw_short_name(rank->host ? rank->host : "unknown host", 40);
        if (row->culprit && study->hang.kind == GW_HANG_ABSENT)
            fprintf(out, "Rank %" PRId64 " (%s) %s.\n", row->rank, host, row->doing);
        free(host);
    }
    fprintf(
        out, "Try: %s\n",
        is_over_messages(&study->hang)
            ? "Check that peers and tags agree. Where all send first, or all receive first, use "
              "MPI_Sendrecv, non-blocking calls or an NCCL group."
            : advice[study->hang.kind]);
}

void gw_say_possible_hang(FILE *out, const gw_study *study)
{
    const gw_stuck_result *stuck = gw_result_row(study->results, GW_R_STUCK, 0);
    fputs("The job may hang, but there is no telling on whom.\n", out);
    say_operation(out, stuck);
    fprintf(out, "%" PRId64 " of its ranks left no record of that time", stuck->unknown);
    const gw_rank_result *first = NULL;
    for (size_t i = 0; i < gw_result_count(study->results, GW_R_RANKS); i++) {
        const gw_rank_result *rank = gw_result_row(study->results, GW_R_RANKS, i);
        if (!rank->ending && (!first || rank->last_seen < first->last_seen))
            first = rank;
    }
    if (first && first->last_seen < stuck->since + stuck->stuck_ns / 2)
        fprintf(out, ": rank %" PRId64 "'s trace stops after %s (frozen, killed or cut short)",
                first->rank, gw_show_duration(first->last_seen - study->input.start).text);
    fputs(".\n", out);
}

void gw_say_long_calls(FILE *out, const gw_study *study)
{
    const gw_hang *hang = &study->hang;
    const gw_standing *first = NULL;
    gw_numbers ranks = {0};
    for (size_t rank = 0; rank < hang->rank_count && hang->examined; rank++) {
        const gw_standing *standing = &hang->ranks[rank];
        if (!gw_input_text(&study->input, standing->open_call) ||
            standing->seen - standing->open_since < hang->patience)
            continue;
        first = first ? first : standing;
        if (standing->open_call == first->open_call)
            gw_push(&ranks, (int64_t)rank);
    }
    if (first) {
        char *list = gw_study_fold(study, &ranks);
        say_ranks(out, "R", list, "");
        fprintf(out, " had been in %.60s for %s when last seen, so the job may hang there.\n",
                gw_input_text(&study->input, first->open_call),
                gw_show_duration(first->seen - first->open_since).text);
        free(list);
    }
    free(ranks.items);
}
