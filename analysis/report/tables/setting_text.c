/* The words of the finding on settings. */
#include "analysis/report/tables/sentences.h"

static char *name_value(const gw_analysis *a, int64_t value)
{
    const char *text = gw_input_text(&a->input, value);
    return text && *text ? gw_short_name(text, 60) : gw_copy_text(text ? "empty" : "not set");
}

void gw_say_odd_settings(FILE *out, const gw_analysis *a, const gw_finding *finding)
{
    size_t shown = (size_t)gw_min((int64_t)finding->setting.count, GW_MOST_ODD_SETTINGS);
    for (const gw_odd_setting *odd = finding->setting.odd; odd < finding->setting.odd + shown;
         odd++) {
        gw_say(out, odd == finding->setting.odd ? "" : " ", gw_short_name(odd->name, 40), " is ");
        gw_say(out, "", name_value(a, odd->value), "");
        fprintf(out, " on rank %" PRId64, gw_input_number(&a->input, (size_t)odd->rank));
        if (odd->count > 1)
            fprintf(out, " and %" PRId64 " more", odd->count - 1);
        if (odd == finding->setting.odd)
            fprintf(out, ", which %s %s", odd->count > 1 ? "are" : "is",
                    finding->setting.explains == GW_FOUND_STRAGGLER ? "late"
                    : finding->setting.explains == GW_FOUND_SOCKETS ? "using sockets"
                                                                    : "slow to communicate");
        gw_say(out, ", and ", name_value(a, odd->usual), "");
        fprintf(out, " on %" PRId64 " other %s.", odd->peers, odd->peers > 1 ? "ranks" : "rank");
    }
    if (finding->setting.count > shown)
        fprintf(out, " So it is with %zu more; see --section settings.",
                finding->setting.count - shown);
}
