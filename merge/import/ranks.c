#include "merge/import/ranks.h"

#include <ctype.h>
#include <string.h>

#include "merge/import/decimal.h"

int64_t gw_ranks_labelled(const char *text)
{
    static const char *const labels[] = {"rank", "worker"};
    for (size_t i = 0; i < GW_COUNT_OF(labels); i++) {
        for (const char *at = text; (at = strcasestr(at, labels[i]));) {
            at += strlen(labels[i]);
            at += strspn(at, "-_=. ");
            int64_t rank = isdigit((unsigned char)*at) ? gw_decimal_next(&at) : GW_NULL;
            if (rank != GW_NULL && rank < GW_IMPORT_MAX_RANKS)
                return rank;
        }
    }
    return GW_NULL;
}

static const char *file_name(const gw_capture *capture)
{
    return basename(capture->source->name);
}

/* With its slash. */
static size_t folder_length(const gw_capture *capture)
{
    return (size_t)(file_name(capture) - capture->source->name);
}

/* The name of a file of several processes says nothing about any one of them. */
static bool is_files_only_process(const gw_capture *capture)
{
    return (int64_t)capture->source->captures.count == capture->siblings;
}

int64_t gw_ranks_claimed(const gw_capture *capture)
{
    if (capture->rank != GW_NULL || !is_files_only_process(capture))
        return capture->rank;
    return gw_ranks_labelled(file_name(capture));
}

/* That of the nearest folder with a label, unless several processes have their files there. */
static void rank_by_folder(gw_import_job *job)
{
    int64_t *ranks = gw_allocate(job->windows.count, sizeof *ranks);
    gw_map pids = {0};
    bool distinct = true;
    for (size_t i = 0; i < job->windows.count; i++) {
        const gw_capture *capture = job->windows.items[i].capture;
        char *path = gw_format("%.*s", (int)folder_length(capture), capture->source->name);
        ranks[i] = GW_NULL;
        for (char *slash; ranks[i] == GW_NULL && (slash = strrchr(path, '/'));) {
            *slash = '\0';
            slash = strrchr(path, '/');
            ranks[i] = gw_ranks_labelled(slash ? slash : path);
        }
        free(path);
        int64_t pid = gw_known_or(capture->pid, -1);
        distinct &=
            ranks[i] == GW_NULL || gw_known_or(gw_map_get(&pids, (uint64_t)ranks[i]), pid) == pid;
        if (ranks[i] != GW_NULL)
            gw_map_set(&pids, (uint64_t)ranks[i], pid);
    }
    /* A label that all files share is that of a folder above the job's. */
    for (size_t i = 0; distinct && pids.count > 1 && i < job->windows.count; i++)
        job->windows.items[i].rank = gw_known_or(job->windows.items[i].rank, ranks[i]);
    gw_map_free(&pids);
    free(ranks);
}

static int64_t last_number(const char *name)
{
    int64_t last = GW_NULL;
    while (strpbrk(name, "0123456789"))
        last = gw_decimal_next(&name);
    return last;
}

/* A bare number, as in "trace_3.json", is a rank only if the files count 0, 1, 2 and so on. */
static void rank_by_counting_names(gw_import_job *job)
{
    bool *seen = gw_allocate(job->windows.count, sizeof *seen);
    size_t count = 0;
    GW_EACH (window, &job->windows) {
        int64_t number = last_number(file_name(window->capture));
        if (number >= 0 && (size_t)number < job->windows.count && !seen[number] &&
            gw_known_or(window->rank, number) == number) {
            seen[number] = true;
            count++;
        }
    }
    free(seen);
    GW_EACH (window, &job->windows)
        if (count == job->windows.count)
            window->rank = last_number(file_name(window->capture));
}

/* The first of the largest NCCL communicators that the capture saw set up, or NULL. */
static const gw_membership *widest_of(const gw_capture *capture)
{
    const gw_membership *widest = NULL;
    GW_EACH (membership, &capture->memberships)
        if (membership->library == GW_LIBRARY_NCCL && membership->member != GW_NULL &&
            (!widest || membership->size > widest->size))
            widest = membership;
    return widest;
}

/* A communicator that every capture belongs to is taken for the whole job's. */
static bool rank_by_communicator(gw_import_job *job)
{
    const gw_membership *first =
        job->windows.count > 1 ? widest_of(job->windows.items->capture) : NULL;
    GW_EACH (window, &job->windows) {
        const gw_membership *own =
            first ? gw_capture_membership(window->capture, first->identity) : NULL;
        if (!own || own->member == GW_NULL || window->capture->rank != GW_NULL)
            return false;
    }
    GW_EACH (window, &job->windows)
        window->rank = gw_capture_membership(window->capture, first->identity)->member;
    return true;
}

/* Pids repeat between containers, but a process's correlations only grow. */
static bool same_process(const gw_import_window *a, const gw_import_window *b)
{
    const gw_capture *x = a->capture, *y = b->capture;
    if (x->pid == GW_NULL || x->pid != y->pid || x->sibling != y->sibling ||
        (x->host && y->host && strcmp(x->host, y->host) != 0))
        return false;
    return (a->time.first == b->time.first && (a->time.last == b->time.last || x->cut || y->cut)) ||
           (gw_precedes(a->time, b->time) && gw_precedes(x->correlations, y->correlations)) ||
           (gw_precedes(b->time, a->time) && gw_precedes(y->correlations, x->correlations));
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

static void rank_own_files(gw_import_job *job)
{
    if (rank_by_communicator(job))
        return;
    int64_t siblings = 1;
    GW_EACH (window, &job->windows) {
        window->rank = gw_ranks_claimed(window->capture);
        if (window->capture->rank == GW_NULL)
            window->rank_source = GW_RANK_FROM_NAME;
        siblings = gw_max(siblings, window->capture->siblings);
    }
    rank_by_folder(job);
    rank_by_counting_names(job);
    GW_EACH (window, &job->windows)
        if (window->rank != GW_NULL)
            window->rank = window->rank * siblings + window->capture->sibling;
    rank_by_order(job);
}

/* The parts of a merged file have their ranks, and may repeat any of the other files. */
void gw_ranks_settle(gw_import_job *job)
{
    gw_import_job own = {0};
    GW_EACH (window, &job->windows) {
        window->rank = window->capture->rank;
        if (!window->capture->merged)
            gw_push(&own.windows, *window);
    }
    rank_own_files(&own);
    size_t next = 0;
    GW_EACH (window, &job->windows)
        if (!window->capture->merged && next < own.windows.count)
            *window = own.windows.items[next++];
    free(own.windows.items);
}
