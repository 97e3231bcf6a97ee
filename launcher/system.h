/* Small services of the operating system that several parts of the launcher use. */
#ifndef GW_LAUNCHER_SYSTEM_H
#define GW_LAUNCHER_SYSTEM_H

#include <sched.h>

/* Sets a variable for the program, or unsets it if `value` is NULL. */
void gw_export(const char *variable, const char *value);

/* The variable's value, or NULL if it is unset or empty. */
const char *gw_variable(const char *variable);

/* Appends to a text on the heap, which may be NULL; `separator` goes before all but the first. */
void gw_append(char **text, const char *separator, const char *piece);

/* The cores that this process may run on; none if that is not known. */
cpu_set_t gw_own_cores(void);

/* dlopen() of the first CUPTI that loads, or NULL. `named` is as for gw_cupti_search(). */
void *gw_open_cupti(const char *named);

/* A folder under $TMPDIR or /tmp that only this user can write, made if need be. Its path is one
 * that the dynamic loader accepts. Free it. NULL, with a message, on failure. */
char *gw_private_folder(void);

/* The characters that the dynamic loader does not take literally in LD_PRELOAD. */
#define GW_LOADER_SPECIALS " :$"

#endif
