/* Redirects the calls that loaded objects make to functions of shared libraries. Unlike an exported
 * wrapper, this leaves no trace in a process that does not need it. */
#ifndef GW_WRAPPER_CUDA_IMPORTS_H
#define GW_WRAPPER_CUDA_IMPORTS_H

#include <stddef.h>

typedef struct {
    const char *name;
    void *hook;
    void *_Atomic *target; /* for the hook to call; calls to another copy of it are left alone */
} gw_import;

/* Covers the objects that were loaded since the last call. From one thread at a time. */
void gw_imports_redirect(const gw_import *imports, size_t count);

#endif
