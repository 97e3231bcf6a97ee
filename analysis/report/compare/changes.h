/* What differs between two times: two runs, or a slowdown and what came before it. */
#ifndef GW_ANALYSIS_REPORT_COMPARE_CHANGES_H
#define GW_ANALYSIS_REPORT_COMPARE_CHANGES_H

#include <stdio.h>

#include "analysis/report/results.h"

typedef struct {
    const char *kind;
    char *name;
    int64_t times[2];
} gw_change;

/* Start one as {0}. */
typedef struct {
    GW_VEC(gw_change) all;
    gw_map index;
    size_t side; /* 0 for the earlier */
} gw_change_list;

/* Adds time / divisor to the present side. It takes over the name. */
void gw_changes_add(gw_change_list *list, const char *kind, char *name, int64_t time,
                    double divisor);
void gw_changes_add_operation(gw_change_list *list, const gw_operation_result *row, double divisor);

/* Whether it is a send or a receive. */
bool gw_is_message_row(const gw_operation_result *row);

/* Moves them into a table of gw_change_result, the largest first. */
void gw_changes_tabulate(gw_change_list *list, gw_table *table);

/* reasons.c: such a table, read for what explains the change of the whole. */
typedef struct {
    const gw_table *changes;
    double ideal;         /* the later time over the earlier, if nothing were lost or gained */
    int sign;             /* of the change from that */
    const char *culprits; /* a list of the ranks that others wait for, or NULL */
    bool kernels_alike;   /* all changed by one factor, so that the longest is no reason */
} gw_reasons;

/* How far it has gone from the ideal, in the direction of the whole. */
int64_t gw_growth_of(const gw_reasons *r, const gw_change_result *change);

/* Of one kind, the change with the most growth below `limit`; NULL if none has grown. */
const gw_change_result *gw_largest_change(const gw_reasons *r, const char *kind, int64_t limit);

/* The account that explains the most, or NULL; and the kernel or operation that holds half of an
 * account's growth, or NULL. */
const gw_change_result *gw_chief_account(const gw_reasons *r);
const gw_change_result *gw_account_detail(const gw_reasons *r, const gw_change_result *account);

/* As in "time in transfers (nccl AllReduce, 16 MiB)". */
void gw_say_account(FILE *out, const gw_reasons *r, const gw_change_result *account);

/* As in ", chiefly from more compute"; or nothing. */
void gw_say_chief_reason(FILE *out, const gw_reasons *r);

/* As in "30% slower" or "2.50x quicker", for the later time over the earlier. */
void gw_say_ratio(FILE *out, double ratio);

#endif
