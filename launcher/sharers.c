#include "launcher/sharers.h"

#include <string.h>

#include "base/units.h"
#include "launcher/rendezvous.h"
#include "launcher/system.h"

#define PATIENCE (2 * GW_SECOND)

/* Slurm writes a count as "2", "h100:2" or "gres:gpu:2". */
static int64_t slurms_count(const char *variable)
{
    const char *text = gw_variable(variable), *colon = text ? strrchr(text, ':') : NULL;
    text = colon ? colon + 1 : text;
    return text ? gw_known_or(gw_scan_count(&text), 0) : 0;
}

static bool is_own_by_slurm(int64_t devices, const gw_job *job)
{
    return strcmp(job->launcher, "srun") == 0 &&
           (slurms_count("SLURM_GPUS_PER_TASK") == devices ||
            slurms_count("SLURM_GPUS_ON_NODE") >= devices * job->local_size);
}

/* Whether the list is what sharing out the whole host would give this rank. */
static bool is_share_of_host(const gw_inventory *inventory, const gw_job *job)
{
    int64_t devices = (int64_t)inventory->devices.count;
    const gw_gpu *first = inventory->devices.items[0].gpu;
    return first && devices * job->local_size == inventory->host.installed &&
           first->index == devices * job->local_rank;
}

gw_job gw_sharers_of(const gw_inventory *inventory, const gw_job *job)
{
    gw_job sharers = *job;
    int64_t devices = (int64_t)inventory->devices.count;
    if (job->local_rank == GW_NULL || job->local_size <= 1)
        return sharers;
    bool is_own = is_own_by_slurm(devices, job);
    bool must_ask = !is_own && devices > 1 && devices < inventory->host.installed;
    int64_t own = (int64_t)(gw_inventory_fingerprint(inventory) >> 1);
    gw_rendezvous rendezvous = gw_rendezvous_open(job, "inherited", 0);
    gw_rendezvous_exchange(&rendezvous, own, must_ask ? PATIENCE : 0);

    /* Of a rank that is not wrapped, is late or has a /tmp of its own, nothing is heard. */
    bool lists_differ = false, lists_agree = false;
    for (size_t i = 0; i < rendezvous.count; i++) {
        lists_differ |= rendezvous.entries[i] != GW_NULL && rendezvous.entries[i] != own;
        lists_agree |= i != rendezvous.own && rendezvous.entries[i] == own;
    }
    bool unheard_share = !lists_differ && (lists_agree || !is_share_of_host(inventory, job));
    if (is_own || must_ask) {
        sharers.local_rank = 0;
        sharers.local_size = 1;
    }
    for (size_t i = 0; must_ask && i < rendezvous.count; i++) {
        bool shares =
            rendezvous.entries[i] == GW_NULL ? unheard_share : rendezvous.entries[i] == own;
        sharers.local_rank += shares && i < rendezvous.own;
        sharers.local_size += shares && i != rendezvous.own;
    }
    gw_rendezvous_free(&rendezvous);
    return sharers;
}
