/* Built with ThreadSanitizer: waves of threads record while one drains and reads their open calls.
 * Every row must arrive whole, once and in order, or be counted as dropped. */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "wrapper/core/buffers.h"
#include "wrapper/core/sampler.h"

enum {
    WAVES = 25,
    THREADS = 4,
    ROWS = 1000,
};

static atomic_bool finished;
static int64_t next_row[WAVES * THREADS], rows_seen, faults;

void gw_sampler_watch(int64_t thread)
{
    (void)thread;
}

static void *produce(void *argument)
{
    for (int64_t i = 0; i < ROWS; i++) {
        gw_operation_row awaited[] = {{.ordinal = i, .bytes = i}, {.ordinal = i, .bytes = i}};
        gw_call_enter(i, i, awaited, 2);
        gw_kernel_row *row = gw_record_begin(GW_KERNELS);
        if (row) {
            row->name = (intptr_t)argument;
            row->start = row->dynamic_shared = i;
            gw_record_commit();
        }
        if (i % 2)
            gw_call_leave();
    }
    return NULL;
}

static void check(gw_kind kind, const void *row)
{
    const gw_open_call_row *call = row;
    const gw_kernel_row *kernel = row;
    if (kind == GW_OPEN_CALLS) {
        faults +=
            call->name != call->start || call->name != call->ordinal || call->name != call->bytes;
        return;
    }
    faults += kernel->start < next_row[kernel->name] || kernel->start != kernel->dynamic_shared ||
              kernel->stream != GW_NULL;
    next_row[kernel->name] = kernel->start + 1;
    rows_seen++;
}

static void *consume(void *unused)
{
    for (bool is_last = false; !is_last;) {
        is_last = finished;
        gw_buffers_drain(check);
        gw_buffers_open_calls(ROWS, check);
    }
    return unused;
}

int main(void)
{
    pthread_t reader, threads[THREADS];
    pthread_create(&reader, NULL, consume, NULL);
    for (intptr_t wave = 0; wave < WAVES; wave++) {
        for (intptr_t i = 0; i < THREADS; i++)
            pthread_create(&threads[i], NULL, produce, (void *)(wave * THREADS + i));
        for (size_t i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    finished = true;
    pthread_join(reader, NULL);
    printf("%" PRId64 " rows, %" PRId64 " faults\n", rows_seen + gw_buffers_dropped(), faults);
    return 0;
}
