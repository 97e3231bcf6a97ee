/* What /proc tells about another process. Not safe in a signal handler. */
#ifndef GW_BASE_PROCESS_H
#define GW_BASE_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t pid, parent;
    int64_t started; /* clock ticks since the host booted, the same from any time namespace */
    char name[16];
} gw_process;

/* False if there is no such process to be seen. */
bool gw_process_read(int64_t pid, gw_process *process);

/* Whether the process is known to have started without the variable. */
bool gw_process_lacks_variable(int64_t pid, const char *name);

/* Copies the argument that follows `option` on its command line. False if there is none. */
bool gw_process_argument(int64_t pid, const char *option, char *value, size_t size);

/* Equal for processes that see the same pids: those of one boot and one pid namespace. 0 if that is
 * not known. */
uint64_t gw_process_space(void);

/* Whether no process has that pid. */
bool gw_process_is_gone(int64_t pid);

#endif
