#include "format/enums.h"

#include "base/number.h"

#define FIRST(name, ...) name
#define NAME(constant, ...) FIRST(__VA_ARGS__, 0),
#define DEFINE(name, LIST)                                  \
    static const char *const name##_names[] = {LIST(NAME)}; \
    const gw_enum gw_##name##_enum = {name##_names, GW_COUNT_OF(name##_names)};
GW_ENUMS(DEFINE)

const char *gw_enum_name(const gw_enum *enumeration, int64_t value)
{
    return value >= 0 && (uint64_t)value < enumeration->count ? enumeration->names[value] : NULL;
}
