#include "merge/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parallel.h"
#include "format/gwt.h"
#include "merge/import/import.h"
#include "merge/progress.h"

typedef enum {
    OTHER,
    GWT,
    JSON,
    NEWER,
    STUB, /* ends within a .gwt's header */
    UNREADABLE,
    HDF5,
    SQLITE,
    FOLDER,
    REPEATED,
} content;

typedef struct {
    char *path;
    size_t operand;
    bool named; /* by the user, and not just found in a folder */
    content content;
    int error;
    uint32_t version;
    uint64_t identity; /* equal for two names of one file */
} candidate;

typedef GW_VEC(candidate) candidates;

static content content_of_start(candidate *file, const uint8_t *start, size_t size)
{
    uint8_t ours[GW_GWT_HEADER_SIZE];
    gw_gwt_header_write(ours);
    if (size < sizeof ours && memcmp(start, ours, size) == 0) {
        const char *ending = strrchr(file->path, '.');
        return size > 0 || (ending && strcmp(ending, ".gwt") == 0) ? STUB : OTHER;
    }
    file->version = gw_gwt_header_version(start);
    if (file->version)
        return file->version > GW_GWT_VERSION ? NEWER : GWT;
    if (memcmp(start, "\x89HDF", 4) == 0)
        return HDF5;
    if (memcmp(start, "SQLite f", 8) == 0)
        return SQLITE;
    return gw_import_recognises(file->path) ? JSON : OTHER;
}

static content content_of(candidate *file)
{
    struct stat about;
    if (stat(file->path, &about) != 0) {
        file->error = errno;
        return UNREADABLE;
    }
    if (!S_ISREG(about.st_mode))
        return S_ISDIR(about.st_mode) ? FOLDER : OTHER;
    file->identity = gw_hash_mix(about.st_dev, about.st_ino);

    uint8_t start[GW_GWT_HEADER_SIZE] = {0};
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = descriptor < 0 ? -1 : read(descriptor, start, sizeof start);
    file->error = errno;
    if (descriptor >= 0)
        close(descriptor);
    return size < 0 ? UNREADABLE : content_of_start(file, start, (size_t)size);
}

bool gw_inputs_is_trace(const char *path)
{
    candidate file = {.path = gw_copy_text(path)};
    content found = content_of(&file);
    free(file.path);
    return found == GWT || found == NEWER || found == JSON;
}

static void classify(void *context, size_t index)
{
    candidate *file = &((candidates *)context)->items[index];
    file->content = content_of(file);
    gw_progress_add(1);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static gw_status list_operand(const char *path, size_t operand, candidates *files)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, versionsort);
    if (count < 0 && errno != ENOTDIR)
        return gw_fail("cannot read %s: %s; check its name and permissions", path, strerror(errno));
    if (count < 0) {
        gw_push(files, (candidate){.path = gw_copy_text(path), .operand = operand, .named = true});
        return GW_OK;
    }
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        gw_push(files, (candidate){.path = gw_format("%s%s%s", path, slash, entries[i]->d_name),
                                   .operand = operand});
        free(entries[i]);
    }
    free(entries);
    return GW_OK;
}

static void mark_repeats(candidates *files)
{
    gw_map seen = {0};
    GW_EACH (file, files) {
        if (file->content != GWT && file->content != JSON)
            continue;
        if (gw_map_get(&seen, file->identity) != GW_NULL)
            file->content = REPEATED;
        gw_map_set(&seen, file->identity, 1);
    }
    gw_map_free(&seen);
}

static const candidate *first_with(candidates *files, content wanted, bool only_named)
{
    GW_EACH (file, files)
        if (file->content == wanted && (file->named || !only_named))
            return file;
    return NULL;
}

static gw_status check_contents(candidates *files)
{
    const candidate *file = first_with(files, NEWER, false);
    if (file)
        return gw_fail("%s has format version %u, newer than this gpuwrap's %d; merge it with a "
                       "newer gpuwrap",
                       file->path, file->version, GW_GWT_VERSION);
    if ((file = first_with(files, UNREADABLE, true)))
        return gw_fail("cannot read %s: %s; check its name and permissions", file->path,
                       strerror(file->error));
    if ((file = first_with(files, SQLITE, true)))
        return gw_fail("%s is an SQLite file, as nvprof writes them, and gpuwrap cannot read it; "
                       "give it to nvprof -i, or record the program again with gpuwrap -o",
                       file->path);
    const candidate *own = first_with(files, GWT, false);
    if (own && (file = first_with(files, JSON, true)))
        return gw_fail("%s and %s are from different runs: one is gpuwrap's trace and one is JSON; "
                       "merge them apart",
                       own->path, file->path);
    return GW_OK;
}

static gw_status import_json(candidates *files, const char *scratch, gw_traces *traces)
{
    GW_VEC(gw_import_file) imports = {0};
    GW_EACH (file, files)
        if (file->content == JSON)
            gw_push(&imports, (gw_import_file){.path = file->path});
    if (!imports.count)
        return GW_OK;

    gw_progress_step("importing", 0);
    gw_status status =
        mkdir(scratch, 0700) == 0
            ? gw_import_convert(imports.items, imports.count, scratch)
            : gw_fail("cannot make %s: %s; choose another place with -o", scratch, strerror(errno));
    gw_import_file *import = imports.items;
    GW_EACH (file, files) {
        if (file->content != JSON)
            continue;
        if (import->converted)
            gw_push(traces, gw_trace_make(import->converted, file->path, file->operand));
        else
            file->content = OTHER;
        free(import++->converted);
    }
    free(imports.items);
    return status;
}

static void note_files(gw_notes *notes, gw_note_kind kind, const char *before, candidates *files,
                       content wanted)
{
    GW_VEC(char *) paths = {0};
    GW_EACH (file, files)
        if (file->content == wanted)
            gw_push(&paths, file->path);
    gw_notes_add_list(notes, kind, before, paths.items, paths.count);
    free(paths.items);
}

static void note_skipped(gw_notes *notes, candidates *files)
{
    note_files(notes, GW_NOTE_INFO, "skipped what is not a trace:", files, OTHER);
    note_files(notes, GW_NOTE_INFO, "skipped SQLite files, such as nvprof's:", files, SQLITE);
    note_files(notes, GW_NOTE_INFO, "did not look inside", files, FOLDER);
    note_files(notes, GW_NOTE_WARNING, "skipped what is cut short before its first record:", files,
               STUB);
    if (first_with(files, GWT, false))
        note_files(notes, GW_NOTE_INFO, "skipped JSON beside gpuwrap's own traces:", files, JSON);
    GW_EACH (file, files)
        if (file->content == UNREADABLE)
            gw_notes_add(notes, GW_NOTE_WARNING, GW_NULL, "skipped %s: %s", file->path,
                         strerror(file->error));
}

static void survey(void *context, size_t index)
{
    gw_trace_survey(&((gw_traces *)context)->items[index]);
    gw_progress_add(1);
}

static void drop_nameless(gw_traces *traces, gw_notes *notes)
{
    size_t kept = 0;
    GW_EACH (trace, traces) {
        bool has_records = trace->rows[GW_PROCESSES] || gw_trace_events(trace);
        if (trace->process.rank != GW_NULL && has_records) {
            traces->items[kept++] = *trace;
            continue;
        }
        gw_notes_add(notes, GW_NOTE_WARNING, GW_NULL,
                     "skipped %s: it is cut short or damaged, and does not say whose trace it is",
                     trace->name);
        gw_trace_free(trace);
    }
    traces->count = kept;
}

static gw_status fail_for_none(char *const *operands, size_t count, candidates *files)
{
    const candidate *file = first_with(files, HDF5, true);
    if (file)
        return gw_fail("%s is an HDF5 file, not a trace; if it is a merged run, give it to "
                       "gpuwrap-report",
                       file->path);
    const char *others = count > 1 ? " or the other operands" : "";
    if (first_with(files, GWT, false) || first_with(files, STUB, false) ||
        first_with(files, UNREADABLE, false))
        return gw_fail("no trace in %s%s can be read; check the files, or record the job again",
                       operands[0], others);
    if ((file = first_with(files, FOLDER, false)))
        return gw_fail("no trace in %s%s; to merge the folders inside, name them, as in %s",
                       operands[0], others, file->path);
    return gw_fail("no trace in %s%s; name gpuwrap's output folder, its .gwt files, or PyTorch "
                   "profiler JSON",
                   operands[0], others);
}

static gw_status find_traces(candidates *files, const char *scratch, gw_notes *notes,
                             gw_traces *traces)
{
    gw_progress_step("finding traces", (int64_t)files->count);
    gw_parallel_for(files->count, classify, files);
    mark_repeats(files);
    if (check_contents(files) != GW_OK)
        return GW_FAILED;
    GW_EACH (file, files)
        if (file->content == GWT)
            gw_push(traces, gw_trace_make(file->path, file->path, file->operand));
    if (!traces->count && import_json(files, scratch, traces) != GW_OK)
        return GW_FAILED;
    note_skipped(notes, files);

    gw_progress_step("indexing", (int64_t)traces->count);
    gw_parallel_for(traces->count, survey, traces);
    drop_nameless(traces, notes);
    return GW_OK;
}

gw_status gw_inputs_find(char *const *operands, size_t count, const char *scratch, gw_notes *notes,
                         gw_traces *traces)
{
    candidates files = {0};
    gw_status status = GW_OK;
    for (size_t i = 0; status == GW_OK && i < count; i++)
        status = list_operand(operands[i], i, &files);
    if (status == GW_OK)
        status = find_traces(&files, scratch, notes, traces);
    if (status == GW_OK && !traces->count)
        status = fail_for_none(operands, count, &files);
    GW_EACH (file, &files)
        free(file->path);
    free(files.items);
    return status;
}
