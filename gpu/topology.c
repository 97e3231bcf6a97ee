#include "gpu/topology.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/rank_list.h"
#include "base/units.h"

typedef char line[4096];

/* Reads a file's first line, which is empty if it cannot be read. */
GW_PRINTF(2, 3) static const char *read_line(line text, const char *format, ...)
{
    char path[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(text, sizeof(line), file))
        text[0] = '\0';
    if (file)
        fclose(file);
    return text;
}

static void parse_cores(const char *list, cpu_set_t *cores)
{
    CPU_ZERO(cores);
    for (int64_t first, last; gw_rank_list_next(&list, &first, &last);)
        for (int64_t core = first; core <= last && core < CPU_SETSIZE; core++)
            CPU_SET((size_t)core, cores);
}

int64_t gw_topology_device(const char *bus_id, cpu_set_t *cores)
{
    line text;
    parse_cores(read_line(text, "/sys/bus/pci/devices/%s/local_cpulist", bus_id), cores);
    const char *node = read_line(text, "/sys/bus/pci/devices/%s/numa_node", bus_id);
    return gw_scan_count(&node);
}

int64_t gw_topology_gpus(const char *bus_id, int64_t *place)
{
    DIR *listing = opendir("/sys/bus/pci/drivers/nvidia");
    int64_t count = 0, before = 0;
    bool found = false;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!strchr(entry->d_name, ':'))
            continue;
        int order = strcmp(entry->d_name, bus_id);
        count++;
        before += order < 0;
        found |= order == 0;
    }
    if (listing)
        closedir(listing);
    *place = found ? before : GW_NULL;
    return count;
}

static bool node_has_any(int64_t node, const cpu_set_t *cores)
{
    line text;
    cpu_set_t shared;
    parse_cores(read_line(text, "/sys/devices/system/node/node%" PRId64 "/cpulist", node), &shared);
    CPU_AND(&shared, &shared, cores);
    return CPU_COUNT(&shared) > 0;
}

int64_t gw_topology_distance(int64_t node, const cpu_set_t *cores)
{
    /* The distances are in the order of the nodes that are online. */
    line online, row;
    const char *nodes = read_line(online, "/sys/devices/system/node/online");
    const char *distances =
        read_line(row, "/sys/devices/system/node/node%" PRId64 "/distance", node);
    int64_t least = GW_NULL;
    for (int64_t first, last; gw_rank_list_next(&nodes, &first, &last);)
        for (int64_t other = first; other <= last && *distances; other++) {
            int64_t distance = gw_scan_count(&distances);
            distances += *distances != '\0';
            if (distance != GW_NULL && node_has_any(other, cores))
                least = gw_min(gw_known_or(least, distance), distance);
        }
    return least;
}

char *gw_topology_show_cores(const cpu_set_t *cores)
{
    int64_t numbers[CPU_SETSIZE];
    size_t count = 0;
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, cores))
            numbers[count++] = (int64_t)core;
    return gw_rank_list_fold(numbers, count);
}
