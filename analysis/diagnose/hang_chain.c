/* Follows who waits for whom, to the ranks that wait for nobody or to a cycle. */
#include "analysis/diagnose/hang.h"
#include "analysis/policy.h"

/* The largest group is taken to be right, and between equals the one that is not already leaving.
 * Where that does not decide, all are named. */
static void find_dissenters(gw_stuck *stuck)
{
    gw_map votes = {0};
    int64_t most = 0;
    GW_EACH (entry, &stuck->entries) {
        int64_t first = entry->kind == GW_OP_FINALIZE ? 0 : 1;
        int64_t count = gw_known_or(gw_map_get(&votes, gw_hang_arguments(entry)), first) + 2;
        gw_map_set(&votes, gw_hang_arguments(entry), count);
        most = gw_max(most, count);
    }
    int64_t leaders = 0;
    GW_EACH (entry, &stuck->entries)
        leaders += gw_map_get(&votes, gw_hang_arguments(entry)) == most;
    bool tied = leaders > most / 2;
    GW_EACH (entry, &stuck->entries)
        if (votes.count > 1 && (tied || gw_map_get(&votes, gw_hang_arguments(entry)) < most))
            gw_push(&stuck->dissenting, entry->rank);
    gw_map_free(&votes);
}

static bool is_root(const gw_hang *hang, int64_t rank)
{
    const gw_standing *standing = &hang->ranks[rank];
    return standing->stuck_in.count == 0 &&
           (gw_stands_still(hang, (size_t)rank) || standing->ending.kind != GW_NULL);
}

/* A rank that still completes operations may yet come, and then nothing hangs. */
static bool waits_for_progress(const gw_hang *hang, const gw_stuck *stuck)
{
    GW_EACH (rank, &stuck->absent) {
        const gw_standing *standing = &hang->ranks[*rank];
        if (standing->stuck_in.count == 0 && standing->progress > stuck->until - hang->patience / 2)
            return true;
    }
    return false;
}

/* Leaves in `alive` the operations on a cycle of waits, by dropping those that nobody who is left
 * waits behind, and those that wait for nobody who is left. */
static size_t find_cycles(const gw_hang *hang, bool *alive)
{
    size_t left = hang->stuck.count, before;
    do {
        bool *awaited = gw_allocate(hang->rank_count, sizeof *awaited);
        bool *blocked = gw_allocate(hang->rank_count, sizeof *blocked);
        for (size_t i = 0; i < hang->stuck.count; i++) {
            GW_EACH (rank, &hang->stuck.items[i].absent)
                awaited[*rank] |= alive[i];
            GW_EACH (rank, &hang->stuck.items[i].waiting)
                blocked[*rank] |= alive[i];
        }
        before = left;
        for (size_t i = 0; i < hang->stuck.count; i++) {
            bool holds_up = false, held_up = false;
            GW_EACH (rank, &hang->stuck.items[i].waiting)
                holds_up |= awaited[*rank];
            GW_EACH (rank, &hang->stuck.items[i].absent)
                held_up |= blocked[*rank];
            left -= alive[i] && !(holds_up && held_up);
            alive[i] &= holds_up && held_up;
        }
        free(awaited);
        free(blocked);
    } while (left < before);
    return left;
}

/* In a deadlock, the ranks in the one operation that most of them are in are taken to be right. */
static bool accuse_cycle(const gw_hang *hang, bool *shows, bool *guilty)
{
    for (size_t i = 0; i < hang->stuck.count; i++)
        shows[i] = true;
    if (find_cycles(hang, shows) == 0)
        return false;
    size_t most = 0, leaders = 0;
    bool *awaited = gw_allocate(hang->rank_count, sizeof *awaited);
    for (size_t i = 0; i < hang->stuck.count; i++) {
        size_t count = shows[i] ? hang->stuck.items[i].waiting.count : 0;
        leaders = count > most ? 1 : leaders + (count == most);
        most = count > most ? count : most;
        GW_EACH (rank, &hang->stuck.items[i].absent)
            awaited[*rank] |= shows[i];
    }
    for (size_t i = 0; i < hang->stuck.count; i++)
        if (shows[i] && (leaders > 1 || hang->stuck.items[i].waiting.count < most))
            GW_EACH (rank, &hang->stuck.items[i].waiting)
                guilty[*rank] |= awaited[*rank];
    free(awaited);
    return true;
}

static gw_hang_kind accuse(gw_hang *hang, bool *shows, bool *guilty)
{
    gw_hang_kind kind = GW_HANG_NONE;
    bool progress = false, unknown = false;
    for (size_t i = 0; i < hang->stuck.count; i++) {
        gw_stuck *stuck = &hang->stuck.items[i];
        find_dissenters(stuck);
        GW_EACH (rank, &stuck->dissenting) {
            guilty[*rank] = shows[i] = true;
            kind = GW_HANG_MISMATCH;
        }
        progress |= waits_for_progress(hang, stuck);
        unknown |= stuck->unknown > 0;
    }
    for (size_t i = 0; i < hang->stuck.count && kind != GW_HANG_MISMATCH; i++) {
        GW_EACH (rank, &hang->stuck.items[i].absent) {
            if (is_root(hang, *rank) && !waits_for_progress(hang, &hang->stuck.items[i])) {
                guilty[*rank] = shows[i] = true;
                kind = GW_HANG_ABSENT;
            }
        }
    }
    if (kind != GW_HANG_NONE)
        return kind;
    if (progress)
        return GW_HANG_NONE;
    if (accuse_cycle(hang, shows, guilty))
        return GW_HANG_DEADLOCK;

    for (size_t i = 0; i < hang->stuck.count; i++) {
        const gw_stuck *stuck = &hang->stuck.items[i];
        shows[i] = unknown
                       ? stuck->unknown > 0
                       : stuck->absent.count == 0 && stuck->waiting.count == stuck->entries.count;
        if (shows[i])
            kind = unknown ? GW_HANG_UNPROVEN : GW_HANG_STALLED;
    }
    return kind;
}

/* A rank that is outside all communication may be at work on something long, such as its first
 * checkpoint. Only once the job has ended is it certain that it never came. */
static bool may_go_on(const gw_hang *hang)
{
    bool may = hang->running && hang->kind == GW_HANG_ABSENT;
    GW_EACH (rank, &hang->culprits) {
        const gw_standing *standing = &hang->ranks[*rank];
        may &= standing->ending.kind == GW_NULL &&
               standing->seen - standing->progress < gw_policy.live_patience;
    }
    return may;
}

void gw_follow_chains(gw_hang *hang)
{
    size_t count = hang->stuck.count;
    bool *shows = gw_allocate(count, sizeof *shows);
    bool *guilty = gw_allocate(hang->rank_count, sizeof *guilty);
    hang->kind = accuse(hang, shows, guilty);
    for (size_t rank = 0; rank < hang->rank_count; rank++)
        if (guilty[rank])
            gw_push(&hang->culprits, (int64_t)rank);

    for (size_t i = 0; i < count; i++) {
        if (!shows[i])
            continue;
        gw_stuck other = hang->stuck.items[hang->causes];
        hang->stuck.items[hang->causes++] = hang->stuck.items[i];
        hang->stuck.items[i] = other;
    }
    free(shows);
    free(guilty);
    /* An operation that did end was no hang, unless a rank is shown to be at fault. */
    if (hang->moment != INT64_MAX && hang->culprits.count == 0)
        hang->kind = GW_HANG_NONE;
    else if (may_go_on(hang))
        hang->kind = GW_HANG_PAUSED;
}
