/* What the targets of the importer share: a folder for their files, and the import itself. */
#ifndef GW_TESTS_FUZZ_IMPORTING_H
#define GW_TESTS_FUZZ_IMPORTING_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "merge/import/import.h"

static char *folder;

static inline void require(bool holds)
{
    if (!holds)
        abort();
}

static inline void remove_folder(void)
{
    rmdir(folder);
}

/* The path of a file in the folder, to free. */
static inline char *path_of(const char *name)
{
    if (!folder) {
        const char *parent = getenv("TMPDIR");
        folder = gw_format("%s/gpuwrap-fuzz-XXXXXX", parent ? parent : "/tmp");
        require(mkdtemp(folder) && atexit(remove_folder) == 0);
    }
    return gw_format("%s/%s", folder, name);
}

static inline char *write_file(const char *name, const void *bytes, size_t size)
{
    char *path = path_of(name);
    FILE *file = fopen(path, "we");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return path;
}

/* Then removes the files, and frees their paths. Every refusal must name a file. */
static inline void import(char **paths, size_t count, gw_file_content content)
{
    gw_import_file *files = gw_allocate(count, sizeof *files);
    for (size_t i = 0; i < count; i++)
        files[i] = (gw_import_file){paths[i], paths[i], content};
    gw_import_results results = {0};
    require(gw_import_convert(files, count, folder, &results) == GW_OK ||
            strstr(gw_error_message(), folder));
    GW_EACH (result, &results)
        require(result->converted ? unlink(result->converted) == 0 : result->reason != NULL);
    gw_import_results_free(&results);
    for (size_t i = 0; i < count; i++) {
        unlink(paths[i]);
        free(paths[i]);
    }
    free(files);
}

#endif
