#include "wrapper/network/sysfs.h"

#include <glob.h>
#include <limits.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"

#define MEGA INT64_C(1000000)

enum {
    PORT_ACTIVE = 4,
    PORT_ACTIVE_DEFER = 5,
    WORD_BYTES = 4,          /* InfiniBand counts data in these */
    MOST_MEGABITS = 1 << 30, /* some drivers give an unknown speed as UINT32_MAX */
};

typedef char short_text[64];

/* InfiniBand's counters do not wrap. They stop at their `limit`, and then tell nothing more. */
typedef struct {
    const char *file;
    int64_t limit;
} counter;

/* Not port_xmit_wait, which grows on any busy link. */
static const counter rdma_errors[GW_MOST_ERROR_COUNTERS] = {
    {"counters/symbol_error", UINT16_MAX},
    {"counters/link_error_recovery", UINT8_MAX},
    {"counters/port_rcv_errors", UINT16_MAX},
    {"counters/port_rcv_remote_physical_errors", UINT16_MAX},
    {"counters/port_xmit_discards", UINT16_MAX},
    {"counters/local_link_integrity_errors", 15},
    {"counters/excessive_buffer_overrun_errors", 15},
    {"hw_counters/packet_seq_err", INT64_MAX},
    {"hw_counters/local_ack_timeout_err", INT64_MAX},
};

/* Not rx_dropped, which counts every packet of a protocol that the host does not speak. */
static const counter interface_errors[GW_MOST_ERROR_COUNTERS] = {
    {"statistics/rx_errors", INT64_MAX},
    {"statistics/tx_errors", INT64_MAX},
    {"statistics/rx_missed_errors", INT64_MAX},
};

static const char *read_text(const char *folder, const char *file, short_text text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    return gw_file_text(path, text, sizeof(short_text));
}

/* The number that the file begins with; GW_NULL for "N/A (no PMA)" or -1. */
static int64_t read_number(const char *folder, const char *file)
{
    short_text text;
    const char *at = read_text(folder, file, text);
    return gw_scan_count(&at);
}

static int64_t read_counter(const char *folder, counter which)
{
    int64_t value = read_number(folder, which.file);
    return value == which.limit ? GW_NULL : value;
}

static void read_errors(const char *folder, const counter *counters, gw_port_reading *reading)
{
    for (size_t i = 0; i < GW_MOST_ERROR_COUNTERS && counters[i].file; i++)
        reading->errors[i] = read_counter(folder, counters[i]);
}

/* From "200 Gb/sec (4X HDR)" or "2.5 Gb/sec (1X SDR)". */
static int64_t read_rdma_rate(const char *folder)
{
    short_text text;
    const char *at = read_text(folder, "rate", text);
    int64_t whole = gw_scan_count(&at);
    if (whole <= 0 || whole > MOST_MEGABITS / 1000)
        return GW_NULL;
    return (whole * 1000 + (strncmp(at, ".5", 2) == 0 ? 500 : 0)) * MEGA;
}

static void read_rdma(gw_port *port, gw_port_reading *reading)
{
    const char *folder = port->sysfs.folder;
    int64_t state = read_number(folder, "state");
    if (state == GW_NULL)
        return;
    reading->links = state == PORT_ACTIVE || state == PORT_ACTIVE_DEFER;
    reading->rate = reading->links ? read_rdma_rate(folder) : 0;
    reading->downs = read_counter(folder, (counter){"counters/link_downed", UINT8_MAX});
    reading->sent = read_counter(folder, (counter){"counters/port_xmit_data", UINT32_MAX});
    reading->received = read_counter(folder, (counter){"counters/port_rcv_data", UINT32_MAX});
    read_errors(folder, rdma_errors, reading);
}

static void read_interface(gw_port *port, gw_port_reading *reading)
{
    const char *folder = port->sysfs.folder;
    /* An interface that has been switched off refuses to tell of its carrier. */
    reading->links = read_number(folder, "carrier") == 1;
    int64_t speed = port->sysfs.is_virtual ? GW_NULL : read_number(folder, "speed");
    if (!reading->links)
        reading->rate = 0;
    else if (speed > 0 && speed <= MOST_MEGABITS)
        reading->rate = speed * MEGA;
    reading->downs = read_number(folder, "carrier_down_count");
    reading->sent = read_number(folder, "statistics/tx_bytes");
    reading->received = read_number(folder, "statistics/rx_bytes");
    read_errors(folder, interface_errors, reading);
}

static bool start_port(gw_port *port, const char *folder, const counter *errors)
{
    *port = (gw_port){.unit = 1};
    for (size_t i = 0; i < GW_MOST_ERROR_COUNTERS && errors[i].file; i++)
        port->error_names[i] = basename(errors[i].file);
    return snprintf(port->sysfs.folder, sizeof port->sysfs.folder, "%s", folder) <
           (int)sizeof port->sysfs.folder;
}

/* `path` is "DEVICE/ports/NUMBER". */
static bool describe_rdma(gw_port *port, const char *folder, const char *path)
{
    short_text layer;
    bool is_infiniband = strcmp(read_text(folder, "link_layer", layer), "InfiniBand") == 0;
    if ((!is_infiniband && strcmp(layer, "Ethernet") != 0) ||
        !start_port(port, folder, rdma_errors))
        return false;
    snprintf(port->name, sizeof port->name, "%.*s:%s", (int)strcspn(path, "/"), path,
             basename(path));
    port->kind = is_infiniband ? GW_PORT_INFINIBAND : GW_PORT_ROCE;
    port->unit = WORD_BYTES;
    port->read = read_rdma;
    return true;
}

static bool describe_interface(gw_port *port, const char *folder, const char *name)
{
    int64_t type = read_number(folder, "type");
    if ((type != ARPHRD_ETHER && type != ARPHRD_INFINIBAND) ||
        read_number(folder, "carrier") == GW_NULL || !start_port(port, folder, interface_errors))
        return false;
    char device[PATH_MAX];
    snprintf(device, sizeof device, "%s/device", folder);
    snprintf(port->name, sizeof port->name, "%s", name);
    port->kind = type == ARPHRD_ETHER ? GW_PORT_ETHERNET : GW_PORT_IPOIB;
    port->sysfs.is_virtual = access(device, F_OK) != 0;
    port->read = read_interface;
    return true;
}

typedef struct {
    const char *classes;
    gw_port *ports;
    size_t count, room;
} search;

static void add_ports(search *s, const char *class, const char *members, bool is_virtual,
                      bool (*describe)(gw_port *port, const char *folder, const char *path))
{
    char pattern[PATH_MAX];
    size_t prefix = strlen(s->classes) + strlen(class) + strlen("//");
    snprintf(pattern, sizeof pattern, "%s/%s/%s", s->classes, class, members);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && s->count < s->room; i++) {
        gw_port *port = &s->ports[s->count];
        s->count += describe(port, found.gl_pathv[i], found.gl_pathv[i] + prefix) &&
                    port->sysfs.is_virtual == is_virtual;
    }
    globfree(&found);
}

size_t gw_sysfs_find_ports(const char *classes, gw_port *ports, size_t room)
{
    search s = {classes, ports, 0, room};
    add_ports(&s, "infiniband", "*/ports/*", false, describe_rdma);
    add_ports(&s, "net", "*", false, describe_interface);
    /* Bonds and bridges count a card's packets again. A container sees only virtual interfaces. */
    bool has_card = false;
    for (size_t i = 0; i < s.count; i++)
        has_card |= ports[i].kind == GW_PORT_ETHERNET;
    if (!has_card)
        add_ports(&s, "net", "*", true, describe_interface);
    return s.count;
}
