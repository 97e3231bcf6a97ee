/* Imports a job of up to four JSON files, which form feeds separate in the input. A vertical tab
 * stands for enough spaces to end a batch of the parser's there. */
#include "tests/fuzz/importing.h"

enum {
    MAX_FILES = 4,
    GAP = 130 << 10,
};

static char *write_trace(const char *name, const uint8_t *bytes, size_t size)
{
    const uint8_t *tab = memchr(bytes, '\v', size);
    if (!tab)
        return write_file(name, bytes, size);
    size_t before = (size_t)(tab - bytes);
    char *text = gw_allocate(size + GAP, 1);
    memcpy(text, bytes, before);
    memset(text + before, ' ', GAP + 1);
    memcpy(text + before + GAP + 1, tab + 1, size - before - 1);
    char *path = write_file(name, text, size + GAP);
    free(text);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[MAX_FILES] = {"a.json", "b.json", "rank1.json", "c-3.json"};
    char *paths[MAX_FILES];
    size_t count = 0;
    for (size_t at = 0; at < size && count < MAX_FILES; count++) {
        const uint8_t *feed = memchr(data + at, '\f', size - at);
        size_t length = feed ? (size_t)(feed - data) - at : size - at;
        paths[count] = write_trace(names[count], data + at, length);
        at += length + 1;
    }
    import(paths, count, GW_FILE_JSON);
    return 0;
}
