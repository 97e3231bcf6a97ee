#include "analysis/report/newer_traces.h"

#include <dirent.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/report/recording.h"
#include "base/map.h"
#include "merge/survey.h"
#include "merge/trace.h"

/* Copying a folder gives its files new times, in any order. */
enum {
    COPYING_SECONDS = 2
};

typedef struct {
    gw_process_row *processes;
    size_t count;
    gw_map by_start;      /* positions in `processes` */
    gw_map closed_files;  /* by their names: those that were merged whole */
    int64_t newest_start; /* on the wall clock */
    bool is_import;
    time_t written;
} merged_run;

static uint64_t start_key(const gw_process_row *process)
{
    return gw_hash_mix((uint64_t)process->wall, (uint64_t)process->pid);
}

static uint64_t name_key(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return gw_hash_bytes(name, strlen(name));
}

static gw_status describe_run(gw_run *run, const char *path, merged_run *merged)
{
    struct stat about;
    merged->written = stat(path, &about) == 0 ? about.st_mtime : 0;
    if (gw_run_load(run, GW_PROCESSES, (void **)&merged->processes, &merged->count) != GW_OK)
        return GW_FAILED;
    for (size_t i = 0; i < merged->count; i++) {
        const gw_process_row *process = &merged->processes[i];
        const char *file = gw_run_text(run, process->file);
        gw_map_set(&merged->by_start, start_key(process), (int64_t)i);
        if (file && process->complete == 1)
            gw_map_set(&merged->closed_files, name_key(file), 1);
        merged->newest_start = gw_max(merged->newest_start, process->wall);
        merged->is_import |= process->origin != GW_ORIGIN_GPUWRAP;
    }
    return GW_OK;
}

/* A process that began later, or one of the run's that has recorded more since. The second allows
 * for the run file's clock being aligned, and so running at a slightly different rate. */
static bool holds_newer_records(const merged_run *merged, const char *path)
{
    gw_trace trace = gw_trace_make(path, path, 0);
    gw_trace_survey(&trace);
    int64_t position = gw_map_get(&merged->by_start, start_key(&trace.process));
    bool is_newer = false;
    if (position == GW_NULL || trace.process.wall == GW_NULL) {
        /* A lone, idle process is no new run: a launcher's agent, which the merge left out. */
        is_newer = trace.process.wall > merged->newest_start &&
                   (trace.process.size != 1 || gw_trace_events(&trace) > 0);
    } else {
        const gw_process_row *known = &merged->processes[position];
        double then = (double)known->last_seen - (double)known->started;
        double now = (double)trace.last - (double)trace.process.started;
        is_newer = known->complete != 1 && now > then * 1.0001 + 1e8;
    }
    gw_trace_free(&trace);
    return is_newer;
}

static bool is_newer_trace(const merged_run *merged, const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return false;
    /* Imported traces are written anew under their old names, and say no sure time. */
    if (merged->is_import && about.st_mtime > merged->written + COPYING_SECONDS &&
        gw_recording_at(path) == GW_RECORDING_OTHER_TRACE)
        return true;
    const char *ending = strrchr(path, '.');
    if (!S_ISREG(about.st_mode) || !ending || strcmp(ending, ".gwt") != 0 ||
        (about.st_mtime < merged->written &&
         gw_map_get(&merged->closed_files, name_key(path)) == 1))
        return false;
    return holds_newer_records(merged, path);
}

static bool folder_has_newer_trace(const merged_run *merged, const char *folder)
{
    DIR *listing = opendir(folder);
    bool found = false;
    for (const struct dirent *entry; listing && !found && (entry = readdir(listing));) {
        char *path = gw_format("%s/%s", folder, entry->d_name);
        found = entry->d_name[0] != '.' && is_newer_trace(merged, path);
        free(path);
    }
    if (listing)
        closedir(listing);
    return found;
}

gw_status gw_find_newer_traces(gw_run *run, const char *path, char **warning)
{
    /* The traces lie beside the file itself, and not beside a link to it. */
    char *file = realpath(path, NULL), *folder = gw_copy_text(file ? dirname(file) : ".");
    free(file);
    merged_run merged = {0};
    gw_status status = describe_run(run, path, &merged);
    if (status == GW_OK && folder_has_newer_trace(&merged, folder))
        *warning = gw_format("newer traces lie beside %s, and this report does not cover them; for "
                             "those, run: gpuwrap-report %s",
                             path, folder);
    gw_map_free(&merged.by_start);
    gw_map_free(&merged.closed_files);
    free(merged.processes);
    free(folder);
    return status;
}
