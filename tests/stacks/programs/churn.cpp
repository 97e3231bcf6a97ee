// A library whose churn() does, as fast as it can, all that a sampler could trip over. It aborts if
// a call is interrupted, or if the program's own SIGPROF stops coming. With -DPLUGIN it is the
// library that is loaded and unloaded. churn.py drives it.
#include <stdexcept>

#ifdef PLUGIN
extern "C" void work(int depth)
{
    for (volatile int i = 0; i < 2000 * PLUGIN; i = i + 1)
        continue;
    if (depth == 0)
        throw std::runtime_error("planted");
    work(depth - 1);
}
#else
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <dlfcn.h>
#include <mpi.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace
{
std::atomic<long> profiled;

void expect(bool holds, const char *what)
{
    if (holds)
        return;
    std::perror(what);
    std::abort();
}

// None of these is restarted after a handler, whatever its flags.
void wait_briefly()
{
    static const int epoll = epoll_create1(0);
    timespec brief = {0, 20000};
    timeval as_brief = {0, 20};
    epoll_event event;
    pollfd none[200];
    for (pollfd &each : none)
        each.fd = -1;
    for (int i = 0; i < 200; i++)
        expect(poll(none, 200, 0) == 0, "poll");
    expect(ppoll(none, 1, &brief, nullptr) == 0, "ppoll");
    expect(select(0, nullptr, nullptr, nullptr, &as_brief) == 0, "select");
    expect(nanosleep(&brief, nullptr) == 0, "nanosleep");
    expect(epoll_wait(epoll, &event, 1, rand() % 16 == 0) == 0, "epoll_wait");
}

void load_and_throw()
{
    void *plugin = dlopen(rand() % 2 ? "./plugin1.so" : "./plugin2.so", RTLD_NOW);
    expect(plugin, "dlopen");
    try {
        reinterpret_cast<void (*)(int)>(dlsym(plugin, "work"))(rand() % 20);
        expect(false, "throw");
    } catch (const std::runtime_error &) {
    }
    expect(dlclose(plugin) == 0, "dlclose");
}

void call_mpi(int depth)
{
    volatile char *frame = static_cast<char *>(alloca(1 + rand() % 64));
    if (depth > 0)
        call_mpi(depth - 1);
    else
        MPI_Barrier(MPI_COMM_SELF);
    *frame = 0;
}

void fork_and_load()
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        load_and_throw();
        _exit(7);
    }
    expect(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7,
           "fork");
}

void mask_sigprof(int how)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGPROF);
    pthread_sigmask(how, &set, nullptr);
}
} // namespace

// Before Python starts any thread, so that SIGPROF comes only where it is let in.
extern "C" void begin()
{
    int level;
    mask_sigprof(SIG_BLOCK);
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
    signal(SIGPROF, [](int) { profiled++; });
    itimerval often = {{0, 5000}, {0, 5000}};
    setitimer(ITIMER_PROF, &often, nullptr);
}

extern "C" void churn()
{
    long before = profiled;
    for (clock_t began = clock(); clock() - began < CLOCKS_PER_SEC / 20;) {
        wait_briefly();
        load_and_throw();
        call_mpi(rand() % 200);
        std::thread([] {
            call_mpi(rand() % 4);
            wait_briefly();
            load_and_throw();
        }).join();
        if (rand() % 8 == 0)
            fork_and_load();
    }
    mask_sigprof(SIG_UNBLOCK);
    // The kernel looks at its timers only when a tick finds the process running.
    for (clock_t began = clock(); profiled == before;)
        expect(clock() - began < 5 * CLOCKS_PER_SEC, "SIGPROF");
    mask_sigprof(SIG_BLOCK);
}

extern "C" void end()
{
    MPI_Finalize();
}
#endif
