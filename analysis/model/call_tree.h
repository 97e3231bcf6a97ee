/* The call paths of all ranks as one tree. A place is a line of a function; a path is a place and
 * the path of its caller. */
#ifndef GW_ANALYSIS_MODEL_CALL_TREE_H
#define GW_ANALYSIS_MODEL_CALL_TREE_H

#include "analysis/model/model.h"
#include "base/strings.h"

/* Whose code it is, from the most telling to the least. */
typedef enum {
    GW_OWN_CODE,
    GW_LIBRARY_CODE,
    GW_SYSTEM_CODE, /* the language's own library, MPI, CUDA and the like */
} gw_code_owner;

/* What a stretch of time was spent on. The first few are gw_thread_state's values. */
typedef enum {
    GW_IN_LOADER = GW_THREAD_GC + 1,
    GW_IN_FILES,
    GW_IN_CHECKPOINT, /* to go by a name, which recomputing activations has too */
    GW_IN_SAVING,     /* a library's call that writes a checkpoint */
    GW_IN_COMPILER,
    GW_IN_ALLOCATOR, /* of the GPU's memory */
    GW_IN_WAIT,      /* for another rank, or for the GPU */
    GW_TOPIC_COUNT
} gw_topic;

#define GW_TOPIC(topic) (1U << (topic))

/* Texts are NULL and numbers GW_NULL where they are not known. */
typedef struct {
    const char *function, *file, *module;
    int64_t line, offset; /* `offset` only without a function */
    bool is_python;

    /* gw_call_tree_place() sets these. */
    gw_code_owner owner;
    unsigned topics;
    bool is_plumbing;    /* a decorator, a private helper or the interpreter */
    const char *library; /* the package or shared library, unless it is the user's own */
    int32_t routine;     /* equal for the places of a function, wherever a rank has its file */
    int32_t site;        /* likewise, for the same line of it */
} gw_place;

typedef struct {
    int32_t caller; /* an earlier path, or GW_NONE */
    int32_t place;
    int32_t depth;
    unsigned topics; /* of all its places */
} gw_path;

/* Start one as {0}. It borrows its places' texts. */
typedef struct {
    GW_VEC(gw_place) places;
    GW_VEC(gw_path) paths;
    gw_map place_numbers, path_numbers, routines, sites;
    gw_strings libraries;
} gw_call_tree;

/* The number of the place that `key` stands for, which is added if it is new. `imported` says that
 * the file names are those of a PyTorch trace. */
int32_t gw_call_tree_place(gw_call_tree *tree, uint64_t key, gw_place place, bool imported);

/* The same for a path. A tree that is full gives the caller. */
int32_t gw_call_tree_path(gw_call_tree *tree, int32_t caller, int32_t place);

/* Both at once, without adding: the caller, if the path is not there. */
int32_t gw_call_tree_find(const gw_call_tree *tree, int32_t caller, uint64_t place_key);

/* Once all places are there: leaves no more of each file's path than tells files apart. */
void gw_call_tree_shorten(gw_call_tree *tree);

void gw_call_tree_free(gw_call_tree *tree);

static inline const gw_place *gw_place_of(const gw_call_tree *tree, int32_t path)
{
    return &tree->places.items[tree->paths.items[path].place];
}

/* Loops over a path and its callers. */
#define GW_EACH_CALLER(at, tree, path) \
    for (int32_t(at) = (path); (at) != GW_NONE; (at) = (tree)->paths.items[at].caller)

/* The innermost frame whose owner is no less telling than `owner`, or GW_NONE. */
int32_t gw_innermost(const gw_call_tree *tree, int32_t path, gw_code_owner owner);

/* known_code.c: sets `owner`, `topics` and `is_plumbing`. Returns where the library's name begins
 * within the place's texts, with its length; or NULL. */
const char *gw_recognise_place(gw_place *place, bool imported, size_t *length);

/* The part of a path after its last slash. */
const char *gw_file_name(const char *path);

#endif
