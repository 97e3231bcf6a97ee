/* The definitions that the functions which we interpose would have reached. */
#ifndef GW_WRAPPER_CORE_NEXT_H
#define GW_WRAPPER_CORE_NEXT_H

#include <dlfcn.h>
#include <stdatomic.h>

/* Defines next_NAME(), which returns that function. It is looked up when the library is loaded,
 * since dlsym() is not safe in a signal handler, or before that if another library needs it. */
#define GW_DEFINE_NEXT(name)                                        \
    static __typeof__(name) *next_##name(void)                      \
    {                                                               \
        static void *_Atomic found;                                 \
        if (!found)                                                 \
            found = dlsym(RTLD_NEXT, #name);                        \
        return (__typeof__(name) *)(void *)found;                   \
    }                                                               \
    __attribute__((constructor)) static void find_next_##name(void) \
    {                                                               \
        next_##name();                                              \
    }

#endif
