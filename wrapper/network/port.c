#include "wrapper/network/port.h"

#define HALF_OF_32_BITS (INT64_C(1) << 31)

gw_port_reading gw_port_read(gw_port *port, int64_t now)
{
    gw_port_reading reading = {now, GW_NULL, GW_NULL, GW_NULL, GW_NULL, GW_NULL, {0}};
    for (size_t i = 0; i < GW_MOST_ERROR_COUNTERS; i++)
        reading.errors[i] = GW_NULL;
    port->read(port, &reading);
    return reading;
}

int64_t gw_port_add_counts(int64_t a, int64_t b)
{
    int64_t sum;
    if (a == GW_NULL || b == GW_NULL)
        return gw_known_or(a, b);
    return __builtin_add_overflow(a, b, &sum) ? GW_NULL : sum;
}

/* A counter falls when it wraps, as those of 32 bits do, or when it is reset. What it had counted
 * before a reset is lost. */
static int64_t growth(int64_t before, int64_t after)
{
    if (before == GW_NULL || after == GW_NULL)
        return GW_NULL;
    if (after >= before)
        return after - before;
    bool wrapped = before >= HALF_OF_32_BITS && before <= UINT32_MAX && after < HALF_OF_32_BITS;
    return wrapped ? after + 2 * HALF_OF_32_BITS - before : after;
}

static int64_t in_bytes(const gw_port *port, int64_t count)
{
    int64_t bytes;
    return count == GW_NULL || __builtin_mul_overflow(count, port->unit, &bytes) ? GW_NULL : bytes;
}

const char *gw_port_compare(const gw_port *port, const gw_port_reading *before,
                            const gw_port_reading *after, gw_port_row *row)
{
    row->time = after->time;
    row->kind = port->kind;
    row->elapsed = after->time - before->time;
    row->rate = after->rate;
    row->sent = in_bytes(port, growth(before->sent, after->sent));
    row->received = in_bytes(port, growth(before->received, after->received));
    row->flaps = growth(before->downs, after->downs);
    if (before->links != GW_NULL && after->links != GW_NULL)
        row->flaps = gw_max(gw_known_or(row->flaps, 0), before->links - after->links);

    const char *worst = NULL;
    int64_t most = 0;
    row->errors = GW_NULL;
    for (size_t i = 0; i < GW_MOST_ERROR_COUNTERS; i++) {
        int64_t count = growth(before->errors[i], after->errors[i]);
        row->errors = gw_port_add_counts(row->errors, count);
        worst = count > most ? port->error_names[i] : worst;
        most = gw_max(most, count);
    }
    return worst;
}
