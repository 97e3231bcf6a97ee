/* The orderly ways out of a program: exit, _exit, quick_exit and exec. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "wrapper/core/family.h"
#include "wrapper/core/life.h"
#include "wrapper/core/next.h"

GW_DEFINE_NEXT(_exit)
GW_DEFINE_NEXT(execve)
GW_DEFINE_NEXT(execvpe)
GW_DEFINE_NEXT(fexecve)

/* glibc's hook for the destructors of C++ thread_local objects, which exit() runs first of all. */
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library);
extern void *__dso_handle;

static int kept_stderr = -1;

/* Many programs close stderr in an exit handler, before we have had our say. */
static void keep_stderr(void *unused)
{
    (void)unused;
    if (gw_family_is_root())
        kept_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static void on_normal_exit(int status, void *unused)
{
    (void)unused;
    if (!gw_life_is_recording() && !gw_family_is_root())
        return;
    if (kept_stderr >= 0 && fcntl(STDERR_FILENO, F_GETFD) < 0)
        dup2(kept_stderr, STDERR_FILENO);
    /* exit() would do this next; the program's output must not wait for the merge. */
    fcloseall();
    gw_life_exit(status & 0xff);
}

static void on_quick_exit(void)
{
    gw_life_exit(GW_NULL);
}

/* Handlers run in reverse, so ours follows all of the program's, and its libraries' destructors. */
__attribute__((constructor)) static void watch_exits(void)
{
    gw_family_start();
    on_exit(on_normal_exit, NULL);
    at_quick_exit(on_quick_exit);
    if (gw_family_is_root())
        __cxa_thread_atexit_impl(keep_stderr, NULL, &__dso_handle);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
GW_EXPORT void _exit(int status)
{
    gw_life_exit(status & 0xff);
    next__exit()(status);
    __builtin_unreachable();
}

GW_EXPORT void _Exit(int status)
{
    _exit(status);
}

static int after_failed_exec(int result)
{
    gw_life_resume();
    return result;
}

GW_EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    gw_recorder_end(GW_ENDING_REPLACED, 0);
    return after_failed_exec(next_execve()(path, arguments, environment));
}

GW_EXPORT int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    gw_recorder_end(GW_ENDING_REPLACED, 0);
    return after_failed_exec(next_execvpe()(name, arguments, environment));
}

GW_EXPORT int fexecve(int file, char *const arguments[], char *const environment[])
{
    gw_recorder_end(GW_ENDING_REPLACED, 0);
    return after_failed_exec(next_fexecve()(file, arguments, environment));
}

/* Within libc the other forms call these directly, so each needs its own definition. */
GW_EXPORT int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

GW_EXPORT int execvp(const char *name, char *const arguments[])
{
    return execvpe(name, arguments, environ);
}

static int exec_listed(__typeof__(execve) *exec, const char *program, const char *first,
                       va_list rest, bool has_environment)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec(program, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define DEFINE_LISTED_EXEC(name, exec, has_environment)                        \
    GW_EXPORT int name(const char *program, const char *first, ...)            \
    {                                                                          \
        va_list rest;                                                          \
        va_start(rest, first);                                                 \
        int result = exec_listed(exec, program, first, rest, has_environment); \
        va_end(rest);                                                          \
        return result;                                                         \
    }

DEFINE_LISTED_EXEC(execl, execve, false)
DEFINE_LISTED_EXEC(execle, execve, true)
DEFINE_LISTED_EXEC(execlp, execvpe, false)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
