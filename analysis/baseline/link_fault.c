/* What the slow links have in common. */
#include "analysis/baseline/links.h"

/* Links come before GPUs: a slow proxy thread also delays its stamps of the GPU's work. */
static int precedence(const gw_network_link *link)
{
    return link->slow * 2 + (link->receiver != GW_NONE);
}

static int compare_links(const void *left, const void *right)
{
    const gw_network_link *a = left, *b = right;
    double first = a->time * b->usual, second = b->time * a->usual;
    if (precedence(a) != precedence(b))
        return precedence(b) - precedence(a);
    if (first != second)
        return first > second ? -1 : 1;
    return a->sender != b->sender ? gw_compare(a->sender, b->sender)
                                  : gw_compare(a->receiver, b->receiver);
}

static bool is_at(const gw_rank_place *places, int32_t end, int32_t rank, bool by_host)
{
    return end != GW_NONE && (by_host ? places[end].host == places[rank].host : end == rank);
}

/* The fault of a rank or its host, if that explains every slow link and no sound one clears it. */
static gw_link_fault fault_at(const gw_links *links, const gw_rank_place *places, int32_t rank,
                              bool by_host)
{
    bool slow_out = false, slow_in = false, sound_out = false, sound_in = false;
    GW_EACH (link, &links->all) {
        bool out = is_at(places, link->relay, rank, by_host);
        bool in = is_at(places, link->receiver, rank, by_host);
        if (link->receiver == GW_NONE || !link->compared)
            continue;
        if (link->slow && out == in)
            return GW_FAULT_PATH;
        *(link->slow ? &slow_out : &sound_out) |= out;
        *(link->slow ? &slow_in : &sound_in) |= in;
    }
    if ((slow_out && sound_out) || (slow_in && sound_in))
        return GW_FAULT_PATH;
    return !slow_in ? GW_FAULT_SENDER : !slow_out ? GW_FAULT_RECEIVER : GW_FAULT_BOTH_WAYS;
}

void gw_locate_fault(gw_links *links, const gw_rank_place *places)
{
    links->rank = GW_NONE;
    gw_sort(links->all.items, links->all.count, sizeof(gw_network_link), compare_links);
    const gw_network_link *worst = links->all.items;
    GW_EACH (link, &links->all)
        links->slow += link->slow && precedence(link) == precedence(worst);
    if (links->slow == 0)
        return;
    links->fault = worst->receiver == GW_NONE ? GW_FAULT_GPUS : GW_FAULT_PATH;
    /* Where both ends explain the slow links, as with a single one, neither is known to be slow. */
    for (int by_host = 0; by_host < 2 && links->fault == GW_FAULT_PATH && links->slow > 1;
         by_host++) {
        gw_link_fault from = fault_at(links, places, worst->relay, by_host);
        gw_link_fault to = fault_at(links, places, worst->receiver, by_host);
        if ((from == GW_FAULT_PATH) == (to == GW_FAULT_PATH))
            continue;
        links->fault = from == GW_FAULT_PATH ? to : from;
        links->rank = from == GW_FAULT_PATH ? worst->receiver : worst->relay;
        links->whole_host = by_host;
    }
}
