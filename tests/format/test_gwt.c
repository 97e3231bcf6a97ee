#include <zstd.h>

#include "base/map.h"
#include "base/memory.h"
#include "format/gwt_private.h"
#include "tests/base/unit.h"

static gw_gwt_encoder *encoder;
static gw_gwt_decoder *decoder;
static uint64_t seed;

static uint64_t random_below(uint64_t limit)
{
    return gw_hash_mix(1, seed++) % limit;
}

/* Extremes come up often, so that differences overflow in every way. */
static int64_t random_value(void)
{
    static const int64_t edges[] = {GW_NULL, GW_NULL + 1, GW_NULL + 5, INT64_MAX, -1, 0, 1, 5};
    if (random_below(2))
        return edges[random_below(GW_COUNT_OF(edges))];
    return (int64_t)(gw_hash_mix(2, seed++) >> random_below(64));
}

static int64_t *random_rows(gw_kind kind, size_t count)
{
    const gw_schema *schema = &gw_schemas[kind];
    int64_t *rows = gw_allocate(count, schema->column_count * sizeof *rows);
    for (size_t column = 0; column < schema->column_count; column++) {
        bool stored = schema->columns[column].coding != GW_CODING_MERGED;
        bool varies = stored && random_below(3);
        int64_t constant = stored ? random_value() : GW_NULL;
        for (size_t i = 0; i < count; i++)
            rows[i * schema->column_count + column] = varies ? random_value() : constant;
    }
    return rows;
}

static bool decode(gw_bytes bytes, gw_gwt_block *block, void *rows)
{
    return gw_gwt_block_parse(bytes.bytes, block) &&
           gw_gwt_decode_rows(decoder, block, bytes.bytes + GW_GWT_BLOCK_HEADER_SIZE, rows) ==
               GW_OK;
}

static void assert_round_trip(gw_kind kind, size_t count)
{
    size_t size = count * gw_schemas[kind].column_count * sizeof(int64_t);
    int64_t *rows = random_rows(kind, count), *decoded = gw_allocate(1, size);
    gw_bytes bytes;
    gw_gwt_block block = {0};
    assert_int_equal(gw_gwt_encode_rows(encoder, kind, rows, count, &bytes), GW_OK);
    assert_true(decode(bytes, &block, decoded));
    assert_int_equal(block.rows, count);
    assert_int_equal(GW_GWT_BLOCK_HEADER_SIZE + block.stored_size, bytes.size);
    assert_true(memcmp(rows, decoded, size) == 0);
    free(rows);
    free(decoded);
}

TEST(every_kind_survives_a_round_trip)
{
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++) {
        for (size_t count = 1; count < 40; count++)
            assert_round_trip(kind, count);
        assert_round_trip(kind, GW_GWT_MAX_ROWS);
    }
}

TEST(a_block_states_its_time_range)
{
    gw_window_row rows[] = {{.time = 70}, {.time = GW_NULL}, {.time = -4}, {.time = 9}};
    gw_bytes bytes;
    gw_gwt_block block = {0};
    assert_int_equal(gw_gwt_encode_rows(encoder, GW_WINDOWS, rows, 4, &bytes), GW_OK);
    assert_true(decode(bytes, &block, rows));
    assert_true(block.first == -4 && block.last == 70);
    assert_true(rows[0].rank == GW_NULL);
}

TEST(constant_columns_cost_next_to_nothing)
{
    gw_kernel_row *rows = gw_allocate(GW_GWT_MAX_ROWS, sizeof *rows);
    gw_bytes bytes;
    assert_int_equal(gw_gwt_encode_rows(encoder, GW_KERNELS, rows, GW_GWT_MAX_ROWS, &bytes), GW_OK);
    assert_in_range(bytes.size, 1, 150);
    free(rows);
}

TEST(a_value_that_differs_in_one_row_alone_survives)
{
    gw_window_row rows[200], decoded[GW_COUNT_OF(rows)];
    for (size_t odd = 0; odd < GW_COUNT_OF(rows); odd++) {
        for (size_t i = 0; i < GW_COUNT_OF(rows); i++)
            rows[i] = (gw_window_row){GW_NULL, GW_NULL, .time = 7, .open = i == odd};
        gw_bytes bytes;
        gw_gwt_block block = {0};
        assert_int_equal(gw_gwt_encode_rows(encoder, GW_WINDOWS, rows, GW_COUNT_OF(rows), &bytes),
                         GW_OK);
        assert_true(decode(bytes, &block, decoded));
        assert_memory_equal(rows, decoded, sizeof rows);
    }
}

TEST(no_flipped_bit_changes_a_row_unnoticed)
{
    gw_kernel_row decoded[20];
    int64_t *rows = random_rows(GW_KERNELS, GW_COUNT_OF(decoded));
    gw_bytes bytes;
    assert_int_equal(gw_gwt_encode_rows(encoder, GW_KERNELS, rows, 20, &bytes), GW_OK);
    uint8_t *copy = gw_allocate(1, bytes.size);
    for (size_t bit = 0; bit < bytes.size * 8; bit++) {
        memcpy(copy, bytes.bytes, bytes.size);
        copy[bit / 8] ^= 1U << bit % 8;
        gw_gwt_block block;
        if (decode((gw_bytes){copy, bytes.size}, &block, decoded))
            assert_memory_equal(rows, decoded, sizeof decoded);
    }
    free(copy);
    free(rows);
}

/* Decodes a hand-made payload of two rows of windows, whose checksum is right. */
static gw_status decode_windows(const uint8_t *raw, size_t size, uint32_t columns,
                                gw_window_row rows[2])
{
    uint8_t payload[256];
    size_t stored = ZSTD_compress(payload, sizeof payload, raw, size, 1);
    gw_gwt_block block = {GW_WINDOWS, columns, 2, (uint32_t)size, (uint32_t)stored, 0, 0};
    return gw_gwt_decode_rows(decoder, &block, payload, rows);
}

/* As docs/trace-format.md lays it out: two null columns, times 5 and 3 as differences, a constant
 * 1, and a column from a later release. */
static const uint8_t documented[] = {6, 0, 0, 6, 0, 0, 1, 2, 0, 0, 3, 99, 2, 11, 4, 7, 7};

TEST(the_documented_layout_is_read_and_later_columns_are_skipped)
{
    gw_window_row rows[2], expected[] = {{GW_NULL, GW_NULL, 5, 1}, {GW_NULL, GW_NULL, 3, 1}};
    assert_int_equal(decode_windows(documented, sizeof documented, 5, rows), GW_OK);
    assert_memory_equal(rows, expected, sizeof rows);
}

TEST(columns_that_an_older_block_lacks_are_null)
{
    const uint8_t raw[] = {6, 0, 0, 6, 0, 0, 1, 2, 11, 4};
    gw_window_row rows[2];
    assert_int_equal(decode_windows(raw, sizeof raw, 3, rows), GW_OK);
    assert_true(rows[1].time == 3 && rows[1].open == GW_NULL);
}

TEST(false_lengths_are_refused)
{
    gw_window_row rows[2];
    for (size_t size = 0; size < sizeof documented - 2; size++)
        assert_int_equal(decode_windows(documented, size, 5, rows), GW_FAILED);
    for (int length = 1; length < 256; length++) {
        uint8_t raw[sizeof documented];
        memcpy(raw, documented, sizeof raw);
        raw[7] = (uint8_t)length;
        assert_int_equal(decode_windows(raw, sizeof raw, 5, rows) == GW_OK, length == 2);
    }
}

TEST(headers_beyond_the_limits_are_refused)
{
    const gw_gwt_block blocks[] = {
        {GW_KERNELS, 1, GW_GWT_MAX_ROWS + 1, 9, 9, 0, 0},
        {GW_KERNELS, 1, 0, 9, 9, 0, 0},
        {GW_KERNELS, 1, 1, GW_GWT_MAX_PAYLOAD + 1, 9, 0, 0},
        {GW_KERNELS, 1, 1, 9, GW_GWT_MAX_PAYLOAD + 1, 0, 0},
        {GW_GWT_STRINGS, 1, 1, 9, 9, -1, -1},
        {GW_GWT_STRINGS, 1, 1, 9, 9, GW_GWT_MAX_STRINGS, GW_GWT_MAX_STRINGS},
        {GW_GWT_STRINGS, 1, 2, 9, 9, 0, 0},
    };
    for (size_t i = 0; i < GW_COUNT_OF(blocks); i++) {
        uint8_t header[GW_GWT_BLOCK_HEADER_SIZE];
        gw_gwt_block parsed;
        gw_gwt_block_write(header, &blocks[i]);
        assert_false(gw_gwt_block_parse(header, &parsed));
    }
}

TEST(texts_survive_and_long_ones_are_cut)
{
    char *huge = gw_format("%*s", GW_GWT_MAX_TEXT + 9, "");
    char *texts[] = {"", "a\"\x01\xff", huge};
    gw_bytes bytes;
    gw_gwt_block block = {0};
    size_t taken = 0;
    const char *decoded = "";
    assert_int_equal(gw_gwt_encode_strings(encoder, 7, texts, 3, &bytes, &taken), GW_OK);
    assert_true(gw_gwt_block_parse(bytes.bytes, &block));
    assert_true(taken == 3 && block.first == 7 && block.last == 9);
    const uint8_t *payload = bytes.bytes + GW_GWT_BLOCK_HEADER_SIZE;
    assert_int_equal(gw_gwt_decode_strings(decoder, &block, payload, &decoded), GW_OK);
    assert_memory_equal(decoded, "\0a\"\x01\xff", 6);
    assert_int_equal(strlen(decoded + 6), GW_GWT_MAX_TEXT);
    block.rows++;
    assert_int_equal(gw_gwt_decode_strings(decoder, &block, payload, &decoded), GW_FAILED);
    free(huge);
}

TEST(the_file_header_gives_the_version)
{
    uint8_t header[GW_GWT_HEADER_SIZE];
    gw_gwt_header_write(header);
    assert_memory_equal(header, "\x89GWT\r\n\x1a\n\2\0\0\0\0\0\0", sizeof header);
    header[8] = 9;
    assert_int_equal(gw_gwt_header_version(header), 9);
    header[1] = 'g';
    assert_int_equal(gw_gwt_header_version(header), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_survives_a_round_trip),
        cmocka_unit_test(a_block_states_its_time_range),
        cmocka_unit_test(constant_columns_cost_next_to_nothing),
        cmocka_unit_test(a_value_that_differs_in_one_row_alone_survives),
        cmocka_unit_test(no_flipped_bit_changes_a_row_unnoticed),
        cmocka_unit_test(the_documented_layout_is_read_and_later_columns_are_skipped),
        cmocka_unit_test(columns_that_an_older_block_lacks_are_null),
        cmocka_unit_test(false_lengths_are_refused),
        cmocka_unit_test(headers_beyond_the_limits_are_refused),
        cmocka_unit_test(texts_survive_and_long_ones_are_cut),
        cmocka_unit_test(the_file_header_gives_the_version),
    };
    encoder = gw_gwt_encoder_new();
    decoder = gw_gwt_decoder_new();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gw_gwt_encoder_free(encoder);
    gw_gwt_decoder_free(decoder);
    return failures;
}
