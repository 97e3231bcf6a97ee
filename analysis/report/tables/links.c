/* The network links, and the verdict's keys for slow ones. */
#include "analysis/report/tables/sentences.h"

static int64_t number_of(const gw_analysis *a, int32_t rank)
{
    return gw_input_number(&a->input, (size_t)rank);
}

gw_status gw_tabulate_links(const gw_analysis *a)
{
    GW_EACH (link, &a->links->all) {
        if (link->receiver == GW_NONE)
            continue;
        int64_t all = link->busy + link->for_sender + link->for_receiver;
        *(gw_link_result *)gw_result_add(a->results, GW_R_LINKS) = (gw_link_result){
            .sender = number_of(a, link->sender),
            .receiver = number_of(a, link->receiver),
            .sender_host = gw_cell_text(a, a->input.ranks.items[link->sender].host),
            .receiver_host = gw_cell_text(a, a->input.ranks.items[link->receiver].host),
            .sender_gpu = gw_input_gpu_number(&a->input, (size_t)link->sender),
            .receiver_gpu = gw_input_gpu_number(&a->input, (size_t)link->receiver),
            .via = link->relay == link->sender ? GW_NULL : number_of(a, link->relay),
            .samples = link->samples,
            .bytes = link->bytes,
            .bandwidth = link->time > 0 ? (double)link->bytes / link->time : NAN,
            .slowdown = link->compared && link->usual > 0 ? link->time / link->usual : NAN,
            .moving = gw_ratio(link->busy, all),
            .for_sender = gw_ratio(link->for_sender, all),
            .for_receiver = gw_ratio(link->for_receiver, all),
            .slow = link->slow,
        };
    }
    return GW_OK;
}

gw_numbers gw_slow_link_ends(const gw_analysis *a, bool senders)
{
    gw_numbers ranks = {0};
    gw_map seen = {0};
    GW_EACH_IN (link, a->links->all, 0, a->links->slow) {
        int32_t rank = senders ? link->sender : link->receiver;
        if (rank != GW_NONE && gw_set_add(&seen, (uint64_t)rank))
            gw_push(&ranks, rank);
    }
    gw_map_free(&seen);
    return ranks;
}

static char *cell_ends(const gw_analysis *a, bool senders)
{
    gw_numbers ranks = gw_slow_link_ends(a, senders);
    char *cell = gw_cell_ranks(a, &ranks);
    free(ranks.items);
    return cell;
}

void gw_describe_slow_links(const gw_analysis *a, gw_verdict_result *verdict)
{
#define NAME(constant, name) name,
    static const char *const faults[] = {GW_LINK_FAULTS(NAME)};
    verdict->cause = gw_result_text(faults[a->links->fault]);
    verdict->senders = cell_ends(a, true);
    verdict->receivers = cell_ends(a, false);
}
