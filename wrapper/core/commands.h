/* Running gpuwrap's own commands from a process that is ending. */
#ifndef GW_WRAPPER_CORE_COMMANDS_H
#define GW_WRAPPER_CORE_COMMANDS_H

#include <limits.h>
#include <stdbool.h>

typedef char gw_command_path[2 * PATH_MAX];

/* Looks beside the library, and where it was installed. */
bool gw_command_find(const char *name, gw_command_path path);

/* Waits for the command, which is neither recorded nor a rank of the job. It shares stderr with the
 * program, and stdout only if asked. `otherwise` is the advice for when it cannot be run. Safe in a
 * signal handler. */
void gw_command_run(char *const *arguments, bool shares_stdout, const char *otherwise);

/* The same for a command that the user did not ask for. All of those together get 3 seconds, and
 * each 512 MB. False if it was stopped for needing more, or found itself that it would. */
bool gw_command_try(char *const *arguments, bool shares_stdout, const char *otherwise);

#endif
