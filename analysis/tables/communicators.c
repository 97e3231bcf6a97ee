/* A row for each communicator, in order of id. The traffic fills in the counts and the fit. */
#include "analysis/tables/folding.h"
#include "analysis/tables/study.h"

gw_status gw_tabulate_communicators(gw_study *study)
{
    const gw_input *input = &study->input;
    gw_folding folding = {0};
    for (size_t id = 0; id < input->communicators.count; id++)
        gw_folding_add(&folding, (int64_t)id, 0, GW_NULL);
    GW_EACH (member, &input->members)
        if ((uint64_t)member->communicator < input->communicators.count)
            gw_folding_add(&folding, member->communicator, 0, member->rank);

    GW_EACH (group, &folding.groups) {
        const gw_communicator_row *communicator = &input->communicators.items[group->key];
        gw_communicator_result *row = gw_result_add(study->results, GW_R_COMMUNICATORS);
        row->id = group->key;
        row->library = gw_result_text(gw_enum_name(&gw_library_enum, communicator->library));
        row->name = gw_study_text(study, communicator->name);
        row->size = communicator->size;
        row->ranks = gw_result_ranks(&group->ranks);
        row->hosts = gw_study_count_hosts(study, group->ranks.items, group->ranks.count);
        row->operations = 0;
    }
    gw_folding_free(&folding);
    return GW_OK;
}
