#include "analysis/model/call_tree.h"

#include <string.h>

#include "base/intern.h"

enum {
    MOST_PATHS = 1 << 21,
    DEEPEST = 1024
};

const char *gw_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

static uint64_t hash_text(const char *text)
{
    return text ? gw_hash_bytes(text, strlen(text)) : 0;
}

int32_t gw_call_tree_place(gw_call_tree *tree, uint64_t key, gw_place place, bool imported)
{
    if (tree->places.count == MOST_PATHS)
        return (int32_t)gw_known_or(gw_map_get(&tree->place_numbers, key), GW_NONE);
    size_t number = gw_map_number(&tree->place_numbers, key), length = 0;
    if (number < tree->places.count)
        return (int32_t)number;
    const char *library = gw_recognise_place(&place, imported, &length);
    place.library = gw_strings_text(&tree->libraries, gw_intern(&tree->libraries, library, length));
    const char *home = place.file ? place.file : place.module;
    uint64_t routine =
        gw_hash_mix(hash_text(place.function), hash_text(home ? gw_file_name(home) : NULL));
    place.routine = (int32_t)gw_map_number(&tree->routines, routine);
    place.site = (int32_t)gw_map_number(
        &tree->sites, gw_hash_mix(routine, (uint64_t)gw_known_or(place.line, place.offset)));
    gw_push(&tree->places, place);
    return (int32_t)number;
}

static uint64_t path_key(int32_t caller, int64_t place)
{
    return (uint64_t)(caller + 1) << 32 | (uint64_t)place;
}

int32_t gw_call_tree_path(gw_call_tree *tree, int32_t caller, int32_t place)
{
    gw_path above = caller == GW_NONE ? (gw_path){0} : tree->paths.items[caller];
    if (place == GW_NONE || above.depth == DEEPEST)
        return caller;
    if (tree->paths.count == MOST_PATHS)
        return (int32_t)gw_known_or(gw_map_get(&tree->path_numbers, path_key(caller, place)),
                                    caller);
    size_t number = gw_map_number(&tree->path_numbers, path_key(caller, place));
    if (number == tree->paths.count)
        gw_push(&tree->paths,
                {caller, place, above.depth + 1, above.topics | tree->places.items[place].topics});
    return (int32_t)number;
}

int32_t gw_call_tree_find(const gw_call_tree *tree, int32_t caller, uint64_t place_key)
{
    int64_t place = gw_map_get(&tree->place_numbers, place_key);
    return place == GW_NULL ? caller
                            : (int32_t)gw_known_or(
                                  gw_map_get(&tree->path_numbers, path_key(caller, place)), caller);
}

int32_t gw_innermost(const gw_call_tree *tree, int32_t path, gw_code_owner owner)
{
    GW_EACH_CALLER (at, tree, path)
        if (gw_place_of(tree, at)->owner <= owner)
            return at;
    return GW_NONE;
}

/* The next longer ending of a path that begins after a slash; the whole path when there is none. */
static const char *longer_ending(const char *path, const char *ending)
{
    for (ending -= ending > path; ending > path && ending[-1] != '/';)
        ending--;
    return ending;
}

static void count_endings(gw_map *seen, gw_map *endings, const char *path)
{
    if (!path || !gw_set_add(seen, hash_text(path)))
        return;
    for (const char *ending = gw_file_name(path);; ending = longer_ending(path, ending)) {
        gw_add_to_sum(endings, hash_text(ending), 1);
        if (ending == path)
            return;
    }
}

static const char *shortest_ending(const gw_map *endings, const char *path)
{
    const char *ending = path ? gw_file_name(path) : NULL;
    while (ending != path && gw_map_get(endings, hash_text(ending)) > 1)
        ending = longer_ending(path, ending);
    return ending;
}

void gw_call_tree_shorten(gw_call_tree *tree)
{
    gw_map seen = {0}, endings = {0};
    GW_EACH (place, &tree->places)
        count_endings(&seen, &endings, place->file);
    GW_EACH (place, &tree->places) {
        place->file = shortest_ending(&endings, place->file);
        place->module = place->module ? gw_file_name(place->module) : NULL;
    }
    gw_map_free(&seen);
    gw_map_free(&endings);
}

void gw_call_tree_free(gw_call_tree *tree)
{
    free(tree->places.items);
    free(tree->paths.items);
    gw_map_free(&tree->place_numbers);
    gw_map_free(&tree->path_numbers);
    gw_map_free(&tree->routines);
    gw_map_free(&tree->sites);
    gw_strings_free(&tree->libraries);
}
