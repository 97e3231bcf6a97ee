#include "merge/preparing.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/parallel.h"
#include "merge/fetch.h"
#include "merge/import/archive.h"
#include "merge/import/import.h"
#include "merge/progress.h"
#include "team/team.h"

typedef GW_VEC(gw_listed_file *) selection;

/* Afterwards the leader can read each file, and has the scratch folder. */
static gw_status bring_to_leader(const selection *chosen, const int *views, const char *scratch)
{
    gw_status status = GW_OK;
    if (gw_team_leads() && mkdir(scratch, 0700) != 0 && errno != EEXIST)
        status =
            gw_fail("cannot make %s: %s; choose another place with -o", scratch, strerror(errno));
    GW_EACH (file, chosen)
        if (views[(*file)->holder] != GW_LEADER &&
            gw_team_fetch((*file)->holder, (*file)->path, scratch, &(*file)->copy) != GW_OK)
            status = GW_FAILED;
    return gw_team_agree(status);
}

static const char *readable_path(const gw_listed_file *file)
{
    return file->copy ? file->copy : file->path;
}

typedef struct {
    selection files;
    const char *scratch;
    gw_archive *archives; /* for each of those */
} unpacking;

static selection select_archives(const gw_listing *files)
{
    selection chosen = {0};
    gw_map with_traces = {0}; /* operands */
    GW_EACH (file, files)
        if (gw_file_is_surely_trace(file))
            gw_map_set(&with_traces, file->operand, 1);
    GW_EACH (file, files)
        if ((file->content.kind == GW_FILE_PACKED || file->content.kind == GW_FILE_ARCHIVE) &&
            (gw_file_is_surely_trace(file) || gw_map_get(&with_traces, file->operand) == GW_NULL))
            gw_push(&chosen, file);
    gw_map_free(&with_traces);
    return chosen;
}

static gw_status unpack(void *context, size_t index)
{
    unpacking *all = context;
    const gw_listed_file *file = all->files.items[index];
    return gw_archive_unpack(readable_path(file), file->path, file->content.kind, all->scratch,
                             &all->archives[index]);
}

static void carry_archives(void *context, gw_parcel *parcel, int member)
{
    (void)member;
    unpacking *all = context;
    for (gw_archive *archive = all->archives; archive < all->archives + all->files.count;
         archive++) {
        gw_carry(parcel, &archive->cut);
        gw_carry_vector(parcel, &archive->members);
        GW_EACH (held, &archive->members) {
            gw_carry_text(parcel, &held->name);
            gw_carry_text(parcel, &held->path);
        }
    }
}

static int compare_members(const void *left, const void *right)
{
    return strverscmp(((const gw_archive_member *)left)->name,
                      ((const gw_archive_member *)right)->name);
}

/* Takes the members' texts, and frees the file's. */
static void add_members(gw_listing *files, gw_listed_file *file, gw_archive *archive,
                        gw_notes *notes)
{
    bool is_archive = file->content.kind == GW_FILE_ARCHIVE;
    if (archive->cut)
        gw_notes_add(notes, GW_NOTE_WARNING, GW_NULL,
                     "%s is cut short; what it holds up to there was read", file->path);
    gw_sort(archive->members.items, archive->members.count, sizeof(gw_archive_member),
            compare_members);
    GW_EACH (member, &archive->members)
        gw_push(files, {.path = member->name,
                        .copy = member->path,
                        .operand = file->operand,
                        .named = file->named && !is_archive,
                        .holder = GW_LEADER,
                        .content = member->content});
    archive->members.count = 0;
    free(file->path);
    free(file->copy);
}

gw_status gw_prepare_archives(gw_listing *files, const int *views, const char *scratch,
                              gw_notes *notes)
{
    unpacking all = {.files = select_archives(files), .scratch = scratch};
    if (all.files.count == 0)
        return GW_OK;
    gw_progress_step("unpacking", 0);
    all.archives = gw_allocate(all.files.count, sizeof *all.archives);
    gw_status status = bring_to_leader(&all.files, views, scratch);
    if (status == GW_OK)
        status =
            gw_team_agree(gw_team_leads() ? gw_parallel_try(all.files.count, unpack, &all) : GW_OK);
    if (status == GW_OK) {
        gw_team_announce(carry_archives, &all);
        gw_listing unpacked = {0};
        size_t next = 0;
        GW_EACH (file, files)
            if (next < all.files.count && file == all.files.items[next])
                add_members(&unpacked, file, &all.archives[next++], notes);
            else
                gw_push(&unpacked, *file);
        free(files->items);
        *files = unpacked;
    }
    for (size_t i = 0; i < all.files.count; i++)
        gw_archive_free(&all.archives[i]);
    free(all.archives);
    free((void *)all.files.items);
    return status;
}

static gw_status convert(const selection *chosen, const char *scratch, gw_import_results *results)
{
    GW_VEC(gw_import_file) imports = {0};
    GW_EACH (file, chosen)
        gw_push(&imports, {readable_path(*file), (*file)->path, (*file)->content.kind});
    gw_status status = gw_import_convert(imports.items, imports.count, scratch, results);
    free(imports.items);
    return status;
}

static void carry_results(void *context, gw_parcel *parcel, int member)
{
    (void)member;
    gw_import_results *results = context;
    gw_carry_vector(parcel, results);
    GW_EACH (result, results) {
        gw_carry_text(parcel, &result->converted);
        gw_carry_text(parcel, &result->reason);
    }
}

static void take_results(const selection *chosen, const gw_import_results *results, gw_notes *notes,
                         gw_traces *traces)
{
    const gw_import_result *result = results->items;
    size_t left = results->count;
    for (size_t i = 0; i < chosen->count; i++) {
        gw_listed_file *file = chosen->items[i];
        const char *reason = "";
        if (left == 0 || result->file != i)
            file->content.kind = GW_FILE_OTHER;
        for (bool is_used = false; left > 0 && result->file == i; left--, result++) {
            if (result->converted) {
                gw_trace trace = gw_trace_make(result->converted, file->path, file->operand);
                trace.holder = GW_LEADER;
                trace.view = GW_LEADER_ONLY;
                gw_push(traces, trace);
                is_used = true;
            } else if (strcmp(reason, result->reason) != 0) {
                reason = result->reason;
                gw_notes_add(notes, result->gravity, GW_NULL, "skipped %s%s: %s",
                             is_used ? "part of " : "", file->path, reason);
            }
        }
    }
}

/* A job's files can only be converted together. */
gw_status gw_prepare_imports(gw_listing *files, const int *views, const char *scratch,
                             gw_notes *notes, gw_traces *traces)
{
    selection chosen = {0};
    GW_EACH (file, files)
        if (file->content.kind == GW_FILE_JSON || file->content.kind == GW_FILE_SQLITE)
            gw_push(&chosen, file);
    if (chosen.count == 0)
        return GW_OK;
    gw_progress_step("importing", 0);
    gw_import_results results = {0};
    gw_status status = bring_to_leader(&chosen, views, scratch);
    if (status == GW_OK)
        status = gw_team_agree(gw_team_leads() ? convert(&chosen, scratch, &results) : GW_OK);
    if (status == GW_OK) {
        gw_team_announce(carry_results, &results);
        take_results(&chosen, &results, notes, traces);
    }
    gw_import_results_free(&results);
    free((void *)chosen.items);
    return status;
}
