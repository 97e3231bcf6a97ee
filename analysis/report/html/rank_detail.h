/* One rank's events, as the flat lists of numbers that page/events.js reads. -1 is "unknown". */
#ifndef GW_ANALYSIS_REPORT_HTML_RANK_DETAIL_H
#define GW_ANALYSIS_REPORT_HTML_RANK_DETAIL_H

#include "analysis/load/input.h"
#include "analysis/report/reach.h"
#include "analysis/report/report.h"

/* What the ranks of one page share. */
typedef struct {
    const gw_input *input;
    const gw_results *results;
    const gw_reach *moments;
    int64_t waits_reach; /* within which the waits are known */
    gw_map waits;        /* rows of that table, by gw_wait_key() */
    bool several_gpus;   /* some rank works on several */
    gw_map name_numbers;
    gw_numbers names; /* texts of the run, in the order in which the page numbers them */
    int64_t kept;     /* events so far */
} gw_detail;

static inline uint64_t gw_wait_key(bool mpi, int64_t interval)
{
    return (uint64_t)interval * 2 + mpi;
}

/* Prints the members of an object, with the events and pauses that overlap the windows. */
gw_status gw_print_rank_detail(FILE *out, gw_detail *detail, size_t rank,
                               const gw_stretches *windows);

#endif
