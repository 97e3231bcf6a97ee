#include "merge/import/job.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "merge/import/decimal.h"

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

static const char *file_name(const gw_import_window *window)
{
    const char *slash = strrchr(window->capture->path, '/');
    return slash ? slash + 1 : window->capture->path;
}

/* The number in "rank3", "rank-3" or "worker_3". */
static int64_t labelled_rank(const char *name)
{
    static const char *const labels[] = {"rank", "worker"};
    for (size_t i = 0; i < GW_COUNT_OF(labels); i++) {
        for (const char *at = name; (at = strcasestr(at, labels[i]));) {
            at += strlen(labels[i]);
            at += strspn(at, "-_=. ");
            int64_t rank = isdigit((unsigned char)*at) ? gw_decimal_next(&at) : GW_NULL;
            if (rank != GW_NULL && rank < GW_IMPORT_MAX_RANKS)
                return rank;
        }
    }
    return GW_NULL;
}

static int64_t last_number(const char *name)
{
    int64_t last = GW_NULL;
    while (strpbrk(name, "0123456789"))
        last = gw_decimal_next(&name);
    return last;
}

/* A bare number, as in "trace_3.json", is a rank only if the files count 0, 1, 2 and so on. */
static bool names_count_ranks(const gw_import_job *job)
{
    bool *seen = gw_allocate(job->windows.count, sizeof *seen);
    size_t count = 0;
    GW_EACH (window, &job->windows) {
        int64_t number = last_number(file_name(window));
        if (number >= 0 && (size_t)number < job->windows.count && !seen[number] &&
            gw_known_or(window->rank, number) == number) {
            seen[number] = true;
            count++;
        }
    }
    free(seen);
    return count == job->windows.count;
}

static bool precedes(gw_extent a, gw_extent b)
{
    return a.first != GW_NULL && a.last < b.first;
}

/* Pids repeat between containers, but a process's correlations only grow. */
static bool same_process(const gw_import_window *a, const gw_import_window *b)
{
    const gw_capture *x = a->capture, *y = b->capture;
    if (x->pid == GW_NULL || x->pid != y->pid ||
        (x->host && y->host && strcmp(x->host, y->host) != 0))
        return false;
    return (a->time.first == b->time.first && a->time.last == b->time.last) ||
           (precedes(a->time, b->time) && precedes(x->correlations, y->correlations)) ||
           (precedes(b->time, a->time) && precedes(y->correlations, x->correlations));
}

static void rank_by_order(gw_import_job *job)
{
    bool *taken = gw_allocate(job->windows.count, sizeof *taken);
    GW_EACH (window, &job->windows)
        if (window->rank != GW_NULL && (size_t)window->rank < job->windows.count)
            taken[window->rank] = true;
    int64_t next = 0;
    GW_EACH (window, &job->windows) {
        if (window->rank != GW_NULL)
            continue;
        window->rank_source = GW_RANK_FROM_ORDER;
        GW_EACH (other, &job->windows)
            if (other->rank != GW_NULL && same_process(window, other))
                window->rank = other->rank;
        if (window->rank != GW_NULL)
            continue;
        while (taken[next])
            next++;
        window->rank = next++;
    }
    free(taken);
}

static void settle_ranks(gw_import_job *job)
{
    GW_EACH (window, &job->windows) {
        window->rank = window->capture->rank;
        if (window->rank == GW_NULL) {
            window->rank = labelled_rank(file_name(window));
            window->rank_source = GW_RANK_FROM_NAME;
        }
    }
    if (names_count_ranks(job)) {
        GW_EACH (window, &job->windows)
            window->rank = last_number(file_name(window));
    }
    rank_by_order(job);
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
                           sized->path, sized->size, capture->path, capture->size);
        if (!sized && capture->size != GW_NULL)
            sized = capture;
        job->size = gw_max(job->size, window->rank + 1);
        largest_group = gw_max(largest_group, capture->largest_group);
    }
    job->size = gw_max(job->size, sized ? sized->size : largest_group);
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
    return gw_compare((int64_t)a->file, (int64_t)b->file);
}

/* A window's last kernels may still run when the next begins, so a small overlap is no repeat. */
static bool repeats(const gw_import_window *earlier, const gw_import_window *later)
{
    gw_extent a = earlier->time, b = later->time;
    if (earlier->capture->time.first == GW_NULL || later->capture->time.first == GW_NULL)
        return false;
    return gw_min(a.last, b.last) - b.first >= gw_min(a.last - a.first, b.last - b.first) / 2;
}

static gw_status join_windows(gw_import_job *job)
{
    gw_sort(job->windows.items, job->windows.count, sizeof(gw_import_window), compare_windows);
    gw_import_window *previous = NULL;
    GW_EACH (window, &job->windows) {
        window->first = window;
        if (previous && previous->rank == window->rank) {
            if (repeats(previous, window))
                return gw_fail("%s and %s hold the same capture window of rank %" PRId64
                               ". Leave one of them out.",
                               previous->capture->path, window->capture->path, window->rank);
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
        bool continues = job->by_step && precedes(earlier->steps, later->steps);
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

gw_status gw_import_job_plan(const gw_capture *captures, size_t count, gw_import_job *job)
{
    *job = (gw_import_job){0};
    for (size_t i = 0; i < count; i++)
        if (captures[i].is_trace)
            gw_push(&job->windows, {.capture = &captures[i], .file = i});
    settle_times(job);
    settle_ranks(job);
    if (settle_size(job) != GW_OK || join_windows(job) != GW_OK)
        return GW_FAILED;
    choose_bases(job);
    settle_series(job);
    compare_ranks(job);
    return GW_OK;
}
