#include "merge/import/convert.h"

#include <inttypes.h>

#include "base/intern.h"
#include "merge/import/communicators.h"
#include "merge/import/operations.h"
#include "merge/import/spill.h"
#include "merge/import/stacks.h"

typedef struct {
    const gw_import_job *job;
    const gw_import_window *window;
    gw_gwt_file *file;
    gw_strings texts;
    GW_VEC(int64_t) numbers; /* of those texts in the .gwt, once a row has used them */
    gw_process_groups groups;
    gw_linked_operations operations;
    gw_stacks *stacks;
    bool mpi_by_order;
} converter;

static int64_t text(const converter *out, const char *value)
{
    return gw_gwt_file_text(out->file, value);
}

/* Every window of a rank repeats the same row, which makes them one process. */
static void write_process(const converter *out)
{
    const gw_import_window *first = out->window->first;
    const gw_capture *capture = first->capture;
    /* Nsight Systems stamps all the processes in a file with one clock. */
    char *clock_name = capture->origin == GW_ORIGIN_NSIGHT
                           ? gw_format("file %zu", capture->source->index)
                           : gw_format("rank %" PRId64, first->rank);
    gw_process_row *row = gw_gwt_file_add(out->file, GW_PROCESSES);
    row->rank = first->rank;
    row->started = row->wall = first->time.first;
    row->origin = capture->origin;
    row->size = out->job->size_known ? out->job->size : GW_NULL;
    row->pid = capture->pid;
    row->host = text(out, capture->host);
    row->clock_name = text(out, clock_name);
    row->job = text(out, gw_enum_name(&gw_origin_enum, capture->origin));
    free(clock_name);

    if (out->window == first && capture->nccl_version) {
        gw_setting_row *setting = gw_gwt_file_add(out->file, GW_SETTINGS);
        setting->name = text(out, "nccl_version");
        setting->value = text(out, capture->nccl_version);
    }
}

static void write_switch(const converter *out, int64_t time, bool open)
{
    gw_window_row *row = gw_gwt_file_add(out->file, GW_WINDOWS);
    row->time = time;
    row->open = open;
}

static void write_edges(const converter *out)
{
    const gw_import_window *window = out->window;
    if (window != window->first && window[-1].time.last < window->time.first)
        write_switch(out, window->time.first, true);
    if (window->next && window->time.last < window->next->time.first)
        write_switch(out, window->time.last, false);
    gw_ending_row *ending = gw_gwt_file_add(out->file, GW_PROCESS_ENDINGS);
    ending->time = window->time.last;
    ending->kind = window->capture->cut ? GW_ENDING_CUT : GW_ENDING_EXIT;
}

static void write_note(const converter *out, gw_note_kind kind, int64_t count, const char *sentence)
{
    gw_note_row *row = gw_gwt_file_add(out->file, GW_NOTES);
    row->time = out->window->time.first;
    row->kind = kind;
    row->text = text(out, sentence);
    row->count = count;
}

static void write_notes(const converter *out, gw_import_doubts doubts)
{
    const gw_import_job *job = out->job;
    const gw_import_window *window = out->window;
    bool has_peers = job->windows.items[0].rank != job->windows.items[job->windows.count - 1].rank;
    bool is_nsight = window->capture->origin == GW_ORIGIN_NSIGHT;
    const struct {
        bool holds;
        const char *sentence;
    } warnings[] = {
        {window->rank_source == GW_RANK_FROM_NAME, "The trace does not state its rank, so that was "
                                                   "taken from the file name or its folder's."},
        {window->rank_source == GW_RANK_FROM_ORDER && is_nsight && has_peers,
         "The export does not state ranks, so the order of the files, then of the GPUs and "
         "processes, gave them."},
        {window->rank_source == GW_RANK_FROM_ORDER && !is_nsight,
         "Neither the trace nor its file name states a rank, so the order of the files gave it."},
        {window->base_borrowed,
         "The trace has no baseTimeNanoseconds, so that of another file was used."},
        {has_peers && doubts.by_order && is_nsight,
         "The export does not show the communicators being set up, so operations are assumed to "
         "match in order. Start the capture at the same step on every rank."},
        {has_peers && doubts.by_order && !is_nsight,
         "Without sequence numbers or ProfilerStep marks, operations are assumed to match in "
         "order. Call prof.step() in each step to be sure of it."},
        {has_peers && doubts.by_step && job->steps_disjoint,
         "The ranks' traces have no step number in common, so operations stay unmatched. Start "
         "the profiler at the same step on every rank."},
        {has_peers && job->series_guessed,
         "The ranks differ in their number of capture windows, which were paired by wall clock."},
        {has_peers && doubts.guessed_group,
         "The trace does not name process groups, and NCCL ran on several streams. Every "
         "collective is assumed to span the whole job."},
        {has_peers && doubts.guessed_purpose,
         is_nsight ? "Nothing in the export describes its SendRecv kernels, which are assumed to "
                     "be all-to-alls."
                   : "Nothing in the trace describes its SendRecv kernels, which are assumed to be "
                     "all-to-alls. Profile with CPU activity on to be sure of it."},
        {has_peers && doubts.unmatched,
         "Some NCCL kernels stay unmatched, because the trace does not give their group or peer."},
    };
    for (size_t i = 0; i < GW_COUNT_OF(warnings); i++)
        if (warnings[i].holds)
            write_note(out, GW_NOTE_WARNING, GW_NULL, warnings[i].sentence);
    GW_EACH (sentence, &window->capture->warnings)
        write_note(out, GW_NOTE_WARNING, GW_NULL, *sentence);
}

static void write_losses(const converter *out)
{
    const gw_import_window *window = out->window;
    if (window->capture->overlong > 0)
        write_note(out, GW_NOTE_WARNING, window->capture->overlong,
                   "Kernels or copies that claim to last longer than the whole run were left out.");
    if (window->capture->unreadable > 0)
        write_note(out, window->capture->lost ? GW_NOTE_LOSS : GW_NOTE_WARNING,
                   window->capture->unreadable, "Events that are not valid JSON were skipped.");
    if (window->capture->cut)
        write_note(out, GW_NOTE_LOSS, GW_NULL,
                   "The trace file is cut short; its whole events were kept.");
    if (window->capture->unstamped > 0)
        write_note(out, GW_NOTE_LOSS, window->capture->unstamped,
                   "Events with zero, negative or missing time stamps were left out.");
}

static int64_t final_time(const converter *out, int64_t time)
{
    return time == GW_NULL ? GW_NULL : time + out->window->base;
}

/* Correlations may start again in each window. */
static int64_t final_correlation(const converter *out, int64_t correlation)
{
    int64_t earlier_windows = out->window - out->window->first;
    return correlation == GW_NULL ? GW_NULL
                                  : correlation + (earlier_windows << GW_IMPORT_CORRELATION_BITS);
}

static int64_t final_text(converter *out, int64_t number)
{
    if (number < 0 || (size_t)number >= out->numbers.count)
        return GW_NULL;
    if (out->numbers.items[number] == GW_NULL)
        out->numbers.items[number] = text(out, gw_strings_text(&out->texts, number));
    return out->numbers.items[number];
}

static void write_row(converter *out, gw_kind kind, int64_t *row)
{
    static const size_t correlations[GW_KIND_COUNT] = {
        [GW_KERNELS] = GW_COLUMN(gw_kernel_row, correlation),
        [GW_COPIES] = GW_COLUMN(gw_copy_row, correlation),
        [GW_CUDA_CALLS] = GW_COLUMN(gw_cuda_call_row, correlation),
    };
    _Static_assert(GW_COLUMN(gw_kernel_row, end) == GW_COLUMN(gw_copy_row, end),
                   "both are intervals");
    if ((kind == GW_KERNELS || kind == GW_COPIES) &&
        row[GW_COLUMN(gw_copy_row, end)] - row[GW_COLUMN(gw_copy_row, start)] >=
            out->window->capture->overlong_duration)
        return;
    const gw_schema *schema = &gw_schemas[kind];
    for (size_t i = 0; i < schema->column_count; i++) {
        if (schema->columns[i].type == GW_TYPE_TIME)
            row[i] = final_time(out, row[i]);
        else if (schema->columns[i].type == GW_TYPE_TEXT)
            row[i] = final_text(out, row[i]);
    }
    if (correlations[kind])
        row[correlations[kind]] = final_correlation(out, row[correlations[kind]]);
    gw_gwt_file_append(out->file, kind, row, 1);
}

static void write_mpi_operation(converter *out, gw_operation_row *row)
{
    gw_operation_row receive;
    bool has_receive = gw_communicators_give_key(out->job, out->window, row, &receive);
    out->mpi_by_order |= row->ordinal != GW_NULL && row->basis == GW_MATCH_ASSUMED;
    write_row(out, GW_OPERATIONS, (int64_t *)row);
    if (has_receive)
        write_row(out, GW_OPERATIONS, (int64_t *)&receive);
}

static void write_mpi_members(const converter *out)
{
    GW_EACH (membership, &out->window->capture->memberships) {
        if (membership->library != GW_LIBRARY_MPI)
            continue;
        gw_member_row *row = gw_gwt_file_add(out->file, GW_MEMBERS);
        row->time = out->window->time.first;
        row->identity = membership->identity;
        row->library = GW_LIBRARY_MPI;
        row->name =
            text(out, membership->identity == GW_IMPORT_MPI_WORLD ? "MPI_COMM_WORLD" : NULL);
        row->size = membership->size;
        row->member = membership->member;
    }
}

static void take_item(converter *out, int tag, void *item)
{
    if (tag == GW_SPILL_TEXT) {
        gw_intern(&out->texts, item, SIZE_MAX);
        gw_push(&out->numbers, GW_NULL);
    } else if (tag == GW_SPILL_GROUP) {
        gw_push(&out->groups.configured, *(gw_collective *)item);
    } else if (tag == GW_SPILL_OPERATION) {
        gw_linked_operation *operation = item;
        operation->posted = final_time(out, operation->posted);
        operation->issued = final_time(out, operation->issued);
        operation->correlation = final_correlation(out, operation->correlation);
        /* Where steps give the keys, counting starts with the first of them. */
        operation->early |= out->job->by_step && operation->before_steps;
        gw_push(&out->operations, *operation);
    } else if (tag == GW_OPERATIONS) {
        write_mpi_operation(out, item);
    } else if (tag == GW_CUDA_CALLS) {
        gw_cuda_call_row *call = item;
        call->path = gw_stacks_path_at(out->stacks, call->thread, call->start);
        write_row(out, GW_CUDA_CALLS, item);
    } else if (tag != GW_SPILL_TRACED_CALL) {
        write_row(out, (gw_kind)tag, item);
    }
}

/* The launches need their paths, so the spill is read for those first. Each window has numbers of
 * its own, as long as there are enough. */
static void write_stacks(converter *out, gw_spill *spill)
{
    int64_t first_path = (out->window - out->window->first) * GW_IMPORT_MAX_PATHS + 1;
    if (!out->window->capture->has_stacks || first_path > INT32_MAX - GW_IMPORT_MAX_PATHS)
        return;
    int tag;
    for (void *item; (item = gw_spill_next(spill, &tag));) {
        if (tag == GW_SPILL_TEXT)
            gw_intern(&out->texts, item, SIZE_MAX);
        else if (tag == GW_SPILL_TRACED_CALL)
            gw_stacks_add(out->stacks, item);
    }
    gw_stacks_write(out->stacks, out->window->time, out->window->base, first_path);
    gw_spill_rewind(spill);
}

static gw_status write_content(converter *out)
{
    gw_spill spill;
    if (gw_spill_open(&spill, out->window->capture->spill, false) != GW_OK)
        return GW_FAILED;
    write_process(out);
    write_stacks(out, &spill);
    int tag;
    for (void *item; (item = gw_spill_next(&spill, &tag));)
        take_item(out, tag, item);
    write_mpi_members(out);
    gw_import_doubts doubts = gw_import_write_operations(out->file, out->job, out->window,
                                                         &out->groups, &out->operations);
    doubts.by_order |= out->mpi_by_order;
    write_notes(out, doubts);
    write_losses(out);
    write_edges(out);
    return gw_spill_close(&spill);
}

gw_status gw_import_write_window(const gw_import_job *job, const gw_import_window *window,
                                 const char *path)
{
    converter out = {.job = job, .window = window};
    out.groups = (gw_process_groups){.rank = window->rank,
                                     .job_size = job->size,
                                     .capture = window->capture,
                                     .texts = &out.texts};
    if (gw_gwt_file_create(path, &out.file) != GW_OK)
        return GW_FAILED;
    out.stacks = gw_stacks_new(out.file, &out.texts);
    gw_status status = write_content(&out);
    gw_stacks_free(out.stacks);
    gw_process_groups_free(&out.groups);
    gw_strings_free(&out.texts);
    free(out.numbers.items);
    free(out.operations.items);
    return gw_gwt_file_close(out.file) == GW_OK ? status : GW_FAILED;
}
