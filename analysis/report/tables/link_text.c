/* Slow links in plain words. */
#include "analysis/report/tables/sentences.h"

static int64_t host_of(const gw_analysis *a, int32_t rank)
{
    return a->input.ranks.items[rank].host;
}

static bool spans_hosts(const gw_analysis *a)
{
    GW_EACH (rank, &a->input.ranks)
        if (rank->host != a->input.ranks.items->host)
            return true;
    return false;
}

/* As in "node03 (rank 2)", or "rank 2" where there is one host. */
static void say_end(FILE *out, const gw_analysis *a, int32_t rank, bool host_alone)
{
    const char *host = spans_hosts(a) ? gw_input_text(&a->input, host_of(a, rank)) : NULL;
    if (host)
        gw_say(out, "", gw_short_name(host, 40), "");
    if (!host || !host_alone)
        gw_say(out, host ? " (" : "", gw_name_rank(a, (size_t)rank, false), host ? ")" : "");
}

static void say_link(FILE *out, const gw_analysis *a, const gw_network_link *link)
{
    say_end(out, a, link->sender, false);
    if (link->relay != link->sender)
        fprintf(out, ", through the card of rank %" PRId64 ",",
                gw_input_number(&a->input, (size_t)link->relay));
    fputs(" to ", out);
    say_end(out, a, link->receiver, false);
}

static void say_senders(FILE *out, const gw_analysis *a)
{
    gw_numbers ranks = gw_slow_link_ends(a, true);
    if (ranks.count == 1)
        say_end(out, a, (int32_t)*ranks.items, false);
    else
        gw_say(out, "", gw_name_ranks(a, &ranks, false), "");
    free(ranks.items);
}

void gw_say_link_headline(FILE *out, const gw_analysis *a)
{
    const gw_links *links = a->links;
    static const char *const ends[] = {[GW_FAULT_SENDER] = "Slow sending from ",
                                       [GW_FAULT_RECEIVER] = "Slow receiving at ",
                                       [GW_FAULT_BOTH_WAYS] = "Slow traffic to and from "};
    if (links->fault == GW_FAULT_GPUS) {
        fputs("Slow passing of data through ", out);
        say_senders(out, a);
    } else if (links->fault != GW_FAULT_PATH) {
        fputs(ends[links->fault], out);
        say_end(out, a, links->rank, links->whole_host);
    } else if (links->slow == 1) {
        fputs("The link from ", out);
        say_link(out, a, links->all.items);
    } else {
        fprintf(out, "%zu slow links hold the job back: with those mended", links->slow);
        return;
    }
    fputs(" holds the job back: with that mended", out);
}

static void say_fraction(FILE *out, double slowdown)
{
    static const char *const words[] = {"half",      "a third",   "a quarter", "a fifth", "a sixth",
                                        "a seventh", "an eighth", "a ninth",   "a tenth"};
    double nearest = round(slowdown);
    if (nearest >= 2 && nearest <= 10 && fabs(slowdown / nearest - 1) < 0.1)
        fputs(words[(int)nearest - 2], out);
    else
        fputs(gw_show_percentage(1 / slowdown).text, out);
}

static void say_when(FILE *out, const gw_analysis *a, gw_stretch during)
{
    if (during.start != INT64_MIN)
        fprintf(out, ", from %s into the run",
                gw_show_duration(during.start - a->input.start).text);
    if (during.end != INT64_MAX)
        fprintf(out, during.start == INT64_MIN ? ", until %s into the run" : " until %s",
                gw_show_duration(during.end - a->input.start).text);
}

static void say_company(FILE *out, const gw_analysis *a)
{
    const gw_links *links = a->links;
    static const char *const which[] = {[GW_FAULT_SENDER] = "from",
                                        [GW_FAULT_RECEIVER] = "to",
                                        [GW_FAULT_BOTH_WAYS] = "to or from"};
    if (links->fault == GW_FAULT_PATH && links->slow > 1) {
        fprintf(out, " --section links lists all %zu slow ones.", links->slow);
    } else if (links->fault != GW_FAULT_PATH) {
        fprintf(out, " The %zu slow links all lead %s ", links->slow, which[links->fault]);
        say_end(out, a, links->rank, links->whole_host);
        fputc('.', out);
    }
}

void gw_say_slow_links(FILE *out, const gw_analysis *a)
{
    const gw_network_link *worst = a->links->all.items;
    if (a->links->fault == GW_FAULT_GPUS) {
        fputs("Data from the network waits for the GPUs of ", out);
        say_end(out, a, worst->sender, false);
        fprintf(out, " for %s in an operation, and for %s elsewhere",
                gw_show_duration(llround(worst->time / (double)worst->samples)).text,
                gw_show_duration(llround(worst->usual / (double)worst->samples)).text);
        say_when(out, a, worst->slow_during);
        fputs(". The links are sound.", out);
        return;
    }
    fputs("The link from ", out);
    say_link(out, a, worst);
    fputs(" runs at ", out);
    say_fraction(out, worst->time / fmax(1, worst->usual));
    fprintf(out, " of the other links' speed (%.3g GB/s against %.3g, in %" PRId64 " samples)",
            (double)worst->bytes / worst->time, (double)worst->bytes / fmax(1, worst->usual),
            worst->samples);
    say_when(out, a, worst->slow_during);
    fputc('.', out);
    say_company(out, a);
}

const char *gw_slow_links_advice(const gw_analysis *a)
{
    switch (a->links->fault) {
    case GW_FAULT_GPUS:
        return "Check the PCIe links and NVLinks of those GPUs, whether they use GPUDirect RDMA "
               "(NCCL_DEBUG=INFO), and what else runs on them.";
    case GW_FAULT_BOTH_WAYS:
        return "Check that network card, its cable and its PCIe link, and that NCCL's proxy thread "
               "has a core there; or run without that host.";
    case GW_FAULT_PATH:
        return spans_hosts(a) ? "Check the ports at both ends (rate and errors) and the switches "
                                "between them, or run without one of the two hosts."
                              : "Compare the transports that NCCL_DEBUG=INFO shows for that link "
                                "and for the others.";
    default:
        return "Check that network card (rate and errors), its cable and its PCIe link, or run "
               "without that host.";
    }
}
