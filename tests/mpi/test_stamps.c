#include "tests/base/unit.h"
#include "wrapper/mpi/stamps.h"

enum {
    SLACK_NS = 500,
    LONG_ENOUGH_NS = 100000000, /* to measure the rate several times */
};

TEST(a_stamp_lies_between_the_readings_around_it)
{
    gw_mpi_stamps stamps = {0};
    gw_mpi_stamps_start();
    for (int64_t before = gw_now(), until = before + LONG_ENOUGH_NS, last = 0; before < until;) {
        int64_t stamp = gw_mpi_stamp(&stamps), after = gw_now();
        assert_in_range(stamp, gw_max(last, before - SLACK_NS), after + SLACK_NS);
        last = stamp;
        before = after;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stamp_lies_between_the_readings_around_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
