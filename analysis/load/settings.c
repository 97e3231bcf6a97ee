#include "analysis/load/settings.h"

#include <string.h>

enum {
    MOST_NAMES = 256 /* a trace has under a hundred */
};

static bool is_placement(const char *name)
{
    return strcmp(name, "NCCL_IB_HCA") == 0 || strcmp(name, "UCX_NET_DEVICES") == 0 ||
           strcmp(name, "OMP_PLACES") == 0;
}

static gw_difference start_difference(const gw_input *input, const char *name)
{
    gw_difference new = {name, gw_allocate(input->ranks.count, sizeof(int64_t)),
                         .is_variable = !strchr(name, ' '), .is_placement = is_placement(name)};
    for (size_t rank = 0; rank < input->ranks.count; rank++)
        new.values[rank] = GW_NULL;
    return new;
}

static void set_value(const gw_input *input, gw_difference *of, size_t rank, int64_t process,
                      int64_t value)
{
    if (input->ranks.items[rank].process == process && gw_input_text(input, value))
        of->values[rank] = value;
}

static void drop_agreed(const gw_input *input, gw_differences *all)
{
    size_t kept = 0;
    GW_EACH (each, all) {
        bool differs = false;
        for (size_t rank = 1; rank < input->ranks.count; rank++)
            differs |= each->values[rank] != each->values[0];
        if (differs)
            all->items[kept++] = *each;
        else
            free(each->values);
    }
    all->count = kept;
}

gw_status gw_load_differences(const gw_input *input, gw_differences *all)
{
    gw_map places = {0};
    gw_cursor *cursor = gw_cursor_open(input->run, GW_SETTINGS,
                                       gw_run_rows(input->run, GW_SETTINGS), GW_ALL_COLUMNS);
    for (const gw_setting_row *row; (row = gw_cursor_next(cursor));) {
        const char *name = gw_input_text(input, row->name);
        /* Which GPUs a rank sees differs by nature, even from host to host. */
        if (!name || strcmp(name, "CUDA_VISIBLE_DEVICES") == 0 || all->count == MOST_NAMES)
            continue;
        size_t at = gw_map_number(&places, (uint64_t)row->name);
        if (at >= all->count)
            gw_push(all, start_difference(input, name));
        for (size_t rank = (size_t)gw_input_find_rank(input, row->rank);
             rank < input->ranks.count && gw_input_number(input, rank) == row->rank; rank++)
            set_value(input, &all->items[at], rank, row->process, row->value);
    }
    gw_map_free(&places);
    gw_difference models = start_difference(input, "GPU model");
    GW_EACH (device, &input->devices)
        if (gw_input_find_gpu(input, device) != GW_NONE)
            set_value(input, &models, (size_t)gw_input_find_gpu(input, device), device->process,
                      device->name);
    gw_push(all, models);
    drop_agreed(input, all);
    return gw_cursor_close(cursor);
}

void gw_differences_free(gw_differences *all)
{
    GW_EACH (each, all)
        free(each->values);
    free(all->items);
    *all = (gw_differences){0};
}
