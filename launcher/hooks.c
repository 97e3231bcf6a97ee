#include "launcher/hooks.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/path.h"
#include "config.h"
#include "launcher/system.h"

enum {
    LONGEST_NCCL_PATH = 254
};

static char *library_in(const char *folder)
{
    char *path = gw_format("%s/" GW_LIBRARY_FILE, folder);
    char *real = access(path, R_OK) == 0 ? realpath(path, NULL) : NULL;
    free(path);
    return real;
}

static char *locate_library(void)
{
    char *own_folder = realpath("/proc/self/exe", NULL);
    if (own_folder)
        *strrchr(own_folder, '/') = '\0';
    else
        own_folder = gw_copy_text(GW_BINDIR);
    char installed[PATH_MAX];
    gw_path_follow_move(GW_BINDIR, GW_WRAPPERDIR, own_folder, installed, sizeof installed);
    const char *folders[] = {own_folder, installed, GW_WRAPPERDIR};
    char *library = NULL;
    for (size_t i = 0; i < GW_COUNT_OF(folders) && !library; i++)
        library = library_in(folders[i]);
    if (!library)
        gw_error_set("cannot find " GW_LIBRARY_FILE
                     " in %s or %s; install gpuwrap again, or copy its whole tree",
                     own_folder, installed);
    free(own_folder);
    return library;
}

/* The link stays, for the program's descendants and for later runs. */
static char *link_to(const char *library)
{
    char *link = gw_private_folder();
    if (!link)
        return NULL;
    char name[64];
    snprintf(name, sizeof name, "%016" PRIx64 "-" GW_LIBRARY_FILE,
             gw_hash_bytes(library, strlen(library)));
    gw_append(&link, "/", name);
    if (symlink(library, link) == 0 || errno == EEXIST)
        return link;
    gw_error_set("cannot create %s: %s", link, strerror(errno));
    free(link);
    return NULL;
}

char *gw_hooks_find_library(void)
{
    char *library = locate_library();
    if (!library || (!strpbrk(library, GW_LOADER_SPECIALS) && strlen(library) <= LONGEST_NCCL_PATH))
        return library;
    char *link = link_to(library);
    if (!link)
        gw_error_set("the path %s is too long or too odd to preload, so it needs a link: %s",
                     library, gw_error_message());
    free(library);
    return link;
}

static bool names_our_library(const char *value)
{
    return strstr(value, GW_LIBRARY_FILE) != NULL;
}

static void add_to_preload(const char *library)
{
    const char *before = gw_variable("LD_PRELOAD");
    char *list = before ? gw_copy_text(before) : NULL;
    gw_append(&list, ":", library);
    gw_export("LD_PRELOAD", list);
    free(list);

    /* A program built with AddressSanitizer would refuse to start behind a preloaded library. */
    char *options = gw_copy_text("verify_asan_link_order=0");
    if (gw_variable("ASAN_OPTIONS"))
        gw_append(&options, ":", gw_variable("ASAN_OPTIONS"));
    gw_export("ASAN_OPTIONS", options);
    free(options);
}

/* The library that an outer gpuwrap preloaded, or NULL. Two copies must not meet in one process. */
static char *preloaded_library(void)
{
    for (const char *at = gw_variable("LD_PRELOAD"); at && *at;) {
        size_t length = strcspn(at, " :");
        char *entry = gw_format("%.*s", (int)length, at);
        if (names_our_library(entry))
            return entry;
        free(entry);
        at += length + (at[length] != '\0');
    }
    return NULL;
}

#ifdef HAVE_CUDA
/* CUDA and NVTX each take one tool, so another keeps its place only where we record nothing. */
static void inject(const char *variable, const char *library, bool wanted)
{
    const char *other = gw_variable(variable);
    if (other && !names_our_library(other)) {
        if (!wanted)
            return;
        gw_log("%s named %s, which will not be loaded: only one tool can be", variable, other);
    }
    gw_export(variable, library);
}

static char *plugin_named_in(const char *path)
{
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file)
        return NULL;
    char line[1024], *plugin = NULL;
    while (!plugin && fgets(line, sizeof line, file))
        if (strncmp(line, GW_NCCL_HOOK_VARIABLE "=", sizeof GW_NCCL_HOOK_VARIABLE) == 0)
            plugin = gw_format("%.*s", (int)strcspn(line + sizeof GW_NCCL_HOOK_VARIABLE, "\n"),
                               line + sizeof GW_NCCL_HOOK_VARIABLE);
    fclose(file);
    return plugin;
}

/* NCCL's files of settings never override the environment, so our variable would hide theirs. */
static char *users_nccl_plugin(void)
{
    if (gw_variable(GW_NCCL_HOOK_VARIABLE))
        return gw_copy_text(gw_variable(GW_NCCL_HOOK_VARIABLE));
    char *in_home = gw_variable("HOME") ? gw_format("%s/.nccl.conf", gw_variable("HOME")) : NULL;
    const char *chosen = gw_variable("NCCL_CONF_FILE");
    char *plugin = plugin_named_in(chosen ? chosen : in_home);
    free(in_home);
    return plugin ? plugin : plugin_named_in("/etc/nccl.conf");
}

static void install_gpu_hooks(const gw_settings *settings, const char *library)
{
    inject("CUDA_INJECTION64_PATH", library,
           settings->trace & (GW_TRACE_CUDA | GW_TRACE_API | GW_TRACE_NCCL) ||
               settings->timeout != GW_NULL);
    inject("NVTX_INJECTION64_PATH", library,
           settings->trace & GW_TRACE_NVTX || settings->nvtx_range);

    char *plugin = settings->nccl_plugin ? NULL : users_nccl_plugin();
    if (plugin && !names_our_library(plugin))
        gw_export(GW_NCCL_PLUGIN_VARIABLE, plugin);
    free(plugin);
    gw_export(GW_NCCL_HOOK_VARIABLE, library);
}
#endif

void gw_hooks_install(const gw_settings *settings, const char *library)
{
    char *outer = preloaded_library();
    if (!outer)
        add_to_preload(library);
#ifdef HAVE_CUDA
    install_gpu_hooks(settings, outer ? outer : library);
#else
    (void)settings;
#endif
    free(outer);
}
