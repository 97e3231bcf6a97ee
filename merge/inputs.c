#include "merge/inputs.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/parallel.h"
#include "format/gwt.h"
#include "merge/import/import.h"
#include "merge/listing.h"
#include "merge/progress.h"
#include "merge/team/fetch.h"
#include "merge/team/team.h"

static const gw_listed_file *first_with(gw_listing *files, gw_file_content wanted, bool only_named)
{
    GW_EACH (file, files)
        if (file->content == wanted && (file->named || !only_named))
            return file;
    return NULL;
}

static gw_status check_contents(gw_listing *files)
{
    const gw_listed_file *file = first_with(files, GW_FILE_NEWER, false);
    if (file)
        return gw_fail("%s has format version %u, newer than this gpuwrap's %d; merge it with a "
                       "newer gpuwrap",
                       file->path, file->version, GW_GWT_VERSION);
    if ((file = first_with(files, GW_FILE_UNREADABLE, true)))
        return gw_fail("cannot read %s: %s; check its name and permissions", file->path,
                       strerror(file->error));
    if ((file = first_with(files, GW_FILE_SQLITE, true)))
        return gw_fail("%s is an SQLite file, as nvprof writes them, and gpuwrap cannot read it; "
                       "give it to nvprof -i, or record the program again with gpuwrap -o",
                       file->path);
    const gw_listed_file *own = first_with(files, GW_FILE_GWT, false);
    if (own && (file = first_with(files, GW_FILE_JSON, true)))
        return gw_fail("%s and %s are from different runs: one is gpuwrap's trace and one is JSON; "
                       "merge them apart",
                       own->path, file->path);
    return GW_OK;
}

static void add_trace(gw_traces *traces, const char *path, const gw_listed_file *file, int holder,
                      int view)
{
    gw_trace trace = gw_trace_make(path, file->path, file->operand);
    trace.holder = holder;
    trace.view = view;
    gw_push(traces, trace);
}

typedef GW_VEC(gw_import_file) import_files;

static gw_status convert(import_files *imports, const char *scratch)
{
    if (mkdir(scratch, 0700) != 0 && errno != EEXIST)
        return gw_fail("cannot make %s: %s; choose another place with -o", scratch,
                       strerror(errno));
    if (gw_import_convert(imports->items, imports->count, scratch) == GW_OK)
        return GW_OK;
    /* The user knows a file by its own name. */
    GW_EACH (import, imports) {
        const char *text = gw_error_message();
        const char *at = import->copy ? strstr(text, import->copy) : NULL;
        if (at)
            gw_error_set("%.*s%s%s", (int)(at - text), text, import->path,
                         at + strlen(import->copy));
    }
    return GW_FAILED;
}

static void carry_imports(void *context, gw_parcel *parcel, int member)
{
    (void)member;
    GW_EACH (import, (import_files *)context)
        gw_carry_text(parcel, &import->converted);
}

/* A job's JSON files can only be converted together, so the leader does that alone. */
static gw_status import_json(gw_listing *files, const int *views, const char *scratch,
                             gw_traces *traces)
{
    gw_progress_step("importing", 0);
    import_files imports = {0};
    gw_status status = GW_OK;
    GW_EACH (file, files) {
        gw_import_file import = {.path = file->path};
        if (file->content != GW_FILE_JSON)
            continue;
        if (views[file->holder] != GW_LEADER &&
            gw_team_fetch(file->holder, file->path, scratch, &import.copy) != GW_OK)
            status = GW_FAILED;
        gw_push(&imports, import);
    }
    if ((status = gw_team_agree(status)) == GW_OK)
        status =
            gw_team_agree(imports.count && gw_team_leads() ? convert(&imports, scratch) : GW_OK);
    gw_team_announce(carry_imports, &imports);

    gw_listed_file *file = files->items;
    GW_EACH (import, &imports) {
        while (file->path != import->path)
            file++;
        if (import->converted)
            add_trace(traces, import->converted, file, GW_LEADER, GW_LEADER_ONLY);
        else
            file->content = GW_FILE_OTHER;
        free(import->converted);
        free(import->copy);
    }
    free(imports.items);
    return status;
}

static void note_files(gw_notes *notes, gw_note_kind kind, const char *before, gw_listing *files,
                       gw_file_content wanted)
{
    GW_VEC(char *) paths = {0};
    GW_EACH (file, files)
        if (file->content == wanted)
            gw_push(&paths, file->path);
    gw_notes_add_list(notes, kind, before, paths.items, paths.count);
    free(paths.items);
}

static void note_skipped(gw_notes *notes, gw_listing *files)
{
    note_files(notes, GW_NOTE_INFO, "skipped what is not a trace:", files, GW_FILE_OTHER);
    note_files(notes, GW_NOTE_INFO, "skipped SQLite files, such as nvprof's:", files,
               GW_FILE_SQLITE);
    note_files(notes, GW_NOTE_INFO, "did not look inside", files, GW_FILE_FOLDER);
    note_files(notes, GW_NOTE_WARNING, "skipped what is cut short before its first record:", files,
               GW_FILE_STUB);
    if (first_with(files, GW_FILE_GWT, false))
        note_files(notes, GW_NOTE_INFO, "skipped JSON beside gpuwrap's own traces:", files,
                   GW_FILE_JSON);
    GW_EACH (file, files)
        if (file->content == GW_FILE_UNREADABLE)
            gw_notes_add(notes, GW_NOTE_WARNING, GW_NULL, "skipped %s: %s", file->path,
                         strerror(file->error));
}

static void survey(void *context, size_t index)
{
    gw_trace *trace = &((gw_traces *)context)->items[index];
    if (trace->holder == gw_team_member())
        gw_trace_survey(trace);
    gw_progress_add(1);
}

static void carry_surveys(void *context, gw_parcel *parcel, int member)
{
    GW_EACH (trace, (gw_traces *)context)
        if (trace->holder == member)
            gw_trace_carry_survey(trace, parcel);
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

static gw_status fail_for_none(char *const *operands, size_t count, gw_listing *files)
{
    const gw_listed_file *file = first_with(files, GW_FILE_HDF5, true);
    if (file)
        return gw_fail("%s is an HDF5 file, not a trace; if it is a merged run, give it to "
                       "gpuwrap-report",
                       file->path);
    const char *others = count > 1 ? " or the other operands" : "";
    if (first_with(files, GW_FILE_GWT, false) || first_with(files, GW_FILE_STUB, false) ||
        first_with(files, GW_FILE_UNREADABLE, false))
        return gw_fail("no trace in %s%s can be read; check the files, or record the job again",
                       operands[0], others);
    if ((file = first_with(files, GW_FILE_FOLDER, false)))
        return gw_fail("no trace in %s%s; to merge the folders inside, name them, as in %s",
                       operands[0], others, file->path);
    return gw_fail("no trace in %s%s; name gpuwrap's output folder, its .gwt files, or PyTorch "
                   "profiler JSON",
                   operands[0], others);
}

static gw_status find_traces(gw_listing *files, const int *views, const char *scratch,
                             gw_notes *notes, gw_traces *traces)
{
    if (check_contents(files) != GW_OK)
        return GW_FAILED;
    GW_EACH (file, files)
        if (file->content == GW_FILE_GWT)
            add_trace(traces, file->path, file, file->holder, views[file->holder]);
    if (!traces->count && import_json(files, views, scratch, traces) != GW_OK)
        return GW_FAILED;
    note_skipped(notes, files);

    gw_progress_step("indexing", (int64_t)traces->count);
    gw_parallel_for(traces->count, survey, traces);
    gw_team_pool(carry_surveys, traces);
    drop_nameless(traces, notes);
    return GW_OK;
}

gw_status gw_inputs_find(char *const *operands, size_t count, const char *scratch, int *views,
                         gw_notes *notes, gw_traces *traces)
{
    gw_listing files = {0};
    gw_status status = gw_listing_make(operands, count, views, &files);
    if (status == GW_OK)
        status = find_traces(&files, views, scratch, notes, traces);
    if (status == GW_OK && !traces->count)
        status = fail_for_none(operands, count, &files);
    gw_listing_free(&files);
    return status;
}
