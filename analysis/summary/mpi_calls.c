/* Sums up MPI's calls. Their paths stay the processes' numbers, so that no segment reads frames. */
#include "analysis/summary/survey.h"

gw_status gw_survey_mpi_calls(gw_summary *summary, const gw_input *input, const gw_model *model)
{
    gw_mpi_call_sums *ranks = gw_allocate(model->ranks.count, sizeof *ranks);
    gw_status status = gw_load_mpi_calls(input, model, ranks);
    for (size_t rank = 0; rank < model->ranks.count; rank++) {
        GW_EACH (calls, &ranks[rank])
            gw_add_sum(summary, mpi,
                       .key = {(int64_t)rank, calls->name, calls->process, calls->path},
                       .sum.figures = calls->figures, .best.longest = calls->longest);
        free(ranks[rank].items);
    }
    free(ranks);
    return status;
}
