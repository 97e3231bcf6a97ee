/* Names what ran on the critical path. */
#include "analysis/replay/critical_path.h"
#include "analysis/report/tables/tables.h"

/* Kernels and copies with less of the path than one part in this many are added up for each rank.
 */
enum {
    FINEST = 1000
};

static void add_row(const gw_analysis *a, size_t rank, const char *kind, const char *name,
                    int64_t time)
{
    if (time > 0)
        *(gw_critical_path_result *)gw_result_add(a->results, GW_R_CRITICAL_PATH) =
            (gw_critical_path_result){gw_input_number(&a->input, rank), gw_copy_text(kind),
                                      gw_result_text(name), time,
                                      gw_ratio(time, a->steps.judged_time)};
}

static void add_rows(const gw_analysis *a, const gw_path_share *share, const gw_profile *profile)
{
    static const char *const kinds[] = {[GW_DOING_COMPUTE] = "kernel", [GW_DOING_COPY] = "copy"};
    int64_t host = share->on_host + gw_stretches_overlap(&share->on_gpu, INT64_MIN, INT64_MAX);
    int64_t lesser[GW_COUNT_OF(kinds)] = {0};
    GW_EACH (tally, &profile->work.all) {
        host -= tally->time;
        if (tally->time < a->steps.judged_time / FINEST)
            lesser[tally->doing] += tally->time;
        else
            add_row(a, profile->rank, kinds[tally->doing], gw_input_text(&a->input, tally->name),
                    tally->time);
    }
    for (size_t doing = 0; doing < GW_COUNT_OF(kinds); doing++)
        add_row(a, profile->rank, kinds[doing], NULL, lesser[doing]);
    add_row(a, profile->rank, "host", NULL, host);
    GW_EACH (tally, &share->transfers.all)
        add_row(a, profile->rank, "transfer", gw_enum_name(&gw_operation_kind_enum, tally->name),
                tally->time);
}

gw_status gw_tabulate_critical_path(const gw_analysis *a)
{
    if (!a->diagnosis.judged)
        return GW_OK;
    size_t count = a->model.ranks.count;
    gw_path_share *shares = gw_find_critical_path(&a->model, &a->steps);
    gw_profile *profiles = gw_allocate(count, sizeof *profiles);
    for (size_t rank = 0; rank < count; rank++)
        profiles[rank] = (gw_profile){rank, shares[rank].on_gpu, .exclusive = true};
    gw_status status = gw_load_profiles(&a->input, profiles, count);
    for (size_t rank = 0; rank < count; rank++) {
        add_rows(a, &shares[rank], &profiles[rank]);
        gw_tallies_free(&profiles[rank].work);
    }
    free(profiles);
    gw_critical_path_free(shares, count);
    gw_table_sort_down(&a->results->tables[GW_R_CRITICAL_PATH],
                       GW_COLUMN(gw_critical_path_result, time_ns));
    return status;
}
