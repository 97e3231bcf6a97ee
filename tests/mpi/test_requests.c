#include "tests/base/unit.h"
#include "wrapper/mpi/requests.h"

enum {
    HANDLES = 2000 /* so many that most are crowded out of their slots */
};

gw_mpi_abi_table gw_mpi_abi = {.handle_size = sizeof(gw_mpi_word)};

void gw_mpi_comm_destroy(gw_mpi_comm *comm)
{
    assert_null(comm);
}

void gw_mpi_out_of_memory(void)
{
    fail();
}

/* Two variables hold each handle, and get their requests at times 0 and 1. */
static gw_mpi_word variables[2][HANDLES];
static gw_mpi_request *live[2][HANDLES];

static void add(int time, size_t first, size_t step)
{
    for (size_t i = first; i < HANDLES; i += step) {
        variables[time][i] = 0x1000 + 64 * i;
        live[time][i] = gw_mpi_request_add(&variables[time][i], &(gw_mpi_interval){.end = time});
        assert_false(live[time][i]->cancelling);
        live[time][i]->cancelling = true;
    }
}

static void drop(int time, size_t first, size_t step)
{
    for (size_t i = first; i < HANDLES; i += step) {
        gw_mpi_request_remove(live[time][i]);
        live[time][i] = NULL;
    }
}

static void check(void)
{
    for (size_t i = 0; i < HANDLES; i++) {
        gw_mpi_word handle = variables[0][i];
        gw_mpi_request *early = live[0][i], *late = live[1][i];
        assert_ptr_equal(gw_mpi_request_find(handle, NULL, 0), early);
        assert_ptr_equal(gw_mpi_request_find(handle, NULL, 1), late ? late : early);
        assert_ptr_equal(gw_mpi_request_find(handle, &variables[0][i], 1), early ? early : late);
    }
}

TEST(each_handle_keeps_its_requests_as_others_come_and_go)
{
    for (int round = 0; round < 2; round++) {
        add(0, 0, 1);
        check();
        drop(0, 0, 2);
        check();
        add(1, 0, 1);
        check();
        drop(0, 1, 4);
        drop(1, 3, 4);
        check();
        drop(0, 3, 4);
        drop(1, 0, 2);
        drop(1, 1, 4);
        check();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_handle_keeps_its_requests_as_others_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
