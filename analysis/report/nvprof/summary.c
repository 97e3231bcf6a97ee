/* The summary of a process, and that of each of its GPUs. */
#include "analysis/report/nvprof/tally.h"

typedef struct {
    int64_t device;
    gw_nvprof_tally tally;
} gpu;

typedef struct {
    gw_nvprof_tally whole;
    GW_VEC(gpu) gpus;
    gw_map gpu_numbers;
} summary;

static gw_nvprof_tally *tally_of_gpu(summary *all, int64_t device)
{
    size_t at = gw_map_number(&all->gpu_numbers, (uint64_t)device);
    if (at >= all->gpus.count)
        gw_push(&all->gpus, {.device = device});
    return &all->gpus.items[at].tally;
}

static gw_status count(const gw_nvprof_page *page, summary *all)
{
    const gw_nvprof_request *request = page->request;
    gw_nvprof_events events;
    gw_nvprof_events_open(&events, page,
                          (request->gpu_summary || request->per_gpu ? GW_NVPROF_GPU : 0) |
                              (request->api_summary ? GW_NVPROF_CALLS : 0));
    for (const gw_nvprof_event *event; (event = gw_nvprof_events_next(&events));) {
        bool is_apart = request->per_gpu && event->kind != GW_CUDA_CALLS;
        gw_nvprof_tally_add(is_apart ? tally_of_gpu(all, event->device) : &all->whole, event);
    }
    return gw_nvprof_events_close(&events);
}

static int compare_gpus(const void *left, const void *right)
{
    return gw_compare(((const gpu *)left)->device, ((const gpu *)right)->device);
}

static void print(const gw_nvprof_page *page, summary *all)
{
    const gw_nvprof_request *request = page->request;
    if ((request->gpu_summary || request->per_gpu) && !all->whole.calls[GW_TALLY_GPU] &&
        !all->gpus.count)
        fputs("No kernels were profiled.\n", page->out);
    gw_nvprof_tally_print(&all->whole, page);
    if (request->api_summary && !all->whole.calls[GW_TALLY_API])
        fputs("No API activities were profiled.\n", page->out);

    gw_sort(all->gpus.items, all->gpus.count, sizeof *all->gpus.items, compare_gpus);
    GW_EACH (each, &all->gpus) {
        char *name = gw_nvprof_device_name(page, each->device);
        fputc('\n', page->out);
        gw_nvprof_say(page, "Device \"", name, "\"");
        gw_nvprof_tally_print(&each->tally, page);
        free(name);
    }
}

gw_status gw_nvprof_print_summary(const gw_nvprof_page *page)
{
    summary all = {0};
    gw_status status = count(page, &all);
    if (status == GW_OK)
        print(page, &all);
    GW_EACH (each, &all.gpus)
        gw_nvprof_tally_free(&each->tally);
    free(all.gpus.items);
    gw_map_free(&all.gpu_numbers);
    gw_nvprof_tally_free(&all.whole);
    return status;
}
