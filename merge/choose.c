#include "merge/choose.h"

#include <inttypes.h>
#include <time.h>

#include "merge/attempts.h"

enum {
    MAX_DESCRIBED = 5
};

typedef struct {
    gw_traces *traces;
    int64_t *numbers; /* each trace's attempt */
    int64_t count, chosen;
} choice;

static const gw_trace *first_of(const choice *made, int64_t attempt)
{
    const gw_trace *first = NULL;
    for (size_t i = 0; i < made->traces->count; i++)
        if (made->numbers[i] == attempt &&
            (!first || gw_traces_compare(&made->traces->items[i], first) < 0))
            first = &made->traces->items[i];
    return first;
}

static gw_status check_operands(const choice *made)
{
    size_t operand_count = 0;
    GW_EACH (trace, made->traces)
        operand_count = trace->operand < operand_count ? operand_count : trace->operand + 1;
    bool *used = gw_allocate(operand_count, sizeof *used);
    for (size_t i = 0; i < made->traces->count; i++)
        used[made->traces->items[i].operand] |= made->numbers[i] == made->chosen;
    gw_status status = GW_OK;
    for (size_t i = 0; status == GW_OK && i < made->traces->count; i++)
        if (made->numbers[i] > 0 && !used[made->traces->items[i].operand])
            status = gw_fail("%s and %s are from different runs; name the traces of one run, or "
                             "pick one with --attempt N, from 1 to %" PRId64,
                             made->traces->items[i].name, first_of(made, made->chosen)->name,
                             made->count);
    free(used);
    return status;
}

static char *describe(const choice *made, int64_t attempt)
{
    const gw_trace *first = first_of(made, attempt);
    time_t seconds = first->process.wall / 1000000000;
    char date[64];
    strftime(date, sizeof date, "%F %T UTC", gmtime_r(&seconds, &(struct tm){0}));
    return gw_format("%" PRId64 " (%.64s, job %.96s, %s)", attempt,
                     first->program ? first->program : "unknown program",
                     first->job ? first->job : "unknown", date);
}

static void note_attempts(const choice *made, gw_notes *notes)
{
    char *chosen = describe(made, made->chosen);
    char *before =
        gw_format("the traces hold %" PRId64 " attempts; merged %sattempt %s; "
                  "--attempt N picks another:",
                  made->count, made->chosen == made->count ? "the newest, " : "", chosen);
    char *others[MAX_DESCRIBED] = {0};
    size_t count = 0;
    for (int64_t attempt = made->count; attempt > 0 && count < MAX_DESCRIBED; attempt--)
        if (attempt != made->chosen)
            others[count++] = describe(made, attempt);
    gw_notes_add_list(notes, GW_NOTE_WARNING, before, others, (size_t)made->count - 1);
    while (count > 0)
        free(others[--count]);
    free(before);
    free(chosen);
}

/* A trace that has lost its labels is taken unless its rank is there already and it may as well
 * belong to another attempt. */
static void place_unlabelled(choice *made, gw_notes *notes)
{
    gw_map present = {0};
    for (size_t i = 0; made->count > 1 && i < made->traces->count; i++)
        if (made->numbers[i] == made->chosen)
            gw_map_set(&present, (uint64_t)made->traces->items[i].process.rank, 1);
    for (size_t i = 0; i < made->traces->count; i++) {
        const gw_trace *trace = &made->traces->items[i];
        if (made->numbers[i] == GW_BYSTANDER)
            gw_notes_add(notes, GW_NOTE_INFO, GW_NULL,
                         "skipped %s: its process was no rank of the job, and did no work",
                         trace->name);
        else if (made->numbers[i] != GW_ANY_ATTEMPT)
            continue;
        else if (gw_map_get(&present, (uint64_t)trace->process.rank) == GW_NULL)
            made->numbers[i] = made->chosen;
        else
            gw_notes_add(notes, GW_NOTE_WARNING, GW_NULL,
                         "skipped %s: it is damaged, and does not say which attempt it is from",
                         trace->name);
    }
    gw_map_free(&present);
}

static void keep_chosen(const choice *made)
{
    size_t kept = 0;
    for (size_t i = 0; i < made->traces->count; i++)
        if (made->numbers[i] == made->chosen)
            made->traces->items[kept++] = made->traces->items[i];
        else
            gw_trace_free(&made->traces->items[i]);
    made->traces->count = kept;
}

static int compare_traces(const void *left, const void *right)
{
    return gw_traces_compare(left, right);
}

/* Of two copies the later one in the order is kept, which is the one that reaches further. */
static void drop_copies(gw_traces *traces, gw_notes *notes)
{
    size_t kept = 0;
    for (size_t i = 0; i < traces->count; i++) {
        gw_trace *trace = &traces->items[i];
        const gw_trace *copy = NULL, *end = traces->items + traces->count;
        for (const gw_trace *other = trace + 1;
             other < end && gw_traces_share_process(trace, other); other++)
            if (trace->fingerprint && other->fingerprint == trace->fingerprint)
                copy = other;
        if (!copy) {
            traces->items[kept++] = *trace;
            continue;
        }
        gw_notes_add(notes, GW_NOTE_INFO, GW_NULL, "skipped %s: %s holds the same records",
                     trace->name, copy->name);
        gw_trace_free(trace);
    }
    traces->count = kept;
}

gw_status gw_choose_attempt(gw_traces *traces, int64_t wanted, gw_notes *notes)
{
    choice made = {.traces = traces, .numbers = gw_allocate(traces->count, sizeof *made.numbers)};
    made.count = gw_attempts_number(traces->items, traces->count, made.numbers);
    made.chosen = wanted ? wanted : made.count;
    gw_status status = wanted ? GW_OK : check_operands(&made);
    if (wanted > made.count)
        status = gw_fail("--attempt %" PRId64 ": %s and the traces with it hold only %" PRId64
                         "; they are numbered from 1, oldest first",
                         wanted, traces->items[0].name, made.count);
    if (status == GW_OK) {
        if (made.count > 1)
            note_attempts(&made, notes);
        place_unlabelled(&made, notes);
        keep_chosen(&made);
        gw_sort(traces->items, traces->count, sizeof *traces->items, compare_traces);
        drop_copies(traces, notes);
    }
    free(made.numbers);
    return status;
}
