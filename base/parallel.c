#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

enum {
    MAX_THREADS = 64,
    MAX_CPUS = 8192,
};

typedef struct {
    gw_status (*work)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
    pthread_mutex_t lock; /* for the rest */
    size_t failed_index;
    gw_status status;
    char *message;
} loop;

static _Thread_local bool sharing_a_loop;

size_t gw_parallel_cores(void)
{
    cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;
    return (size_t)gw_max(1, gw_min(CPU_COUNT_S(sizeof allowed, allowed), MAX_THREADS));
}

static void keep_failure(loop *shared, size_t index, gw_status status)
{
    atomic_store(&shared->next, shared->count);
    pthread_mutex_lock(&shared->lock);
    if (shared->status == GW_OK || index < shared->failed_index) {
        free(shared->message);
        shared->message = gw_copy_text(gw_error_message());
        shared->failed_index = index;
        shared->status = status;
    }
    pthread_mutex_unlock(&shared->lock);
}

static void take_work(loop *shared)
{
    for (size_t index; (index = atomic_fetch_add(&shared->next, 1)) < shared->count;) {
        gw_status status = shared->work(shared->context, index);
        if (status != GW_OK)
            keep_failure(shared, index, status);
    }
}

static void *share_work(void *shared)
{
    sharing_a_loop = true;
    take_work(shared);
    sharing_a_loop = false;
    return NULL;
}

static void run_on_threads(loop *shared, size_t wanted)
{
    pthread_t threads[MAX_THREADS];
    size_t started = 0;
    /* A thread that cannot be started only costs time. */
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, share_work, shared) == 0)
        started++;
    share_work(shared);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

gw_status gw_parallel_try(size_t count, gw_status (*work)(void *context, size_t index),
                          void *context)
{
    loop shared = {
        .work = work, .context = context, .count = count, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (count < 2 || sharing_a_loop)
        take_work(&shared);
    else
        run_on_threads(&shared, (size_t)gw_min((int64_t)count, (int64_t)gw_parallel_cores()));
    if (shared.status != GW_OK)
        gw_error_set("%s", shared.message);
    free(shared.message);
    return shared.status;
}

typedef struct {
    void (*work)(void *context, size_t index);
    void *context;
} sure_work;

static gw_status do_sure_work(void *context, size_t index)
{
    const sure_work *sure = context;
    sure->work(sure->context, index);
    return GW_OK;
}

void gw_parallel_for(size_t count, void (*work)(void *context, size_t index), void *context)
{
    gw_parallel_try(count, do_sure_work, &(sure_work){work, context});
}
