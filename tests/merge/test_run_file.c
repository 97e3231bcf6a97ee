#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/parallel.h"
#include "format/run_file.h"
#include "tests/base/unit.h"

enum {
    RANKS = 300,
    ROWS_PER_RANK = 333, /* so that ranks straddle chunks and batches */
};

static char folder[] = "/tmp/gpuwrap-test-XXXXXX";
static char *path;

static gw_kernel_row planted(int64_t rank, int64_t i)
{
    gw_kernel_row row;
    gw_row_clear(GW_KERNELS, &row);
    row.rank = rank * 2;
    row.start = INT64_C(1700000000000000000) + i * 1009 + rank;
    row.end = i % 7 ? -i : GW_NULL;
    row.name = i % 2;
    row.stream = i % 5 ? INT32_MAX - i : GW_NULL;
    row.device = -1;
    return row;
}

static gw_run *sealed_run(void)
{
    gw_run *run;
    assert_int_equal(gw_run_create(path, &run), GW_OK);
    for (int64_t rank = 0; rank < RANKS; rank++) {
        gw_kernel_row rows[ROWS_PER_RANK];
        for (int64_t i = 0; i < ROWS_PER_RANK; i++)
            rows[i] = planted(rank, i);
        assert_int_equal(gw_run_append(run, GW_KERNELS, rows, ROWS_PER_RANK), GW_OK);
    }
    gw_strings strings = {0};
    gw_strings_add(&strings, "caf\xc3\xa9", 5);
    gw_strings_add(&strings, "bad\xff", 4);
    assert_int_equal(gw_run_seal(run, &strings), GW_OK);
    return run;
}

static gw_status check_rank(void *run, size_t index)
{
    int64_t rank = (int64_t)index, i = 0;
    gw_cursor *cursor = gw_cursor_open(run, GW_KERNELS, gw_run_rank_rows(run, GW_KERNELS, rank * 2),
                                       GW_ALL_COLUMNS);
    for (const gw_kernel_row *row; (row = gw_cursor_next(cursor)); i++) {
        gw_kernel_row expected = planted(rank, i);
        if (memcmp(row, &expected, sizeof expected) != 0)
            break;
    }
    return gw_cursor_close(cursor) == GW_OK && i == ROWS_PER_RANK ? GW_OK : gw_fail("wrong row");
}

TEST(rows_come_back_before_and_after_the_commit)
{
    gw_run *run = sealed_run();
    assert_int_equal(gw_parallel_try(RANKS, check_rank, run), GW_OK);
    assert_int_not_equal(access(path, F_OK), 0);
    assert_int_equal(gw_run_commit(run), GW_OK);

    assert_int_equal(gw_run_open(path, &run), GW_OK);
    assert_int_equal(gw_parallel_try(RANKS, check_rank, run), GW_OK);
    assert_int_equal(gw_run_rank_rows(run, GW_KERNELS, 1).count, 0);
    assert_int_equal(gw_run_rows(run, GW_COPIES).count, 0);
    assert_string_equal(gw_run_text(run, 0), "caf\xc3\xa9");
    assert_string_equal(gw_run_text(run, 1), "bad?");
    assert_null(gw_run_text(run, 2));
    gw_run_close(run);
    assert_int_equal(unlink(path), 0);
}

TEST(a_cursor_reads_only_its_columns_and_checks_its_range)
{
    gw_run *run = sealed_run();
    gw_cursor *cursor =
        gw_cursor_open(run, GW_KERNELS, (gw_row_range){1, 1}, GW_WITH(gw_kernel_row, start));
    const gw_kernel_row *row = gw_cursor_next(cursor);
    assert_int_equal(row->start, planted(0, 1).start);
    assert_int_equal(row->rank, GW_NULL);
    assert_null(gw_cursor_next(cursor));
    assert_int_equal(gw_cursor_close(cursor), GW_OK);

    cursor = gw_cursor_open(run, GW_KERNELS, (gw_row_range){1, INT64_MAX}, GW_ALL_COLUMNS);
    assert_null(gw_cursor_next(cursor));
    assert_int_equal(gw_cursor_close(cursor), GW_FAILED);
    gw_run_close(run);
}

/* Row i lasts from 10 * (i / 2) for 5, but for a few that are long or have no start. */
static gw_range_row planted_range(int64_t rank, int64_t i)
{
    gw_range_row row;
    gw_row_clear(GW_RANGES, &row);
    row.rank = rank;
    row.start = i % 16384 == 16384 - 699 || i % 1001 == 7 ? GW_NULL : i / 2 * 10;
    row.end = i / 2 * 10 + (i % 9973 == 5 ? 150000 : 5);
    row.thread = i;
    return row;
}

static void check_stretch(gw_run *run, int64_t rank, int64_t from, int64_t to)
{
    gw_row_range all = gw_run_rank_rows(run, GW_RANGES, rank), rows;
    gw_cursor *cursor = gw_cursor_open_during(run, GW_RANGES, rank, from, to, GW_ALL_COLUMNS);
    int64_t begun = 0;
    for (int64_t i = 0; i < all.count; i++) {
        gw_range_row row = planted_range(rank, i);
        int64_t time = gw_known_or(row.start, (i + 1) / 2 * 10);
        begun += time >= from && time < to;
        if (time >= to || (time < from && row.end < from))
            continue;
        const gw_range_row *found = gw_cursor_next(cursor);
        assert_non_null(found);
        assert_memory_equal(found, &row, sizeof row);
        assert_int_equal(gw_cursor_row(cursor), all.first + i);
    }
    assert_null(gw_cursor_next(cursor));
    assert_int_equal(gw_cursor_close(cursor), GW_OK);
    assert_int_equal(gw_run_rows_between(run, GW_RANGES, rank, from, to, &rows), GW_OK);
    assert_int_equal(rows.count, begun);
}

TEST(a_stretch_of_time_gives_the_rows_that_a_scan_gives)
{
    const int64_t counts[] = {699, 70000, 3};
    gw_run *run;
    assert_int_equal(gw_run_create(path, &run), GW_OK);
    for (int64_t rank = 0; rank < 3; rank++)
        for (int64_t i = 0; i < counts[rank]; i++) {
            gw_range_row row = planted_range(rank, i);
            assert_int_equal(gw_run_append(run, GW_RANGES, &row, 1), GW_OK);
        }
    assert_int_equal(gw_run_seal(run, &(gw_strings){0}), GW_OK);
    for (int64_t from = -20; from < 400000; from += from / 9 + 1903)
        for (int64_t rank = 0; rank < 4; rank++)
            check_stretch(run, rank, from, from * 9 / 8 + 30);
    gw_run_close(run);
}

TEST(results_keep_their_unknowns)
{
    static const gw_table_column columns[] = {{"count", GW_CELL_INTEGER, "", "a"},
                                              {"share", GW_CELL_REAL, "fraction", "b"},
                                              {"name", GW_CELL_TEXT, "", "c"},
                                              {"later", GW_CELL_INTEGER, "ns", "d"}};
    gw_table stored = {.layout = &(gw_table_layout){"things", "help", columns, 3}};
    gw_table_add_row(&stored);
    gw_cell *row = gw_table_add_row(&stored);
    row[0].integer = -5;
    row[1].real = 0.25;
    row[2].text = gw_copy_text("=1+1\n");
    gw_run *run = sealed_run();
    assert_int_equal(gw_run_store_result(run, &stored), GW_OK);
    assert_int_equal(gw_run_commit(run), GW_OK);
    gw_table_free(&stored);

    gw_table loaded = {.layout = &(gw_table_layout){"things", "help", columns, 4}};
    gw_table absent = {.layout = &(gw_table_layout){"others", "help", columns, 4}};
    assert_int_equal(gw_run_open(path, &run), GW_OK);
    assert_int_equal(gw_run_load_result(run, &loaded), GW_OK);
    assert_int_equal(gw_run_load_result(run, &absent), GW_OK);
    assert_int_equal(absent.row_count, 0);
    assert_int_equal(loaded.row_count, 2);
    for (size_t i = 0; i < 4; i++)
        assert_false(gw_cell_is_known(gw_table_row(&loaded, 0)[i], columns[i].type));
    row = gw_table_row(&loaded, 1);
    assert_int_equal(row[0].integer, -5);
    assert_true(row[1].real == 0.25);
    assert_string_equal(row[2].text, "=1+1\n");
    assert_int_equal(row[3].integer, GW_NULL);
    gw_table_free(&loaded);
    gw_run_close(run);
    assert_int_equal(unlink(path), 0);
}

int main(void)
{
    if (!mkdtemp(folder))
        return 1;
    path = gw_format("%s/run.h5", folder);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_come_back_before_and_after_the_commit),
        cmocka_unit_test(a_cursor_reads_only_its_columns_and_checks_its_range),
        cmocka_unit_test(a_stretch_of_time_gives_the_rows_that_a_scan_gives),
        cmocka_unit_test(results_keep_their_unknowns),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    free(path);
    /* Fails if a run that was not committed has left a file. */
    return rmdir(folder) != 0 || failed;
}
