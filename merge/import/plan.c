#include "merge/import/plan.h"

#include <inttypes.h>
#include <string.h>

#include "merge/import/communicators.h"
#include "merge/import/decimal.h"
#include "merge/import/ranks.h"

static int64_t distance(int64_t a, int64_t b)
{
    return a > b ? a - b : b - a;
}

/* A cut, or the bare-array form, loses the base time. The other files' is right or nearly so. */
static void borrow_base(gw_import_window *window, const gw_capture *lender)
{
    gw_extent own = window->capture->time;
    int64_t theirs = lender->time.first + lender->base;
    if (own.first == GW_NULL || own.last + lender->base >= GW_DECIMAL_LIMIT ||
        distance(own.first + lender->base, theirs) >= distance(own.first, theirs))
        return;
    window->base = lender->base;
    window->base_borrowed = true;
}

static void settle_times(gw_import_job *job)
{
    const gw_capture *lender = NULL;
    GW_EACH (window, &job->windows)
        if (!lender && window->capture->base != GW_NULL && window->capture->time.first != GW_NULL)
            lender = window->capture;

    int64_t latest = 0;
    GW_EACH (window, &job->windows) {
        gw_extent own = window->time = window->capture->time;
        window->base = gw_known_or(window->capture->base, 0);
        if (lender && window->capture->base == GW_NULL)
            borrow_base(window, lender);
        if (own.first != GW_NULL)
            window->time = (gw_extent){own.first + window->base, own.last + window->base};
        latest = gw_max(latest, window->time.last);
    }
    GW_EACH (window, &job->windows)
        if (window->time.first == GW_NULL)
            window->time = (gw_extent){latest, latest};
}

static gw_status settle_size(gw_import_job *job)
{
    const gw_capture *sized = NULL;
    int64_t largest_group = 0;
    GW_EACH (window, &job->windows) {
        const gw_capture *capture = window->capture;
        if (sized && capture->size != GW_NULL && capture->size != sized->size)
            return gw_fail("%s is from a job of %" PRId64 " ranks and %s from one of %" PRId64
                           ". Give the traces of one job at a time.",
                           sized->source->name, sized->size, capture->source->name, capture->size);
        if (!sized && capture->size != GW_NULL)
            sized = capture;
        job->size = gw_max(job->size, window->rank + 1);
        largest_group = gw_max(largest_group, capture->largest_group);
    }
    job->size = gw_max(job->size, sized ? sized->size * sized->siblings : largest_group);
    job->size_known = sized != NULL;
    return GW_OK;
}

static int compare_windows(const void *left, const void *right)
{
    const gw_import_window *a = left, *b = right;
    if (a->rank != b->rank)
        return gw_compare(a->rank, b->rank);
    if (a->time.first != b->time.first)
        return gw_compare(a->time.first, b->time.first);
    return gw_compare((int64_t)a->position, (int64_t)b->position);
}

/* A window's last kernels may still run when the next begins, so a small overlap is no repeat. */
static bool repeats(const gw_import_window *earlier, const gw_import_window *later)
{
    gw_extent a = earlier->time, b = later->time;
    if (earlier->capture->time.first == GW_NULL || later->capture->time.first == GW_NULL)
        return false;
    return gw_min(a.last, b.last) - b.first >= gw_min(a.last - a.first, b.last - b.first) / 2;
}

/* Takes `reason`. */
static void leave_out(gw_import_job *job, gw_import_window *window, gw_note_kind kind, char *reason)
{
    gw_push(&job->omissions, {window->capture, kind, reason});
    window->left_out = true;
}

static void drop_left_out(gw_import_job *job)
{
    size_t kept = 0;
    GW_EACH (window, &job->windows)
        if (!window->left_out)
            job->windows.items[kept++] = *window;
    job->windows.count = kept;
}

static bool is_working(const gw_capture *capture)
{
    return capture->gpu_events > 0 || capture->calls > 0;
}

/* A rank may have done nothing on its GPU; a server's front end is told from one by having no rank
 * of its own. */
static bool is_front_end(const gw_import_job *job, const gw_import_window *window)
{
    int64_t rank = gw_ranks_claimed(window->capture);
    bool others_work = false, rank_is_taken = rank == GW_NULL;
    GW_EACH (other, &job->windows) {
        if (!is_working(other->capture))
            continue;
        if (other->capture->pid == window->capture->pid && window->capture->pid != GW_NULL)
            return false;
        others_work = true;
        rank_is_taken = rank_is_taken || gw_ranks_claimed(other->capture) == rank;
    }
    return others_work && rank_is_taken;
}

/* The two profilers cannot record one process together, so their files are of different runs. */
static void leave_out_strangers(gw_import_job *job)
{
    bool has_pytorch = false;
    GW_EACH (window, &job->windows)
        has_pytorch |= window->capture->origin == GW_ORIGIN_PYTORCH && is_working(window->capture);
    GW_EACH (window, &job->windows) {
        if (has_pytorch && window->capture->origin != GW_ORIGIN_PYTORCH)
            leave_out(job, window, GW_NOTE_WARNING,
                      gw_copy_text("it is from Nsight Systems, and the others from PyTorch's "
                                   "profiler; name it alone to read it"));
        else if (!is_working(window->capture) && is_front_end(job, window))
            leave_out(job, window, GW_NOTE_INFO,
                      gw_copy_text("it has no work on a GPU and no rank of its own, like a "
                                   "server's front end"));
    }
    drop_left_out(job);
}

/* What an interrupted copy leaves beside the file. */
static bool is_cut_copy(const gw_import_window *part, const gw_import_window *whole)
{
    const gw_capture *a = part->capture, *b = whole->capture;
    return a->cut && a->merged == b->merged && a->pid == b->pid &&
           a->gpu_events + a->calls <= b->gpu_events + b->calls &&
           part->time.first >= whole->time.first && part->time.last <= whole->time.last;
}

/* A copy of a file is left out, and so is what a merged file repeats of the ranks' own. */
static gw_status leave_out_repeats(gw_import_job *job)
{
    gw_import_window *kept = NULL;
    GW_EACH (window, &job->windows) {
        if (!kept || kept->rank != window->rank || !repeats(kept, window)) {
            kept = window;
            continue;
        }
        if (is_cut_copy(window, kept) || is_cut_copy(kept, window)) {
            gw_import_window *part = is_cut_copy(window, kept) ? window : kept;
            kept = part == kept ? window : kept;
            leave_out(job, part, GW_NOTE_INFO,
                      gw_format("it is cut short, and %s holds the same capture window",
                                kept->capture->source->name));
            continue;
        }
        const gw_capture *a = kept->capture, *b = window->capture;
        if (a->merged == b->merged && a->fingerprint != b->fingerprint)
            return gw_fail("%s and %s hold the same capture window of rank %" PRId64
                           ". Leave one of them out.",
                           a->source->name, b->source->name, window->rank);
        gw_import_window *repeat = a->merged && !b->merged ? kept : window;
        kept = repeat == kept ? window : kept;
        leave_out(job, repeat, GW_NOTE_INFO,
                  repeat->capture->merged && !kept->capture->merged
                      ? gw_copy_text("the ranks' own files hold the same events")
                      : gw_format("%s holds the same events", kept->capture->source->name));
    }
    drop_left_out(job);
    return GW_OK;
}

/* The windows of a rank are those of one process. */
static bool are_of_different_runs(const gw_capture *a, const gw_capture *b)
{
    return a->pid != b->pid && a->pid != GW_NULL && b->pid != GW_NULL;
}

static gw_status join_windows(gw_import_job *job)
{
    gw_import_window *previous = NULL;
    GW_EACH (window, &job->windows) {
        window->first = window;
        if (previous && previous->rank == window->rank) {
            if (are_of_different_runs(previous->capture, window->capture))
                return gw_fail("%s and %s are rank %" PRId64 " of different runs. Name the folder "
                               "or the files of one run.",
                               previous->capture->source->name, window->capture->source->name,
                               window->rank);
            window->first = previous->first;
            previous->next = window;
        }
        previous = window;
    }
    return GW_OK;
}

/* Each profiler object counts its steps from 0, so numbers that do not rise begin a new series. */
static void count_series(gw_import_job *job)
{
    GW_EACH (window, &job->windows) {
        if (window == window->first)
            continue;
        const gw_capture *earlier = window[-1].capture, *later = window->capture;
        bool continues = job->by_step && gw_precedes(earlier->steps, later->steps);
        window->series = window[-1].series + !continues;
    }
}

/* Gives the series of a rank that lacks some the numbers of the fullest rank's nearest in time. */
static void pair_series(gw_import_window *first, const gw_import_window *fullest_last)
{
    const gw_import_window *nearest = fullest_last->first;
    int64_t counted = GW_NULL, paired = -1;
    for (gw_import_window *window = first; window; window = window->next) {
        while (nearest->next && distance(nearest->next->time.first, window->time.first) <
                                    distance(nearest->time.first, window->time.first))
            nearest = nearest->next;
        if (window->series != counted)
            paired = gw_max(paired + 1, nearest->series);
        counted = window->series;
        window->series = paired;
    }
}

static void settle_series(gw_import_job *job)
{
    count_series(job);
    const gw_import_window *fullest = job->windows.items;
    GW_EACH (window, &job->windows)
        if (window->series > fullest->series)
            fullest = window;
    GW_EACH (window, &job->windows) {
        if (!window->next && window->series < fullest->series) {
            pair_series(window->first, fullest);
            job->series_guessed = true;
        }
    }
}

static void choose_bases(gw_import_job *job)
{
    job->by_sequence = job->by_step = true;
    GW_EACH (window, &job->windows) {
        const gw_capture *capture = window->capture;
        job->by_sequence &= capture->unsequenced == 0;
        job->by_step &= capture->operations == 0 || capture->steps.first != GW_NULL;
    }
}

static void compare_ranks(gw_import_job *job)
{
    gw_extent common = {0, INT64_MAX}, steps = {INT64_MAX, 0};
    int64_t undescribed = 0, operations = 0, agreed = GW_NULL;
    job->undescribed_agree = true;
    GW_EACH (window, &job->windows) {
        const gw_capture *capture = window->capture;
        undescribed += capture->undescribed;
        operations += capture->operations;
        if (capture->steps.first != GW_NULL)
            steps = (gw_extent){gw_min(steps.first, capture->steps.first),
                                gw_max(steps.last, capture->steps.last)};
        if (window->next)
            continue;
        if (operations > 0) {
            agreed = gw_known_or(agreed, undescribed);
            job->undescribed_agree &= undescribed == agreed;
            common =
                (gw_extent){gw_max(common.first, steps.first), gw_min(common.last, steps.last)};
        }
        steps = (gw_extent){INT64_MAX, 0};
        undescribed = operations = 0;
    }
    job->steps_disjoint = job->by_step && common.first > common.last;
}

gw_status gw_import_job_plan(const gw_import_source *sources, size_t count, gw_import_job *job)
{
    *job = (gw_import_job){0};
    for (size_t i = 0; i < count; i++)
        GW_EACH (capture, &sources[i].captures)
            gw_push(&job->windows, {.capture = *capture, .position = job->windows.count});
    leave_out_strangers(job);
    settle_times(job);
    gw_ranks_settle(job);
    gw_sort(job->windows.items, job->windows.count, sizeof(gw_import_window), compare_windows);
    if (settle_size(job) != GW_OK || leave_out_repeats(job) != GW_OK || join_windows(job) != GW_OK)
        return GW_FAILED;
    choose_bases(job);
    settle_series(job);
    compare_ranks(job);
    gw_communicators_settle(job);
    return GW_OK;
}

void gw_import_job_free(gw_import_job *job)
{
    GW_EACH (omission, &job->omissions)
        free(omission->reason);
    free(job->omissions.items);
    free(job->windows.items);
    gw_map_free(&job->channels);
    gw_map_free(&job->exchanges);
}
