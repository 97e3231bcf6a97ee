/* Runs the import alone, so that tests can read its rows: convert FOLDER FILE...
 * Prints a line for each rank of each file: the .gwt that it became, or "skipped". */
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "merge/import/import.h"

static void print_results(const gw_import_results *results, size_t files)
{
    for (size_t file = 0, next = 0; file < files; file++) {
        if (next == results->count || results->items[next].file != file)
            puts("skipped");
        for (; next < results->count && results->items[next].file == file; next++)
            puts(results->items[next].converted ? results->items[next].converted : "skipped");
    }
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return GW_USAGE;
    GW_VEC(gw_import_file) files = {0};
    for (int i = 2; i < argc; i++)
        gw_push(&files, {argv[i], argv[i], gw_content_of_file(argv[i], argv[i]).kind});
    gw_import_results results = {0};
    gw_status status = gw_import_convert(files.items, files.count, argv[1], &results);
    if (status == GW_OK)
        print_results(&results, files.count);
    else
        gw_log("%s", gw_error_message());
    gw_import_results_free(&results);
    free(files.items);
    return (int)status;
}
