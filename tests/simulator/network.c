#include "tests/simulator/network.h"

enum {
    SET_UP_TIME = 60 * MS,
    CONNECTION_TIME = 8 * MS, /* of NCCL's first operation on a channel */
    END_SPREAD = 2 * US,
    MPI_LATENCY_DIVISOR = 3,
};

static int64_t parties_of(const sim_job *job, const sim_channel *channel)
{
    return channel->from != GW_NULL
               ? 2
               : (int64_t)job->communicators.items[channel->communicator].ranks.count;
}

bool sim_network_arrive(sim_job *job, const sim_instruction *operation)
{
    sim_channel *channel = &job->channels.items[operation->channel];
    if ((size_t)operation->ordinal == channel->meetings.count)
        gw_push(&channel->meetings, (sim_meeting){.sent = GW_NULL});
    sim_meeting *meeting = &channel->meetings.items[operation->ordinal];
    meeting->latest = gw_max(meeting->latest, operation->posted);
    if (operation->kind == GW_OP_SEND)
        meeting->sent = operation->posted;
    return ++meeting->arrived == parties_of(job, channel);
}

/* By how much the network's fault divides the bandwidth. */
static double slowdown(const sim_job *job, const sim_channel *channel, int64_t step)
{
    const sim_options *options = job->options;
    bool message = channel->from != GW_NULL;
    int chosen_ends =
        message ? job->programs[channel->from].chosen + job->programs[channel->to].chosen : 0;
    bool slow = false;
    switch (sim_fault_is_on(job, step) ? options->fault : FAULT_NONE) {
    case FAULT_SLOW_LINKS:
        slow = message ? chosen_ends > 0
                       : job->communicators.items[channel->communicator].has_slow_link;
        break;
    case FAULT_SLOW_PAIR:
        slow = chosen_ends == 2;
        break;
    case FAULT_FALLING_BANDWIDTH:
        slow = step >= options->steps / 2;
        break;
    default:
        break;
    }
    return slow ? options->factor : 1;
}

static int64_t transfer_time(const sim_job *job, const sim_instruction *operation, int64_t step)
{
    const sim_options *options = job->options;
    const sim_channel *channel = &job->channels.items[operation->channel];
    if (operation->kind == GW_OP_SETUP)
        return SET_UP_TIME;
    bool nccl = operation->action == DO_NCCL;
    double parties = (double)parties_of(job, channel);
    double moved = (double)gw_known_or(operation->bytes, 0) * 2 * (parties - 1) / parties;
    double time = (double)options->latency / (nccl ? 1 : MPI_LATENCY_DIVISOR) +
                  moved * slowdown(job, channel, step) * 1e9 / (double)options->bandwidth;
    double chance = sim_chance(options->seed, (int64_t)operation->channel, -3, operation->ordinal);
    time *= job->variant.free_communication ? 0 : 1 + options->jitter * (2 * chance - 1);
    return (int64_t)time + (nccl && operation->ordinal == 0 ? CONNECTION_TIME : 0);
}

int64_t sim_network_end(const sim_job *job, const sim_instruction *operation, int64_t rank,
                        int64_t step)
{
    const sim_channel *channel = &job->channels.items[operation->channel];
    const sim_meeting *meeting = &channel->meetings.items[operation->ordinal];
    bool eager = channel->from != GW_NULL && operation->bytes <= job->options->eager_limit;
    if (eager ? meeting->sent == GW_NULL : meeting->arrived < parties_of(job, channel))
        return GW_NULL;
    int64_t transfer = transfer_time(job, operation, step), spread = 0;
    if (!job->variant.free_communication)
        spread = (int64_t)(END_SPREAD * sim_chance(job->options->seed, rank,
                                                   -4 - (int64_t)operation->channel,
                                                   operation->ordinal));
    if (!eager)
        return meeting->latest + transfer + spread;
    /* Each end copies to or from a buffer, which is quicker than the flight between them. */
    int64_t copied = operation->posted + transfer / 4;
    return spread +
           (operation->kind == GW_OP_SEND ? copied : gw_max(copied, meeting->sent + transfer));
}
