/* Calls and times by name, and the summary table of them. */
#ifndef GW_ANALYSIS_REPORT_NVPROF_TALLY_H
#define GW_ANALYSIS_REPORT_NVPROF_TALLY_H

#include "analysis/report/nvprof/events.h"

/* The sections of a summary, in order. */
typedef enum {
    GW_TALLY_RANGE,
    GW_TALLY_GPU,
    GW_TALLY_API,
    GW_TALLY_SECTIONS,
} gw_nvprof_tally_section;

typedef struct {
    gw_nvprof_tally_section section;
    const char *name;
    int64_t calls, total, least, most;
} gw_nvprof_tally_line;

/* Start one as {0}. */
typedef struct {
    GW_VEC(gw_nvprof_tally_line) lines;
    gw_map numbers;
    int64_t calls[GW_TALLY_SECTIONS], totals[GW_TALLY_SECTIONS];
} gw_nvprof_tally;

void gw_nvprof_tally_add(gw_nvprof_tally *tally, const gw_nvprof_event *event);

/* Prints nothing for an empty one. Nothing can be added afterwards. */
void gw_nvprof_tally_print(gw_nvprof_tally *tally, const gw_nvprof_page *page);

void gw_nvprof_tally_free(gw_nvprof_tally *tally);

#endif
