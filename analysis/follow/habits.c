#include "analysis/follow/habits.h"

#include <string.h>

#include "analysis/policy.h"

static uint64_t hash_of(const char *text)
{
    return text ? gw_hash_bytes(text, strlen(text)) : 0;
}

/* Sizes drift, and so are left out. What comes in only some steps comes in only some stretches. */
static gw_map list_operations(const gw_results *results)
{
    int64_t steps = gw_known_or(((gw_job_result *)gw_result_row(results, GW_R_JOB, 0))->steps, 1);
    gw_map keys = {0};
    for (size_t i = 0; i < gw_result_count(results, GW_R_OPERATION_KINDS); i++) {
        const gw_operation_kind_result *row = gw_result_row(results, GW_R_OPERATION_KINDS, i);
        gw_map_set(&keys, gw_hash_mix(hash_of(row->library), hash_of(row->kind)),
                   gw_ratio(row->count, steps) >= gw_policy.mostly);
    }
    return keys;
}

gw_work_phase gw_habits_add(gw_habits *habits, const gw_results *results, int64_t time)
{
    gw_map keys = list_operations(results);
    time = gw_max(1, gw_min(time, gw_policy.habit_memory));
    habits->time = gw_min(habits->time + time, gw_policy.habit_memory);
    double weight = gw_ratio(time, habits->time);
    bool lacks = false, has_dropped = false;
    GW_EACH (habit, &habits->all) {
        int64_t in_each_step = gw_map_get(&keys, habit->key);
        gw_map_remove(&keys, habit->key);
        habit->share += weight * ((in_each_step == 1) - habit->share);
        bool was_usual = habit->is_usual;
        habit->is_usual =
            habit->share >= (was_usual ? gw_policy.most_of_the_run : gw_policy.nearly_always);
        lacks |= habit->is_usual && in_each_step == GW_NULL;
        has_dropped |= was_usual && !habit->is_usual;
    }
    for (size_t i = 0; i < keys.capacity; i++)
        if (keys.slots[i].value == 1)
            gw_push(&habits->all, {keys.slots[i].key, weight, weight >= gw_policy.nearly_always});
    gw_map_free(&keys);
    return lacks ? GW_OTHER_PHASE : has_dropped ? GW_NEW_WORK : GW_USUAL_WORK;
}
