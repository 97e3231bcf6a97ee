#include "wrapper/network/nvlink.h"

#include <limits.h>
#include <stdio.h>

#include "gpu/nvml.h"

/* Of NVML's stable ABI, in which 0 is success. */
enum {
    FIELD_MEGABYTES_A_SECOND = 90,
    FIELD_LINK_COUNT = 91,
    FIELD_KIB_SENT = 138,
    FIELD_KIB_RECEIVED = 139,
    FIELD_LINK_MEGABYTES_A_SECOND = 164,
    TYPE_32_BITS = 1,
    TYPE_LAST_OF_64_BITS = 4,
    MOST_LINKS = 64,
};

#define ALL_LINKS UINT_MAX
#define BITS_IN_MEGABYTE INT64_C(8000000)

typedef struct {
    unsigned id, scope;
    long long stamp, latency;
    int type, result;
    union {
        uint32_t narrow;
        uint64_t wide;
    };
} field;

/* Each link has its own. NVLink 4 has the first three, and NVLink 5 the others. */
static const struct {
    unsigned id;
    const char *name;
} errors[] = {
    {161, "replays"},        {162, "recoveries"}, {163, "CRC errors"},
    {208, "receive errors"}, {215, "recoveries"}, {221, "symbol errors"},
};

static int (*get_fields)(void *gpu, int count, field *fields);
static int (*get_state)(void *gpu, unsigned link, int *is_active);

static int64_t value_of(const field *of)
{
    if (of->result != 0 || of->type < TYPE_32_BITS || of->type > TYPE_LAST_OF_64_BITS)
        return GW_NULL;
    return of->type == TYPE_32_BITS ? (int64_t)of->narrow
           : of->wide > INT64_MAX   ? GW_NULL
                                    : (int64_t)of->wide;
}

/* Over so many scopes from the first. */
static int64_t read_sum(void *gpu, unsigned id, unsigned first, unsigned count)
{
    field fields[MOST_LINKS];
    for (unsigned i = 0; i < count; i++)
        fields[i] = (field){.id = id, .scope = first + i};
    int64_t sum = GW_NULL;
    if (get_fields(gpu, (int)count, fields) == 0)
        for (unsigned i = 0; i < count; i++)
            sum = gw_port_add_counts(sum, value_of(&fields[i]));
    return sum;
}

static void read_rate(const gw_port *port, gw_port_reading *reading)
{
    unsigned active_link = 0;
    for (unsigned link = 0; link < port->nvlink.links; link++) {
        int is_active = 0;
        if (get_state(port->nvlink.gpu, link, &is_active) == 0)
            reading->links = gw_known_or(reading->links, 0) + (is_active != 0);
        active_link = is_active ? link : active_link;
    }
    if (reading->links <= 0) {
        reading->rate = reading->links;
        return;
    }
    int64_t speed = read_sum(port->nvlink.gpu, FIELD_LINK_MEGABYTES_A_SECOND, active_link, 1);
    if (speed <= 0)
        speed = read_sum(port->nvlink.gpu, FIELD_MEGABYTES_A_SECOND, 0, 1);
    if (speed > 0 && speed <= INT32_MAX)
        reading->rate = reading->links * speed * BITS_IN_MEGABYTE;
}

static void read_links(gw_port *port, gw_port_reading *reading)
{
    void *gpu = port->nvlink.gpu;
    read_rate(port, reading);
    reading->sent = read_sum(gpu, FIELD_KIB_SENT, ALL_LINKS, 1);
    reading->received = read_sum(gpu, FIELD_KIB_RECEIVED, ALL_LINKS, 1);
    for (size_t i = 0; i < GW_COUNT_OF(errors); i++)
        if (port->error_names[i])
            reading->errors[i] = read_sum(gpu, errors[i].id, 0, port->nvlink.links);
}

bool gw_nvlink_find_port(const char *bus_id, gw_port *port)
{
    void *gpu = gw_nvml_open_gpu(bus_id);
    get_fields = (__typeof__(get_fields))gw_nvml_function("nvmlDeviceGetFieldValues");
    get_state = (__typeof__(get_state))gw_nvml_function("nvmlDeviceGetNvLinkState");
    int64_t links = gpu && get_fields && get_state ? read_sum(gpu, FIELD_LINK_COUNT, 0, 1) : 0;
    if (links <= 0)
        return false;
    *port = (gw_port){.kind = GW_PORT_NVLINK,
                      .unit = 1024,
                      .read = read_links,
                      .nvlink = {gpu, (unsigned)gw_min(links, MOST_LINKS)}};
    snprintf(port->name, sizeof port->name, "GPU %s", bus_id);
    for (size_t i = 0; i < GW_COUNT_OF(errors); i++)
        if (read_sum(gpu, errors[i].id, 0, port->nvlink.links) != GW_NULL)
            port->error_names[i] = errors[i].name;
    return true;
}
