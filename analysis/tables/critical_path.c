/* Names what ran on the critical path. */
#include "analysis/graph/critical_path.h"
#include "analysis/tables/study.h"

/* Kernels and copies with less of the path than this are added up for each rank. */
static const double LEAST_SHARE = 0.001;

typedef struct {
    gw_study *study;
    gw_path_share *shares;
    gw_tallies *work; /* for each rank */
} naming;

/* Where kernels run side by side, the time goes to the one that started first. */
static gw_status name_work(void *context, size_t rank)
{
    const naming *n = context;
    const gw_stretches *path = &n->shares[rank].work;
    if (path->count == 0)
        return GW_OK;
    gw_cover busy = GW_EMPTY_COVER;
    gw_activities stream;
    gw_activities_open(&stream, &n->study->input, rank, false);
    for (gw_activity activity; gw_activities_next(&stream, &activity) &&
                               activity.start < path->items[path->count - 1].end;) {
        if (activity.doing != GW_DOING_COMPUTE && activity.doing != GW_DOING_COPY)
            continue;
        int64_t added = gw_cover_add(&busy, activity.start, activity.end);
        int64_t time = added ? gw_stretches_overlap(path, activity.end - added, activity.end) : 0;
        if (time > 0)
            gw_tallies_add(&n->work[rank], &activity, time);
    }
    return gw_activities_close(&stream);
}

static void add_row(gw_study *study, size_t rank, const char *kind, const char *name, int64_t time)
{
    if (time > 0)
        *(gw_critical_path_result *)gw_result_add(study->results, GW_R_CRITICAL_PATH) =
            (gw_critical_path_result){gw_input_number(&study->input, rank), gw_copy_text(kind),
                                      gw_result_text(name), time,
                                      gw_ratio(time, study->judgement.observed.time)};
}

static void add_rows(const naming *n, size_t rank)
{
    static const char *const kinds[] = {[GW_DOING_COMPUTE] = "kernel", [GW_DOING_COPY] = "copy"};
    gw_study *study = n->study;
    int64_t host = gw_stretches_overlap(&n->shares[rank].work, INT64_MIN, INT64_MAX);
    int64_t lesser[GW_COUNT_OF(kinds)] = {0};
    GW_EACH (tally, &n->work[rank].all) {
        host -= tally->time;
        if (gw_ratio(tally->time, study->judgement.observed.time) < LEAST_SHARE)
            lesser[tally->doing] += tally->time;
        else
            add_row(study, rank, kinds[tally->doing], gw_input_text(&study->input, tally->name),
                    tally->time);
    }
    for (size_t doing = 0; doing < GW_COUNT_OF(kinds); doing++)
        add_row(study, rank, kinds[doing], NULL, lesser[doing]);
    add_row(study, rank, "host", NULL, host);
    GW_EACH (tally, &n->shares[rank].transfers.all)
        add_row(study, rank, "transfer", gw_enum_name(&gw_operation_kind_enum, tally->name),
                tally->time);
}

gw_status gw_tabulate_critical_path(gw_study *study)
{
    if (!gw_study_is_judged(study))
        return GW_OK;
    size_t count = study->graph.rank_count;
    naming n = {study, gw_find_critical_path(&study->graph), gw_allocate(count, sizeof *n.work)};
    gw_status status = gw_input_each_rank(&study->input, name_work, &n);
    for (size_t rank = 0; rank < count; rank++) {
        add_rows(&n, rank);
        gw_tallies_free(&n.work[rank]);
    }
    free(n.work);
    gw_critical_path_free(n.shares, count);
    gw_table_sort_down(&study->results->tables[GW_R_CRITICAL_PATH],
                       GW_COLUMN(gw_critical_path_result, time_ns));
    return status;
}
