/* The summary's "NVTX result": for each thread and name of a range, the calls made while one was
 * open, and the GPU's work that those calls launched. Nested ranges each count all that is in them.
 */
#include <inttypes.h>
#include <string.h>

#include "analysis/report/nvprof/tally.h"

enum {
    /* CUDA blocks a thread that is about a thousand launches ahead of a stream. */
    REMEMBERED_LAUNCHES = 1 << 17,
    /* The GPU's stamps may put a kernel this far before its own launch. */
    LAUNCH_SLACK_NS = 10 * 1000 * 1000,
};

typedef struct {
    int64_t thread;
    const char *domain, *name;
    gw_nvprof_tally tally;
} group;

typedef struct {
    size_t group;
    int64_t end;
} open_range;

typedef GW_VEC(open_range) open_ranges;

/* A set of groups: one, and the set of the others. Sets are numbered from 1, and 0 is empty. */
typedef struct {
    size_t group, others;
} group_set;

typedef struct {
    int64_t correlation;
    size_t set;
} launch;

typedef struct {
    const gw_nvprof_page *page;
    GW_VEC(group) groups;
    GW_VEC(open_ranges) threads;
    GW_VEC(group_set) sets;
    gw_map group_numbers, thread_numbers, set_numbers;
    launch *launches;
} walk;

/* The ranges that are open on the event's thread when it starts. */
static open_ranges *ranges_around(walk *w, const gw_nvprof_event *event)
{
    size_t at = gw_map_number(&w->thread_numbers, (uint64_t)event->thread);
    if (at >= w->threads.count)
        gw_push(&w->threads, {0});
    open_ranges *open = &w->threads.items[at];
    size_t kept = 0;
    GW_EACH (range, open)
        if (range->end > event->start)
            open->items[kept++] = *range;
    open->count = kept;
    return open;
}

static void see_range(walk *w, const gw_nvprof_event *event)
{
    const char *domain =
        event->kind == GW_RANGES
            ? gw_input_text(w->page->input, ((const gw_range_row *)event->row)->domain)
            : NULL;
    uint64_t key = gw_hash_mix(gw_hash_mix((uint64_t)event->thread, (uintptr_t)domain),
                               (uintptr_t)event->name);
    size_t at = gw_map_number(&w->group_numbers, key);
    if (at >= w->groups.count)
        gw_push(&w->groups, {event->thread, domain ? domain : "<unnamed>", .name = event->name});
    gw_nvprof_tally_add(&w->groups.items[at].tally, event);

    int64_t end = event->start + event->duration;
    open_ranges *open = ranges_around(w, event);
    GW_EACH (range, open) {
        if (range->group == at) {
            range->end = gw_max(range->end, end);
            return;
        }
    }
    gw_push(open, {at, end});
}

static void add_to_set(walk *w, size_t set, const gw_nvprof_event *event)
{
    for (; set > 0 && w->sets.items; set = w->sets.items[set - 1].others)
        gw_nvprof_tally_add(&w->groups.items[w->sets.items[set - 1].group].tally, event);
}

static launch *launch_of(const walk *w, const gw_nvprof_event *event)
{
    return &w->launches[(uint64_t)event->correlation % REMEMBERED_LAUNCHES];
}

static void see_call(walk *w, const gw_nvprof_event *event)
{
    const open_ranges *open = ranges_around(w, event);
    size_t set = 0;
    GW_EACH (range, open) {
        size_t at = gw_map_number(&w->set_numbers, gw_hash_mix(set, range->group));
        if (at >= w->sets.count)
            gw_push(&w->sets, {range->group, set});
        set = at + 1;
    }
    if (w->page->request->api_summary)
        add_to_set(w, set, event);
    int64_t kind = ((const gw_cuda_call_row *)event->row)->kind;
    if (event->correlation != GW_NULL && (kind == GW_CALL_LAUNCH || kind == GW_CALL_COPY))
        *launch_of(w, event) = (launch){event->correlation, set};
}

static gw_status count(walk *w)
{
    const gw_nvprof_request *request = w->page->request;
    gw_nvprof_events events;
    gw_nvprof_events_open(&events, w->page,
                          GW_NVPROF_RANGES | GW_NVPROF_CALLS |
                              (request->mpi_as_ranges ? GW_NVPROF_MPI_CALLS : 0) |
                              (request->gpu_summary ? GW_NVPROF_GPU : 0));
    events.gpu_lag = LAUNCH_SLACK_NS;
    for (const gw_nvprof_event *event; (event = gw_nvprof_events_next(&events));)
        if (event->kind == GW_RANGES || event->kind == GW_MPI_CALLS)
            see_range(w, event);
        else if (event->kind == GW_CUDA_CALLS)
            see_call(w, event);
        else if (launch_of(w, event)->correlation == event->correlation)
            add_to_set(w, launch_of(w, event)->set, event);
    return gw_nvprof_events_close(&events);
}

static int compare_groups(const void *left, const void *right)
{
    const group *a = left, *b = right;
    if (a->thread != b->thread)
        return gw_compare(a->thread, b->thread);
    int order = strcmp(a->domain, b->domain);
    return order ? order : strcmp(a->name, b->name);
}

static void print_group(const gw_nvprof_page *page, group *each, const group *before)
{
    bool is_new_thread = !before || before->thread != each->thread;
    if (!before)
        fprintf(page->out, "\n%s NVTX result:\n", page->mark);
    if (is_new_thread)
        fprintf(page->out, "%s   Thread \"<unnamed>\" (id = %" PRId64 ")\n", page->mark,
                gw_known_or(each->thread, 0));
    if (is_new_thread || strcmp(before->domain, each->domain) != 0)
        gw_nvprof_say(page, "    Domain \"", each->domain, "\"");
    gw_nvprof_say(page, "      Range \"", each->name, "\"");
    gw_nvprof_tally_print(&each->tally, page);
    if (page->request->gpu_summary && !each->tally.calls[GW_TALLY_GPU])
        fputs("No kernels were profiled in this range.\n", page->out);
    if (page->request->api_summary && !each->tally.calls[GW_TALLY_API])
        fputs("No API activities were profiled in this range.\n", page->out);
    fputc('\n', page->out);
}

gw_status gw_nvprof_print_ranges(const gw_nvprof_page *page)
{
    int64_t rank = gw_input_number(page->input, page->rank);
    if (!page->request->mpi_as_ranges && !gw_run_rank_rows(page->input->run, GW_RANGES, rank).count)
        return GW_OK;
    walk w = {.page = page, .launches = gw_allocate(REMEMBERED_LAUNCHES, sizeof *w.launches)};
    gw_status status = count(&w);
    gw_sort(w.groups.items, w.groups.count, sizeof *w.groups.items, compare_groups);
    GW_EACH (each, &w.groups) {
        if (status == GW_OK)
            print_group(page, each, each == w.groups.items ? NULL : each - 1);
        gw_nvprof_tally_free(&each->tally);
    }
    GW_EACH (open, &w.threads)
        free(open->items);
    free(w.groups.items);
    free(w.threads.items);
    free(w.sets.items);
    gw_map_free(&w.group_numbers);
    gw_map_free(&w.thread_numbers);
    gw_map_free(&w.set_numbers);
    free(w.launches);
    return status;
}
