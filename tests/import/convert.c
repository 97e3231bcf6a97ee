/* Runs the import alone, so that tests can read its rows: convert FOLDER FILE...
 * Prints a line for each file: the .gwt that it became, or "skipped". */
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/memory.h"
#include "merge/import/import.h"

int main(int argc, char **argv)
{
    if (argc < 3)
        return GW_USAGE;
    size_t count = (size_t)argc - 2;
    gw_import_file *files = gw_allocate(count, sizeof *files);
    for (size_t i = 0; i < count; i++)
        files[i].path = argv[i + 2];
    gw_status status = gw_import_convert(files, count, argv[1]);
    if (status != GW_OK)
        gw_log("%s", gw_error_message());
    for (size_t i = 0; i < count && status == GW_OK; i++) {
        puts(files[i].converted ? files[i].converted : "skipped");
        free(files[i].converted);
    }
    free(files);
    return (int)status;
}
