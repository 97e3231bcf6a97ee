#include "wrapper/stacks/python.h"

#include <pthread.h>

#include "base/map.h"
#include "wrapper/core/lane.h"
#include "wrapper/core/threads.h"

enum {
    /* The same in every version. */
    THREAD_NEXT = 8,
    GIL_LAST_HOLDER = 8,
    GIL_LOCKED = 16,
    GIL_SIZE = 24 + 2 * (sizeof(pthread_cond_t) + sizeof(pthread_mutex_t)),
    FIRST_OWNER_WITHOUT_CODE = 3, /* such frames mark an entry from C */
    REFERENCE_TAGS = 3,

    MOST_THREADS = 1024,
    PTHREAD_SIZE = 1024, /* of the part of glibc's thread descriptor that has the id */
};

/* Without a cache, the memory is known to be there. */
GW_INLINE uintptr_t word_at(gw_peek_cache *cache, uintptr_t address)
{
    uintptr_t word = 0;
    if (!cache)
        return *(const uintptr_t *)address;
    gw_peek_cached(cache, address, &word);
    return word;
}

GW_INLINE bool has_code(gw_peek_cache *cache, uintptr_t frame)
{
    uint32_t owner = gw_python.at.owner, byte = owner % sizeof(uintptr_t);
    return !owner ||
           (uint8_t)(word_at(cache, frame + owner - byte) >> 8 * byte) < FIRST_OWNER_WITHOUT_CODE;
}

GW_INLINE void walk(uintptr_t thread, gw_peek_cache *cache, gw_python_stack *stack)
{
    const gw_python_layout *at = &gw_python.at;
    uintptr_t frame = thread ? word_at(cache, thread + at->frame) : 0;
    if (frame && (gw_python.minor == 11 || gw_python.minor == 12))
        frame = word_at(cache, frame + at->current_frame);
    size_t count = 0;
    for (size_t steps = 0; frame && steps < GW_MAX_PYTHON_FRAMES; steps++) {
        if (has_code(cache, frame))
            stack->frames[count++] =
                (gw_python_frame){word_at(cache, frame + at->code) & ~(uintptr_t)REFERENCE_TAGS,
                                  word_at(cache, frame + at->instruction)};
        frame = word_at(cache, frame + at->previous);
    }
    for (size_t i = 0; !at->instructions && i < count; i++)
        stack->frames[i].instruction &= UINT32_MAX;
    stack->count = count;
    stack->is_cut = frame != 0;
}

void gw_python_read_stack(uintptr_t thread, gw_peek_cache *cache, gw_python_stack *stack)
{
    cache->address = 0;
    walk(thread, cache, stack);
}

uint64_t gw_python_own_stack(gw_python_stack *stack)
{
    /* A Python that ends frees the frames of daemon threads, which may still be calling us. */
    walk(gw_python.is_finalizing() ? 0 : (uintptr_t)gw_python.own_thread(), NULL, stack);
    uint64_t hash = 0;
    /* The file tells apart the code objects that one address holds in turn, as in imports. */
    for (const gw_python_frame *each = stack->frames; each < stack->frames + stack->count; each++)
        hash = gw_hash_mix(hash + word_at(NULL, each->code + gw_python.at.file),
                           each->code ^ each->instruction << 32);
    return hash;
}

static uintptr_t gil(void)
{
    if (gw_python.minor < 12)
        return gw_python.runtime + gw_python.at.gil;
    return gw_peek_word((uintptr_t)gw_python.main_interpreter() + gw_python.at.gil);
}

static uintptr_t holder(void)
{
    uintptr_t words[GIL_LOCKED / sizeof(uintptr_t) + 1];
    if (!gw_peek(gil(), words, sizeof words) || (int32_t)words[GIL_LOCKED / sizeof *words] != 1)
        return 0;
    return words[GIL_LAST_HOLDER / sizeof *words];
}

bool gw_python_is_collecting(uintptr_t thread)
{
    int32_t is_collecting = 0;
    return thread &&
           gw_peek((uintptr_t)gw_python.main_interpreter() + gw_python.at.gc_collecting,
                   &is_collecting, sizeof is_collecting) &&
           is_collecting && holder() == thread;
}

bool gw_python_is_gil(uintptr_t futex)
{
    return futex - gil() < GIL_SIZE;
}

/* Python before 3.11 knows only the pthread_t. Our own shows where in it the kernel's id lies. */
static int64_t id_of(uintptr_t thread)
{
    static size_t place;
    int32_t ids[PTHREAD_SIZE / sizeof(int32_t)], id = 0;
    if (!place && gw_peek((uintptr_t)pthread_self(), ids, sizeof ids))
        for (int64_t own = gw_thread_id(), i = GW_COUNT_OF(ids) - 1; i > 0; i--)
            place = ids[i] == own ? (size_t)i : place;
    gw_peek(gw_peek_word(thread + gw_python.at.thread_id) + place * sizeof id, &id, sizeof id);
    return id;
}

void gw_python_each_thread(void (*see)(int64_t id, uintptr_t thread))
{
    uintptr_t thread =
        gw_peek_word((uintptr_t)gw_python.main_interpreter() + gw_python.at.threads_head);
    for (size_t i = 0; thread && i < MOST_THREADS; i++) {
        see(id_of(thread), thread);
        thread = gw_peek_word(thread + THREAD_NEXT);
    }
}

int64_t gw_python_gil_holder(void)
{
    uintptr_t thread = holder();
    return thread ? id_of(thread) : 0;
}
