#include <stdio.h>

#include "base/map.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "base/table.h"
#include "tests/base/unit.h"

TEST(a_map_agrees_with_an_array)
{
    enum {
        KEYS = 300
    };
    int64_t truth[KEYS];
    for (size_t key = 0; key < KEYS; key++)
        truth[key] = GW_NULL;
    gw_map map = {0};
    unsigned seed = 1;
    for (int64_t step = 0; step < 3000; step++) {
        uint64_t key = (uint64_t)rand_r(&seed) % KEYS;
        truth[key] = rand_r(&seed) % 3 ? step : GW_NULL;
        if (truth[key] == GW_NULL)
            gw_map_remove(&map, key);
        else
            assert_true(gw_map_put(&map, key, step));
        size_t count = 0;
        for (key = 0; key < KEYS; key++) {
            assert_int_equal(gw_map_get(&map, key), truth[key]);
            count += truth[key] != GW_NULL;
        }
        assert_int_equal(map.count, count);
    }
    gw_map_free(&map);
    assert_int_equal(gw_map_get(&map, 1), GW_NULL);
}

TEST(a_hash_depends_on_every_byte_and_the_length)
{
    char bytes[20] = {0};
    uint64_t zeros = gw_hash_bytes(bytes, sizeof bytes);
    assert_int_not_equal(gw_hash_bytes(bytes, sizeof bytes - 1), zeros);
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = 1;
        assert_int_not_equal(gw_hash_bytes(bytes, sizeof bytes), zeros);
        bytes[i] = 0;
    }
}

TEST(a_pool_numbers_each_text_once)
{
    gw_strings pool = {0};
    assert_int_equal(gw_strings_add(&pool, "gemm_kernel", 4), 0);
    const char *first = gw_strings_text(&pool, 0);
    for (int i = 0; i < 2000; i++) {
        char text[16];
        snprintf(text, sizeof text, "gemm%d", i % 1000);
        assert_int_equal(gw_strings_add(&pool, text, sizeof text), 1 + i % 1000);
    }
    assert_ptr_equal(gw_strings_text(&pool, 0), first);
    assert_string_equal(first, "gemm");
    assert_null(gw_strings_text(&pool, 1001));
    assert_null(gw_strings_text(&pool, GW_NULL));
    gw_strings_free(&pool);
}

TEST(a_vector_can_push_its_own_item_while_it_grows)
{
    GW_VEC(int) numbers = {0};
    gw_push(&numbers, 1);
    while (numbers.count < 100)
        gw_push(&numbers, numbers.items[numbers.count - 1] + 1);
    int sum = 0;
    GW_EACH (number, &numbers)
        sum += *number;
    assert_int_equal(sum, 5050);
    free(numbers.items);
}

TEST(a_table_sorts_down_with_unknowns_last)
{
    static const gw_table_column columns[] = {{"name", GW_CELL_TEXT, "", ""},
                                              {"time", GW_CELL_INTEGER, "ns", ""},
                                              {"share", GW_CELL_REAL, "", ""}};
    static const gw_table_layout layout = {.name = "t", .columns = columns, .column_count = 3};
    static const int64_t times[] = {GW_NULL, 5, -2, 9, 5};
    gw_table table = {.layout = &layout};
    for (size_t i = 0; i < GW_COUNT_OF(times); i++) {
        gw_cell *row = gw_table_add_row(&table);
        for (size_t column = 0; column < 3; column++)
            assert_false(gw_cell_is_known(row[column], columns[column].type));
        row[0].text = gw_format("%zu", i);
        row[1].integer = times[i];
    }
    gw_table_sort_down(&table, 1);
    for (size_t i = 0; i < GW_COUNT_OF(times); i++)
        assert_int_equal(gw_table_row(&table, i)[0].text[0], "31420"[i]);
    gw_table_truncate(&table, 2);
    assert_int_equal(table.row_count, 2);
    gw_table_free(&table);
}

static gw_status fail_from_ten(void *context, size_t index)
{
    (void)context;
    return index < 10 ? GW_OK : gw_fail_usage("index %zu", index);
}

TEST(a_parallel_loop_reports_its_first_failure)
{
    assert_int_equal(gw_parallel_try(1000, fail_from_ten, NULL), GW_USAGE);
    assert_string_equal(gw_error_message(), "index 10");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(a_hash_depends_on_every_byte_and_the_length),
        cmocka_unit_test(a_pool_numbers_each_text_once),
        cmocka_unit_test(a_vector_can_push_its_own_item_while_it_grows),
        cmocka_unit_test(a_table_sorts_down_with_unknowns_last),
        cmocka_unit_test(a_parallel_loop_reports_its_first_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
