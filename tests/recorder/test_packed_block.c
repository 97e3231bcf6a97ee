/* A block of packed rows must decode to what unpacking them gives. */
#include <string.h>

#include "base/map.h"
#include "base/memory.h"
#include "tests/base/unit.h"
#include "wrapper/core/packed_block.h"

static uint64_t seed, calm;

static uint64_t random_below(uint64_t limit)
{
    return gw_hash_mix(1, seed++) % limit;
}

/* `calm` has a bit for each column that never changes. The others do now and then, by any amount.
 */
static int64_t next_value(int column, int64_t last, int bits, bool may_be_null)
{
    if (calm >> column & 1 || random_below(3) == 0)
        return last;
    if (may_be_null && random_below(5) == 0)
        return GW_NULL;
    uint64_t step = gw_hash_mix(2, seed++) >> (1 + random_below(63));
    return (int64_t)(((uint64_t)gw_known_or(last, 0) + step) & ((UINT64_C(1) << bits) - 1));
}

static int32_t next_small(int column, int32_t last)
{
    return gw_pack_number(next_value(column, gw_unpack_number(last), 31, true));
}

static void change(gw_packed_call *call, gw_packed_operation *op)
{
    *call = (gw_packed_call){GW_PACKED_CALL,
                             next_small(0, call->name),
                             (int32_t)next_value(1, call->thread, 22, false),
                             next_small(2, call->path),
                             next_value(3, call->start, 62, false),
                             next_value(4, call->end, 62, false)};
    int64_t posted = next_value(5, op->posted, 62, false);
    *op = (gw_packed_operation){GW_PACKED_OPERATION,
                                (int16_t)next_value(6, op->kind, 5, false),
                                (int16_t)next_value(7, op->basis, 1, false),
                                (int32_t)next_value(8, op->member, 31, false),
                                next_small(9, op->peer),
                                next_small(10, op->tag),
                                next_small(11, op->datatype),
                                call->thread,
                                next_small(12, op->path),
                                next_value(13, op->communicator, 63, false),
                                next_value(14, op->ordinal, 63, true),
                                next_value(15, op->bytes, 63, true),
                                posted,
                                next_value(16, posted, 62, true),
                                next_value(17, posted, 62, true)};
}

static void add(gw_packed_block **blocks, const void *row, size_t size)
{
    gw_packed_rows rows = {row, (const int64_t *)row + size / sizeof(int64_t), 0};
    gw_packed_blocks_fill(blocks[0], blocks[1], &rows);
    assert_int_equal(rows.taken, 1);
}

static void assert_decodes_to(gw_packed_block *block, const void *expected, size_t size)
{
    gw_gwt_encoder *encoder = gw_gwt_encoder_new();
    gw_gwt_decoder *decoder = gw_gwt_decoder_new();
    void *decoded = gw_allocate(1, size);
    gw_bytes bytes;
    gw_gwt_block header, as_rows;
    assert_int_equal(gw_packed_block_encode(block, encoder, &bytes), GW_OK);
    assert_true(gw_gwt_block_parse(bytes.bytes, &header));
    assert_int_equal(
        gw_gwt_decode_rows(decoder, &header, bytes.bytes + GW_GWT_BLOCK_HEADER_SIZE, decoded),
        GW_OK);
    assert_true(memcmp(decoded, expected, size) == 0);
    assert_int_equal(
        gw_gwt_encode_rows(encoder, (gw_kind)header.kind, expected, header.rows, &bytes), GW_OK);
    assert_true(gw_gwt_block_parse(bytes.bytes, &as_rows));
    assert_true(header.first == as_rows.first && header.last == as_rows.last);
    gw_packed_block_clear(block);
    free(decoded);
    gw_gwt_decoder_free(decoder);
    gw_gwt_encoder_free(encoder);
}

TEST(blocks_of_any_length_decode_exactly)
{
    static const size_t counts[] = {1, 2, 3, 255, 256, 257, GW_PACKED_BLOCK_ROWS};
    static gw_mpi_call_row calls[GW_PACKED_BLOCK_ROWS];
    static gw_operation_row operations[GW_PACKED_BLOCK_ROWS];
    gw_packed_block *blocks[] = {gw_packed_block_new(GW_MPI_CALLS),
                                 gw_packed_block_new(GW_OPERATIONS)};
    gw_packed_call call = {0};
    gw_packed_operation operation = {0};
    for (size_t round = 0; round < 20 * GW_COUNT_OF(counts); round++) {
        size_t count = counts[round % GW_COUNT_OF(counts)];
        calm = gw_hash_mix(3, round);
        for (size_t i = 0; i < count; i++) {
            change(&call, &operation);
            add(blocks, &call, sizeof call);
            add(blocks, &operation, sizeof operation);
            gw_unpack_call(&call, &calls[i]);
            gw_unpack_operation(&operation, &operations[i]);
        }
        assert_decodes_to(blocks[0], calls, count * sizeof *calls);
        assert_decodes_to(blocks[1], operations, count * sizeof *operations);
    }
    free(blocks[0]);
    free(blocks[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(blocks_of_any_length_decode_exactly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
