#include "merge/merge.h"

#include <inttypes.h>
#include <malloc.h>
#include <string.h>

#include "base/temporary.h"
#include "base/units.h"
#include "merge/attempts.h"
#include "merge/choose.h"
#include "merge/gather.h"
#include "merge/inputs.h"
#include "merge/listing.h"
#include "merge/matching.h"
#include "merge/progress.h"
#include "merge/roster.h"
#include "merge/scratch.h"
#include "merge/shares.h"
#include "merge/warnings.h"
#include "merge/write.h"
#include "team/team.h"

/* False if it has read too little for the excerpt. */
static bool match_and_align(gw_merge *merge, const gw_excerpt *excerpt)
{
    gw_gather(merge);
    gw_shares_brief(merge);
    GW_EACH (trace, &merge->traces)
        trace->model = &merge->models[merge->processes.items[trace->owner].clock];
    return gw_excerpt_confirm(merge, excerpt);
}

static gw_status write_records(gw_merge *merge, gw_run *run)
{
    if (gw_write_ranks(merge, run) != GW_OK)
        return GW_FAILED;
    if (!gw_team_leads())
        return GW_OK;
    gw_warnings_add(merge); /* which may find that a rank has lost records */
    if (gw_roster_store(merge, run) != GW_OK)
        return GW_FAILED;
    return gw_notes_store(&merge->notes, run);
}

static gw_status check_output(const char *path)
{
    if (path && gw_team_leads() && gw_file_is_trace(path))
        return gw_fail("%s is a trace, which would be overwritten; name another file with -o",
                       path);
    return GW_OK;
}

gw_status gw_merge_parse_attempt(const char *text, gw_merge_request *request)
{
    if (text && strncmp(basename(text), "rank", strlen("rank")) == 0)
        request->trace = basename(text);
    else if (text && gw_parse_count(text, 1, INT32_MAX, &request->attempt) != GW_OK)
        return gw_fail_usage("--attempt: %s", gw_error_message());
    return GW_OK;
}

/* The newest, since a pid can come again; 0 if there is none. A trace that is in no attempt, as
 * that of an idle script is, stands for the job that has its key. */
static int64_t attempt_of(const gw_traces *traces, const char *name)
{
    int64_t *numbers = gw_allocate(traces->count, sizeof *numbers), newest = 0;
    gw_attempts_number(traces->items, traces->count, numbers);
    size_t length = strlen(name);
    const char *job = NULL;
    for (size_t i = 0; i < traces->count; i++) {
        const char *own = basename(traces->items[i].name);
        if (strncmp(own, name, length) != 0 || (own[length] != '.' && own[length]))
            continue;
        newest = gw_max(newest, numbers[i]);
        job = traces->items[i].job;
    }
    if (newest > 0)
        job = NULL;
    for (size_t i = 0; job && i < traces->count; i++)
        if (traces->items[i].job && strcmp(traces->items[i].job, job) == 0)
            newest = gw_max(newest, numbers[i]);
    free(numbers);
    return newest;
}

static gw_status choose_traces(gw_merge *merge, const gw_merge_request *request)
{
    int64_t attempt = request->attempt, records = 0;
    if (request->trace && !(attempt = attempt_of(&merge->traces, request->trace)))
        return gw_fail("--attempt: no attempt in %s has a trace named %s; name another, or give "
                       "the attempt's number",
                       request->operands[0], request->trace);
    if (gw_choose_attempt(&merge->traces, attempt, &merge->notes) != GW_OK)
        return GW_FAILED;
    GW_EACH (trace, &merge->traces)
        for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
            records += trace->rows[kind];
    if (request->most_records && records > request->most_records)
        return gw_fail("%s", "");
    return GW_OK;
}

static gw_status check_size(const gw_merge *merge, const gw_merge_request *request)
{
    int64_t operations = 0;
    GW_EACH (rank, &merge->ranks)
        operations += rank->rows[GW_OPERATIONS];
    if (operations > GW_MOST_OPERATIONS)
        return gw_fail("%s holds %" PRId64 " operations, and a merge takes %" PRId64
                       " at most; the "
                       "traces are kept, so look at a part with gpuwrap-report --from and --to",
                       request->operands[0], operations, GW_MOST_OPERATIONS);
    return GW_OK;
}

static gw_status find_ranks(gw_merge *merge, const gw_merge_request *request, const char *scratch,
                            int earlier_tries)
{
    if (!merge->traces.count &&
        (gw_team_agree(check_output(request->output)) != GW_OK ||
         gw_inputs_find(request->operands, request->operand_count, scratch, merge->views,
                        &merge->notes, &merge->traces) != GW_OK ||
         gw_team_agree(choose_traces(merge, request)) != GW_OK))
        return GW_FAILED;
    gw_roster_make(merge);
    gw_excerpt_choose(merge, &request->excerpt, earlier_tries);
    return check_size(merge, request) == GW_OK ? gw_shares_assign(merge, scratch) : GW_FAILED;
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static gw_status create_run(const char *output, gw_run **run)
{
    return output ? gw_run_create(output, run) : gw_run_create_nameless(temporary_folder(), run);
}

typedef struct {
    int earlier_tries;
    gw_traces clips; /* in place of the operands' traces */
    bool again;
    gw_excerpt shared;
} one_try;

static gw_status try_merge(const gw_merge_request *request, one_try *try, gw_run **run)
{
    gw_merge merge = {.notes.strings = &merge.strings,
                      .traces = try->clips,
                      .counted_from = INT64_MIN,
                      .counted_to = INT64_MAX,
                      .views = gw_allocate((size_t)gw_team_size(), sizeof *merge.views)};
    gw_run *made = NULL;
    char *elsewhere = gw_format("%s/", temporary_folder());
    bool has_output = request->output && gw_team_leads();
    const char *scratch = gw_temporary_beside(has_output ? request->output : elsewhere);
    gw_scratch_place(scratch,
                     has_output ? "choose another place with -o" : "set TMPDIR to another folder");
    free(elsewhere);
    gw_status status = find_ranks(&merge, request, scratch, try->earlier_tries);
    if (status == GW_OK)
        status = gw_team_agree(gw_team_leads() ? create_run(request->output, &made) : GW_OK);
    try->again = status == GW_OK && !match_and_align(&merge, &request->excerpt);
    if (try->again)
        status = gw_fail("%s", "");
    if (status == GW_OK && try->clips.count)
        try->shared = gw_excerpt_of_clips(&merge);
    if (status == GW_OK)
        status = write_records(&merge, made);
    gw_temporary_release(scratch);

    gw_progress_clear();
    if (!request->quiet && gw_team_leads() && (status == GW_OK || *gw_error_message()))
        gw_notes_print(&merge.notes);
    if (status == GW_OK && made)
        status = gw_run_seal(made, &merge.strings);
    gw_merge_free(&merge);
    if (status == GW_OK)
        *run = made;
    else
        gw_run_close(made);
    return status;
}

static gw_status merge_in_tries(const gw_merge_request *request, one_try *try, gw_run **run)
{
    /* Blocks of rows come and go all the time. Fresh pages for each cost more than decoding it. */
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    gw_status status = GW_OK;
    for (try->again = true; try->again; try->earlier_tries++)
        status = try_merge(request, try, run);
    malloc_trim(0); /* the analysis follows, and cannot use what other threads have freed */
    return status;
}

gw_status gw_merge_traces(const gw_merge_request *request, gw_run **run)
{
    return merge_in_tries(request, &(one_try){0}, run);
}

gw_status gw_merge_clips(gw_traces clips, gw_run **run, gw_excerpt *shared)
{
    one_try try = {.clips = clips};
    gw_merge_request request = {.operands = &clips.items->name, .operand_count = 1, .quiet = true};
    gw_status status = merge_in_tries(&request, &try, run);
    *shared = try.shared;
    return status;
}
