#include "launcher/check.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "config.h"
#include "gpu/topology.h"
#include "launcher/devices.h"
#include "launcher/folder.h"
#include "launcher/hooks.h"
#include "launcher/log_file.h"
#include "launcher/program.h"
#include "launcher/system.h"

#define INDENT "                     "

enum {
    OLDEST_CUDA = 12000,
    OLDEST_NCCL = 22400,
    PERFMON_CAPABILITY = 38,
    ROOMY_DISK = 64 << 20,
};

/* Something LACKING costs data; something WRONG stops a run before it starts. */
typedef enum {
    FINE,
    LACKING,
    WRONG
} grade;

typedef struct {
    FILE *page;
    bool stopped;
} report;

GW_PRINTF(4, 5) static void say(report *out, grade mark, const char *topic, const char *format, ...)
{
    static const char *const marks[] = {"ok", "missing", "ERROR"};
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    gw_text_make_printable(text, true);

    fprintf(out->page, "  %-8s %-9s ", marks[mark], topic);
    for (const char *at = text; *at; at++) {
        fputc(*at, out->page);
        if (*at == '\n')
            fputs(INDENT, out->page);
    }
    fputc('\n', out->page);
    out->stopped |= mark == WRONG;
}

static gw_shown show_count(int64_t count)
{
    gw_shown shown = {"unknown"};
    if (count != GW_NULL)
        snprintf(shown.text, sizeof shown.text, "%" PRId64, count);
    return shown;
}

static void check_rank(report *out, const gw_settings *settings, const gw_job *job)
{
    if (job->alone)
        say(out, FINE, "rank",
            "0 of 1, with no launcher in sight; if there is one, use --rank-from");
    else
        say(out, FINE, "rank", "%" PRId64 " of %s, local rank %s of %s, from %s", job->rank,
            show_count(job->size).text, show_count(job->local_rank).text,
            show_count(job->local_size).text, job->launcher);
    if (!gw_settings_record_rank(settings, job->rank))
        say(out, FINE, "ranks", "--ranks %s leaves this rank out", settings->ranks);
    say(out, FINE, "job", "%s", job->key);

    cpu_set_t cores = gw_own_cores();
    char *list = gw_topology_show_cores(&cores);
    say(out, FINE, "cores", "%s", list && *list ? list : "unknown");
    free(list);
}

static void check_driver(report *out, const gw_inventory *inventory)
{
    int64_t cuda = inventory->host.cuda_version;
    if (inventory->no_driver)
        say(out, LACKING, "driver",
            "%s\nMPI can still be recorded. For GPUs, use a GPU node, and start a container with "
            "--gpus or --nv",
            inventory->no_driver);
    else if (cuda == GW_NULL)
        say(out, FINE, "driver", "%s", inventory->host.driver);
    else
        say(out, cuda < OLDEST_CUDA ? LACKING : FINE, "driver",
            "%s, for CUDA up to %" PRId64 ".%" PRId64 "%s", inventory->host.driver, cuda / 1000,
            cuda % 1000 / 10,
            cuda < OLDEST_CUDA ? "\nRecording GPUs needs CUDA 12 or later: ask for a newer driver"
                               : "");
}

static void check_devices(report *out, const gw_settings *settings, const gw_job *job,
                          const gw_inventory *inventory)
{
    gw_device_choice visible = {0};
    if (gw_devices_apply(settings, job, inventory, &visible) != GW_OK) {
        say(out, WRONG, "devices", "%s", gw_error_message());
    } else if (visible.count == 0) {
        char *summary = gw_inventory_summary(inventory);
        say(out, LACKING, "devices", "%s", inventory->no_driver ? "none" : summary);
        free(summary);
    } else {
        char *lines = gw_format("sees %zu of %zu", visible.count, inventory->devices.count);
        GW_EACH (index, &visible) {
            char *line = gw_inventory_describe(inventory, *index);
            gw_append(&lines, "\n", line);
            free(line);
        }
        say(out, FINE, "devices", "%s", lines);
        free(lines);
    }
    free(visible.items);
}

/* Calls a library's `int function(int *version)`, and sets the file that it is in. */
static int64_t version_of(void *library, const char *function, const char **file)
{
    void *symbol = library ? dlsym(library, function) : NULL;
    int (*get)(int *);
    memcpy(&get, &symbol, sizeof get);
    Dl_info place;
    int version;
    if (!symbol || !dladdr(symbol, &place) || get(&version) != 0)
        return GW_NULL;
    *file = place.dli_fname;
    return version;
}

static void check_cupti(report *out, const gw_settings *settings)
{
#ifndef HAVE_CUDA
    say(out, LACKING, "CUDA", "this gpuwrap records only MPI; build it again with --with-cuda=DIR");
#endif
    void *library = gw_open_cupti(settings->cupti);
    const char *file;
    int64_t version = version_of(library, "cuptiGetVersion", &file);
    if (version != GW_NULL)
        say(out, FINE, "CUPTI", "%s, API version %" PRId64 "; a program's own copy comes first",
            file, version);
    else if (settings->cupti)
        say(out, LACKING, "CUPTI", "%s cannot be loaded as CUPTI; correct --cupti",
            settings->cupti);
    else
        say(out, LACKING, "CUPTI",
            "no libcupti was found, so kernels are recorded only if the program brings its own\n"
            "Name the one of your CUDA toolkit with --cupti FILE");
}

static void check_nccl(report *out)
{
    const char *file;
    int64_t version = version_of(dlopen("libnccl.so.2", RTLD_LAZY), "ncclGetVersion", &file);
    if (version == GW_NULL) {
        say(out, LACKING, "NCCL",
            "none on the library path, which is fine if the program brings its own (2.24 or "
            "later)");
        return;
    }
    int64_t major_step = version < 10000 ? 1000 : 10000; /* the scheme changed with 2.9 */
    say(out, version < OLDEST_NCCL ? LACKING : FINE, "NCCL",
        "%s, version %" PRId64 ".%" PRId64 ".%" PRId64 "%s", file, version / major_step,
        version % major_step / 100, version % 100,
        version < OLDEST_NCCL
            ? "\nIts kernels are recorded, but sizes and matching need NCCL 2.24 or later"
            : "");
}

static bool has_capability(int capability)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capget, &header, sets) == 0 &&
           sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

static void check_counters(report *out)
{
    static const char key[] = "RmProfilingAdminOnly: ";
    char line[256], admin_only = '?';
    FILE *file = fopen("/proc/driver/nvidia/params", "re");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            admin_only = line[strlen(key)];
    if (file)
        fclose(file);

    if (admin_only == '0')
        say(out, FINE, "counters", "open to all users");
    else if (admin_only == '?')
        say(out, LACKING, "counters",
            "no driver says who may read them; tracing does not need them");
    else if (has_capability(CAP_SYS_ADMIN) || has_capability(PERFMON_CAPABILITY))
        say(out, FINE, "counters", "kept for administrators, and this process is one");
    else
        say(out, LACKING, "counters",
            "kept for administrators; tracing does not need them\n"
            "For metrics, ask for the nvidia module's option "
            "NVreg_RestrictProfilingToAdminUsers=0");
}

static void check_library(report *out)
{
    char *library = gw_hooks_find_library();
    if (!library)
        say(out, WRONG, "library", "%s", gw_error_message());
    else
        say(out, FINE, "library", "%s", library);
    free(library);
}

static void check_folder(report *out, const gw_settings *settings, const gw_job *job)
{
    gw_folder folder;
    int64_t room;
    if (gw_folder_choose(settings, job, &folder) != GW_OK ||
        gw_folder_probe(&folder, &room) != GW_OK) {
        say(out, WRONG, "output", "%s", gw_error_message());
        return;
    }
    bool cramped = room != GW_NULL && room < ROOMY_DISK;
    say(out, cramped ? LACKING : FINE, "output", "%s, free space %s%s", folder.path,
        gw_show_size(room).text,
        cramped ? "\nMake room there, or choose another folder with -o" : "");
    gw_log_file log;
    if (gw_log_file_choose(settings, job, &folder, &log) != GW_OK)
        say(out, WRONG, "log file", "%s", gw_error_message());
}

static void check_program(report *out, char *const *command)
{
    char *path = gw_program_find(command[0]);
    if (!path) {
        say(out, WRONG, "program", "cannot run %s: %s", command[0], strerror(errno));
        return;
    }
    char *obstacle = gw_program_obstacle(path, command);
    say(out, obstacle ? LACKING : FINE, "program", "%s", obstacle ? obstacle : path);
    free(obstacle);
    free(path);
}

bool gw_check(const gw_settings *settings, const gw_job *job, char *const *command)
{
    char *text, host[HOST_NAME_MAX + 1] = "";
    size_t size;
    report out = {.page = open_memstream(&text, &size)};
    if (!out.page)
        gw_out_of_memory();
    gethostname(host, sizeof host);
    gw_text_make_printable(host, false);
    fprintf(out.page, "gpuwrap %s, rank %" PRId64 " on %s\n", PACKAGE_VERSION, job->rank, host);

    check_rank(&out, settings, job);
    gw_inventory inventory;
    gw_inventory_take(&inventory);
    check_driver(&out, &inventory);
    check_devices(&out, settings, job, &inventory);
    gw_inventory_free(&inventory);
    check_cupti(&out, settings);
    check_nccl(&out);
    check_counters(&out);
    check_library(&out);
    check_folder(&out, settings, job);
    if (command[0])
        check_program(&out, command);

    /* One write keeps the ranks' pages apart. */
    if (fclose(out.page) != 0)
        gw_out_of_memory();
    bool written = write(STDOUT_FILENO, text, size) == (ssize_t)size;
    free(text);
    return written && !out.stopped;
}
