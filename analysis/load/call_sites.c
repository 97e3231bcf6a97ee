/* Reads where one rank's MPI calls were made. The run's call tree will not do for that: without
 * lines, it takes all calls from one function to another for the same. */
#include <string.h>

#include "analysis/load/paths.h"

enum {
    DEEPEST = 256
};

typedef struct {
    gw_marks *marks;
    gw_map sites;   /* by their content, since two numbers may stand for equal paths */
    gw_map numbers; /* to the sites, from the paths of the rank's processes */
    gw_numbers depths;
} reading;

static int32_t site_of(const reading *r, int64_t process, int64_t path)
{
    return path == GW_NULL
               ? GW_NONE
               : (int32_t)gw_known_or(gw_map_get(&r->numbers, gw_path_key(process, path)), GW_NONE);
}

static int32_t add_site(reading *r, const gw_input *input, const gw_frame_row *row)
{
    int32_t caller = site_of(r, row->process, row->caller);
    int64_t depth = caller == GW_NONE ? 0 : r->depths.items[caller] + 1;
    if (depth == DEEPEST)
        return caller;
    const int64_t parts[] = {caller, row->function, row->file, row->line, row->module, row->offset};
    size_t site = gw_map_number(&r->sites, gw_hash_bytes(parts, sizeof parts));
    if (site == r->depths.count) {
        const char *function = gw_input_text(input, row->function);
        const char *module = gw_input_text(input, row->module);
        gw_push(&r->marks->sites, {caller, function || !module ? function : gw_file_name(module)});
        gw_push(&r->depths, depth);
    }
    return (int32_t)site;
}

/* Either call of a split collective may carry it, so both get the site of the first. */
static int32_t site_of_call(const reading *r, const gw_input *input, const gw_mpi_call_row *row,
                            int32_t *split)
{
    const char *name = gw_input_text(input, row->name);
    int32_t site = site_of(r, row->process, row->path);
    if (name && strstr(name, "_begin"))
        *split = site;
    return name && *split != GW_NONE && strstr(name, "_end") ? *split : site;
}

static gw_status read_calls(const reading *r, const gw_input *input)
{
    gw_marks *marks = r->marks;
    gw_cursor *cursor =
        gw_input_cursor(input, GW_MPI_CALLS, marks->rank,
                        GW_WITH(gw_mpi_call_row, process) | GW_WITH(gw_mpi_call_row, path) |
                            GW_WITH(gw_mpi_call_row, name));
    int32_t split = GW_NONE;
    for (const gw_mpi_call_row *row; (row = gw_cursor_next(cursor));) {
        if (marks->call_sites.count == 0)
            marks->first_call = gw_cursor_row(cursor);
        while (marks->first_call + (int64_t)marks->call_sites.count < gw_cursor_row(cursor))
            gw_push(&marks->call_sites, GW_NONE);
        gw_push(&marks->call_sites, site_of_call(r, input, row, &split));
    }
    return gw_cursor_close(cursor);
}

gw_status gw_load_call_sites(const gw_input *input, gw_marks *marks)
{
    if (!gw_has_paths(input))
        return GW_OK;
    reading r = {.marks = marks};
    gw_reserve(&r.depths, 0);
    gw_cursor *cursor = gw_input_cursor(input, GW_FRAMES, marks->rank, GW_ALL_COLUMNS);
    for (const gw_frame_row *row; (row = gw_cursor_next(cursor));)
        gw_map_set(&r.numbers, gw_path_key(row->process, row->path), add_site(&r, input, row));
    gw_status status = gw_cursor_close(cursor);
    if (status == GW_OK)
        status = read_calls(&r, input);
    gw_map_free(&r.sites);
    gw_map_free(&r.numbers);
    free(r.depths.items);
    return status;
}
