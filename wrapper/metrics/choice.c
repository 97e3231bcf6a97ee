#include "wrapper/metrics/choice.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "format/operation.h"
#include "gpu/kernel_filter.h"
#include "wrapper/core/recorder.h"
#include "wrapper/core/threads.h"
#include "wrapper/cuda/text_cache.h"

/* Unless --kernels names the launches. Repeats stop early, to leave time for new kernels. */
enum {
    LAUNCHES_MEASURED = 3,
    MOST_MISSES = 5,
    SECONDS_FOR_REPEATS = 10,
    SECONDS_IN_ALL = 30,
    LONGEST_DEMANGLED = 4096, /* the demangler works on the stack */
};

typedef struct {
    bool communicates, wanted;
    int64_t launches, measured, missed;
} kernel;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gw_kernel_filter filter;
static gw_map kernels; /* by the number of their names */
static int64_t spent;
static bool has_given_up, has_chosen, has_launched;

gw_status gw_choice_start(void)
{
    const char *text = gw_recorder_settings()->kernels;
    return gw_kernel_filter_read(text ? text : "", &filter);
}

/* Kernels that wait for another GPU would wait for ever in a second pass. Beside NCCL's these are
 * those of NVSHMEM, MSCCL++, DeepEP, and the all-reduces of vLLM, TensorRT-LLM and PyTorch. */
static bool communicates(const char *name)
{
    static const char *const marks[] = {"*nvshmem*",
                                        "*mscclpp*",
                                        "*deep_ep*",
                                        "*multimem*",
                                        "*all_reduce*",
                                        "*allreduce*",
                                        "*cross_device_reduce*",
                                        "*symmetric_memory*"};
    for (size_t i = 0; i < GW_COUNT_OF(marks); i++)
        if (fnmatch(marks[i], name, FNM_CASEFOLD) == 0)
            return true;
    return gw_kernel_is_nccl(name);
}

static bool fits_demangled(const char *name)
{
    typedef char *demangler(const char *, char *, size_t *, int *);
    if (strncmp(name, "_Z", 2) != 0 || strlen(name) > LONGEST_DEMANGLED)
        return false;
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
    demangler *demangle = library ? (demangler *)dlsym(library, "__cxa_demangle") : NULL;
    char *plain = demangle ? demangle(name, NULL, NULL, &(int){0}) : NULL;
    bool fits = plain && gw_kernel_filter_has_name(&filter, plain);
    free(plain);
    return fits;
}

static kernel *find_kernel(const char *name, int64_t number)
{
    kernel *found = gw_map_get_pointer(&kernels, (uint64_t)number);
    if (found || number == GW_NULL || !(found = calloc(1, sizeof *found)))
        return found;
    found->communicates = communicates(name);
    found->wanted =
        !found->communicates && (gw_kernel_filter_has_name(&filter, name) || fits_demangled(name));
    if (gw_map_put_pointer(&kernels, (uint64_t)number, found))
        return found;
    free(found);
    return NULL;
}

static bool is_due(kernel *launched)
{
    if (filter.launches)
        return gw_kernel_filter_has_launch(&filter, launched->launches);
    if (launched->missed >= MOST_MISSES || launched->measured >= LAUNCHES_MEASURED)
        return false;
    if (launched->measured > 0)
        return spent < SECONDS_FOR_REPEATS * GW_SECOND;
    if (spent < SECONDS_IN_ALL * GW_SECOND)
        return true;
    launched->wanted = false;
    gw_record_note(GW_NOTE_WARNING, 1,
                   "kernels have no metrics because measuring had taken %d s when they first ran; "
                   "choose some with --kernels NAME, or lift the limit with --kernels :1",
                   SECONDS_IN_ALL);
    return false;
}

gw_choice gw_choose(const char *name, bool counts)
{
    gw_choice choice = {.name = gw_cached_text(name)};
    pthread_mutex_lock(&lock);
    kernel *launched = find_kernel(name, choice.name);
    choice.communicates = !launched || launched->communicates;
    if (launched && counts && !has_given_up) {
        choice.launch = ++launched->launches;
        choice.measure = launched->wanted && is_due(launched);
        launched->measured += choice.measure; /* at once, as other threads may launch it too */
        has_launched = true;
        has_chosen |= choice.measure;
    }
    pthread_mutex_unlock(&lock);
    return choice;
}

void gw_choice_settle(const gw_choice *choice, bool measured, int64_t cost)
{
    pthread_mutex_lock(&lock);
    kernel *launched = gw_map_get_pointer(&kernels, (uint64_t)choice->name);
    launched->measured -= !measured;
    launched->missed += !measured;
    spent += cost;
    pthread_mutex_unlock(&lock);
}

void gw_choice_give_up(void)
{
    pthread_mutex_lock(&lock);
    has_given_up = true;
    pthread_mutex_unlock(&lock);
    gw_record_note(GW_NOTE_WARNING, GW_NULL, "the trace goes on without metrics: %s",
                   gw_error_message());
}

void gw_choice_pass_graph(void)
{
    GW_RECORD_NOTE_ONCE(GW_NOTE_WARNING,
                        "kernels that run in a CUDA graph get no metrics; run without graphs to "
                        "measure them");
}

void gw_choice_finish(void)
{
    pthread_mutex_lock(&lock);
    bool none = has_launched && !has_chosen;
    pthread_mutex_unlock(&lock);
    if (none)
        GW_RECORD_NOTE_ONCE(
            GW_NOTE_WARNING,
            "there are no metrics, as no launch fits --kernels; communication kernels "
            "are never measured");
}
