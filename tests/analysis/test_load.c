#include "analysis/load/issue_order.h"
#include "tests/analysis/sketch.h"

/* Events come in blocks of 500 that are each scrambled, and two share each time of issue. */
TEST(events_come_out_in_order_of_issue_and_few_are_held)
{
    const int count = 20000;
    gw_issue_order order = {0};
    gw_event_in_flight event, before = {.issued = -1};
    int taken = 0;
    for (int i = 0; taken < count; i++) {
        gw_event_in_flight next = {.issued = (i / 500 * 500 + i * 137 % 500) / 2, .start = i};
        if (i < count && !gw_issue_order_add(&order, next))
            continue;
        assert_true(i - taken < count / 4 || i >= count);
        assert_true(gw_issue_order_take(&order, &event));
        assert_int_equal(event.issued, taken++ / 2);
        assert_true(event.issued > before.issued || event.start > before.start);
        before = event;
    }
    assert_false(gw_issue_order_take(&order, &event));
    gw_issue_order_free(&order);
}

static void kernel(int name, int lane, int64_t issued, int64_t start, int64_t end)
{
    sketch_task(0, (gw_task){issued, start, end, .item = name, .lane = lane});
}

static bool waits_for(int task, int earlier)
{
    GW_EACH_EDGE (edge, &sketch.model, sketched_task(0, task))
        if (*edge == earlier)
            return true;
    return false;
}

TEST(a_task_waits_for_its_stream_and_for_one_that_it_always_follows)
{
    sketch_begin(1, ON_GPUS);
    for (int64_t at = 0; at < 100 * MS; at += 10 * MS) {
        kernel(1, 0, at, at, at + 4 * MS);
        kernel(2, 1, at + 10 * US, at + 4 * MS + 5 * US, at + 6 * MS);
    }
    sketch_finish();
    assert_true(waits_for(10, 8));
    assert_true(waits_for(11, 10));
    assert_int_equal(sketched_task(0, 11)->lag, 5 * US);
}

TEST(following_another_stream_once_is_no_dependency)
{
    sketch_begin(1, ON_GPUS);
    for (int64_t step = 0, at = 0; step < 10; step++, at += 10 * MS) {
        kernel(1, 0, at, at, at + (step == 5 ? 400 * US : 4 * MS));
        kernel(2, 1, at + 400 * US, at + 405 * US, at + 6 * MS);
    }
    sketch_finish();
    assert_false(waits_for(11, 10));
    assert_false(waits_for(13, 12));
}

TEST(a_sync_that_outlasts_the_gpu_is_the_hosts_own_time_from_then_on)
{
    sketch_begin(1, ON_GPUS);
    kernel(1, 0, 0, 0, 4 * MS);
    sketch_task(0, (gw_task){0, 0, 7 * MS, .lane = GW_NONE, .kind = GW_TASK_SYNC});
    kernel(2, 0, 7 * MS, 7 * MS, 8 * MS);
    sketch_finish();
    assert_true(waits_for(1, 0));
    assert_int_equal(sketched_task(0, 1)->end, 4 * MS);
    assert_int_equal(sketched_task(0, 2)->host, 3 * MS);
}

/* Each kernel is launched `gap` after the one before has ended, with no call in between. */
static const gw_task *launch_after(int64_t gap)
{
    sketch_begin(1, ON_GPUS);
    for (int64_t step = 0, at = 0; step < 10; step++, at += 5 * MS + gap)
        kernel(1, 0, at, at, at + 5 * MS);
    sketch_finish();
    return sketched_task(0, 6);
}

TEST(a_host_that_goes_on_just_as_its_gpu_ends_was_polling)
{
    const gw_task *task = launch_after(50 * US);
    assert_int_equal(task->polled, 5);
    assert_int_equal(task->host, 50 * US);

    task = launch_after(3 * MS);
    assert_int_equal(task->polled, GW_NONE);
    assert_int_equal(task->host, 8 * MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_out_in_order_of_issue_and_few_are_held),
        cmocka_unit_test(a_task_waits_for_its_stream_and_for_one_that_it_always_follows),
        cmocka_unit_test(following_another_stream_once_is_no_dependency),
        cmocka_unit_test(a_sync_that_outlasts_the_gpu_is_the_hosts_own_time_from_then_on),
        cmocka_unit_test(a_host_that_goes_on_just_as_its_gpu_ends_was_polling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
