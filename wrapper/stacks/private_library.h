/* Loads a library without a trace in the names by which the program loads its own.
 *
 * The loader keeps one library for each soname. Had we loaded the system's libz.so.1, the program
 * would get that in place of the newer one that it brings along. So what is not loaded yet is
 * copied into memory under another soname. dlmopen() would bring a second libc, whose thread keys
 * collide with the first's, and before glibc 2.34 a libpthread that takes the loader's hooks. */
#ifndef GW_WRAPPER_STACKS_PRIVATE_LIBRARY_H
#define GW_WRAPPER_STACKS_PRIVATE_LIBRARY_H

/* A handle for dlsym(), or NULL. `last_folder` is searched after the loader's own. A dlopen() of
 * `withheld` by the library fails. Either may be NULL. Not for two threads at once. */
void *gw_private_library_open(const char *soname, const char *last_folder, const char *withheld);

#endif
