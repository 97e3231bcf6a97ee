/* Ports in a made-up /sys/class, whose files are as the kernel writes them. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/path.h"
#include "tests/base/unit.h"
#include "wrapper/network/sysfs.h"

#define IB "infiniband/mlx5_0/ports/1/"
#define GIGA INT64_C(1000000000)

static char classes[64];
static gw_port ports[8];
static gw_port_reading last;
static const char *worst_counter;

static void put(const char *file, const char *text)
{
    char *path = gw_format("%s/%s", classes, file);
    assert_true(gw_path_make_folders(path, (size_t)(strrchr(path, '/') - path)));
    FILE *out = fopen(path, "w");
    fprintf(out, "%s\n", text);
    fclose(out);
    free(path);
}

static int make_classes(void **state)
{
    (void)state;
    strcpy(classes, "/tmp/gpuwrap-sysfs-XXXXXX");
    return mkdtemp(classes) ? 0 : -1;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int remove_classes(void **state)
{
    (void)state;
    return nftw(classes, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static size_t find(void)
{
    size_t count = gw_sysfs_find_ports(classes, ports, GW_COUNT_OF(ports));
    if (count)
        last = gw_port_read(ports, 0);
    return count;
}

/* Of the first port. */
static gw_port_row next_row(void)
{
    gw_port_row row;
    gw_port_reading now = gw_port_read(ports, last.time + 500);
    worst_counter = gw_port_compare(ports, &last, &now, &row);
    last = now;
    return row;
}

static void put_infiniband(void)
{
    put(IB "link_layer", "InfiniBand");
    put(IB "state", "4: ACTIVE");
    put(IB "rate", "200 Gb/sec (4X HDR)");
    put(IB "counters/port_xmit_data", "238334949937759");
    put(IB "counters/port_rcv_data", "1000");
    put(IB "counters/link_downed", "2");
    put(IB "counters/symbol_error", "40");
    put(IB "counters/port_xmit_wait", "0");
    put(IB "hw_counters/packet_seq_err", "0");
}

static void put_card(void)
{
    put("net/eth0/type", "1");
    put("net/eth0/carrier", "1");
    put("net/eth0/speed", "25000");
    put("net/eth0/device/vendor", "0x8086");
    put("net/eth0/statistics/tx_bytes", "4294967000");
    put("net/eth0/statistics/rx_bytes", "900000000000");
}

TEST(infiniband_counts_words_and_only_new_errors)
{
    put_infiniband();
    assert_int_equal(find(), 1);
    assert_string_equal(ports->name, "mlx5_0:1");
    put(IB "counters/port_xmit_data", "238334949938759");
    put(IB "counters/symbol_error", "42");
    put(IB "hw_counters/packet_seq_err", "5");
    put(IB "counters/port_xmit_wait", "99999");
    gw_port_row row = next_row();
    assert_true(row.kind == GW_PORT_INFINIBAND && row.rate == 200 * GIGA && row.elapsed == 500);
    assert_true(row.sent == 4000 && row.received == 0 && row.errors == 7 && row.flaps == 0);
    assert_string_equal(worst_counter, "packet_seq_err");
    assert_true(next_row().errors == 0 && !worst_counter);
}

TEST(a_link_that_goes_down_is_counted_once_also_between_readings)
{
    put_infiniband();
    find();
    put(IB "state", "1: DOWN");
    put(IB "rate", "10 Gb/sec (4X SDR)");
    put(IB "counters/link_downed", "3");
    gw_port_row row = next_row();
    assert_true(row.rate == 0 && row.flaps == 1);
    put(IB "state", "4: ACTIVE");
    put(IB "rate", "2.5 Gb/sec (1X SDR)");
    row = next_row();
    assert_true(row.rate == 2500000000 && row.flaps == 0);
    put(IB "counters/link_downed", "5");
    assert_int_equal(next_row().flaps, 2);
}

TEST(a_counter_that_is_full_or_missing_is_unknown)
{
    put_infiniband();
    put(IB "counters/port_xmit_data", "4294967295");
    put(IB "counters/port_rcv_data", "N/A (no PMA)");
    put(IB "counters/symbol_error", "65535");
    put(IB "hw_counters/packet_seq_err", "");
    find();
    gw_port_row row = next_row();
    assert_true(row.sent == GW_NULL && row.received == GW_NULL && row.errors == GW_NULL);
}

TEST(counters_wrap_and_are_reset)
{
    put_card();
    find();
    put("net/eth0/statistics/tx_bytes", "704");
    put("net/eth0/statistics/rx_bytes", "50");
    gw_port_row row = next_row();
    assert_true(row.sent == 1000 && row.received == 50 && row.rate == 25 * GIGA);
    put("net/eth0/speed", "-1");
    assert_true(next_row().rate == GW_NULL);
}

TEST(virtual_interfaces_count_only_where_there_is_no_card)
{
    assert_int_equal(find(), 0);
    put("net/lo/type", "772");
    put("net/lo/carrier", "1");
    put("net/bond0/type", "1");
    put("net/bond0/carrier", "1");
    put("net/bond0/speed", "10000");
    put("net/switched-off/type", "1");
    put("net/bonding_masters", "bond0");
    assert_int_equal(find(), 1);
    assert_true(strcmp(ports->name, "bond0") == 0 && next_row().rate == GW_NULL);
    put_card();
    put("net/ib0/type", "32");
    put("net/ib0/carrier", "1");
    put("net/ib0/device/vendor", "0x15b3");
    put(IB "link_layer", "Ethernet");
    assert_int_equal(find(), 3);
    assert_true(ports[0].kind == GW_PORT_ROCE && ports[1].kind == GW_PORT_ETHERNET &&
                ports[2].kind == GW_PORT_IPOIB);
    assert_int_equal(gw_sysfs_find_ports(classes, ports, 2), 2);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_classes, remove_classes)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(infiniband_counts_words_and_only_new_errors),
        IN_FOLDER(a_link_that_goes_down_is_counted_once_also_between_readings),
        IN_FOLDER(a_counter_that_is_full_or_missing_is_unknown),
        IN_FOLDER(counters_wrap_and_are_reset),
        IN_FOLDER(virtual_interfaces_count_only_where_there_is_no_card),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
