#include "merge/import/stacks.h"

#include <string.h>

#include "base/search.h"
#include "base/units.h"

enum {
    MOST_CALLS = 1 << 20,
    DEEPEST = 512,
    PERIOD = 100000, /* ns between samples; such traces are short */
    NO_PATH = -1,
};

typedef struct {
    int32_t caller, name;
    bool is_python;
    bool encloses; /* the whole trace: its line is then only where the profiler was started */
    bool written;
    int64_t state;
} path;

/* From `start` on the thread is in that path, until its next one. */
typedef struct {
    int64_t thread, start;
    int32_t path;
} stay;

struct gw_stacks {
    gw_gwt_file *file;
    const gw_strings *texts;
    GW_VEC(gw_traced_call) calls;
    int64_t shortest; /* that is kept */
    gw_extent time;
    GW_VEC(path) paths;
    gw_map path_numbers;
    GW_VEC(stay) stays;
    int64_t first_path;
};

gw_stacks *gw_stacks_new(gw_gwt_file *file, const gw_strings *texts)
{
    gw_stacks *stacks = gw_allocate(1, sizeof *stacks);
    *stacks = (gw_stacks){file, texts, .shortest = 1, .time = GW_NO_EXTENT};
    return stacks;
}

void gw_stacks_free(gw_stacks *stacks)
{
    free(stacks->calls.items);
    free(stacks->paths.items);
    free(stacks->stays.items);
    gw_map_free(&stacks->path_numbers);
    free(stacks);
}

void gw_stacks_add(gw_stacks *stacks, const gw_traced_call *call)
{
    while (stacks->calls.count == MOST_CALLS) {
        size_t kept = 0;
        stacks->shortest += gw_min(stacks->shortest + 1000, INT64_MAX - stacks->shortest);
        GW_EACH (old, &stacks->calls)
            if (old->end - old->start >= stacks->shortest)
                stacks->calls.items[kept++] = *old;
        stacks->calls.count = kept;
    }
    if (call->end - call->start >= stacks->shortest)
        gw_push(&stacks->calls, *call);
    gw_extend(&stacks->time, call->start, call->end);
}

size_t gw_traced_name_length(const char *name)
{
    const char *address = *name == '<' ? strstr(name, " object at 0x") : NULL;
    return address ? (size_t)(address - name) : strlen(name);
}

static bool take_prefix(char **text, const char *prefix)
{
    bool has = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += has ? strlen(prefix) : 0;
    return has;
}

/* "sleep" for `<built-in function sleep>`, "Tensor.item" for `<built-in method item of Tensor`. */
static char *name_builtin(char *name)
{
    char *type = strstr(name, " of ");
    if (!type)
        return gw_format("%.*s", (int)strcspn(name, ">"), name);
    *type = '\0';
    type += strlen(" of ");
    type = strrchr(type, '.') ? strrchr(type, '.') + 1 : type;
    bool says_more = strcmp(type, "type") != 0 && !strstr(type, "pybind11") && *name;
    return says_more ? gw_format("%s.%s", type, name) : gw_copy_text(name);
}

/* Python's are named as in `train.py(61): decode_sample`, with the line at which they begin. */
static void describe(gw_stacks *stacks, path *frame, gw_frame_row *row)
{
    static const struct {
        const char *builtin;
        gw_thread_state state;
    } states[] = {{"sleep", GW_THREAD_ASLEEP},     {"lock.acquire", GW_THREAD_ASLEEP},
                  {"poll.poll", GW_THREAD_ASLEEP}, {"select", GW_THREAD_ASLEEP},
                  {"fsync", GW_THREAD_IO},         {"collect", GW_THREAD_GC}};
    const char *whole = gw_strings_text(stacks->texts, frame->name);
    char *copy = gw_copy_text(whole ? whole : ""), *name = copy, *builtin = NULL;
    char *after = frame->is_python ? strstr(name, "): ") : NULL;
    char *line = after ? memrchr(name, '(', (size_t)(after - name)) : NULL;
    if (frame->is_python &&
        (take_prefix(&name, "<built-in function ") || take_prefix(&name, "<built-in method "))) {
        name = builtin = name_builtin(name);
        for (size_t i = 0; i < GW_COUNT_OF(states); i++)
            frame->state = strcmp(name, states[i].builtin) == 0 ? states[i].state : frame->state;
    } else if (line) {
        *line = '\0';
        int64_t number = gw_scan_count(&(const char *){line + 1});
        row->file = gw_gwt_file_text(stacks->file, name);
        row->line = frame->encloses || number > INT32_MAX ? GW_NULL : number;
        name = after + strlen("): ");
    }
    row->kind = frame->is_python ? GW_FRAME_PYTHON : GW_FRAME_NATIVE;
    row->function = gw_gwt_file_text(stacks->file, *name ? name : NULL);
    free(builtin);
    free(copy);
}

/* Only the paths that a row refers to are written. */
static int64_t use_path(gw_stacks *stacks, int32_t number)
{
    for (int32_t at = number; at != NO_PATH && !stacks->paths.items[at].written;
         at = stacks->paths.items[at].caller) {
        path *frame = &stacks->paths.items[at];
        gw_frame_row row;
        gw_row_clear(GW_FRAMES, &row);
        row.path = stacks->first_path + at;
        row.caller = frame->caller == NO_PATH ? GW_NULL : stacks->first_path + frame->caller;
        describe(stacks, frame, &row);
        gw_gwt_file_append(stacks->file, GW_FRAMES, &row, 1);
        frame->written = true;
    }
    return number == NO_PATH ? GW_NULL : stacks->first_path + number;
}

static int32_t find_path(gw_stacks *stacks, int32_t caller, const gw_traced_call *call)
{
    uint64_t key = (uint64_t)(caller + 1) << 33 | (uint64_t)call->name << 1 | call->is_python;
    if (stacks->paths.count == GW_IMPORT_MAX_PATHS)
        return (int32_t)gw_known_or(gw_map_get(&stacks->path_numbers, key), caller);
    size_t number = gw_map_number(&stacks->path_numbers, key);
    bool encloses = call->end - call->start >= (stacks->time.last - stacks->time.first) / 10 * 9;
    if (number == stacks->paths.count)
        gw_push(&stacks->paths, {caller, call->name, call->is_python, encloses, .state = GW_NULL});
    return (int32_t)number;
}

/* Callers come before what they call, and Python's frame before the operator that it starts. */
static int compare_calls(const void *left, const void *right)
{
    const gw_traced_call *a = left, *b = right;
    if (a->thread != b->thread)
        return gw_compare(a->thread, b->thread);
    if (a->start != b->start)
        return gw_compare(a->start, b->start);
    return a->end != b->end ? gw_compare(b->end, a->end) : gw_compare(b->is_python, a->is_python);
}

/* A call may outlast the one in which it began, as the operator that opens a range does. It is
 * cut off there. */
static void find_stays(gw_stacks *stacks)
{
    struct {
        int64_t end;
        int32_t path;
    } open[DEEPEST + 1] = {{INT64_MAX, NO_PATH}};
    size_t depth = 0;
    gw_sort(stacks->calls.items, stacks->calls.count, sizeof(gw_traced_call), compare_calls);
    GW_EACH (call, &stacks->calls) {
        if (depth < DEEPEST) {
            open[depth + 1].end = gw_min(call->end, open[depth].end);
            open[depth + 1].path = find_path(stacks, open[depth].path, call);
            gw_push(&stacks->stays, {call->thread, call->start, open[++depth].path});
        }
        bool goes_on =
            call + 1 < stacks->calls.items + stacks->calls.count && call[1].thread == call->thread;
        for (; depth > 0 && (!goes_on || open[depth].end <= call[1].start); depth--)
            gw_push(&stacks->stays, {call->thread, open[depth].end, open[depth - 1].path});
    }
}

void gw_stacks_write(gw_stacks *stacks, gw_extent during, int64_t base, int64_t first_path)
{
    stacks->first_path = first_path;
    find_stays(stacks);
    GW_EACH (at, &stacks->stays) {
        if (at->path == NO_PATH) /* as each thread's last is */
            continue;
        int64_t start = gw_max(at->start / PERIOD * PERIOD + base, during.first);
        int64_t end = gw_min(at[1].start / PERIOD * PERIOD + base, during.last);
        if (end <= start)
            continue;
        int64_t number = use_path(stacks, at->path);
        gw_sample_row *row = gw_gwt_file_add(stacks->file, GW_SAMPLES);
        row->start = start;
        row->end = end;
        row->thread = at->thread;
        row->state = stacks->paths.items[at->path].state;
        row->path = number;
    }
}

int64_t gw_stacks_path_at(gw_stacks *stacks, int64_t thread, int64_t time)
{
    const stay *stays = stacks->stays.items;
    size_t after = GW_SKIP_WHILE(i, 0, stacks->stays.count,
                                 stays[i].thread < thread ||
                                     (stays[i].thread == thread && stays[i].start <= time));
    return after > 0 && stays[after - 1].thread == thread ? use_path(stacks, stays[after - 1].path)
                                                          : GW_NULL;
}
