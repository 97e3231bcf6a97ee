/* Sums up what ran on the critical path, by name. */
#include "analysis/replay/critical_path.h"
#include "analysis/summary/survey.h"

static void add(gw_summary *summary, size_t rank, gw_doing doing, int64_t name, int64_t time)
{
    if (time > 0)
        gw_add_sum(summary, critical, .key = {(int64_t)rank, doing, name}, .sum.time = time);
}

gw_status gw_survey_critical_path(gw_summary *summary, const gw_evidence *e, double weight)
{
    size_t count = e->model->ranks.count;
    gw_path_share *shares = gw_find_critical_path(e->model, e->steps);
    gw_profile *profiles = gw_allocate(count, sizeof *profiles);
    for (size_t rank = 0; rank < count; rank++)
        profiles[rank] = (gw_profile){rank, shares[rank].on_gpu, .exclusive = true};
    gw_status status = e->profiler.fill(e->profiler.context, profiles, count);
    for (size_t rank = 0; rank < count; rank++) {
        const gw_path_share *share = &shares[rank];
        int64_t host = share->on_host + gw_stretches_overlap(&share->on_gpu, INT64_MIN, INT64_MAX);
        GW_EACH (tally, &profiles[rank].work.all) {
            host -= tally->time;
            add(summary, rank, tally->doing, tally->name, gw_scale(tally->time, weight));
        }
        add(summary, rank, GW_DOING_HOST, GW_NULL, gw_scale(host, weight));
        GW_EACH (tally, &share->transfers.all)
            add(summary, rank, GW_DOING_NCCL, tally->name, gw_scale(tally->time, weight));
        gw_tallies_free(&profiles[rank].work);
    }
    free(profiles);
    gw_critical_path_free(shares, count);
    return status;
}
