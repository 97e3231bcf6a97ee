/* Files and folders that must not outlive the command: they are removed when it exits, and when
 * a user, a scheduler or a closed pipe ends it with a signal. What SIGKILL leaves is removed by the
 * next command on that host that needs a name in that folder. Not for wrapper/. */
#ifndef GW_BASE_TEMPORARY_H
#define GW_BASE_TEMPORARY_H

/* Reserves a hidden, unused name in the folder of `neighbour`. The caller creates a file there, or
 * a folder of files. The name is valid until it is released. */
const char *gw_temporary_beside(const char *neighbour);

/* Removes whatever still has that name, and forgets it. Accepts NULL. */
void gw_temporary_release(const char *name);

#endif
