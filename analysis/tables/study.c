#include "analysis/tables/study.h"

#include <string.h>

#include "format/operation.h"

void gw_study_add_finding(gw_study *study, const char *kind, int64_t time, char *evidence,
                          char *advice, const gw_interval *worst)
{
    double speedup = time == GW_NULL ? NAN : gw_speedup(&study->judgement, time);
    if (time != GW_NULL && !(speedup >= 1.01)) {
        free(evidence);
        free(advice);
        return;
    }
    *(gw_finding_result *)gw_result_add(study->results, GW_R_FINDINGS) = (gw_finding_result){
        .kind = gw_copy_text(kind),
        .gain_ns = time == GW_NULL ? GW_NULL : study->judgement.observed.time - time,
        .speedup = speedup,
        .evidence = evidence,
        .advice = advice,
        .rank = worst ? gw_input_number(&study->input, (size_t)worst->rank) : GW_NULL,
        .at = worst ? worst->start : GW_NULL,
    };
}

char *gw_study_fold(const gw_study *study, const gw_numbers *ranks)
{
    gw_numbers numbers = {0};
    GW_EACH (rank, ranks)
        gw_push(&numbers, gw_input_number(&study->input, (size_t)*rank));
    gw_sort_numbers(numbers.items, numbers.count);
    char *list = gw_result_ranks(&numbers);
    free(numbers.items);
    return list;
}

char *gw_study_communicator(const gw_study *study, int64_t communicator)
{
    if (communicator == GW_NONE)
        return gw_copy_text("an unknown communicator");
    const gw_communicator_result *row =
        gw_result_row(study->results, GW_R_COMMUNICATORS, (size_t)communicator);
    char *ranks = gw_short_ranks(row->ranks ? row->ranks : "unknown", 24);
    bool telling =
        row->name && row->name[strspn(row->name, "0123456789")] &&
        (row->size < (int64_t)study->input.ranks.count || study->hang.kind != GW_HANG_NONE);
    char *name = gw_short_name(telling ? row->name : "", 24);
    char *text = gw_format("%s%sranks %s", name, *name ? ", " : "", ranks);
    free(ranks);
    free(name);
    return text;
}

int64_t gw_study_size(const gw_study *study, const gw_part *part)
{
    return gw_operation_size(part->kind, part->bytes, gw_study_members(study, part->communicator));
}

char *gw_study_operation(const gw_study *study, const gw_part *part)
{
    bool mpi = study->graph.intervals[part->interval].library == GW_LIBRARY_MPI;
    int64_t size = gw_study_size(study, part);
    char *communicator = gw_study_communicator(study, part->communicator);
    char *text = gw_format(
        "%s%s (%s%s%s)", mpi ? "MPI " : "", gw_enum_name(&gw_operation_kind_enum, part->kind),
        size > 0 ? gw_show_size(size).text : "", size > 0 ? ", " : "", communicator);
    free(communicator);
    return text;
}

int64_t gw_study_count_hosts(const gw_study *study, const int64_t *numbers, size_t count)
{
    gw_map hosts = {0};
    for (size_t i = 0; i < count; i++) {
        int32_t rank = gw_input_find_rank(&study->input, numbers[i]);
        gw_map_number(&hosts,
                      (uint64_t)(rank == GW_NONE ? GW_NULL : study->input.ranks.items[rank].host));
    }
    bool known = count > 0 && gw_map_get(&hosts, (uint64_t)GW_NULL) == GW_NULL;
    int64_t distinct = known ? (int64_t)hosts.count : GW_NULL;
    gw_map_free(&hosts);
    return distinct;
}
