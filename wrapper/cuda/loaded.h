/* Libraries that the program has already loaded, globally or not. Nothing here loads one. */
#ifndef GW_WRAPPER_CUDA_LOADED_H
#define GW_WRAPPER_CUDA_LOADED_H

#include <limits.h>
#include <stdbool.h>

/* Finds the first library whose file name begins with `prefix`. */
bool gw_loaded_path(const char *prefix, char path[PATH_MAX]);

/* A symbol of that library, or NULL. It leaves dlerror() alone, and waits for no constructor. */
void *gw_loaded_symbol(const char *prefix, const char *name);

/* A symbol of the library that holds `address`, or of those that it depends on; or NULL. */
void *gw_loaded_symbol_near(const void *address, const char *name);

#endif
