#include "merge/inputs.h"

#include <string.h>
#include <sys/stat.h>

#include "base/parallel.h"
#include "merge/listing.h"
#include "merge/preparing.h"
#include "merge/progress.h"
#include "merge/survey.h"
#include "team/team.h"

static const gw_listed_file *first_with(gw_listing *files, gw_file_content wanted, bool only_named)
{
    GW_EACH (file, files)
        if (file->content.kind == wanted && (file->named || !only_named))
            return file;
    return NULL;
}

/* Whether "x.sqlite" is among the files, for "x.nsys-rep". */
static bool has_export(gw_listing *files, const gw_listed_file *report)
{
    const char *dot = strrchr(report->path, '.');
    size_t stem = dot ? (size_t)(dot - report->path) : strlen(report->path);
    GW_EACH (file, files)
        if (file->content.kind == GW_FILE_SQLITE && strncmp(file->path, report->path, stem) == 0 &&
            file->path[stem] == '.')
            return true;
    return false;
}

/* A sentence to free if it is another tool's file that is not read, and has no stand-in; or NULL.
 */
static char *refusal_of(gw_listing *files, const gw_listed_file *file)
{
    if (file->content.kind == GW_FILE_NSYS_REP && has_export(files, file))
        return NULL;
    return gw_content_refusal(file->content.kind, file->path);
}

static gw_status refuse_foreign(gw_listing *files, bool only_named)
{
    GW_EACH (file, files) {
        char *refusal = file->named || !only_named ? refusal_of(files, file) : NULL;
        if (refusal) {
            gw_error_set("%s", refusal);
            free(refusal);
            return GW_FAILED;
        }
    }
    return GW_OK;
}

static gw_status check_contents(gw_listing *files)
{
    const gw_listed_file *file = first_with(files, GW_FILE_NEWER, false);
    if (file)
        return gw_trace_check_version(file->path, file->content.version);
    if ((file = first_with(files, GW_FILE_UNREADABLE, true)))
        return gw_fail("cannot read %s: %s; check its name and permissions", file->path,
                       strerror(file->content.error));
    const gw_listed_file *own = first_with(files, GW_FILE_GWT, false);
    if (own && ((file = first_with(files, GW_FILE_JSON, true)) ||
                (file = first_with(files, GW_FILE_SQLITE, true))))
        return gw_fail("%s and %s are from different runs: one is gpuwrap's trace and one is %s; "
                       "merge them apart",
                       own->path, file->path,
                       file->content.kind == GW_FILE_JSON ? "JSON" : "SQLite");
    return refuse_foreign(files, true);
}

static void note_files(gw_notes *notes, gw_note_kind kind, const char *before, gw_listing *files,
                       gw_file_content wanted)
{
    GW_VEC(char *) paths = {0};
    GW_EACH (file, files)
        if (file->content.kind == wanted)
            gw_push(&paths, file->path);
    gw_notes_add_list(notes, kind, before, paths.items, paths.count);
    free(paths.items);
}

/* One note for each kind. Beside exports, a report that has none is probably a rank's. */
static void note_foreign(gw_notes *notes, gw_listing *files)
{
    bool noted[GW_FILE_CONTENT_COUNT] = {false};
    GW_EACH (file, files) {
        gw_file_content kind = file->content.kind;
        char *refusal = noted[kind] ? NULL : refusal_of(files, file);
        if (!refusal)
            continue;
        bool is_missed = kind == GW_FILE_NSYS_REP && first_with(files, GW_FILE_SQLITE, false);
        gw_notes_add(notes, is_missed ? GW_NOTE_WARNING : GW_NOTE_INFO, GW_NULL,
                     "skipped this file and any like it: %s", refusal);
        noted[kind] = true;
        free(refusal);
    }
}

static void note_skipped(gw_notes *notes, gw_listing *files)
{
    note_files(notes, GW_NOTE_INFO, "skipped what is not a trace:", files, GW_FILE_OTHER);
    note_foreign(notes, files);
    note_files(notes, GW_NOTE_INFO, "did not look inside", files, GW_FILE_FOLDER);
    note_files(notes, GW_NOTE_INFO, "did not unpack, since there are traces beside it:", files,
               GW_FILE_ARCHIVE);
    note_files(notes, GW_NOTE_WARNING, "skipped what is damaged, or needs libarchive:", files,
               GW_FILE_PACKED);
    note_files(notes, GW_NOTE_WARNING, "skipped what is cut short before its first record:", files,
               GW_FILE_STUB);
    if (first_with(files, GW_FILE_GWT, false)) {
        note_files(notes, GW_NOTE_INFO, "skipped JSON beside gpuwrap's own traces:", files,
                   GW_FILE_JSON);
        note_files(notes, GW_NOTE_INFO, "skipped SQLite files beside gpuwrap's own traces:", files,
                   GW_FILE_SQLITE);
    }
    GW_EACH (file, files)
        if (file->content.kind == GW_FILE_UNREADABLE)
            gw_notes_add(notes, GW_NOTE_WARNING, GW_NULL, "skipped %s: %s", file->path,
                         strerror(file->content.error));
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
    if (refuse_foreign(files, false) != GW_OK)
        return GW_FAILED;
    const gw_listed_file *file = first_with(files, GW_FILE_HDF5, false);
    if (file)
        return gw_fail("%s is an HDF5 file, not a trace; if it is a merged run, give it to "
                       "gpuwrap-report, alone and unpacked",
                       file->path);
    if ((file = first_with(files, GW_FILE_STUB, true)))
        return gw_fail(
            "%s is empty, or cut short before its first record; copy it again, or record "
            "the job again",
            file->path);
    struct stat about;
    if (stat(operands[0], &about) == 0 && S_ISFIFO(about.st_mode))
        return gw_fail("%s is a pipe, and traces are read more than once; name the file itself, "
                       "which may be compressed",
                       operands[0]);
    const char *others = count > 1 ? " or the other operands" : "";
    if (first_with(files, GW_FILE_GWT, false) || first_with(files, GW_FILE_STUB, false) ||
        first_with(files, GW_FILE_UNREADABLE, false))
        return gw_fail("no trace in %s%s can be read; check the files, or record the job again",
                       operands[0], others);
    if ((file = first_with(files, GW_FILE_FOLDER, false)))
        return gw_fail("no trace in %s%s; to merge the folders inside, name them, as in %s",
                       operands[0], others, file->path);
    return gw_fail("no trace in %s%s; name gpuwrap's output folder, its .gwt files, PyTorch "
                   "profiler JSON, or SQLite exports of Nsight Systems",
                   operands[0], others);
}

static gw_status find_traces(gw_listing *files, const int *views, const char *scratch,
                             gw_notes *notes, gw_traces *traces)
{
    if (gw_prepare_archives(files, views, scratch, notes) != GW_OK ||
        check_contents(files) != GW_OK)
        return GW_FAILED;
    GW_EACH (file, files) {
        if (file->content.kind != GW_FILE_GWT)
            continue;
        gw_trace trace =
            gw_trace_make(file->copy ? file->copy : file->path, file->path, file->operand);
        trace.holder = file->holder;
        trace.view = file->copy ? GW_LEADER_ONLY : views[file->holder];
        gw_push(traces, trace);
    }
    if (!traces->count && gw_prepare_imports(files, views, scratch, notes, traces) != GW_OK)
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
