/* What an export says about its host: its name, its GPUs, and the environment of nsys. */
#include <string.h>

#include "base/intern.h"
#include "job/launchers.h"
#include "merge/import/decimal.h"
#include "merge/import/nsight/export.h"

static uint64_t device_key(int64_t pid, int64_t device)
{
    return gw_hash_mix((uint64_t)pid, (uint64_t)device);
}

int64_t gw_nsight_gpu_of(const gw_nsight_export *in, const gw_nsight_process *process,
                         int64_t device)
{
    return gw_known_or(gw_map_get(&in->gpu_ids, device_key(gw_nsight_pid(process), device)),
                       device);
}

/* The first of the variables `names` in "A=1;B=2", as a number; -1 if it is another text. */
static int64_t variable(const char *environment, const char *names)
{
    for (size_t length; names && *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        for (const char *at = environment; at; at = strchr(at, ';')) {
            at += *at == ';';
            if (strncmp(at, names, length) == 0 && at[length] == '=')
                return gw_known_or(
                    gw_decimal_parse(at + length + 1, strcspn(at + length + 1, ";"), 0), -1);
        }
    }
    return GW_NULL;
}

/* The environment is that of nsys itself, which is a rank's if the launcher started one for each.
 */
static void take_launchers_rank(gw_capture *capture, const char *environment)
{
    for (size_t i = 0; i < gw_launcher_count && capture->rank == GW_NULL; i++) {
        const gw_launcher *launcher = &gw_launchers[i];
        int64_t size = gw_below(variable(environment, launcher->size), GW_IMPORT_MAX_RANKS);
        if (size > 1 && (!launcher->marker || variable(environment, launcher->marker) != GW_NULL))
            capture->rank = gw_below(variable(environment, launcher->rank), size);
        if (capture->rank != GW_NULL)
            capture->size = size;
    }
}

void gw_nsight_read_host(gw_nsight_export *in, const gw_import_source *source)
{
    GW_EACH_ROW (row, in->database, "TARGET_INFO_SYSTEM_ENV", "name value") {
        const char *name = gw_query_text(&row, 0, NULL), *value = gw_query_text(&row, 1, NULL);
        for (size_t i = 0; name && value && i < source->captures.count; i++) {
            gw_capture *capture = source->captures.items[i];
            if (strcmp(name, "Hostname") == 0 && !capture->host)
                capture->host = gw_format("%.255s", value);
            if (strcmp(name, "DeviceEnvironment") == 0 &&
                (int64_t)source->captures.count == capture->siblings)
                take_launchers_rank(capture, value);
        }
    }
}

void gw_nsight_read_gpus(gw_nsight_export *in)
{
    GW_EACH_ROW (row, in->database, "TARGET_INFO_CUDA_DEVICE", "pid cudaId gpuId")
        if (row.numbers[2] != GW_NULL)
            gw_map_set(&in->gpu_ids, device_key(row.numbers[0], row.numbers[1]), row.numbers[2]);
    GW_EACH_ROW (row, in->database, "TARGET_INFO_GPU", "id name uuid busLocation") {
        int64_t texts[3];
        for (int i = 0; i < 3; i++)
            texts[i] = gw_intern(&in->strings, gw_query_text(&row, i + 1, NULL), 256);
        if (in->gpus.count < GW_IMPORT_MAX_DEVICES)
            gw_push(
                &in->gpus,
                {.device = row.numbers[0], .name = texts[0], .uuid = texts[1], .bus_id = texts[2]});
    }
}

void gw_nsight_add_devices(const gw_nsight_export *in, const gw_nsight_process *process,
                           gw_builder *builder)
{
    for (int device = 0; device < GW_IMPORT_MAX_DEVICES; device++) {
        if (!builder->uses_device[device])
            continue;
        gw_device_row row;
        gw_row_clear(GW_DEVICES, &row);
        row.device = device;
        GW_EACH (gpu, &in->gpus) {
            if (gpu->device != gw_nsight_gpu_of(in, process, device))
                continue;
            row.name = gw_builder_text(builder, gw_strings_text(&in->strings, gpu->name));
            row.uuid = gw_builder_text(builder, gw_strings_text(&in->strings, gpu->uuid));
            row.bus_id = gw_builder_text(builder, gw_strings_text(&in->strings, gpu->bus_id));
        }
        gw_builder_add_device(builder, &row);
    }
}
