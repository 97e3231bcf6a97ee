/* Getting libgpuwrap.so into the program, through the variables of the loader, CUDA, NVTX and NCCL.
 */
#ifndef GW_LAUNCHER_HOOKS_H
#define GW_LAUNCHER_HOOKS_H

#include "job/settings.h"

/* A path to the library that all those variables can carry. Free it. NULL, with a message, if there
 * is none. */
char *gw_hooks_find_library(void);

/* Sets the variables. Whatever they named before is kept, chained or warned of. */
void gw_hooks_install(const gw_settings *settings, const char *library);

#endif
