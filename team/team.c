#include "team/team.h"

#include <limits.h>
#include <unistd.h>

#include "team/transport.h"

static struct {
    int member, size;
    bool joined;
} team = {.size = 1};

gw_status gw_team_join(void)
{
    int member, size;
    if (gw_transport_open(&member, &size) != GW_OK)
        return GW_FAILED;
    team = (__typeof__(team)){member, size, true};
    return GW_OK;
}

void gw_team_leave(void)
{
    if (team.joined) {
        gw_team_agree(GW_OK); /* MPI_Finalize would spin while it waits for the others */
        gw_transport_close();
    }
    team.joined = false;
    team.size = 1;
}

int gw_team_size(void)
{
    return team.size;
}

int gw_team_member(void)
{
    return team.member;
}

gw_parcel gw_team_swap(int to, const gw_parcel *sent, int from)
{
    gw_parcel parcel = {.arrived = true};
    gw_transport_swap(to, sent ? &sent->size : NULL, sent ? sizeof sent->size : 0, from,
                      &parcel.size, from == GW_NOBODY ? 0 : sizeof parcel.size);
    parcel.bytes = from == GW_NOBODY ? NULL : gw_reallocate(NULL, parcel.size, 1);
    gw_transport_swap(to, sent ? sent->bytes : NULL, sent ? sent->size : 0, from, parcel.bytes,
                      parcel.size);
    return parcel;
}

static void send_copy(int to, const gw_parcel *parcel)
{
    gw_team_swap(to, parcel, GW_NOBODY);
}

void gw_team_send(int to, gw_parcel *parcel)
{
    send_copy(to, parcel);
    free(parcel->bytes);
    *parcel = (gw_parcel){0};
}

gw_parcel gw_team_receive(int from)
{
    return gw_team_swap(GW_NOBODY, NULL, from);
}

void gw_team_hand(int from, int to, gw_team_carrier *carry, void *context)
{
    if (from == to || (team.member != from && team.member != to))
        return;
    gw_parcel parcel = team.member == to ? gw_team_receive(from) : (gw_parcel){0};
    carry(context, &parcel, from);
    if (team.member == from)
        send_copy(to, &parcel);
    free(parcel.bytes);
}

void gw_team_reduce(gw_team_carrier *carry, void *context)
{
    for (int step = 1; step < team.size && team.member % step == 0; step *= 2) {
        int lower = team.member - team.member % (2 * step);
        if (lower + step < team.size)
            gw_team_hand(lower + step, lower, carry, context);
    }
}

/* Hands the leader's parcel down a binary tree. */
static void spread(gw_parcel *parcel)
{
    if (!gw_team_leads())
        *parcel = gw_team_receive((team.member - 1) / 2);
    for (int child = 2 * team.member + 1; child <= 2 * team.member + 2; child++)
        if (child < team.size)
            send_copy(child, parcel);
}

void gw_team_announce(gw_team_carrier *carry, void *context)
{
    if (team.size == 1)
        return;
    gw_parcel parcel = {0};
    if (gw_team_leads())
        carry(context, &parcel, GW_LEADER);
    spread(&parcel);
    if (!gw_team_leads())
        carry(context, &parcel, GW_LEADER);
    free(parcel.bytes);
}

/* All members' parcels in one, each after its size. */
static gw_parcel collect(gw_parcel *own)
{
    gw_parcel all = {0};
    for (int member = 0; member < team.size; member++) {
        gw_parcel next = member == GW_LEADER ? *own : gw_team_receive(member);
        gw_carry(&all, &next.size);
        gw_carry_bytes(&all, next.bytes, next.size);
        free(next.bytes);
    }
    return all;
}

void gw_team_pool(gw_team_carrier *carry, void *context)
{
    if (team.size == 1)
        return;
    gw_parcel own = {0}, all = {0};
    carry(context, &own, team.member);
    if (gw_team_leads())
        all = collect(&own);
    else
        gw_team_send(GW_LEADER, &own);
    spread(&all);
    all.arrived = true;
    for (int member = 0; member < team.size; member++) {
        size_t size = 0;
        gw_carry(&all, &size);
        if (member == team.member)
            all.unpacked += size;
        else
            carry(context, &all, member);
    }
    free(all.bytes);
}

typedef struct {
    gw_status status;
    int member;
    char *message;
} outcome;

static void carry_outcome(void *context, gw_parcel *parcel, int member)
{
    outcome *first = context, told = *first;
    gw_carry(parcel, &told.status);
    gw_carry_text(parcel, &told.message);
    if (!parcel->arrived)
        return;
    if (told.status != GW_OK && (first->status == GW_OK || member < first->member)) {
        free(first->message);
        *first = (outcome){told.status, member, told.message};
    } else {
        free(told.message);
    }
}

static char *describe_failure(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    return gw_team_leads()
               ? gw_copy_text(gw_error_message())
               : gw_format("process %d on %s: %s", team.member, host, gw_error_message());
}

gw_status gw_team_agree(gw_status status)
{
    if (team.size == 1)
        return status;
    outcome first = {status, team.member, status == GW_OK ? NULL : describe_failure()};
    gw_team_pool(carry_outcome, &first);
    if (first.status != GW_OK)
        gw_error_set("%s", first.message);
    free(first.message);
    return first.status;
}
