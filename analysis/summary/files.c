/* Each rank's MPI-IO, by file. */
#include "analysis/summary/survey.h"

static gw_file_use use_of(uint8_t kind)
{
    return kind == GW_OP_FILE_READ || kind == GW_OP_FILE_READ_ALL     ? GW_FILE_READING
           : kind == GW_OP_FILE_WRITE || kind == GW_OP_FILE_WRITE_ALL ? GW_FILE_WRITING
                                                                      : GW_FILE_OTHER;
}

void gw_survey_files(gw_summary *summary, const gw_evidence *e)
{
    GW_EACH (part, &e->model->parts) {
        const gw_interval *interval = &e->model->intervals.items[part->interval];
        if (!gw_operation_is_file_io(part->kind) || !interval->selected ||
            !gw_segment_owns(e->model->segment, interval->start))
            continue;
        gw_file_use use = use_of(part->kind);
        double share = gw_part_share(e->model, part);
        gw_file_sum row = {{part->file, interval->rank},
                           .sum.wait = gw_scale(interval->wait, share)};
        row.sum.calls[use] = 1;
        row.sum.bytes[use] = gw_known_or(part->bytes, 0);
        row.sum.time[use] = gw_scale(interval->end - interval->start - interval->wait, share);
        gw_sums_add(GW_SUMS(summary, file), &row);
    }
}
