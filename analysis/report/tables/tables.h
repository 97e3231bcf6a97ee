/* What the stages found, and the makers of the result tables. A maker decides nothing. */
#ifndef GW_ANALYSIS_REPORT_TABLES_TABLES_H
#define GW_ANALYSIS_REPORT_TABLES_TABLES_H

#include <inttypes.h>

#include "analysis/diagnose/diagnosis.h"
#include "analysis/diagnose/hang.h"
#include "analysis/diagnose/slowdown.h"
#include "analysis/load/load.h"
#include "analysis/report/phrase.h"
#include "analysis/report/results.h"
#include "analysis/summary/summary.h"
#include "base/units.h"

/* It rises with every change to what the stored results mean. */
enum {
    GW_ANALYSIS_VERSION = 6
};

typedef struct {
    /* Of the whole run. They belong to whoever runs the stages. */
    gw_input input;
    const gw_summary *summary;
    const gw_numbers *bins;    /* the edges of the heat map's */
    const gw_diagnosis *whole; /* its verdict, ledger, gains and blame */
    const gw_links *links;
    const gw_history *history;
    gw_hang hang;
    gw_results *results;

    /* Of one segment, which is all there is of a short run. A total must not be taken from these.
     */
    gw_input part;
    gw_marks marks;
    gw_model model;
    gw_steps steps;
    gw_ledger ledger;
    gw_peers peers;
    gw_traffic traffic;
    gw_traffic shown_traffic; /* that of the selected ranks; empty without a selection */
    gw_diagnosis diagnosis;
} gw_analysis;

/* tables.c: those of the findings that the segment shows. */
gw_status gw_tabulate_segment(const gw_analysis *a);

/* tables.c: after those, all others, from the segment that shows the verdict. */
gw_status gw_tabulate(const gw_analysis *a);

gw_status gw_tabulate_ranks(const gw_analysis *a);
gw_status gw_tabulate_job(const gw_analysis *a);   /* and ledger, waiting, efficiency and clocks */
gw_status gw_tabulate_steps(const gw_analysis *a); /* and hiccups */
gw_status gw_tabulate_kernels(const gw_analysis *a);
gw_status gw_tabulate_waits_for(const gw_analysis *a);
gw_status gw_tabulate_critical_path(const gw_analysis *a);
gw_status gw_tabulate_settings(const gw_analysis *a);
gw_status gw_tabulate_ports(const gw_analysis *a);
gw_status gw_tabulate_metrics(const gw_analysis *a); /* and memory */
gw_status gw_tabulate_sensors(const gw_analysis *a);
gw_status gw_tabulate_migrations(const gw_analysis *a);
gw_status gw_tabulate_files(const gw_analysis *a);
gw_status gw_tabulate_warnings(const gw_analysis *a);
gw_status gw_tabulate_traffic(const gw_analysis *a); /* operations, kinds, communicators, pairs */
gw_status gw_tabulate_links(const gw_analysis *a);
gw_status gw_tabulate_hang(const gw_analysis *a); /* stuck and absent */
gw_status gw_tabulate_stacks(const gw_analysis *a);
gw_status gw_tabulate_mpi(const gw_analysis *a);        /* and its sites */
gw_status gw_tabulate_call_paths(const gw_analysis *a); /* and those of single ranks */
gw_status gw_tabulate_slowdowns(const gw_analysis *a);  /* and their changes, and the pace */
gw_status gw_tabulate_verdict(const gw_analysis *a);
gw_status gw_tabulate_findings(const gw_analysis *a);     /* and culprits */
gw_status gw_tabulate_disagreement(const gw_analysis *a); /* a warning */
gw_status gw_tabulate_heat(const gw_analysis *a);         /* and bins */
gw_status gw_tabulate_moments(const gw_analysis *a);      /* and waits */

/* Whether it was judged by the program's own steps, and enough of them to speak of steps. */
static inline bool gw_has_steps(const gw_analysis *a)
{
    return a->steps.source != GW_STEPS_NONE && a->steps.judged_count > 1;
}

static inline const char *gw_word_for_steps(const gw_analysis *a)
{
    return gw_has_steps(a) ? "steps" : "stretches of the run";
}

/* The time that is analysed. */
static inline gw_stretch gw_analysed(const gw_input *input)
{
    return (gw_stretch){gw_max(input->start, input->from), gw_min(input->end, input->to)};
}

static inline bool gw_hangs(const gw_analysis *a)
{
    return a->hang.kind > GW_HANG_PAUSED;
}

/* A copy, for a cell, of one of the run's texts. */
static inline char *gw_cell_text(const gw_analysis *a, int64_t number)
{
    return gw_result_text(gw_input_text(&a->input, number));
}

static inline char *gw_cell_resource(gw_resource resource)
{
    return gw_copy_text(resource == GW_ON_KERNELS  ? "kernel"
                        : resource == GW_ON_COPIES ? "copy"
                                                   : "host");
}

char *gw_cell_library(int64_t library); /* traffic.c */

/* naming.c. Every text is the caller's to free. */

/* Rows of /ranks as a sorted list of rank numbers, for a cell. */
char *gw_cell_ranks(const gw_analysis *a, const gw_numbers *ranks);
char *gw_cell_ranks_in_order(const gw_analysis *a, const gw_numbers *ranks); /* as they come */
char *gw_cell_gpus(const gw_analysis *a, const gw_numbers *ranks);

/* As in "rank 3", "ranks 0-7" or "GPU 2 of rank 0", with a capital if asked. */
char *gw_name_ranks(const gw_analysis *a, const gw_numbers *ranks, bool capital);
char *gw_name_rank(const gw_analysis *a, size_t rank, bool capital);

/* As in "Rank 5 (node02, GPU 3b:00)". */
char *gw_name_rank_and_place(const gw_analysis *a, size_t rank);

/* As in "ranks 0-7", after the communicator's name if that says more. */
char *gw_name_communicator(const gw_analysis *a, int64_t communicator);

/* As in "AllReduce (64 MiB, ranks 0-7)". */
char *gw_name_operation(const gw_analysis *a, const gw_part *part);

/* The same for all operations of its kind: with a size and ranks only if most have those. */
char *gw_name_operations(const gw_analysis *a, const gw_part *part, bool by_wait);

/* As in "from 12 s to 13.5 s": the time that a long run's segment owns. */
char *gw_name_segment(const gw_analysis *a);

/* As in "exit 0"; NULL if it is not known. */
char *gw_name_ending(const gw_ending_row *ending);

/* NVML's bits for why a clock is lowered, in words; NULL if there are none. */
char *gw_name_throttle_reasons(int64_t bits);

/* Prints a text between two others, and frees it. */
void gw_say(FILE *out, const char *before, char *text, const char *after);

#endif
