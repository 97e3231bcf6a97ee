/* A small trace, cut at every byte and damaged at every byte. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/gwt_file.h"
#include "merge/stream.h"
#include "merge/survey.h"
#include "tests/base/unit.h"

enum {
    BLOCKS = 5,
    ROWS = 3, /* in each */
};

static char path[] = "/tmp/gpuwrap-test-XXXXXX";
static int descriptor;
static off_t edges[BLOCKS + 1]; /* of the blocks of kernels */

static int plant(void **state)
{
    (void)state;
    gw_gwt_file *file;
    if (close(descriptor) != 0 || unlink(path) != 0 || gw_gwt_file_create(path, &file) != GW_OK)
        return -1;
    descriptor = open(path, O_RDWR | O_CLOEXEC);
    gw_process_row *process = gw_gwt_file_add(file, GW_PROCESSES);
    process->rank = 3;
    process->host = gw_gwt_file_text(file, "node");
    for (int64_t block = 0; block <= BLOCKS; block++) {
        gw_gwt_file_flush(file);
        edges[block] = lseek(descriptor, 0, SEEK_END);
        for (int64_t i = 0; block < BLOCKS && i < ROWS; i++)
            ((gw_kernel_row *)gw_gwt_file_add(file, GW_KERNELS))->start = block * ROWS + i;
    }
    return gw_gwt_file_close(file) == GW_OK ? 0 : -1;
}

/* Returns the kernels that can be read, as a set of their starts. */
static unsigned read_kernels(bool *noticed)
{
    gw_trace trace = gw_trace_make(path, "trace", 0);
    gw_trace_survey(&trace);
    gw_reader reader;
    gw_reader_open(&reader, &trace, 1);
    gw_stream stream;
    unsigned found = 0;
    for (gw_stream_open(&stream, &reader, GW_KERNELS); stream.row; gw_stream_next(&stream)) {
        assert_in_range(stream.time, 0, BLOCKS * ROWS - 1);
        assert_true(found < 1U << stream.time);
        found |= 1U << stream.time;
    }
    gw_stream_close(&stream);
    gw_reader_close(&reader);
    *noticed = trace.cut_at != GW_NULL || trace.damaged_at != GW_NULL;
    gw_trace_free(&trace);
    return found;
}

static unsigned kernels_of(int block)
{
    return ((1U << ROWS) - 1) << block * ROWS;
}

TEST(every_cut_keeps_the_whole_blocks)
{
    for (off_t size = edges[BLOCKS]; size >= 0; size--) {
        assert_int_equal(ftruncate(descriptor, size), 0);
        unsigned expected = 0;
        bool noticed, inside_block = false;
        for (int block = 0; block < BLOCKS; block++) {
            expected |= edges[block + 1] <= size ? kernels_of(block) : 0;
            inside_block |= edges[block] < size && size < edges[block + 1];
        }
        assert_int_equal(read_kernels(&noticed), expected);
        if (size >= edges[0])
            assert_int_equal(noticed, inside_block);
    }
}

TEST(every_damaged_byte_costs_one_block_at_most)
{
    const unsigned all = (1U << BLOCKS * ROWS) - 1;
    for (off_t at = GW_GWT_HEADER_SIZE; at < edges[BLOCKS]; at++) {
        uint8_t byte;
        assert_int_equal(pread(descriptor, &byte, 1, at), 1);
        assert_int_equal(pwrite(descriptor, &(uint8_t){byte ^ 0xff}, 1, at), 1);
        unsigned expected = all;
        for (int block = 0; block < BLOCKS; block++)
            expected &= edges[block] <= at && at < edges[block + 1] ? ~kernels_of(block) : all;
        bool noticed;
        assert_int_equal(read_kernels(&noticed), expected);
        assert_true(noticed || expected == all);
        assert_int_equal(pwrite(descriptor, &byte, 1, at), 1);
    }
}

int main(void)
{
    if ((descriptor = mkstemp(path)) < 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(every_cut_keeps_the_whole_blocks, plant),
        cmocka_unit_test_setup(every_damaged_byte_costs_one_block_at_most, plant),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failed;
}
