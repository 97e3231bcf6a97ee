/* The files are made by zlib, and its gzread() says how much of a cut one can be had. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/map.h"
#include "config.h"
#include "merge/import/unpack.h"
#include "tests/base/unit.h"

enum {
    TEXT_SIZE = 300000,
    PIECE = 64 << 10, /* in which the packed file is read */
    STORED = 0,
    PACKED = 6,
};

static char text[TEXT_SIZE], found[TEXT_SIZE + 1], path[] = "unpack-XXXXXX";
static uint8_t packed[3 * TEXT_SIZE];
static size_t packed_size;

static void add_member(size_t from, size_t to, int level, size_t name_length)
{
    char *name = calloc(name_length + 1, 1);
    memset(name, 'n', name_length);
    z_stream stream = {.next_in = (uint8_t *)text + from,
                       .avail_in = (uInt)(to - from),
                       .next_out = packed + packed_size,
                       .avail_out = (uInt)(sizeof packed - packed_size)};
    gz_header header = {.name = (uint8_t *)name};
    assert_int_equal(deflateInit2(&stream, level, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY), Z_OK);
    deflateSetHeader(&stream, &header);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    packed_size += stream.total_out;
    deflateEnd(&stream);
    free(name);
}

typedef struct {
    gw_status status;
    size_t length;
    bool cut;
} outcome;

static outcome unpack(size_t size, unsigned at_once)
{
#ifndef HAVE_LIBARCHIVE
    puts("built without libarchive");
    skip();
#endif
    FILE *out = fopen(path, "w");
    assert_int_equal(fwrite(packed, 1, size, out), size);
    fclose(out);
    gw_unpacker *file;
    assert_int_equal(gw_unpack_open(path, path, &file), GW_OK);
    outcome result = {0};
    for (size_t got = 1; got > 0; result.length += got)
        got = gw_unpack_read(file, found + result.length,
                             (unsigned)gw_min(at_once, (int64_t)(sizeof found - result.length)));
    result.status = gw_unpack_check(file, &result.cut);
    gw_unpack_close(file);
    return result;
}

static void assert_whole(size_t length, unsigned at_once)
{
    outcome result = unpack(packed_size, at_once);
    assert_int_equal(result.status, GW_OK);
    assert_false(result.cut);
    assert_int_equal(result.length, length);
    assert_memory_equal(found, text, length);
}

TEST(a_member_may_end_anywhere_in_a_piece)
{
    for (size_t split = PIECE - 60; split < PIECE; split++) {
        packed_size = 0;
        add_member(0, split, STORED, 1);
        add_member(split, split + 500, PACKED, 1);
        assert_whole(split + 500, split % 2 ? (unsigned)split : 4096);
    }
    for (size_t split = 0; split < 40; split++) {
        packed_size = 0;
        add_member(0, split * 97, PACKED, 1);
        add_member(split * 97, 5000, PACKED, 1);
        assert_whole(5000, 1000);
    }
}

TEST(a_long_header_and_trailing_zeros_change_nothing)
{
    for (size_t name_length = 0; name_length <= PIECE + PIECE; name_length += PIECE / 2) {
        packed_size = 0;
        add_member(0, TEXT_SIZE, PACKED, name_length);
        memset(packed + packed_size, 0, 100);
        packed_size += 100;
        assert_whole(TEXT_SIZE, 7001);
    }
}

TEST(every_cut_is_seen_and_keeps_what_came_before)
{
    packed_size = 0;
    add_member(0, 1500, PACKED, 3);
    for (size_t size = 3; size < packed_size; size++) {
        outcome result = unpack(size, 256);
        assert_int_equal(result.status, GW_OK);
        assert_true(result.cut);
        assert_memory_equal(found, text, result.length);
        gzFile file = gzopen(path, "rb");
        int by_zlib = gzread(file, found, TEXT_SIZE);
        gzclose(file);
        assert_int_equal(result.length, by_zlib);
    }
}

TEST(damage_in_either_member_is_a_failure)
{
    packed_size = 0;
    add_member(0, TEXT_SIZE / 2, PACKED, 1);
    size_t first = packed_size;
    add_member(TEXT_SIZE / 2, TEXT_SIZE - 1000, PACKED, 1);
    const size_t places[] = {first / 2, first - 6, first - 2, first + 500, packed_size - 6};
    for (size_t i = 0; i < GW_COUNT_OF(places); i++) {
        packed[places[i]] ^= 1;
        assert_int_equal(unpack(packed_size, PIECE).status, GW_FAILED);
        assert_error_has("the gzip data is damaged");
        packed[places[i]] ^= 1;
    }
}

int main(void)
{
    for (size_t i = 0; i < TEXT_SIZE; i++)
        text[i] = (char)('a' + gw_hash_mix(0, i) % 16);
    close(mkstemp(path));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_member_may_end_anywhere_in_a_piece),
        cmocka_unit_test(a_long_header_and_trailing_zeros_change_nothing),
        cmocka_unit_test(every_cut_is_seen_and_keeps_what_came_before),
        cmocka_unit_test(damage_in_either_member_is_a_failure),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failed;
}
