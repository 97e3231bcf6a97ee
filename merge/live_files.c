/* Keeps up with the files of a folder, as they come, grow and go. */
#include <errno.h>
#include <string.h>

#include "base/units.h"
#include "merge/attempts.h"
#include "merge/growth.h"
#include "merge/listing.h"
#include "merge/live.h"

/* A file that is done, and has not grown for this long, is opened only at one look in so many. */
#define DORMANT (10 * GW_SECOND)
enum {
    LOOKS_WHILE_DORMANT = 8
};

void gw_live_file_free(gw_live_file *file)
{
    gw_tail_free(&file->tail);
    free(file);
}

static uint64_t key_of(const char *path)
{
    return gw_hash_bytes(path, strlen(path));
}

static void add_files(gw_live *live, const gw_listing *listing)
{
    gw_map known = {0};
    GW_EACH (file, &live->files) {
        (*file)->is_listed = false;
        gw_map_set(&known, key_of((*file)->tail.trace.path), file - live->files.items);
    }
    GW_EACH (listed, listing) {
        const char *ending = strrchr(listed->path, '.');
        int64_t at = gw_map_get(&known, key_of(listed->path));
        if (at != GW_NULL) {
            live->files.items[at]->is_listed = true;
        } else if (ending && strcmp(ending, ".gwt") == 0) {
            gw_live_file *file = gw_allocate(1, sizeof *file);
            *file = (gw_live_file){gw_tail_make(listed->path), GW_NULL, GW_NULL, .is_listed = true};
            gw_push(&live->files, file);
        }
    }
    gw_map_free(&known);
}

static gw_status list_files(gw_live *live)
{
    gw_listing listing = {0};
    int error = gw_listing_of_names(live->folder, &listing);
    bool is_file = listing.count && listing.items->named;
    if (!is_file)
        add_files(live, &listing);
    gw_listing_free(&listing);
    if (is_file)
        return gw_fail("%s is no folder; --follow needs the one that gpuwrap writes into",
                       live->folder);
    return error && error != ENOENT && error != ESTALE
               ? gw_fail("cannot read %s: %s; check its name and permissions", live->folder,
                         strerror(error))
               : GW_OK;
}

static gw_status read_file(gw_live_file *file, int64_t reach)
{
    gw_tail_news news = gw_tail_read(&file->tail, reach);
    int64_t now = gw_time_on(CLOCK_MONOTONIC);
    if (news == GW_TAIL_REPLACED) {
        gw_tail fresh = gw_tail_make(file->tail.trace.path);
        gw_tail_free(&file->tail);
        *file = (gw_live_file){fresh, GW_NULL, GW_NULL, .is_listed = true};
        news = gw_tail_read(&file->tail, reach);
    }
    if (file->found == GW_NULL) {
        int64_t age = gw_time_on(CLOCK_REALTIME) - GW_SECOND - file->tail.modified;
        file->found = now;
        file->grown = now - (file->tail.modified ? gw_max(0, age) : 0);
    } else if (news == GW_TAIL_GROWN) {
        file->grown = now;
        file->has_grown = true;
    }
    return news == GW_TAIL_REFUSED ? GW_FAILED : GW_OK;
}

/* --keep-last may delete a process's file before its last blocks have been judged. Any other file
 * that goes was renamed, or cleared away. */
static bool is_still_needed(const gw_live *live, size_t index)
{
    const gw_tail *tail = &live->files.items[index]->tail;
    bool has_events = false;
    GW_EACH (block, &tail->recent)
        has_events |= gw_kind_is_event(block->header.kind);
    for (size_t next = index + 1; has_events && next < live->files.count; next++) {
        const gw_live_file *later = live->files.items[next];
        if (later->is_listed && gw_traces_share_process(&tail->trace, &later->tail.trace))
            return true;
    }
    return false;
}

gw_status gw_live_read_files(gw_live *live, int64_t reach)
{
    if (list_files(live) != GW_OK)
        return GW_FAILED;
    int64_t now = gw_time_on(CLOCK_MONOTONIC);
    bool wakes_all = ++live->looks % LOOKS_WHILE_DORMANT == 0;
    GW_EACH (each, &live->files) {
        gw_live_file *file = *each;
        bool is_due =
            wakes_all || !file->is_done || now - gw_max(file->found, file->grown) < DORMANT;
        if (file->is_listed && is_due && read_file(file, reach) != GW_OK)
            return GW_FAILED;
    }
    size_t kept = 0;
    for (size_t i = 0; i < live->files.count; i++)
        if (live->files.items[i]->is_listed || is_still_needed(live, i))
            live->files.items[kept++] = live->files.items[i];
        else
            gw_live_file_free(live->files.items[i]);
    live->files.count = kept;
    return GW_OK;
}
