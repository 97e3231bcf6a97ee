#include "wrapper/core/commands.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "base/path.h"
#include "base/units.h"
#include "wrapper/core/recorder.h"

/* The limits of gw_command_try(), less a margin for noticing and for the command to clean up. */
#define TIME_UNASKED (2700 * GW_MILLISECOND)
#define TIME_TO_END (200 * GW_MILLISECOND)
#define MEMORY_UNASKED (INT64_C(400) << 20)
#define LOOK_INTERVAL GW_MILLISECOND

enum {
    MAX_VARIABLES = 4096,
    MAX_CLOSED_ONE_BY_ONE = 4096,
};

static char *environment[MAX_VARIABLES];

static bool is_in(const char *folder, const char *name, gw_command_path path)
{
    snprintf(path, sizeof(gw_command_path), "%s/%s", folder, name);
    return access(path, X_OK) == 0;
}

bool gw_command_find(const char *name, gw_command_path path)
{
    Dl_info library;
    char folder[PATH_MAX];
    if (dladdr(environment, &library) && realpath(library.dli_fname, folder)) {
        *strrchr(folder, '/') = '\0';
        if (is_in(folder, name, path))
            return true;
        char moved[PATH_MAX];
        gw_path_follow_move(GW_WRAPPERDIR, GW_BINDIR, folder, moved, sizeof moved);
        if (is_in(moved, name, path))
            return true;
    }
    return is_in(GW_BINDIR, name, path);
}

static void choose_environment(void)
{
    static const char *const left_out[] = {"LD_PRELOAD=", "PMI_", "PMIX_", "OMPI_"};
    size_t count = 0;
    for (char **variable = environ; variable && *variable && count + 1 < MAX_VARIABLES;
         variable++) {
        bool is_kept = true;
        for (size_t i = 0; i < GW_COUNT_OF(left_out); i++)
            is_kept &= strncmp(*variable, left_out[i], strlen(left_out[i])) != 0;
        if (is_kept)
            environment[count++] = *variable;
    }
    environment[count] = NULL;
}

/* Runs in the parent's memory, so it makes system calls only. */
static _Noreturn void become(char *const *arguments, bool shares_stdout, const char *otherwise)
{
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    if (!shares_stdout)
        dup2(nothing, STDOUT_FILENO);
#ifdef SYS_close_range
    if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0) != 0)
#endif
        for (int file = STDERR_FILENO + 1; file < MAX_CLOSED_ONE_BY_ONE; file++)
            close(file);
    /* All zero is the default action, by which gw_command_try() stops the command. */
    syscall(SYS_rt_sigaction, SIGTERM, (long[8]){0}, NULL, _NSIG / 8);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    syscall(SYS_execve, arguments[0], arguments, environment);
    gw_log("cannot run %s; %s", arguments[0], otherwise);
    for (;;)
        syscall(SYS_exit, 127);
}

/* Not fork(), which would copy a large process's page tables and run its handlers, nor
 * posix_spawn(), whose file actions allocate. */
static __attribute__((noinline)) pid_t spawn(char *const *arguments, bool shares_stdout,
                                             const char *otherwise)
{
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0)
        become(arguments, shares_stdout, otherwise); /* NOLINT(clang-analyzer-unix.Vfork) */
    return child;
}

static pid_t start(char *const *arguments, bool shares_stdout, const char *otherwise)
{
    choose_environment();
    /* The program is over, and must not hear of a child that it did not start. */
    signal(SIGCHLD, SIG_DFL);
    pid_t child = spawn(arguments, shares_stdout, otherwise);
    if (child < 0)
        gw_log("cannot start %s; %s", arguments[0], otherwise);
    return child;
}

void gw_command_run(char *const *arguments, bool shares_stdout, const char *otherwise)
{
    pid_t child = start(arguments, shares_stdout, otherwise);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}

/* Not from statm, which counts the kernel's pages: under an emulator those are not the program's.
 */
static int64_t resident_bytes(pid_t process)
{
    static char text[16384]; /* a signal handler may have little stack */
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/status", (int)process);
    const char *line = strstr(gw_file_text(path, text, sizeof text), "\nVmRSS:");
    return line ? strtoll(line + strlen("\nVmRSS:"), NULL, 10) * 1024 : 0;
}

/* False if the child still runs at the deadline, or has come to hold more memory than that. */
static bool wait_within(pid_t child, int64_t deadline, int64_t memory, int *status)
{
    while (waitpid(child, status, WNOHANG) == 0) {
        if (gw_now() >= deadline || resident_bytes(child) > memory)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = LOOK_INTERVAL}, NULL);
    }
    return true;
}

bool gw_command_try(char *const *arguments, bool shares_stdout, const char *otherwise)
{
    static int64_t deadline;
    if (!deadline)
        deadline = gw_now() + TIME_UNASKED;
    if (gw_now() >= deadline)
        return false;
    int status = 0;
    pid_t child = start(arguments, shares_stdout, otherwise);
    if (child < 0 || wait_within(child, deadline, MEMORY_UNASKED, &status))
        return !WIFEXITED(status) || WEXITSTATUS(status) != GW_TOO_LARGE_STATUS;
    kill(child, SIGTERM);
    /* One that a stalled disk holds is not waited for. */
    if (!wait_within(child, gw_now() + TIME_TO_END, INT64_MAX, &status))
        kill(child, SIGKILL);
    return false;
}
