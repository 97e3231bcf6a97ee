#include "wrapper/stacks/peek.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "wrapper/core/threads.h"

/* The process's own id would not do once its main thread has ended. */
static _Atomic int64_t lasting_thread;

bool gw_peek_start(void)
{
    lasting_thread = gw_thread_id();
    return gw_peek_word((uintptr_t)&lasting_thread) != 0;
}

size_t gw_peek_pieces(const struct iovec *pieces, size_t count, void *into, size_t size)
{
    long copied = syscall(SYS_process_vm_readv, (long)lasting_thread, &(struct iovec){into, size},
                          1UL, pieces, count, 0UL);
    return copied > 0 ? (size_t)copied : 0;
}

bool gw_peek_cached(gw_peek_cache *cache, uintptr_t address, uintptr_t *word)
{
    uintptr_t block = address - address % GW_PEEK_BLOCK;
    if (!block || address % sizeof *word)
        return false;
    if (block != cache->address)
        cache->address = gw_peek(block, cache->words, sizeof cache->words) ? block : 0;
    if (cache->address)
        *word = cache->words[(address - block) / sizeof *word];
    return cache->address != 0;
}
