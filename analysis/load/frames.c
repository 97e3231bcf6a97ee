/* Joins the processes' trees of frames into one. */
#include "analysis/load/paths.h"

/* Offsets within a known function would only split it. */
static int64_t telling_offset(const gw_frame_row *row)
{
    return row->function == GW_NULL && row->offset >= 0 ? row->offset : GW_NULL;
}

static uint64_t place_key(const gw_frame_row *row)
{
    const int64_t parts[] = {row->kind, row->function, row->file,
                             row->line, row->module,   telling_offset(row)};
    uint64_t key = 0;
    for (size_t i = 0; i < GW_COUNT_OF(parts); i++)
        key = gw_hash_mix(key, (uint64_t)parts[i]);
    return key;
}

int32_t gw_rank_path(const gw_rank_paths *paths, int64_t process, int64_t number)
{
    return number == GW_NULL
               ? GW_NONE
               : (int32_t)gw_known_or(gw_map_get(&paths->numbers, gw_path_key(process, number)),
                                      GW_NONE);
}

static const char *text_of(const gw_input *input, int64_t number)
{
    const char *text = gw_input_text(input, number);
    return text && *text ? text : NULL;
}

static int32_t add_frame(gw_call_tree *tree, const gw_rank_paths *paths, int32_t caller,
                         const gw_frame_row *row)
{
    const gw_input *input = paths->input;
    gw_place place = {.function = text_of(input, row->function),
                      .file = text_of(input, row->file),
                      .module = text_of(input, row->module),
                      .offset = telling_offset(row),
                      .is_python = row->kind == GW_FRAME_PYTHON};
    place.line = place.file && row->line > 0 ? row->line : GW_NULL;
    bool imported = gw_input_process(input, paths->rank)->origin != GW_ORIGIN_GPUWRAP;
    return gw_call_tree_path(tree, caller,
                             gw_call_tree_place(tree, place_key(row), place, imported));
}

/* `growing` is the input's tree, or NULL once that is whole. */
static gw_status read_frames(gw_rank_paths *paths, gw_call_tree *growing)
{
    gw_cursor *cursor = gw_input_cursor(paths->input, GW_FRAMES, paths->rank, GW_ALL_COLUMNS);
    for (const gw_frame_row *row; (row = gw_cursor_next(cursor));) {
        int32_t caller = gw_rank_path(paths, row->process, row->caller);
        gw_map_set(&paths->numbers, gw_path_key(row->process, row->path),
                   growing ? add_frame(growing, paths, caller, row)
                           : gw_call_tree_find(&paths->input->tree, caller, place_key(row)));
    }
    return gw_cursor_close(cursor);
}

gw_status gw_rank_paths_open(gw_rank_paths *paths, const gw_input *input, size_t rank)
{
    *paths = (gw_rank_paths){input, rank, .thread = GW_NULL};
    return gw_has_paths(input) ? read_frames(paths, NULL) : GW_OK;
}

void gw_rank_paths_close(gw_rank_paths *paths)
{
    gw_map_free(&paths->numbers);
}

gw_status gw_load_call_tree(gw_input *input)
{
    gw_status status = GW_OK;
    size_t ranks = gw_run_rows(input->run, GW_FRAMES).count ? input->ranks.count : 0;
    for (size_t rank = 0; rank < ranks && status == GW_OK; rank++) {
        gw_rank_paths paths = {input, .rank = rank};
        status = read_frames(&paths, &input->tree);
        gw_rank_paths_close(&paths);
    }
    gw_call_tree_shorten(&input->tree);
    return status;
}
