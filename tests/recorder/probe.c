#include "tests/recorder/probe.h"

#define PROBE_VALUE(name) gw_##name,
GW_EXPORT const probe_table gw_probe = {PROBED(PROBE_VALUE)};
