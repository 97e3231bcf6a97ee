#include "wrapper/stacks/paths.h"

#include <string.h>

#include "base/map.h"
#include "wrapper/core/texts.h"

enum {
    MOST_PLACES = 512,
    MOST_KNOWN = 1 << 15
};

/* One instruction's places, innermost first. */
typedef struct {
    gw_place_id places[GW_MAX_INLINED];
    uint8_t count;
    bool is_named, is_obscured;
} description;

typedef struct {
    gw_place_id places[MOST_PLACES + GW_MAX_PYTHON_FRAMES + 1];
    size_t count;
} path;

/* Without a line, `by_function` makes one place of a whole function. */
static description describe_anew(gw_native_frame frame, bool by_function)
{
    gw_code_place places[GW_MAX_INLINED];
    description found = {.count = (uint8_t)gw_native_lines(frame, places)};
    if (found.count == 0)
        places[found.count++] =
            (gw_code_place){.function = gw_native_symbol(frame), .file = GW_NULL, .line = GW_NULL};
    found.is_named = places[0].function != GW_NULL;
    /* CUDA's runtime, linked into a program, names its insides by a hash. */
    found.is_obscured = strstr(gw_text_of(places[0].function), "libcudart_static_") != NULL;
    for (size_t i = 0; i < found.count; i++) {
        places[i].kind = GW_FRAME_NATIVE;
        places[i].module = gw_record_text(frame.module->path);
        places[i].offset = places[i].line != GW_NULL ? GW_NULL
                           : by_function
                               ? (int64_t)gw_module_function_start(frame.module, frame.offset)
                               : (int64_t)frame.offset;
        found.places[i] = gw_place_add(&places[i]);
    }
    return found;
}

/* Valid until the next call. */
static const description *describe(gw_native_frame frame, bool by_function)
{
    static description descriptions[MOST_KNOWN];
    static gw_map known;
    uint64_t key = gw_hash_mix((uintptr_t)frame.module + by_function, frame.offset);
    int64_t index = gw_map_get(&known, key);
    if (index == GW_NULL) {
        if (known.count == MOST_KNOWN)
            gw_map_free(&known);
        index = (int64_t)known.count;
        descriptions[index] = describe_anew(frame, by_function);
        gw_map_put(&known, key, index);
    }
    return &descriptions[index];
}

static bool has_role(const gw_native_frame *frame, gw_module_role role)
{
    return frame->module->role == role;
}

/* The end of the frames that are the program's: above them is what starts a process or a thread. */
static size_t without_start(const gw_native_stack *native)
{
    size_t end = native->count;
    if (!native->is_whole || end < 2)
        return end;
    for (end--; end > 1 && has_role(&native->frames[end - 1], GW_MODULE_RUNTIME);)
        end--;
    return end;
}

/* Beneath Python, libraries such as PyTorch are dozens of frames deep in ever new ways, so most of
 * those without lines are left out. */
typedef struct {
    size_t innermost; /* of those outside the C library */
    size_t entry;     /* into its module */
} landmarks;

static landmarks find_landmarks(const gw_native_frame *frames, size_t count)
{
    landmarks found = {0};
    while (found.innermost < count && has_role(&frames[found.innermost], GW_MODULE_RUNTIME))
        found.innermost++;
    for (found.entry = found.innermost;
         found.entry + 1 < count && frames[found.entry + 1].module == frames[found.entry].module;)
        found.entry++;
    return found;
}

/* What CUDA does with the C library while it waits is of no interest. */
static bool is_landmark(const gw_native_frame *frames, size_t count, landmarks marks, size_t index)
{
    return index == marks.innermost || index == marks.entry || index + 1 == count ||
           (index + 1 == marks.innermost && !has_role(&frames[index + 1], GW_MODULE_CUDA));
}

/* False if there was no room for all. */
static bool add_native(path *made, const gw_native_frame *frames, size_t count, bool is_sample)
{
    bool runs_python = gw_python.minor && gw_python.main_interpreter();
    landmarks marks = find_landmarks(frames, count);
    for (size_t i = 0; i < count; i++) {
        bool is_thinned = runs_python && !gw_native_has_lines(frames[i].module);
        if (has_role(&frames[i], GW_MODULE_OURS) ||
            (is_thinned && !is_landmark(frames, count, marks, i)))
            continue;
        const description *found = describe(frames[i], is_thinned || (is_sample && i == 0));
        /* The insides of a stripped library are told by the way into it. */
        if (found->is_obscured ||
            (!found->is_named && i + 1 < count && frames[i + 1].module == frames[i].module &&
             strstr(frames[i].module->name, ".so")))
            continue;
        if (made->count + found->count > MOST_PLACES)
            return false;
        memcpy(made->places + made->count, found->places, found->count * sizeof *found->places);
        made->count += found->count;
    }
    return true;
}

static int64_t join(const gw_python_path *python, const gw_native_stack *native, size_t first,
                    int64_t reserved)
{
    static path made;
    made.count = 0;
    size_t end = without_start(native);
    bool is_whole = add_native(&made, native->frames + first, end > first ? end - first : 0,
                               reserved == GW_NULL) &&
                    native->is_whole;
    memcpy(made.places + made.count, python->places, python->count * sizeof *python->places);
    made.count += python->count;
    if (python->count == 0 && (made.count > 0 ? !is_whole : reserved != GW_NULL))
        made.places[made.count++] = GW_NO_PLACE;
    return gw_frames_add(made.places, made.count, reserved);
}

void gw_path_unwind(const gw_thread_context *context, const gw_python_stack *python,
                    gw_native_stack *native)
{
    const gw_module *interpreter =
        python->count ? gw_module_at((uintptr_t)gw_python.own_thread, context->unloads) : NULL;
    gw_native_unwind(context, interpreter, native);
}

int64_t gw_path_of_sample(const gw_python_stack *python, const gw_native_stack *native)
{
    /* Within a call that we intercept, the path ends at the function that we pass it on to. */
    size_t first = native->count;
    while (first > 0 && !has_role(&native->frames[first - 1], GW_MODULE_OURS))
        first--;
    while (first > 0 && has_role(&native->frames[first - 1], GW_MODULE_OURS))
        first--;
    gw_python_path named;
    gw_python_path_of(python, &named);
    return join(&named, native, first > 0 ? first - 1 : 0, GW_NULL);
}

void gw_path_of_site(const gw_python_path *python, const gw_native_stack *native, int64_t reserved)
{
    size_t first = 0;
    while (first < native->count && (has_role(&native->frames[first], GW_MODULE_OURS) ||
                                     has_role(&native->frames[first], GW_MODULE_CUDA)))
        first++;
    join(python, native, first, reserved);
}
