/* The host has a seat for each rank or each GPU, whichever are more, spread evenly over the GPUs.
 * A rank cannot know how the others are bound, so it takes the nearest seat that is still free. */
#include "launcher/nearest.h"

#include "gpu/topology.h"
#include "launcher/rendezvous.h"
#include "launcher/system.h"

/* Less is nearer. */
static int64_t distance_to(const gw_gpu *gpu, const cpu_set_t *cores)
{
    if (!gpu)
        return INT32_MAX;
    cpu_set_t shared;
    CPU_AND(&shared, &gpu->cores, cores);
    if (CPU_COUNT(&shared) > 0)
        return -CPU_COUNT(&shared);
    return gw_known_or(gw_topology_distance(gpu->numa_node, cores), INT32_MAX);
}

static bool is_taken(const gw_rendezvous *rendezvous, size_t seat)
{
    for (size_t i = 0; i < rendezvous->count; i++)
        if (rendezvous->entries[i] == (int64_t)seat)
            return true;
    return false;
}

size_t gw_nearest_device(const gw_inventory *inventory, const gw_job *job)
{
    size_t devices = inventory->devices.count;
    if (devices <= 1)
        return 0;
    cpu_set_t cores = gw_own_cores();
    int64_t *distances = gw_allocate(devices, sizeof *distances);
    for (size_t i = 0; i < devices; i++)
        distances[i] = distance_to(inventory->devices.items[i].gpu, &cores);

    size_t ranks = job->local_size > 0 ? (size_t)job->local_size : devices;
    size_t rank = (size_t)gw_known_or(job->local_rank, 0) % ranks;
    size_t seats = ranks > devices ? ranks : devices;
    /* Among equally near seats it prefers its own, and then that of the rank opposite. On two
     * sockets, ranks bound in blocks or by turns thus get the same GPUs in whatever order they
     * come. */
    size_t own = rank * seats / ranks, opposite = (ranks - 1 - rank) * seats / ranks;

    gw_rendezvous rendezvous =
        gw_rendezvous_open(job, "nearest", gw_inventory_fingerprint(inventory));
    size_t best = own;
    int64_t least = INT64_MAX;
    for (size_t turn = 0; turn <= seats; turn++) {
        size_t seat = turn == 0 ? own : (opposite + turn - 1) % seats;
        if (distances[seat * devices / seats] < least && !is_taken(&rendezvous, seat)) {
            least = distances[seat * devices / seats];
            best = seat;
        }
    }
    gw_rendezvous_close(&rendezvous, (int64_t)best);
    free(distances);
    return best * devices / seats;
}
