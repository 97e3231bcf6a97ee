/* --unified-memory-profiling: migrations of managed memory, and the page faults behind them. */
#ifndef GW_WRAPPER_METRICS_MIGRATIONS_H
#define GW_WRAPPER_METRICS_MIGRATIONS_H

#include <stdbool.h>

#include "wrapper/cuda/libcupti.h"

/* When a context has been created: CUPTI refuses earlier. Later calls do nothing. */
void gw_migrations_start(void);

/* Follows the window, once started. */
void gw_migrations_switch(bool on);

/* Both are for records of the kind UNIFIED_MEMORY_COUNTER. */
bool gw_migration_is_filled_in(const CUpti_Activity *record);
void gw_migration_write(const CUpti_Activity *record);

#endif
