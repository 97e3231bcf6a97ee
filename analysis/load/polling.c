/* Loops that poll MPI with a little work between the polls, and end when one succeeds.
 *
 * Such a loop waits until the partner arrives, unless its work had to be done anyway: then the
 * longer the loop, the less is left after it. What follows the arrival always counts as work. */
#include "analysis/load/reading.h"
#include "analysis/policy.h"

/* Of x, a loop's time, and y, the rank's time from there to its next operation. */
typedef struct {
    double count, x, y, xx, xy, yy;
} sums;

static uint64_t place_of(const gw_reading *reading, const gw_polling_loop *loop)
{
    const gw_part *part =
        &reading->parts.items[reading->intervals.items[loop->interval].first_part];
    return (uint64_t)part->communicator << 8 | part->kind;
}

static void add_loop(const gw_reading *reading, const gw_polling_loop *loop, sums *s)
{
    const gw_interval *own = &reading->intervals.items[loop->interval], *next = own + 1;
    const gw_interval *after = reading->intervals.items + reading->intervals.count;
    while (next < after && next->library != GW_LIBRARY_MPI)
        next++;
    if (next == after)
        return;
    bool is_loop = loop + 1 < reading->loops.items + reading->loops.count &&
                   loop[1].interval == next - reading->intervals.items;
    double x = (double)(own->end - loop->start);
    double y = (double)((is_loop ? loop[1].start : next->start) - own->end);
    *s = (sums){s->count + 1, s->x + x, s->y + y, s->xx + x * x, s->xy + x * y, s->yy + y * y};
}

/* Whether x varies by more than jitter, x + y less than y does, and y falls with x by more than
 * chance. Fisher's transformation makes that test hold for a few loops too. */
static bool is_fixed_work(const sums *s)
{
    double xx = s->xx - s->x * s->x / s->count, yy = s->yy - s->y * s->y / s->count;
    double xy = s->xy - s->x * s->y / s->count;
    return s->count > (double)gw_policy.fewest_steps &&
           sqrt(xx * s->count) > (gw_policy.worth_listing - 1) * s->x && xx + 2 * xy < 0 &&
           atanh(fmin(1, -xy / sqrt(xx * yy))) * sqrt(s->count - 3) > gw_policy.fixed_work;
}

static bool begin_earlier(gw_reading *reading, const gw_polling_loop *loop)
{
    gw_interval *interval = &reading->intervals.items[loop->interval];
    if (loop->interval > 0 && interval[-1].start >= loop->start)
        return false;
    interval->start = loop->start;
    interval->retries = true;
    GW_EACH_IN (part, reading->parts, interval->first_part, interval->part_count)
        part->arrival = gw_min(part->arrival, loop->start);
    return true;
}

void gw_choose_waiting_loops(gw_reading *reading)
{
    if (reading->loops.count == 0)
        return;
    sums *places = gw_allocate(reading->loops.count, sizeof *places);
    gw_map numbers = {0};
    GW_EACH (loop, &reading->loops)
        add_loop(reading, loop, &places[gw_map_number(&numbers, place_of(reading, loop))]);
    size_t kept = 0;
    GW_EACH (loop, &reading->loops)
        if (!is_fixed_work(&places[gw_map_get(&numbers, place_of(reading, loop))]) &&
            begin_earlier(reading, loop))
            reading->loops.items[kept++] = *loop;
    reading->loops.count = kept;
    free(places);
    gw_map_free(&numbers);
}

static void trim(gw_model *model, gw_interval *interval)
{
    const gw_rank *rank = &model->ranks.items[interval->rank];
    gw_task *task = &model->tasks.items[interval->task];
    int64_t work = interval->end - interval->start - interval->wait - 1;
    task->end = interval->end -= work;
    interval->exposed = gw_min(interval->exposed, interval->end - interval->start);
    while (++task < model->tasks.items + rank->first_task + rank->task_count)
        if (task->launched) {
            task->host += work;
            return;
        }
}

void gw_trim_waiting_loops(gw_model *model)
{
    GW_EACH (interval, &model->intervals)
        if (interval->retries && !interval->partial)
            trim(model, interval);
}
