#include "wrapper/stacks/python_layout.h"

#include <dlfcn.h>
#include <string.h>

#include "base/units.h"
#include "wrapper/core/recorder.h"

enum {
    OLDEST = 9,
    FIRST_WITH_DEBUG_OFFSETS = 13,
    FREE_THREADED_WORD = 2,
};

gw_python_runtime gw_python;

/* From 3.9 on, for 64 bits. tests/stacks checks them by running each Python in MORE_PYTHONS. */
/* clang-format off */
static const gw_python_layout layouts[] = {
    /* interpreter   thread      frame            code                     string */
    {8,  816, 352,   176, 24, 0, 24, 32, 104, 0,  40, 104, 112, 120, 0,    48, 72},
    {8,  816, 352,   176, 24, 0, 24, 32, 96,  0,  40, 104, 112, 120, 0,    48, 72},
    {16, 848, 360,   152, 56, 8, 48, 32, 56,  0,  72, 112, 128, 136, 184,  48, 72},
    {72, 312, 384,   136, 56, 0, 8,  0,  56,  70, 68, 112, 128, 136, 192,  40, 56},
    {0,  0,   0,     152, 72, 0, 8,  0,  56,  70, 68, 112, 128, 136, 200,  40, 56},
    {0,  0,   0,     152, 72, 0, 8,  0,  56,  74, 68, 112, 128, 136, 208,  40, 56},
};
/* clang-format on */

/* From 3.13 on the interpreter's members move between bug-fix releases, and _PyRuntime begins with
 * their offsets. These are the words of _Py_DebugOffsets that hold them. */
static const struct {
    uint8_t threads_head, gc, collecting, gil;
} debug_words[] = {{9, 10, 72, 14}, {9, 11, 82, 15}};

static bool read_debug_offsets(gw_python_runtime *python)
{
    const uint64_t *words = (const uint64_t *)python->runtime;
    if (memcmp(words, "xdebugpy", sizeof *words) != 0 || words[FREE_THREADED_WORD])
        return false;
    __auto_type word = debug_words[python->minor - FIRST_WITH_DEBUG_OFFSETS];
    python->at.threads_head = (uint32_t)words[word.threads_head];
    python->at.gc_collecting = (uint32_t)(words[word.gc] + words[word.collecting]);
    python->at.gil = (uint32_t)words[word.gil];
    return true;
}

static bool describe(const char *version, gw_python_runtime *python)
{
    if (strncmp(version, "3.", 2) != 0)
        return false;
    version += 2;
    int64_t minor = gw_scan_count(&version);
    if (minor < OLDEST || minor >= OLDEST + (int64_t)GW_COUNT_OF(layouts))
        return false;
    *python = (gw_python_runtime){
        .minor = (int)minor,
        .at = layouts[minor - OLDEST],
        .runtime = (uintptr_t)dlsym(RTLD_DEFAULT, "_PyRuntime"),
        .code_type = (uintptr_t)dlsym(RTLD_DEFAULT, "PyCode_Type"),
        .string_type = (uintptr_t)dlsym(RTLD_DEFAULT, "PyUnicode_Type"),
        .bytes_type = (uintptr_t)dlsym(RTLD_DEFAULT, "PyBytes_Type"),
        .main_interpreter = dlsym(RTLD_DEFAULT, "PyInterpreterState_Main"),
        .own_thread = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState"),
        .is_finalizing = dlsym(RTLD_DEFAULT, minor < 13 ? "_Py_IsFinalizing" : "Py_IsFinalizing")};
    return python->runtime && python->main_interpreter && python->own_thread &&
           python->is_finalizing &&
           (minor < FIRST_WITH_DEBUG_OFFSETS || read_debug_offsets(python));
}

void gw_python_find(void)
{
    const char *(*get_version)(void) = dlsym(RTLD_DEFAULT, "Py_GetVersion");
    if (!get_version)
        return;
    const char *version = get_version();
    gw_python_runtime found;
    if (describe(version, &found))
        gw_python = found;
    else
        gw_record_note(GW_NOTE_WARNING, GW_NULL,
                       "Python's stacks are not recorded: gpuwrap reads those of CPython 3.9 to "
                       "3.14 with the GIL, and this is %.*s%s",
                       (int)strcspn(version, " "), version,
                       strstr(version, "free-thread") ? ", free-threaded" : "");
}
