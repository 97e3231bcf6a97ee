#include "analysis/baseline/placing.h"

enum {
    BISECTIONS = 24
};

static int64_t time_on(const gw_task *task, gw_resource resource)
{
    if (!task->selected)
        return 0;
    return resource == GW_ON_KERNELS  ? task->compute
           : resource == GW_ON_COPIES ? task->copy
                                      : gw_task_host_time(task);
}

int64_t gw_time_of_tasks(const gw_model *model, gw_task_range range, gw_resource resource)
{
    int64_t sum = 0;
    for (int32_t task = range.first; task < range.after; task++)
        sum += time_on(&model->tasks.items[task], resource);
    return sum;
}

static double pauses_above(const gw_task *tasks, gw_task_range range, double level)
{
    double sum = 0;
    for (int32_t i = range.first; i < range.after; i++)
        sum += tasks[i].selected ? fmax(0, (double)tasks[i].pause - level) : 0;
    return sum;
}

static int64_t room_in(const gw_model *model, const gw_task *task)
{
    const gw_interval *interval = gw_task_interval(model, task);
    return time_on(task, GW_ON_HOST) + (interval && task->selected ? interval->wait : 0);
}

void gw_take_over_work(const gw_model *model, gw_cut *cuts, gw_task_range range, double work)
{
    int64_t all = 0;
    for (int32_t i = range.first; i < range.after; i++)
        all += room_in(model, &model->tasks.items[i]);
    for (int32_t i = range.first; i < range.after && all > 0; i++)
        cuts[i].host -= (float)(work * gw_ratio(room_in(model, &model->tasks.items[i]), all));
}

/* A host's delay lies in its longest pauses, so those are cut down first. What remains, and all of
 * the GPU's, is spread in proportion. */
void gw_spread_cut(const gw_model *model, gw_cut *cuts, gw_task_range range, gw_resource resource,
                   int64_t time, double cut)
{
    const gw_task *tasks = model->tasks.items;
    double level = INFINITY, from_pauses = 0;
    if (time <= 0 || cut == 0)
        return;
    if (resource == GW_ON_HOST && cut > 0 && range.after - range.first > 1 &&
        pauses_above(tasks, range, 0) > 0) {
        double high = (double)time;
        level = 0;
        for (int i = 0; i < BISECTIONS; i++)
            *(pauses_above(tasks, range, (level + high) / 2) > cut ? &level : &high) =
                (level + high) / 2;
        from_pauses = pauses_above(tasks, range, level = high);
    }
    double share = fmin(1, (cut - from_pauses) / fmax(1, (double)time - from_pauses));
    for (int32_t i = range.first; i < range.after; i++) {
        double own = from_pauses > 0 ? pauses_above(tasks, (gw_task_range){i, i + 1}, level) : 0;
        own += share * ((double)time_on(&tasks[i], resource) - own);
        *(resource == GW_ON_HOST ? &cuts[i].host : &cuts[i].gpu) += (float)own;
    }
}
