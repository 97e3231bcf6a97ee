/* Reads every table of a run file, and prints a hash of each. */
#include <inttypes.h>
#include <stdio.h>

#include "base/log.h"
#include "format/run_file.h"

static gw_status print_hash(gw_run *run, gw_kind kind)
{
    void *rows;
    size_t count;
    if (gw_run_load(run, kind, &rows, &count) != GW_OK)
        return GW_FAILED;
    printf("%s %zu %016" PRIx64 "\n", gw_schemas[kind].name, count,
           gw_hash_bytes(rows, count * gw_schemas[kind].column_count * sizeof(int64_t)));
    free(rows);
    return GW_OK;
}

int main(int argc, char **argv)
{
    gw_run *run = NULL;
    gw_status status = argc == 2 ? gw_run_open(argv[1], &run) : gw_fail_usage("name a run file");
    for (gw_kind kind = 0; status == GW_OK && kind < GW_KIND_COUNT; kind++)
        status = print_hash(run, kind);
    if (status != GW_OK)
        gw_log("%s", gw_error_message());
    gw_run_close(run);
    return (int)status;
}
