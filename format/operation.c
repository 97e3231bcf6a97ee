#include "format/operation.h"

#include <math.h>
#include <string.h>

#include "base/map.h"

typedef enum {
    GW_BUS_NONE,
    GW_BUS_ONE,
    GW_BUS_OTHERS,
    GW_BUS_TWICE_OTHERS,
} bus_rule;

typedef struct {
    gw_order order;
    bool per_member;
    bus_rule bus;
} traits;

static const traits *traits_of(int64_t kind)
{
#define TRAITS(constant, name, order, per_member, bus) {order, per_member, bus},
    static const traits all[] = {GW_OPERATION_KINDS(TRAITS)};
    return &all[kind >= 0 && (uint64_t)kind < GW_COUNT_OF(all) ? kind : GW_OP_UNKNOWN];
}

gw_order gw_operation_order(int64_t kind, int64_t bytes)
{
    if (bytes == 0 && kind != GW_OP_BARRIER && !gw_operation_is_message(kind))
        return GW_ORDER_NONE;
    return traits_of(kind)->order;
}

int64_t gw_operation_size(int64_t kind, int64_t bytes, int64_t members)
{
    if (bytes == GW_NULL || !traits_of(kind)->per_member)
        return bytes;
    int64_t size;
    return members > 0 && !__builtin_mul_overflow(bytes, members, &size) ? size : GW_NULL;
}

double gw_operation_bus_factor(int64_t kind, int64_t members)
{
    double others = members > 0 ? (double)(members - 1) / (double)members : NAN;
    const double factors[] = {[GW_BUS_NONE] = NAN,
                              [GW_BUS_ONE] = 1,
                              [GW_BUS_OTHERS] = others,
                              [GW_BUS_TWICE_OTHERS] = 2 * others};
    return factors[traits_of(kind)->bus];
}

int64_t gw_operation_sample(int64_t identity, int64_t kind, int64_t ordinal, int64_t round)
{
    uint64_t series = gw_hash_mix((uint64_t)identity, gw_operation_is_message(kind));
    uint64_t hash =
        gw_hash_mix(gw_hash_mix(series, (uint64_t)ordinal), (uint64_t)gw_known_or(round, 0));
    return (int64_t)(hash >> (64 - GW_SAMPLE_BITS));
}

bool gw_kernel_is_nccl(const char *name)
{
    static const char *const prefixes[] = {"ncclKernel_", "ncclDevKernel_", "ncclSymkDevKernel_",
                                           "ncclSymDevKernel_", GW_COPY_ENGINE_KERNEL};
    if (strncmp(name, "_Z", 2) == 0)
        name += 2 + strspn(name + 2, "0123456789");
    else if (strncmp(name, "void ", 5) == 0)
        name += 5;
    if (*name != 'n') /* asked at every launch */
        return false;
    for (size_t i = 0; i < GW_COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}
