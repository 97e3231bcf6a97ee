#include "merge/roster.h"

#include "base/intern.h"
#include "merge/attempts.h"
#include "merge/stream.h"

static void add_trace(gw_merge *merge, gw_trace *trace)
{
    bool first = trace == merge->traces.items;
    if (first || !gw_traces_share_process(trace - 1, trace))
        gw_push(
            &merge->processes,
            (gw_merge_process){.traces = trace, .first_heartbeat = GW_NULL, .last_seen = GW_NULL});
    trace->owner = merge->processes.count - 1;
    merge->processes.items[trace->owner].trace_count++;

    if (first || trace[-1].process.rank != trace->process.rank)
        gw_push(
            &merge->ranks,
            (gw_merge_rank){.rank = trace->process.rank, .traces = trace, .busiest = trace->owner});
    gw_merge_rank *rank = &merge->ranks.items[merge->ranks.count - 1];
    rank->trace_count++;
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        rank->rows[kind] += trace->rows[kind];
}

static int64_t events_of(const gw_merge_process *process)
{
    int64_t events = 0;
    for (size_t i = 0; i < process->trace_count; i++)
        events += gw_trace_events(&process->traces[i]);
    return events;
}

static size_t last_process(const gw_merge_rank *rank)
{
    return rank->traces[rank->trace_count - 1].owner;
}

static void add_clock(gw_merge *merge, const gw_trace *trace)
{
    const gw_process_row *process = &trace->process;
    gw_push(&merge->clock_owners, trace);
    gw_push(&merge->clocks,
            (gw_clock_input){.first = GW_NULL,
                             .last = GW_NULL,
                             .to_wall = process->wall == GW_NULL ? GW_NULL
                                                                 : process->wall - process->started,
                             .imported = gw_trace_is_imported(trace)});
}

/* `names` numbers the clocks. A process that does not name its clock shares it with no other. */
static void assign_clock(gw_merge *merge, gw_strings *names, gw_merge_process *process)
{
    const gw_trace *first = process->traces;
    char *name = first->clock_name ? gw_format("name %s", first->clock_name)
                                   : gw_format("process %zu", first->owner);
    int64_t number = gw_intern(names, name, SIZE_MAX);
    free(name);
    if ((size_t)number == merge->clocks.count)
        add_clock(merge, first);
    process->clock = (int32_t)number;

    gw_clock_input *clock = &merge->clocks.items[number];
    for (const gw_trace *trace = first; trace < first + process->trace_count; trace++)
        if (trace->first != GW_NULL) {
            clock->first = gw_min(gw_known_or(clock->first, INT64_MAX), trace->first);
            clock->last = gw_max(clock->last, trace->last);
        }
}

void gw_roster_make(gw_merge *merge)
{
    GW_EACH (trace, &merge->traces)
        add_trace(merge, trace);

    gw_merge_process *processes = merge->processes.items;
    gw_strings names = {0};
    GW_EACH (rank, &merge->ranks) {
        for (size_t i = rank->traces->owner; i <= last_process(rank); i++)
            if (events_of(&processes[i]) > events_of(&processes[rank->busiest]))
                rank->busiest = i;
        assign_clock(merge, &names, &processes[rank->busiest]);
        for (size_t i = rank->traces->owner; i <= last_process(rank); i++)
            assign_clock(merge, &names, &processes[i]);
    }
    gw_strings_free(&names);
    GW_EACH (clock, &merge->clocks)
        if (clock->first == GW_NULL)
            clock->first = clock->last = 0;
}

static bool is_complete(const gw_merge_process *process)
{
    for (size_t i = 0; i < process->trace_count; i++) {
        const gw_trace *trace = &process->traces[i];
        if (trace->cut_at != GW_NULL || trace->damaged_at != GW_NULL || trace->read_error)
            return false;
    }
    return process->closed && !process->lost_records;
}

bool gw_rank_is_complete(const gw_merge *merge, const gw_merge_rank *rank)
{
    for (size_t i = rank->traces->owner; i <= last_process(rank); i++)
        if (!is_complete(&merge->processes.items[i]))
            return false;
    return true;
}

char *gw_roster_clock_name(const gw_merge *merge, size_t clock)
{
    const gw_trace *trace = merge->clock_owners.items[clock];
    return trace->host && !merge->clocks.items[clock].imported ? trace->host : trace->name;
}

static gw_status store_process(gw_merge *merge, const gw_merge_process *process, gw_run *run)
{
    const gw_trace *newest = &process->traces[process->trace_count - 1];
    gw_process_row row = newest->process;
    gw_stream_translate(newest, GW_PROCESSES, (int64_t *)&row, 1);
    row.file = gw_merge_text(merge, process->traces->name);
    row.clock = process->clock;
    row.last_seen = gw_max(process->last_seen, row.started);
    row.complete = is_complete(process);
    return gw_run_append(run, GW_PROCESSES, &row, 1);
}

static gw_status store_rank(gw_merge *merge, const gw_merge_rank *rank, gw_run *run)
{
    const gw_merge_process *busiest = &merge->processes.items[rank->busiest];
    gw_rank_row row;
    gw_row_clear(GW_RANKS, &row);
    row.rank = rank->rank;
    row.host = gw_merge_text(merge, busiest->traces->host);
    row.process = (int64_t)rank->busiest;
    row.clock = busiest->clock;
    row.complete = gw_rank_is_complete(merge, rank);
    return gw_run_append(run, GW_RANKS, &row, 1);
}

static gw_status store_clock(gw_merge *merge, size_t clock, gw_run *run)
{
    gw_clock_model *model = &merge->models[clock];
    model->summary.name = gw_merge_text(merge, gw_roster_clock_name(merge, clock));
    if (gw_run_append(run, GW_CLOCKS, &model->summary, 1) != GW_OK)
        return GW_FAILED;
    return gw_run_append(run, GW_CLOCK_KNOTS, model->knots, model->knot_count);
}

gw_status gw_roster_store(gw_merge *merge, gw_run *run)
{
    gw_status status = GW_OK;
    for (size_t i = 0; status == GW_OK && i < merge->processes.count; i++)
        status = store_process(merge, &merge->processes.items[i], run);
    for (size_t i = 0; status == GW_OK && i < merge->ranks.count; i++)
        status = store_rank(merge, &merge->ranks.items[i], run);
    for (size_t i = 0; status == GW_OK && i < merge->communicators.count; i++)
        status = gw_run_append(run, GW_COMMUNICATORS, &merge->communicators.items[i].row, 1);
    for (size_t i = 0; status == GW_OK && i < merge->symbols.count; i++)
        status = gw_run_append(run, GW_SYMBOLS, &merge->symbols.items[i], 1);
    for (size_t i = 0; status == GW_OK && i < merge->clocks.count; i++)
        status = store_clock(merge, i, run);
    return status;
}
