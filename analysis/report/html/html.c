#include "analysis/report/html/html.h"

#include <inttypes.h>

#include "analysis/report/json.h"
#include "analysis/report/phrase.h"
#include "base/text.h"
#include "config.h"

/* The whole stays under 20 MB while the tables leave room, and the detail is quick to open. */
enum {
    DATA_BYTES = 19000000,
    DETAIL_BYTES = 12000000,
};

/* For mail programs and others that run no scripts. */
static void print_plain_verdict(FILE *out, const gw_results *results)
{
    const gw_verdict_result *verdict = gw_result_row(results, GW_R_VERDICT, 0);
    char *text = gw_copy_text(verdict->text ? verdict->text : "");
    gw_text_make_printable(text, true);
    fputs("<noscript><pre>", out);
    for (const char *c = text; *c; c++)
        fprintf(out, *c == '<' || *c == '&' ? "&#%d;" : "%c", *c);
    fputs("\n\nThe rest of this report needs JavaScript.</pre></noscript>\n", out);
    free(text);
}

static void print_heading(FILE *out, const gw_input *input)
{
    fprintf(out,
            "\"version\":\"" PACKAGE_VERSION "\",\"from\":%" PRId64 ",\"to\":%" PRId64
            ",\"ranks\":",
            gw_max(input->from, input->start) - input->start,
            gw_min(input->to, input->end) - input->start);
    gw_json_print_string(out, input->shown_ranks ? input->shown_ranks : "");
    fputs(",\"range\":", out);
    gw_json_print_string(out, input->range ? input->range : "");
}

/* For each rank that paused, the percentage of each of the heat map's bins that it did not record.
 */
static void print_pauses(FILE *out, const gw_input *input, const gw_results *results)
{
    fputs(",\n\"paused\":{", out);
    for (size_t rank = 0, printed = 0; rank < input->ranks.count; rank++) {
        if (input->pauses[rank].count == 0 || !gw_input_shows(input, rank))
            continue;
        fprintf(out, "%s\n\"%" PRId64 "\":[", printed++ ? "," : "", gw_input_number(input, rank));
        for (size_t i = 0; i < gw_result_count(results, GW_R_BINS); i++) {
            const gw_bin_result *bin = gw_result_row(results, GW_R_BINS, i);
            int64_t paused = gw_stretches_overlap(&input->pauses[rank], bin->start,
                                                  bin->start + bin->duration_ns);
            fprintf(out, "%s%" PRId64, i ? "," : "",
                    paused ? gw_scale(100, gw_ratio(paused, bin->duration_ns)) : 0);
        }
        fputc(']', out);
    }
    fputc('}', out);
}

static gw_status print_data(FILE *out, const gw_input *input, const gw_results *results)
{
    gw_draft draft;
    gw_draft_open(&draft);
    gw_html_print_tables(draft.out, results, input->start);
    print_pauses(draft.out, input, results);
    char *tables = gw_draft_close(&draft);
    fputs("<script type=\"application/json\" id=\"data\">{", out);
    print_heading(out, input);
    fprintf(out, ",\n\"tables\":%s,\n\"detail\":", tables);
    free(tables);
    gw_status status = gw_html_print_detail(out, input, results,
                                            gw_min(DETAIL_BYTES, DATA_BYTES - (int64_t)draft.size));
    fputs("}</script>\n", out);
    return status;
}

gw_status gw_render_html(FILE *out, const gw_report *report)
{
    gw_input input;
    gw_status status = gw_input_load(&input, report->run, &report->selection);
    if (status == GW_OK) {
        for (const char *const *line = gw_html_page; *line; line++)
            fputs(*line, out);
        fputs("</head>\n<body>\n", out);
        print_plain_verdict(out, report->results);
        status = print_data(out, &input, report->results);
        fputs("</body>\n</html>\n", out);
    }
    gw_input_free(&input);
    return status;
}
