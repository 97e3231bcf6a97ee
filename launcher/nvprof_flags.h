/* Every flag of nvprof 12.9, and what gpuwrap does with it. */
#ifndef GW_LAUNCHER_NVPROF_FLAGS_H
#define GW_LAUNCHER_NVPROF_FLAGS_H

#include "base/options.h"

typedef enum {
    GW_FLAG_SHARED,   /* one of gpuwrap's everyday options, in job/settings.c */
    GW_FLAG_SETTING,  /* there too, for nvprof's sake */
    GW_FLAG_METRICS,  /* there too; it brings a table of its own */
    GW_FLAG_TABLE,    /* asks for a table; goes to gpuwrap-report */
    GW_FLAG_LAYOUT,   /* goes to gpuwrap-report with the tables */
    GW_FLAG_IMPORT,   /* -i */
    GW_FLAG_ACCEPTED, /* asks for what gpuwrap does anyway, or for a part of --trace */
    GW_FLAG_NEEDLESS, /* changes no result, and gpuwrap says so */
    GW_FLAG_REFUSED,
} gw_flag_treatment;

typedef struct {
    gw_option option;
    gw_flag_treatment treatment;
    const char *values; /* the only ones that are accepted, as in "on|off"; NULL for any */
    const char *advice; /* why it, or another value, is refused or needless, and what to use */
} gw_nvprof_flag;

/* Those that job/settings.c parses come last. */
extern const gw_nvprof_flag gw_nvprof_flags[];
extern const size_t gw_nvprof_flag_count;

#endif
