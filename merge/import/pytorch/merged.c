#include "merge/import/pytorch/merged.h"

#include <string.h>

#include "merge/import/decimal.h"
#include "merge/import/ranks.h"

typedef enum {
    BY_LABEL,
    AS_ONE,
    BY_PID,      /* each process has a pid for its GPU's events */
    BY_POSITION, /* each process's events follow those of the one before */
} sharing;

typedef struct {
    int64_t pid;
    int64_t first_event;
} process;

typedef GW_VEC(process) processes;

struct gw_merged {
    sharing way;
    int64_t events; /* so far in this reading */

    gw_map labels;               /* to their parts */
    GW_VEC(int64_t) label_ranks; /* GW_NULL where a label does not say */
    bool has_unlabelled;

    processes hosts,
        gpus; /* those that call CUDA, and the pids of GPU events; as they first come */
    gw_map host_numbers, gpu_numbers;
    int64_t latest_host, last_gpu_event;
    size_t host_changes;     /* from one call to the next */
    int64_t gpu_correlation; /* of the event before, if that was a GPU's */
    gw_map first_events;     /* of each pid on the host */
};

gw_merged *gw_merged_new(void)
{
    return gw_allocate(1, sizeof(gw_merged));
}

void gw_merged_free(gw_merged *merged)
{
    gw_map_free(&merged->labels);
    gw_map_free(&merged->host_numbers);
    gw_map_free(&merged->gpu_numbers);
    gw_map_free(&merged->first_events);
    free(merged->label_ranks.items);
    free(merged->hosts.items);
    free(merged->gpus.items);
    free(merged);
}

int64_t gw_merged_pid(const gw_kineto_object *event)
{
    const char *label = gw_kineto_text_of(event, GW_KINETO_PROCESS_LABEL);
    const char *after = label && *label == '[' ? strchr(label, ']') : NULL;
    return after ? gw_decimal_next(&after) : event->numbers[GW_KINETO_PID];
}

static int64_t pid_or_hash(const gw_kineto_object *event)
{
    const char *label = gw_kineto_text_of(event, GW_KINETO_PROCESS_LABEL);
    return label ? (int64_t)(gw_hash_bytes(label, strlen(label)) >> 1)
                 : event->numbers[GW_KINETO_PID];
}

/* "[TP01]" is rank 1. "[TP01-PP01]" is left to the order, which SGLang makes that of the ranks. */
static bool read_label(const gw_kineto_object *event, uint64_t *key, int64_t *rank)
{
    const char *label = gw_kineto_text_of(event, GW_KINETO_PROCESS_LABEL);
    const char *bracket = label && *label == '[' ? strchr(label, ']') : NULL;
    *rank = gw_known_or(event->numbers[GW_KINETO_MERGED_RANK],
                        label ? gw_ranks_labelled(label) : GW_NULL);
    *key = (uint64_t)*rank;
    if (*rank != GW_NULL || !bracket)
        return *rank != GW_NULL;
    *key = gw_hash_bytes(label, (size_t)(bracket - label));
    int64_t number = gw_decimal_next(&label);
    *rank = label == bracket ? number : GW_NULL;
    return true;
}

static size_t part_by_label(gw_merged *merged, const gw_kineto_object *event)
{
    uint64_t key;
    int64_t rank;
    /* A label counts only if every event has one: an annotation may have a `rank` of its own. */
    merged->has_unlabelled = merged->has_unlabelled || !read_label(event, &key, &rank);
    if (merged->has_unlabelled)
        return 0;
    size_t part = gw_map_number(&merged->labels, key);
    if (part == merged->label_ranks.count)
        gw_push(&merged->label_ranks, rank >= 0 && rank < GW_IMPORT_MAX_RANKS ? rank : GW_NULL);
    return part;
}

static bool is_on_gpu(gw_kineto_role role)
{
    return role == GW_KINETO_IS_KERNEL || role == GW_KINETO_IS_MEMCPY ||
           role == GW_KINETO_IS_MEMSET;
}

static void observe(gw_merged *merged, gw_kineto_role role, const gw_kineto_object *event)
{
    int64_t pid = pid_or_hash(event), correlation = event->numbers[GW_KINETO_CORRELATION];
    if (is_on_gpu(role)) {
        if (gw_map_number(&merged->gpu_numbers, (uint64_t)pid) == merged->gpus.count)
            gw_push(&merged->gpus, {pid, merged->events});
        merged->gpu_correlation = correlation;
        merged->last_gpu_event = merged->events;
        return;
    }
    /* The profiler writes a kernel just before its launch. */
    bool follows_kernel =
        merged->events > 0 && correlation != GW_NULL && correlation == merged->gpu_correlation;
    merged->gpu_correlation = GW_NULL;
    if (gw_map_get(&merged->first_events, (uint64_t)pid) == GW_NULL)
        gw_map_set(&merged->first_events, (uint64_t)pid, merged->events - follows_kernel);
    if (role != GW_KINETO_IS_CALL || (merged->hosts.count > 0 && pid == merged->latest_host))
        return;
    merged->host_changes++;
    merged->latest_host = pid;
    if (gw_map_number(&merged->host_numbers, (uint64_t)pid) == merged->hosts.count)
        gw_push(&merged->hosts, {pid, gw_map_get(&merged->first_events, (uint64_t)pid)});
}

/* Frames have no say in how the file is divided. */
static size_t part_of_frame(gw_merged *merged, const gw_kineto_object *event)
{
    uint64_t key;
    int64_t rank;
    if (merged->way == BY_PID || merged->way == BY_POSITION)
        return (size_t)gw_known_or(gw_map_get(&merged->host_numbers, (uint64_t)pid_or_hash(event)),
                                   (int64_t)GW_NO_PART);
    if (merged->way == AS_ONE || merged->has_unlabelled)
        return 0;
    return read_label(event, &key, &rank) ? part_by_label(merged, event)
           : merged->label_ranks.count    ? GW_NO_PART
                                          : 0;
}

size_t gw_merged_part_of(gw_merged *merged, gw_kineto_role role, const gw_kineto_object *event)
{
    size_t part = 0;
    if (gw_kineto_is_frame(role))
        return part_of_frame(merged, event);
    if (merged->way == BY_LABEL) {
        observe(merged, role, event);
        part = part_by_label(merged, event);
    } else if (merged->way == BY_POSITION) {
        while (part + 1 < merged->hosts.count &&
               merged->hosts.items[part + 1].first_event <= merged->events)
            part++;
    } else if (merged->way == BY_PID) {
        const gw_map *parts = is_on_gpu(role) ? &merged->gpu_numbers : &merged->host_numbers;
        part = (size_t)gw_known_or(gw_map_get(parts, (uint64_t)pid_or_hash(event)), 0);
    }
    merged->events++;
    return part;
}

static int compare_pids(const void *left, const void *right)
{
    return gw_compare(((const process *)left)->pid, ((const process *)right)->pid);
}

static void number_by_pid(processes *all, gw_map *numbers)
{
    gw_sort(all->items, all->count, sizeof *all->items, compare_pids);
    GW_EACH (one, all)
        gw_map_set(numbers, (uint64_t)one->pid, one - all->items);
}

/* Each process's calls stand together, and the kernels do not all stand before or after them. */
static bool follow_each_other(const gw_merged *merged)
{
    return merged->host_changes == merged->hosts.count &&
           (merged->gpus.count == 0 ||
            (merged->gpus.items[0].first_event < merged->hosts.items[1].first_event &&
             merged->last_gpu_event >= merged->hosts.items[merged->hosts.count - 1].first_event));
}

gw_status gw_merged_review(gw_merged *merged, const char *name, bool *again)
{
    bool is_labelled = !merged->has_unlabelled && merged->label_ranks.count > 1;
    *again = merged->way == BY_LABEL && !is_labelled &&
             (merged->hosts.count > 1 || merged->label_ranks.count > 1);
    if (!*again)
        return GW_OK;
    merged->events = 0;
    merged->label_ranks.count = 0;
    if (merged->hosts.count <= 1) {
        merged->way = AS_ONE;
    } else if (follow_each_other(merged)) {
        merged->way = BY_POSITION;
    } else if (merged->gpus.count == merged->hosts.count) {
        /* Launchers start the processes in the order of their GPUs. */
        merged->way = BY_PID;
        number_by_pid(&merged->hosts, &merged->host_numbers);
        number_by_pid(&merged->gpus, &merged->gpu_numbers);
    } else {
        return gw_fail("%s holds %zu processes whose events are mixed, and does not say which "
                       "kernels are whose. Give the ranks' own files.",
                       name, merged->hosts.count);
    }
    /* Some tools put the rank in place of the pid. */
    GW_EACH (host, &merged->hosts)
        gw_push(&merged->label_ranks,
                host->pid >= 0 && (size_t)host->pid < merged->hosts.count ? host->pid : GW_NULL);
    return GW_OK;
}

void gw_merged_give_ranks(const gw_merged *merged, gw_import_source *source)
{
    gw_map seen = {0};
    GW_EACH (rank, &merged->label_ranks)
        if (*rank != GW_NULL)
            gw_map_set(&seen, (uint64_t)*rank, 1);
    bool stated = seen.count == source->captures.count;
    gw_map_free(&seen);
    for (size_t i = 0; i < source->captures.count; i++) {
        gw_capture *capture = source->captures.items[i];
        capture->rank = stated ? merged->label_ranks.items[i] : (int64_t)i;
        if (!stated)
            gw_capture_warn(capture, merged->way == BY_PID
                                         ? "The merged file does not state ranks, so its processes "
                                           "and GPUs were paired and numbered by their pids."
                                         : "The merged file does not state ranks, so they were "
                                           "numbered in its order.");
    }
}
