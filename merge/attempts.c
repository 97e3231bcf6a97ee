#include "merge/attempts.h"

#include <string.h>

/* Processes of one rank that belong to one start of the job. Times are on the wall clock. */
typedef struct {
    const gw_trace **traces;
    size_t count;
    int64_t begin, end;
    bool communicates, idle;
    size_t attempt;
} stint;

typedef struct {
    int64_t begin, end; /* of its lowest rank, whose wall clock is the likeliest to be shared */
    bool lone_and_idle;
    size_t found; /* its position before sorting */
} attempt;

typedef GW_VEC(stint) stints;
typedef GW_VEC(attempt) attempts;

static int compare_texts(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

bool gw_traces_share_process(const gw_trace *a, const gw_trace *b)
{
    return a->process.started != GW_NULL && a->process.started == b->process.started &&
           a->process.pid == b->process.pid && a->process.rank == b->process.rank &&
           compare_texts(a->host, b->host) == 0 && compare_texts(a->clock_name, b->clock_name) == 0;
}

int gw_traces_compare(const gw_trace *a, const gw_trace *b)
{
    const int64_t keys[][2] = {{a->process.rank, b->process.rank},
                               {a->process.wall, b->process.wall},
                               {a->process.started, b->process.started},
                               {a->process.pid, b->process.pid},
                               {a->last, b->last}};
    for (size_t i = 0; i < GW_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return gw_compare(keys[i][0], keys[i][1]);
    return strcmp(a->name, b->name);
}

static int compare_labels(const gw_trace *a, const gw_trace *b)
{
    int order = compare_texts(a->job, b->job);
    return order ? order : compare_texts(a->attempt, b->attempt);
}

static int compare_traces(const void *left, const void *right)
{
    const gw_trace *a = *(const gw_trace *const *)left, *b = *(const gw_trace *const *)right;
    int order = compare_labels(a, b);
    return order ? order : gw_traces_compare(a, b);
}

static int64_t wall_end(const gw_trace *trace)
{
    const gw_process_row *process = &trace->process;
    return process->wall + (gw_max(trace->last, process->started) - process->started);
}

/* The process whose first file is `traces[0]`. */
static stint process_at(const gw_trace **traces, size_t available)
{
    stint process = {.traces = traces, .begin = traces[0]->process.wall, .idle = true};
    do {
        const gw_trace *trace = traces[process.count++];
        process.end = gw_max(process.end, wall_end(trace));
        process.communicates |= trace->communicates;
        process.idle &= !gw_trace_events(trace);
    } while (process.count < available &&
             gw_traces_share_process(traces[0], traces[process.count]));
    return process;
}

/* Whether a rank's next process is a new start of the job, and no helper or later step. */
static bool starts_again(const stint *before, const stint *next)
{
    const gw_trace *first = before->traces[0], *trace = next->traces[0];
    if (compare_texts(first->host, trace->host) != 0)
        return true;
    if (next->begin <= before->end)
        return false;
    if (trace->process.size == 1 && trace->attempt && *trace->attempt)
        return false; /* on one host the label tells the starts apart */
    if (before->communicates || next->communicates)
        return before->communicates && next->communicates;
    return before->idle == next->idle && compare_texts(first->program, trace->program) == 0;
}

static stints find_stints(const gw_trace **traces, size_t count)
{
    stints found = {0};
    for (size_t i = 0; i < count;) {
        stint next = process_at(traces + i, count - i);
        stint *last = found.count ? &found.items[found.count - 1] : NULL;
        if (last && last->traces[0]->process.rank == traces[i]->process.rank &&
            !starts_again(last, &next)) {
            last->count += next.count;
            last->end = gw_max(last->end, next.end);
            last->communicates |= next.communicates;
            last->idle &= next.idle;
        } else {
            gw_push(&found, next);
        }
        i += next.count;
    }
    return found;
}

static size_t stints_of_rank(const stints *all, size_t first)
{
    size_t end = first;
    while (end < all->count &&
           all->items[end].traces[0]->process.rank == all->items[first].traces[0]->process.rank)
        end++;
    return end - first;
}

/* A rank that was in every attempt takes them in order, whatever its wall clock says. One that
 * missed some takes those that began nearest to its own. */
static void place_stints(stint *own, size_t count, const stint *model, size_t model_count)
{
    for (size_t i = 0, place = 0; i < count; i++, place++) {
        while (model_count - place > count - i && llabs(model[place + 1].begin - own[i].begin) <=
                                                      llabs(model[place].begin - own[i].begin))
            place++;
        own[i].attempt = place;
    }
}

/* For traces with equal labels. Sets their `numbers` to positions in `found`. */
static void split_by_time(const gw_trace **traces, size_t count, const gw_trace *base,
                          int64_t *numbers, attempts *found)
{
    stints all = find_stints(traces, count);
    const stint *model = NULL;
    size_t model_count = 0, offset = found->count;
    for (size_t i = 0, own; i < all.count; i += own)
        if ((own = stints_of_rank(&all, i)) > model_count) {
            model = &all.items[i];
            model_count = own;
        }
    for (size_t i = 0; i < model_count; i++)
        gw_push(found, (attempt){model[i].begin, model[i].end, true, offset + i});

    for (size_t i = 0, own; i < all.count; i += own)
        place_stints(&all.items[i], own = stints_of_rank(&all, i), model, model_count);
    GW_EACH (part, &all) {
        found->items[offset + part->attempt].lone_and_idle &=
            part->idle && part->traces[0]->process.size == 1;
        for (size_t i = 0; i < part->count; i++)
            numbers[part->traces[i] - base] = (int64_t)(offset + part->attempt);
    }
    free(all.items);
}

static bool stands_by(const attempt *lone, attempts *all)
{
    if (lone->lone_and_idle)
        GW_EACH (other, all)
            if (!other->lone_and_idle && other->begin <= lone->end && lone->begin <= other->end)
                return true;
    return false;
}

static int compare_attempts(const void *left, const void *right)
{
    const attempt *a = left, *b = right;
    return a->begin != b->begin ? gw_compare(a->begin, b->begin)
                                : gw_compare((int64_t)a->found, (int64_t)b->found);
}

static int64_t number_by_age(attempts *found, size_t trace_count, int64_t *numbers)
{
    gw_sort(found->items, found->count, sizeof *found->items, compare_attempts);
    int64_t *ages = gw_allocate(found->count, sizeof *ages), count = 0;
    GW_EACH (each, found)
        ages[each->found] = stands_by(each, found) ? GW_BYSTANDER : ++count;
    for (size_t i = 0; i < trace_count; i++)
        if (numbers[i] != GW_ANY_ATTEMPT)
            numbers[i] = ages[numbers[i]];
    free(ages);
    return count;
}

/* Imports are one job, as their importer has checked. */
static bool can_be_placed(const gw_trace *trace)
{
    return trace->process.origin == GW_ORIGIN_GPUWRAP && trace->process.wall != GW_NULL &&
           (trace->job || trace->process.job == GW_NULL);
}

int64_t gw_attempts_number(const gw_trace *traces, size_t count, int64_t *numbers)
{
    GW_VEC(const gw_trace *) sorted = {0};
    for (size_t i = 0; i < count; i++) {
        numbers[i] = GW_ANY_ATTEMPT;
        if (can_be_placed(&traces[i]))
            gw_push(&sorted, &traces[i]);
    }
    gw_sort(sorted.items, sorted.count, sizeof(const gw_trace *), compare_traces);

    attempts found = {0};
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        while (end < sorted.count && compare_labels(sorted.items[first], sorted.items[end]) == 0)
            end++;
        split_by_time(sorted.items + first, end - first, traces, numbers, &found);
    }
    int64_t attempt_count = number_by_age(&found, count, numbers);
    free(found.items);
    free(sorted.items);
    return gw_max(attempt_count, 1);
}
