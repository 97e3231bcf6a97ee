#include "launcher/devices.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "launcher/nearest.h"
#include "launcher/rendezvous.h"
#include "launcher/sharers.h"
#include "launcher/system.h"

#define NO_DEVICE "none"

enum {
    MASK_BITS = 63
};

static void choose_range(size_t first, size_t end, gw_device_choice *choice)
{
    for (size_t i = first; i < end; i++)
        gw_push(choice, i);
}

/* Without the number of ranks on the host, they take the GPUs by turns. */
static void choose_share(size_t devices, const gw_job *job, gw_device_choice *choice)
{
    size_t ranks = (size_t)gw_known_or(job->local_size, (int64_t)devices);
    size_t rank = (size_t)job->local_rank % ranks;
    size_t first = rank * devices / ranks, end = (rank + 1) * devices / ranks;
    choose_range(first, end > first ? end : first + 1, choice);
}

/* Every group is checked, so that all ranks agree on a mistake in any. */
static gw_status choose_group(const gw_inventory *inventory, const char *groups, int64_t local_rank,
                              gw_device_choice *choice)
{
    int64_t count = 0;
    do {
        size_t length = strcspn(groups, ":");
        gw_device_choice other = {0};
        gw_status status =
            gw_inventory_pick(inventory, groups, length, count++ == local_rank ? choice : &other);
        free(other.items);
        if (status != GW_OK)
            return status;
        groups += length;
    } while (*groups++);
    if (local_rank == GW_NULL)
        return gw_fail_usage(
            "the launcher gives no local rank; name its variable with --rank-from");
    if (local_rank >= count)
        return gw_fail_usage("these %" PRId64 " groups leave none for local rank %" PRId64
                             "; give one for each rank of a host",
                             count, local_rank);
    return GW_OK;
}

/* Ranks may each have a list of their own, so only the last to come can tell. */
static void warn_of_crowding(const gw_job *job, const gw_device_choice *choice,
                             const gw_inventory *inventory)
{
    size_t devices = inventory->devices.count;
    if (devices < 2 || devices > MASK_BITS)
        return;
    uint64_t own = 0;
    for (size_t i = 0; i < choice->count; i++)
        own |= UINT64_C(1) << choice->items[i];
    gw_rendezvous rendezvous =
        gw_rendezvous_open(job, "lists", gw_inventory_fingerprint(inventory));
    uint64_t all = own;
    for (size_t i = 0; i < rendezvous.count; i++)
        all |= (uint64_t)gw_known_or(rendezvous.entries[i], 0);
    size_t used = (size_t)__builtin_popcountll(all), ranks = rendezvous.count;
    bool crowded = gw_rendezvous_is_last(&rendezvous) && used < ranks && used < devices;
    gw_rendezvous_close(&rendezvous, (int64_t)own);
    if (crowded)
        gw_log("--devices puts this host's %zu ranks on %zu of its %zu GPUs. --devices auto shares "
               "them "
               "out, and --trace-devices chooses what is recorded without hiding any",
               ranks, used, devices);
}

static void warn_of_no_local_rank(const char *form, const gw_job *job)
{
    if (job->alone || job->local_rank == GW_NULL)
        gw_log("--devices %s: no local rank is in sight, so this process counts as its host's only "
               "one. "
               "Put gpuwrap after the launcher; for torchrun: torchrun --no-python gpuwrap "
               "--devices %s python ...",
               form, form);
}

static gw_status choose_automatically(const char *form, const gw_job *job,
                                      const gw_inventory *inventory, gw_device_choice *choice)
{
    size_t devices = inventory->devices.count;
    warn_of_no_local_rank(form, job);
    if (devices == 0) {
        char *summary = gw_inventory_summary(inventory);
        gw_error_set("%s", summary);
        free(summary);
        return GW_USAGE;
    }
    gw_job sharers = gw_sharers_of(inventory, job);
    if (strcmp(form, "nearest") == 0)
        gw_push(choice, gw_nearest_device(inventory, &sharers));
    else if (job->local_rank == GW_NULL)
        choose_range(0, devices, choice);
    else
        choose_share(devices, &sharers, choice);
    return GW_OK;
}

static gw_status choose(const char *form, const gw_job *job, const gw_inventory *inventory,
                        gw_device_choice *choice)
{
    if (strcmp(form, "auto") == 0 || strcmp(form, "nearest") == 0)
        return choose_automatically(form, job, inventory, choice);
    bool grouped = strchr(form, ':');
    gw_status status = choose_group(inventory, form, grouped ? job->local_rank : 0, choice);
    if (status != GW_OK)
        return status;
    if (grouped)
        warn_of_no_local_rank(form, job);
    warn_of_crowding(job, choice, inventory);
    return GW_OK;
}

static void hide_others(const gw_inventory *inventory, const gw_device_choice *visible)
{
    char *list = NULL;
    for (size_t i = 0; i < visible->count; i++)
        gw_append(&list, ",", inventory->devices.items[visible->items[i]].entry);
    gw_export("CUDA_VISIBLE_DEVICES", list);
    free(list);

    char count[24];
    snprintf(count, sizeof count, "%zu", inventory->devices.count);
    if (!gw_variable(GW_HOST_GPUS_VARIABLE))
        gw_export(GW_HOST_GPUS_VARIABLE, count);
    /* A gpuwrap further down must not choose again from what is left. */
    gw_export("GPUWRAP_DEVICES", NULL);
}

/* A UUID stays true if the program changes CUDA_VISIBLE_DEVICES; else its own number must do. */
static void name_traced(const gw_inventory *inventory, const gw_device_choice *traced,
                        const gw_device_choice *visible)
{
    char *list = NULL;
    for (size_t place = 0; place < visible->count; place++) {
        const gw_gpu *gpu = inventory->devices.items[visible->items[place]].gpu;
        char number[24];
        snprintf(number, sizeof number, "%zu", place);
        for (size_t i = 0; i < traced->count; i++)
            if (traced->items[i] == visible->items[place])
                gw_append(&list, ",",
                          gpu && !gpu->is_instance && !gpu->has_instances ? gpu->uuid : number);
    }
    gw_export("GPUWRAP_TRACE_DEVICES", list ? list : NO_DEVICE);
    free(list);
}

gw_status gw_devices_apply(const gw_settings *settings, const gw_job *job,
                           const gw_inventory *inventory, gw_device_choice *visible)
{
    if (!settings->devices)
        choose_range(0, inventory->devices.count, visible);
    else if (choose(settings->devices, job, inventory, visible) == GW_OK)
        hide_others(inventory, visible);
    else
        return gw_fail_usage("--devices %s: %s", settings->devices, gw_error_message());

    const char *list = settings->trace_devices;
    if (!list || strcmp(list, NO_DEVICE) == 0)
        return GW_OK;
    gw_device_choice traced = {0};
    gw_status status = gw_inventory_pick(inventory, list, strlen(list), &traced);
    if (status == GW_OK)
        name_traced(inventory, &traced, visible);
    else
        gw_error_set("--trace-devices %s: %s", list, gw_error_message());
    free(traced.items);
    return status;
}
