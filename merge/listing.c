#include "merge/listing.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/parallel.h"
#include "merge/import/ranks.h"
#include "merge/progress.h"
#include "team/team.h"

/* Across nodes, device numbers say nothing, and inodes repeat. */
static uint64_t identity_of(const char *path, const struct stat *about)
{
    if (gw_team_size() == 1)
        return gw_hash_mix(about->st_dev, about->st_ino);
    const char *name = basename(path);
    uint64_t hash = gw_hash_mix(gw_hash_bytes(name, strlen(name)), about->st_ino);
    hash = gw_hash_mix(hash, (uint64_t)about->st_size);
    return gw_hash_mix(gw_hash_mix(hash, (uint64_t)about->st_mtim.tv_sec),
                       (uint64_t)about->st_mtim.tv_nsec);
}

static gw_content content_of(gw_listed_file *file)
{
    struct stat about;
    if (stat(file->path, &about) != 0)
        return (gw_content){.kind = GW_FILE_UNREADABLE, .error = errno};
    if (!S_ISREG(about.st_mode))
        return (gw_content){.kind = S_ISDIR(about.st_mode) ? GW_FILE_FOLDER : GW_FILE_OTHER};
    file->identity = identity_of(file->path, &about);
    return gw_content_of_file(file->path, file->path);
}

static bool may_hold_traces(gw_file_content kind)
{
    return kind == GW_FILE_GWT || kind == GW_FILE_NEWER || kind == GW_FILE_JSON ||
           kind == GW_FILE_SQLITE || kind == GW_FILE_PACKED || kind == GW_FILE_ARCHIVE;
}

bool gw_file_is_trace(const char *path)
{
    gw_listed_file file = {.path = gw_copy_text(path)};
    gw_file_content found = content_of(&file).kind;
    free(file.path);
    return may_hold_traces(found) || found >= GW_FILE_NSYS_REP;
}

bool gw_file_is_surely_trace(const gw_listed_file *file)
{
    gw_file_content kind = file->content.kind;
    if (kind == GW_FILE_JSON || kind == GW_FILE_PACKED)
        return file->content.is_sure;
    return may_hold_traces(kind) && kind != GW_FILE_ARCHIVE;
}

static void classify(void *context, size_t index)
{
    gw_listed_file *file = &((gw_listing *)context)->items[index];
    file->content = content_of(file);
    gw_progress_add(1);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool is_folder(const char *path, const struct dirent *entry)
{
    struct stat about;
    return entry->d_type == DT_DIR ||
           (entry->d_type != DT_REG && stat(path, &about) == 0 && S_ISDIR(about.st_mode));
}

static bool holds_a_trace(const gw_listing *files)
{
    GW_EACH (file, files) {
        file->content = content_of(file);
        if (gw_file_is_surely_trace(file))
            return true;
    }
    return false;
}

/* Lists the folder in place of `folder`, and returns an errno or 0. One that holds traces is a
 * run's, and those inside it are taken for other runs' unless they are named after ranks. */
static int list_folder(const gw_listed_file *folder, int depth, gw_listing *files)
{
    struct dirent **entries;
    int count = scandir(folder->path, &entries, is_visible, versionsort);
    if (count < 0)
        return errno;
    const char *slash = folder->path[strlen(folder->path) - 1] == '/' ? "" : "/";
    gw_listing own = {0}, inner = {0};
    for (int i = 0; i < count; i++) {
        gw_listed_file file = *folder;
        file.path = gw_format("%s%s%s", folder->path, slash, entries[i]->d_name);
        gw_listing *list =
            depth < GW_LISTING_MAX_DEPTH && is_folder(file.path, entries[i]) ? &inner : &own;
        gw_push(list, file);
        free(entries[i]);
    }
    free((void *)entries);

    bool is_runs = inner.count > 0 && holds_a_trace(&own);
    GW_EACH (file, &own)
        gw_push(files, *file);
    GW_EACH (file, &inner) {
        if ((is_runs && gw_ranks_labelled(strrchr(file->path, '/')) == GW_NULL) ||
            list_folder(file, depth + 1, files) != 0)
            gw_push(files, *file);
        else
            free(file->path);
    }
    free(own.items);
    free(inner.items);
    return 0;
}

/* Returns an errno, or 0. */
static int list_operand(const char *path, size_t operand, gw_listing *files)
{
    gw_listed_file file = {
        .path = gw_copy_text(path), .operand = operand, .holder = gw_team_member()};
    int error = list_folder(&file, 0, files);
    if (error != ENOTDIR) {
        free(file.path);
        return error;
    }
    file.named = true;
    gw_push(files, file);
    return 0;
}

int gw_listing_of_names(const char *path, gw_listing *files)
{
    return list_operand(path, 0, files);
}

char *gw_folder_lone_run(const char *path)
{
    if (!*path)
        return NULL;
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    gw_listed_file folder = {.path = gw_copy_text(path)};
    gw_listed_file run = {.path = gw_format("%s%srun.h5", path, slash)};
    gw_listing files = {0};
    if (content_of(&run).kind != GW_FILE_HDF5 || list_folder(&folder, 0, &files) != 0 ||
        holds_a_trace(&files)) {
        free(run.path);
        run.path = NULL;
    }
    gw_listing_free(&files);
    free(folder.path);
    return run.path;
}

/* What the members tell each other about their operands. */
typedef struct {
    uint64_t *digests;        /* for each member, a hash of all that it sees */
    GW_VEC(uint64_t) present; /* hashes of this member's operands that exist */
    gw_map found;             /* those of the others */
} overview;

static uint64_t hash_text(const char *text)
{
    return gw_hash_bytes(text, strlen(text));
}

static void carry_digest(void *context, gw_parcel *parcel, int member)
{
    overview *all = context;
    gw_carry(parcel, &all->digests[member]);
    size_t count = all->present.count;
    gw_carry(parcel, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t operand = parcel->arrived ? 0 : all->present.items[i];
        gw_carry(parcel, &operand);
        if (parcel->arrived)
            gw_map_set(&all->found, operand, 1);
    }
}

static void look_around(char *const *operands, size_t count, int *errors, gw_listing *files,
                        overview *all)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++) {
        struct stat about;
        errors[i] = list_operand(operands[i], i, files);
        if (errors[i] || stat(operands[i], &about) != 0)
            continue;
        gw_push(&all->present, hash_text(operands[i]));
        digest = gw_hash_mix(digest, identity_of(operands[i], &about));
    }
    GW_EACH (file, files)
        digest = gw_hash_mix(digest, hash_text(file->path));
    all->digests[gw_team_member()] = digest;
    gw_team_pool(carry_digest, all);
}

static gw_status list_operands(char *const *operands, size_t count, int *views, gw_listing *files)
{
    overview all = {.digests = gw_allocate((size_t)gw_team_size(), sizeof *all.digests)};
    int *errors = gw_allocate(count, sizeof *errors);
    look_around(operands, count, errors, files, &all);
    for (int member = 0; member < gw_team_size(); member++)
        for (views[member] = 0; all.digests[views[member]] != all.digests[member];)
            views[member]++;

    gw_status status = GW_OK;
    for (size_t i = 0; status == GW_OK && i < count; i++)
        if (errors[i] &&
            (errors[i] != ENOENT || gw_map_get(&all.found, hash_text(operands[i])) == GW_NULL))
            status = gw_fail("cannot read %s: %s; check its name and permissions", operands[i],
                             strerror(errors[i]));
    free(errors);
    free(all.digests);
    free(all.present.items);
    gw_map_free(&all.found);
    return gw_team_agree(status);
}

/* The members of a view take its files in turn. */
static void keep_own_share(gw_listing *files, const int *views)
{
    size_t before = 0, sharers = 1, kept = 0;
    for (int other = 0; other < gw_team_size(); other++)
        if (other != gw_team_member() && views[other] == views[gw_team_member()]) {
            before += other < gw_team_member();
            sharers++;
        }
    for (size_t i = 0; i < files->count; i++)
        if (i % sharers == before)
            files->items[kept++] = files->items[i];
        else
            free(files->items[i].path);
    files->count = kept;
}

static void carry_files(void *context, gw_parcel *parcel, int member)
{
    (void)member;
    gw_listing *files = context;
    size_t count = files->count;
    gw_carry(parcel, &count);
    for (size_t i = 0; i < count; i++) {
        gw_listed_file file = parcel->arrived ? (gw_listed_file){0} : files->items[i];
        gw_carry(parcel, &file);
        gw_carry_text(parcel, &file.path);
        if (parcel->arrived)
            gw_push(files, file);
    }
}

static int compare_files(const void *left, const void *right)
{
    const gw_listed_file *a = left, *b = right;
    if (a->operand != b->operand)
        return gw_compare((int64_t)a->operand, (int64_t)b->operand);
    int order = strverscmp(a->path, b->path);
    return order ? order : gw_compare(a->holder, b->holder);
}

static void mark_repeats(gw_listing *files)
{
    gw_map seen = {0};
    GW_EACH (file, files) {
        if (!may_hold_traces(file->content.kind))
            continue;
        if (gw_map_get(&seen, file->identity) != GW_NULL)
            file->content.kind = GW_FILE_REPEATED;
        gw_map_set(&seen, file->identity, 1);
    }
    gw_map_free(&seen);
}

gw_status gw_listing_make(char *const *operands, size_t count, int *views, gw_listing *files)
{
    if (list_operands(operands, count, views, files) != GW_OK)
        return GW_FAILED;
    keep_own_share(files, views);
    gw_progress_step("finding traces", (int64_t)files->count);
    gw_parallel_for(files->count, classify, files);
    gw_team_pool(carry_files, files);
    gw_sort(files->items, files->count, sizeof *files->items, compare_files);
    mark_repeats(files);
    return GW_OK;
}

void gw_listing_free(gw_listing *files)
{
    GW_EACH (file, files) {
        free(file->path);
        free(file->copy);
    }
    free(files->items);
}
