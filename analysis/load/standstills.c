/* Where each thread of a job that hangs stands in its code. */
#include "analysis/load/paths.h"

typedef struct {
    const gw_input *input;
    gw_hang *hang;
} looking;

/* The last round since the rank stood still. One after the moment that is examined may show it
 * being killed. */
static gw_status read_standstills(const gw_rank_paths *paths, gw_standing *standing)
{
    int64_t round = GW_NULL;
    gw_cursor *cursor = gw_input_cursor(paths->input, GW_STANDSTILLS, paths->rank, GW_ALL_COLUMNS);
    for (const gw_standstill_row *row; (row = gw_cursor_next(cursor));) {
        if (row->process != paths->input->ranks.items[paths->rank].process ||
            row->time < standing->progress || row->time > standing->seen)
            continue;
        standing->threads.count = row->time == round ? standing->threads.count : 0;
        round = row->time;
        gw_push(&standing->threads,
                {row->name, row->state, gw_rank_path(paths, row->process, row->path),
                 .drives = gw_drives_rank(paths, row->process, row->thread)});
    }
    return gw_cursor_close(cursor);
}

/* A rank that runs round a loop has many stacks, and one that polls may not seem to stand still. So
 * the driving thread is where its last samples mostly are, if it has any. */
static void take_samples(gw_standing *standing)
{
    const gw_path_time *most = NULL;
    GW_EACH (item, &standing->samples.all)
        if (item->path != GW_NONE && (!most || item->time > most->time))
            most = item;
    if (!most)
        return;
    gw_thread_stack driver = {GW_NULL, most->what, most->path, .drives = true};
    GW_EACH (thread, &standing->threads)
        if (thread->drives) {
            *thread = driver;
            return;
        }
    gw_push(&standing->threads, driver);
}

/* A rank may come to a stand between windows. Its usual calls are then those of the last one. */
static int64_t last_recorded(const gw_input *input, size_t rank, int64_t time)
{
    const gw_stretches *pauses = &input->pauses[rank];
    size_t pause = gw_input_window(input, rank, time);
    return pause < pauses->count ? gw_min(time, pauses->items[pause].start) : time;
}

static gw_status load_stacks(void *context, size_t rank)
{
    const looking *look = context;
    const gw_hang *hang = look->hang;
    gw_standing *standing = &hang->ranks[rank];
    if (!gw_stands_still(hang, rank))
        return GW_OK;
    gw_stretch last = {standing->seen - hang->patience, standing->seen};
    int64_t worked = last_recorded(look->input, rank, standing->progress);
    gw_rank_paths paths;
    bool read = gw_rank_paths_open(&paths, look->input, rank) == GW_OK &&
                gw_read_calls(&paths, (gw_stretch){worked - hang->patience, INT64_MAX},
                              &standing->calls, NULL) == GW_OK &&
                read_standstills(&paths, standing) == GW_OK &&
                gw_read_samples(&paths, &(gw_sample_sums){&(gw_stretches){&last, 1, 1},
                                                          .host = &standing->samples}) == GW_OK;
    take_samples(standing);
    gw_rank_paths_close(&paths);
    return read ? GW_OK : GW_FAILED;
}

gw_status gw_load_stacks(const gw_input *input, gw_hang *hang)
{
    return gw_has_paths(input) ? gw_input_each_rank(input, load_stacks, &(looking){input, hang})
                               : GW_OK;
}
