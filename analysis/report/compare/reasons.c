/* The chief reason for a change, from a table of changes. */
#include <string.h>

#include "analysis/policy.h"
#include "analysis/report/compare/changes.h"
#include "analysis/report/phrase.h"

enum {
    NAME_WIDTH = 40
};

/* Each account as what there is more or less of, and the kind of change that details it. */
static const struct {
    const char *account, *words, *detail;
} accounts[] = {
    {"compute", "compute", "kernel"},
    {"copies", "time in copies", NULL},
    {"transfer", "time in transfers", "transfer"},
    {"file_io", "time in MPI's file I/O", NULL},
    {"late_peer", "wait for late ranks", NULL},
    {"structural", "wait that the program's structure needs", "wait"},
    {"host_work", "idle time while the host does other work", NULL},
    {"host_launch", "idle time between launches", NULL},
    {"host_sync", "idle time after synchronising", NULL},
    {"host_no_core", "time without a core", NULL},
    {"queued", "time between queued kernels", NULL},
    {"not_understood", "time that is not understood", NULL},
    {"startup", "time in start-up and the end", NULL},
    {"not_recorded", "time that was not recorded", NULL},
};

int64_t gw_growth_of(const gw_reasons *r, const gw_change_result *change)
{
    return r->sign * (change->after_ns - gw_scale(change->before_ns, r->ideal));
}

const gw_change_result *gw_largest_change(const gw_reasons *r, const char *kind, int64_t limit)
{
    const gw_change_result *best = NULL;
    for (size_t i = 0; i < r->changes->row_count; i++) {
        const gw_change_result *change = (gw_change_result *)gw_table_row(r->changes, i);
        int64_t growth = gw_growth_of(r, change);
        if (!strcmp(change->kind, kind) && growth < limit &&
            growth > (best ? gw_growth_of(r, best) : 0))
            best = change;
    }
    return best;
}

/* A late rank's own excess lies in another account, and with two ranks is as large as the wait for
 * it. The wait then leads, since it names the rank. */
const gw_change_result *gw_chief_account(const gw_reasons *r)
{
    const gw_change_result *chief = gw_largest_change(r, "ledger", INT64_MAX);
    const gw_change_result *next =
        chief ? gw_largest_change(r, "ledger", gw_growth_of(r, chief)) : NULL;
    return next && !strcmp(next->name, "late_peer") &&
                   gw_ratio(gw_growth_of(r, next), gw_growth_of(r, chief)) >= gw_policy.mostly
               ? next
               : chief;
}

static size_t find_account(const gw_change_result *account)
{
    size_t i = 0;
    while (i < GW_COUNT_OF(accounts) && strcmp(accounts[i].account, account->name) != 0)
        i++;
    return i;
}

const gw_change_result *gw_account_detail(const gw_reasons *r, const gw_change_result *account)
{
    size_t i = find_account(account);
    const char *kind = i < GW_COUNT_OF(accounts) ? accounts[i].detail : NULL;
    if (!kind || (r->kernels_alike && !strcmp(kind, "kernel")))
        return NULL;
    const gw_change_result *detail = gw_largest_change(r, kind, INT64_MAX);
    return detail && 2 * gw_growth_of(r, detail) >= gw_growth_of(r, account) ? detail : NULL;
}

void gw_say_account(FILE *out, const gw_reasons *r, const gw_change_result *account)
{
    size_t i = find_account(account);
    fputs(i < GW_COUNT_OF(accounts) ? accounts[i].words : account->name, out);
    const gw_change_result *detail = gw_account_detail(r, account);
    if (r->culprits && !strcmp(account->name, "late_peer")) {
        char *ranks = gw_short_ranks(r->culprits, 24);
        fprintf(out, " (rank%s %s)", strpbrk(ranks, ",-") ? "s" : "", ranks);
        free(ranks);
    } else if (detail) {
        char *name = gw_short_name(detail->name, NAME_WIDTH);
        fprintf(out, " (%s)", name);
        free(name);
    }
}

void gw_say_chief_reason(FILE *out, const gw_reasons *r)
{
    const gw_change_result *chief = gw_chief_account(r);
    if (chief) {
        fprintf(out, ", chiefly from %s ", r->sign > 0 ? "more" : "less");
        gw_say_account(out, r, chief);
    }
}

void gw_say_ratio(FILE *out, double ratio)
{
    if (ratio > 1 && ratio < 2)
        fprintf(out, "%s slower", gw_show_percentage(ratio - 1).text);
    else
        fprintf(out, "%.2fx %s", fmax(ratio, 1 / ratio), ratio > 1 ? "slower" : "quicker");
}
