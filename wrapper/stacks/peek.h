/* Reading memory that another thread may free or unmap: the kernel copies it, so a bad address is
 * only an error. For any thread, and safe in a signal handler, but for errno. */
#ifndef GW_WRAPPER_STACKS_PEEK_H
#define GW_WRAPPER_STACKS_PEEK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

enum {
    GW_PEEK_BLOCK = 2048
};

/* Reading works while the thread that called this last lives. False, with errno, if the kernel
 * refuses. */
bool gw_peek_start(void);

/* Copies the pieces one after another, and returns the bytes up to the first bad address. */
size_t gw_peek_pieces(const struct iovec *pieces, size_t count, void *into, size_t size);

static inline bool gw_peek(uintptr_t address, void *into, size_t size)
{
    return gw_peek_pieces(&(struct iovec){(void *)address, size}, 1, into, size) == size;
}

/* 0 at a bad address. */
static inline uintptr_t gw_peek_word(uintptr_t address)
{
    uintptr_t word;
    return gw_peek(address, &word, sizeof word) ? word : 0;
}

/* Saves system calls where words lie close together. Set `address` to 0 for a fresh look. */
typedef struct {
    uintptr_t address;
    uintptr_t words[GW_PEEK_BLOCK / sizeof(uintptr_t)];
} gw_peek_cache;

/* False at a bad or unaligned address. */
bool gw_peek_cached(gw_peek_cache *cache, uintptr_t address, uintptr_t *word);

#endif
