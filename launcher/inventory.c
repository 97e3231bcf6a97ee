#include "launcher/inventory.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "base/rank_list.h"
#include "base/units.h"
#include "gpu/uuid.h"
#include "launcher/system.h"

static bool has_uuid(const gw_gpu *gpu, const char *beginning)
{
    return strncasecmp(gpu->uuid, beginning, gw_uuid_prefix(beginning)) == 0 &&
           gw_uuid_begins_with(gpu->uuid, beginning, strlen(beginning));
}

/* CUDA counts the fastest GPU first unless it is told otherwise, and equal ones by bus id. */
static bool cuda_counts_by_bus(const gw_gpu_list *host)
{
    const char *order = gw_variable("CUDA_DEVICE_ORDER");
    if (order && strcmp(order, "PCI_BUS_ID") == 0)
        return true;
    for (size_t i = 0; i < host->count; i++)
        if (!host->gpus[i].is_instance && strcmp(host->gpus[i].name, host->gpus[0].name) != 0)
            return false;
    return true;
}

/* Programs often parse CUDA_VISIBLE_DEVICES as numbers, so UUIDs are used only where numbers could
 * mean another GPU. An MPS server renumbers the GPUs for its clients. */
static bool numbers_are_safe(const gw_gpu_list *host)
{
    for (size_t i = 0; i < host->count; i++)
        if (host->gpus[i].is_instance)
            return false;
    return cuda_counts_by_bus(host) && !gw_variable("CUDA_MPS_PIPE_DIRECTORY") &&
           access("/tmp/nvidia-mps/control", F_OK) != 0;
}

static void take_all(gw_inventory *inventory)
{
    bool numbers = numbers_are_safe(&inventory->host);
    for (size_t i = 0; i < inventory->host.count; i++) {
        const gw_gpu *gpu = &inventory->host.gpus[i];
        if (!gpu->has_instances)
            gw_push(&inventory->devices,
                    (gw_device){numbers ? gw_format("%zu", i) : gw_copy_text(gpu->uuid), gpu});
    }
}

/* Whether CUDA would accept an entry of the inherited list. Sets its GPU if that is certain. */
static bool identify(const gw_inventory *inventory, gw_device *device)
{
    const gw_gpu_list *host = &inventory->host;
    int64_t number = GW_NULL;
    if (!gw_uuid_prefix(device->entry) &&
        gw_parse_count(device->entry, 0, INT32_MAX, &number) != GW_OK)
        return false;
    for (size_t i = 0; i < host->count; i++) {
        const gw_gpu *gpu = &host->gpus[i];
        if (number == GW_NULL ? has_uuid(gpu, device->entry) : !gpu->is_instance && number-- == 0) {
            device->gpu = gw_uuid_prefix(device->entry) || cuda_counts_by_bus(host) ? gpu : NULL;
            return true;
        }
    }
    /* NVML knows neither MIG's older names, MIG-GPU-uuid/1/0, nor instances that it may not read.
     */
    return inventory->no_driver || strncmp(device->entry, "MIG-", 4) == 0;
}

/* Like CUDA's, the list ends at its first entry that names no GPU. */
static void take_inherited(gw_inventory *inventory)
{
    const char *at = inventory->inherited;
    do {
        at += strspn(at, " ");
        gw_device device = {gw_format("%.*s", (int)strcspn(at, ", "), at), NULL};
        if (!identify(inventory, &device)) {
            free(device.entry);
            return;
        }
        gw_push(&inventory->devices, device);
        at += strcspn(at, ",");
    } while (*at++);
}

void gw_inventory_take(gw_inventory *inventory)
{
    *inventory = (gw_inventory){0};
    if (gw_nvml_list(&inventory->host) != GW_OK)
        inventory->no_driver = gw_copy_text(gw_error_message());
    const char *inherited = getenv("CUDA_VISIBLE_DEVICES");
    if (inherited) {
        inventory->inherited = gw_copy_text(inherited);
        take_inherited(inventory);
    } else {
        take_all(inventory);
    }
}

void gw_inventory_free(gw_inventory *inventory)
{
    GW_EACH (device, &inventory->devices)
        free(device->entry);
    free(inventory->devices.items);
    free(inventory->host.gpus);
    free(inventory->inherited);
    free(inventory->no_driver);
}

uint64_t gw_inventory_fingerprint(const gw_inventory *inventory)
{
    uint64_t hash = 0;
    GW_EACH (device, &inventory->devices) {
        const char *name = device->gpu ? device->gpu->uuid : device->entry;
        hash = gw_hash_mix(hash, gw_hash_bytes(name, strlen(name)));
    }
    return hash;
}

char *gw_inventory_describe(const gw_inventory *inventory, size_t index)
{
    const gw_device *device = &inventory->devices.items[index];
    const gw_gpu *gpu = device->gpu;
    if (!gpu)
        return gw_format("%zu: CUDA's device %s", index, device->entry);
    if (gpu->numa_node == GW_NULL)
        return gw_format("%zu: %s, %s, bus %s", index, gpu->name, gpu->uuid, gpu->bus_id);
    return gw_format("%zu: %s, %s, bus %s, NUMA node %" PRId64, index, gpu->name, gpu->uuid,
                     gpu->bus_id, gpu->numa_node);
}

char *gw_inventory_summary(const gw_inventory *inventory)
{
    if (inventory->devices.count == 0 && inventory->inherited)
        return gw_format("CUDA_VISIBLE_DEVICES='%s' leaves this rank no GPU", inventory->inherited);
    if (inventory->devices.count == 0)
        return gw_format("this host has no GPU: %s",
                         inventory->no_driver ? inventory->no_driver : "its driver lists none");
    char *text = inventory->inherited
                     ? gw_format("the GPUs, numbered within CUDA_VISIBLE_DEVICES=%s, are:",
                                 inventory->inherited)
                     : gw_copy_text("this host's GPUs are:");
    for (size_t i = 0; i < inventory->devices.count; i++) {
        char *line = gw_inventory_describe(inventory, i);
        gw_append(&text, "\n  ", line);
        free(line);
    }
    return text;
}

static gw_status add(gw_device_choice *choice, size_t index)
{
    GW_EACH (earlier, choice)
        if (*earlier == index)
            return gw_fail_usage("GPU %zu is named twice", index);
    gw_push(choice, index);
    return GW_OK;
}

static gw_status pick_by_uuid(const gw_inventory *inventory, const char *uuid,
                              gw_device_choice *choice)
{
    size_t matches = 0, match = 0;
    bool unsure = false;
    for (size_t i = 0; i < inventory->devices.count; i++) {
        const gw_device *device = &inventory->devices.items[i];
        unsure |= !device->gpu && !gw_uuid_prefix(device->entry);
        if (device->gpu ? has_uuid(device->gpu, uuid)
                        : strncmp(device->entry, uuid, strlen(uuid)) == 0) {
            matches++;
            match = i;
        }
    }
    if (matches > 1)
        return gw_fail_usage("%s begins the names of %zu GPUs", uuid, matches);
    if (matches == 0 && unsure)
        return gw_fail_usage("it is not known which of CUDA's numbers is %s, so give its number",
                             uuid);
    return matches ? add(choice, match) : gw_fail_usage("there is no GPU %s", uuid);
}

static gw_status pick_by_number(const gw_inventory *inventory, const char *run,
                                gw_device_choice *choice)
{
    const char *end = run;
    int64_t first, last;
    if (!gw_rank_list_next(&end, &first, &last) || *end)
        return gw_fail_usage("'%s' is not a GPU's number, UUID or MIG name", run);
    gw_status status = GW_OK;
    for (size_t i = (size_t)first; i <= (size_t)last && status == GW_OK; i++)
        status =
            i < inventory->devices.count ? add(choice, i) : gw_fail_usage("there is no GPU %zu", i);
    return status;
}

gw_status gw_inventory_pick(const gw_inventory *inventory, const char *list, size_t length,
                            gw_device_choice *choice)
{
    char *copy = gw_format("%.*s", (int)length, list), *rest = copy;
    gw_status status = GW_OK;
    for (const char *name; status == GW_OK && (name = strsep(&rest, ","));)
        status = gw_uuid_prefix(name) ? pick_by_uuid(inventory, name, choice)
                                      : pick_by_number(inventory, name, choice);
    free(copy);
    if (status != GW_OK) {
        char *summary = gw_inventory_summary(inventory);
        gw_error_set("%s; %s", gw_error_message(), summary);
        free(summary);
    }
    return status;
}
