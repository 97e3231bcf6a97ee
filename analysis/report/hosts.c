/* The hosts at fault, as Slurm's --exclude takes them. */
#include "analysis/report/report.h"
#include "base/rank_list.h"
#include "base/text.h"

gw_status gw_render_hosts(FILE *out, const gw_report *report)
{
    const gw_verdict_result *verdict = gw_result_row(report->results, GW_R_VERDICT, 0);
    gw_map named = {0};
    for (size_t i = 0; verdict->ranks && i < gw_result_count(report->results, GW_R_RANKS); i++) {
        const gw_rank_result *rank = gw_result_row(report->results, GW_R_RANKS, i);
        if (!rank->host || !gw_rank_list_has(verdict->ranks, rank->rank) ||
            !gw_set_add(&named, gw_hash_bytes(rank->host, strlen(rank->host))))
            continue;
        char *host = gw_copy_text(rank->host);
        gw_text_make_printable(host, false);
        fprintf(out, "%s%s", named.count > 1 ? "," : "", host);
        free(host);
    }
    fputs(named.count ? "\n" : "", out);
    gw_map_free(&named);
    return GW_OK;
}
