/* The program to be recorded: finding it, and seeing what would keep it from being recorded. */
#ifndef GW_LAUNCHER_PROGRAM_H
#define GW_LAUNCHER_PROGRAM_H

/* The file that execvp() would run. Free it. NULL, with errno as execvp() would leave it, if there
 * is none. */
char *gw_program_find(const char *name);

/* Why little or nothing of it will be recorded, and what to do; or NULL. Free it. */
char *gw_program_obstacle(const char *path, char *const *arguments);

#endif
