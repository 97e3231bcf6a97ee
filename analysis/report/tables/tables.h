/* What the stages found, and the makers of the result tables. A maker decides nothing. */
#ifndef GW_ANALYSIS_REPORT_TABLES_TABLES_H
#define GW_ANALYSIS_REPORT_TABLES_TABLES_H

#include <inttypes.h>

#include "analysis/diagnose/diagnosis.h"
#include "analysis/diagnose/hang.h"
#include "analysis/load/load.h"
#include "analysis/report/phrase.h"
#include "analysis/report/results.h"
#include "base/units.h"

/* It rises with every change to what the stored results mean. */
enum {
    GW_ANALYSIS_VERSION = 2
};

typedef struct {
    gw_input input;
    gw_marks marks;
    gw_model model;
    gw_steps steps;
    gw_ledger ledger;
    gw_peers peers;
    gw_traffic traffic;
    gw_diagnosis diagnosis;
    gw_hang hang;
    gw_results *results;
} gw_analysis;

/* tables.c: runs them all. */
gw_status gw_tabulate(const gw_analysis *a);

gw_status gw_tabulate_ranks(const gw_analysis *a);
gw_status gw_tabulate_job(const gw_analysis *a);   /* and ledger, waiting, efficiency and clocks */
gw_status gw_tabulate_steps(const gw_analysis *a); /* and hiccups */
gw_status gw_tabulate_kernels(const gw_analysis *a);
gw_status gw_tabulate_waits_for(const gw_analysis *a);
gw_status gw_tabulate_critical_path(const gw_analysis *a);
gw_status gw_tabulate_settings(const gw_analysis *a);
gw_status gw_tabulate_metrics(const gw_analysis *a); /* and memory */
gw_status gw_tabulate_sensors(const gw_analysis *a);
gw_status gw_tabulate_migrations(const gw_analysis *a);
gw_status gw_tabulate_warnings(const gw_analysis *a);
gw_status gw_tabulate_traffic(const gw_analysis *a); /* operations, communicators and pairs */
gw_status gw_tabulate_hang(const gw_analysis *a);    /* stuck and absent */
gw_status gw_tabulate_verdict(const gw_analysis *a); /* and culprits and findings */
gw_status gw_tabulate_heat(const gw_analysis *a);    /* and bins */
gw_status gw_tabulate_moments(const gw_analysis *a); /* and waits */

/* Whether it was judged by the program's own steps, and enough of them to speak of steps. */
static inline bool gw_has_steps(const gw_analysis *a)
{
    return a->steps.source != GW_STEPS_NONE && a->steps.judged_count > 1;
}

static inline const char *gw_word_for_steps(const gw_analysis *a)
{
    return gw_has_steps(a) ? "steps" : "stretches of the run";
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

/* naming.c. Every text is the caller's to free. */

/* Rows of /ranks as a sorted list of rank numbers, for a cell. */
char *gw_cell_ranks(const gw_analysis *a, const gw_numbers *ranks);

/* As in "rank 3" or "ranks 0-7", with a capital if asked. */
char *gw_name_ranks(const gw_analysis *a, const gw_numbers *ranks, bool capital);

/* As in "Rank 5 (node02, GPU 3b:00)". */
char *gw_name_rank_and_place(const gw_analysis *a, size_t rank);

/* As in "ranks 0-7", after the communicator's name if that says more. */
char *gw_name_communicator(const gw_analysis *a, int64_t communicator);

/* As in "AllReduce (64 MiB, ranks 0-7)". */
char *gw_name_operation(const gw_analysis *a, const gw_part *part);

/* The same for all operations of its kind: with a size and ranks only if most have those. */
char *gw_name_operations(const gw_analysis *a, const gw_part *part, bool by_wait);

/* As in "exit 0"; NULL if it is not known. */
char *gw_name_ending(const gw_ending_row *ending);

/* NVML's bits for why a clock is lowered, in words; NULL if there are none. */
char *gw_name_throttle_reasons(int64_t bits);

/* Prints a text between two others, and frees it. */
void gw_say(FILE *out, const char *before, char *text, const char *after);

#endif
