#include "base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/log.h"

enum {
    HUGE_PAGE = 2 << 20
};

void gw_out_of_memory(void)
{
    gw_log("out of memory; run this on a machine with more, or on fewer ranks");
    exit(GW_FAILED);
}

static void *checked(void *memory)
{
    if (!memory)
        gw_out_of_memory();
    return memory;
}

/* Large arrays are filled and then read many times, which is quicker on huge pages. */
static void *on_huge_pages(char *memory, size_t bytes)
{
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (bytes >= (size_t)2 * HUGE_PAGE)
        madvise(memory + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}

void *gw_allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *gw_reallocate(void *items, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        gw_out_of_memory();
    return on_huge_pages(checked(realloc(items, bytes ? bytes : 1)), bytes);
}

char *gw_copy_text(const char *text)
{
    return checked(strdup(text));
}

char *gw_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

void gw_map_set(gw_map *map, uint64_t key, int64_t value)
{
    if (!gw_map_put(map, key, value))
        gw_out_of_memory();
}

size_t gw_map_number(gw_map *map, uint64_t key)
{
    int64_t number = gw_map_get(map, key);
    if (number == GW_NULL) {
        number = (int64_t)map->count;
        gw_map_set(map, key, number);
    }
    return (size_t)number;
}
