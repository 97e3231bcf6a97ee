/* Imports a job of up to four files, which form feeds separate in the input. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "merge/import/import.h"

enum {
    MAX_FILES = 4
};

static char *folder;

static void remove_folder(void)
{
    rmdir(folder);
}

static void make_folder(void)
{
    const char *parent = getenv("TMPDIR");
    folder = gw_format("%s/gpuwrap-fuzz-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(folder) || atexit(remove_folder) != 0)
        abort();
}

static void write_file(const char *path, const uint8_t *bytes, size_t size)
{
    FILE *file = fopen(path, "we");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[MAX_FILES] = {"a.json", "b.json", "rank1.json", "c-3.json"};
    if (!folder)
        make_folder();
    char *paths[MAX_FILES];
    gw_import_file files[MAX_FILES] = {{0}};
    size_t count = 0;
    for (size_t at = 0; at < size && count < MAX_FILES; count++) {
        const uint8_t *feed = memchr(data + at, '\f', size - at);
        size_t length = feed ? (size_t)(feed - data) - at : size - at;
        files[count].path = paths[count] = gw_format("%s/%s", folder, names[count]);
        write_file(paths[count], data + at, length);
        (void)gw_import_recognises(paths[count]);
        at += length + 1;
    }

    /* Every refusal names a file. */
    if (gw_import_convert(files, count, folder) != GW_OK && !strstr(gw_error_message(), ".json"))
        abort();
    for (size_t i = 0; i < count; i++) {
        if (files[i].converted && unlink(files[i].converted) != 0)
            abort();
        free(files[i].converted);
        unlink(paths[i]);
        free(paths[i]);
    }
    return 0;
}
