#include "merge/trace.h"

gw_trace gw_trace_make(const char *path, const char *name, size_t operand)
{
    gw_trace trace = {.path = gw_copy_text(path),
                      .name = gw_copy_text(name),
                      .operand = operand,
                      .size = GW_NULL,
                      .first = GW_NULL,
                      .last = GW_NULL,
                      .damaged_at = GW_NULL,
                      .cut_at = GW_NULL};
    gw_row_clear(GW_PROCESSES, &trace.process);
    return trace;
}

void gw_trace_carry_faults(gw_trace *trace, gw_parcel *parcel)
{
    gw_carry(parcel, &trace->damaged_at);
    gw_carry(parcel, &trace->cut_at);
    gw_carry(parcel, &trace->read_error);
}

void gw_trace_carry_survey(gw_trace *trace, gw_parcel *parcel)
{
    gw_carry(parcel, &trace->size);
    gw_carry(parcel, &trace->process);
    gw_carry_text(parcel, &trace->host);
    gw_carry_text(parcel, &trace->clock_name);
    gw_carry_text(parcel, &trace->job);
    gw_carry_text(parcel, &trace->attempt);
    gw_carry_text(parcel, &trace->program);
    gw_carry(parcel, &trace->rows);
    gw_carry(parcel, &trace->first);
    gw_carry(parcel, &trace->last);
    gw_carry(parcel, &trace->fingerprint);
    gw_carry(parcel, &trace->communicates);
    gw_trace_carry_faults(trace, parcel);
}

int64_t gw_trace_events(const gw_trace *trace)
{
    return trace->rows[GW_KERNELS] + trace->rows[GW_COPIES] + trace->rows[GW_MPI_CALLS] +
           trace->rows[GW_OPERATIONS];
}

void gw_trace_free(gw_trace *trace)
{
    free(trace->path);
    free(trace->name);
    free(trace->host);
    free(trace->clock_name);
    free(trace->job);
    free(trace->attempt);
    free(trace->program);
    free(trace->texts.items);
    free(trace->clip.blocks.items);
}
