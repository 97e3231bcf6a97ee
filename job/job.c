#include "job/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/map.h"
#include "base/process.h"
#include "base/units.h"
#include "job/launchers.h"

#define NO_LAUNCHER "none"
#define UNNAMED_JOB "job"

enum {
    LONGEST_ANCESTRY = 64,
    LONGEST_PART = 24, /* of a name; longer ones are hashed */
    LONGEST_RUN_ID = 64,
};

typedef char name[GW_JOB_NAME_SIZE];

/* Copies the next word of a list and moves past it. */
static bool next_word(const char **list, const char *separators, name word)
{
    if (!*list || !**list)
        return false;
    size_t length = strcspn(*list, separators);
    snprintf(word, sizeof(name), "%.*s", (int)length, *list);
    *list += length + ((*list)[length] != '\0');
    return true;
}

/* The first of the variables that is set, or "". */
static const char *value_of(const char *variables)
{
    for (name variable; next_word(&variables, " ", variable);) {
        const char *value = getenv(variable);
        if (value && *value)
            return value;
    }
    return "";
}

static int64_t number_of(const char *variables)
{
    const char *text = value_of(variables);
    int64_t number = gw_scan_count(&text);
    return *text || number > INT32_MAX ? GW_NULL : number;
}

/* Entry `node` of a list such as "4(x2),3", which stands for 4,4,3. */
static int64_t count_on_node(const char *list, int64_t node)
{
    for (name entry; node >= 0 && next_word(&list, ",", entry);) {
        const char *at = entry;
        int64_t count = gw_scan_count(&at), nodes = 1;
        if (strncmp(at, "(x", 2) == 0) {
            at += 2;
            nodes = gw_known_or(gw_scan_count(&at), 1);
        }
        if (node < nodes)
            return count > INT32_MAX ? GW_NULL : count;
        node -= nodes;
    }
    return GW_NULL;
}

/* Adds a part to a key or an attempt: as it is if it is short and plain, else as its hash. */
static void add_part(name whole, const char *part, size_t longest)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    size_t used = strlen(whole), length = strlen(part);
    const char *dash = used ? "-" : "";
    if (length > longest || strspn(part, plain) < length)
        snprintf(whole + used, sizeof(name) - used, "%s%010" PRIx64, dash,
                 gw_hash_bytes(part, length) >> 24);
    else if (length > 0)
        snprintf(whole + used, sizeof(name) - used, "%s%s", dash, part);
}

static void add_number(name whole, int64_t number)
{
    size_t used = strlen(whole);
    snprintf(whole + used, sizeof(name) - used, "%s%" PRId64, used ? "-" : "", number);
}

static bool is_present(const gw_launcher *launcher)
{
    return number_of(launcher->rank) != GW_NULL &&
           (!launcher->marker || *value_of(launcher->marker));
}

static bool has_starter_name(const gw_launcher *launcher, const gw_process *process)
{
    const char *starters = launcher->starters;
    for (name start; next_word(&starters, " ", start);)
        if (strncmp(process->name, start, strlen(start)) == 0)
            return true;
    return false;
}

/* The launcher whose variables this ancestor set, if any. */
static const gw_launcher *launcher_of(const gw_process *ancestor)
{
    const gw_launcher *scripted = NULL;
    for (const gw_launcher *each = gw_launchers; each < gw_launchers + gw_launcher_count; each++) {
        if (!is_present(each))
            continue;
        if (!each->scripted && has_starter_name(each, ancestor))
            return each;
        if (each->scripted && !scripted && *value_of(each->local_rank) &&
            gw_process_lacks_variable(ancestor->pid, each->local_rank))
            scripted = each;
    }
    return scripted;
}

/* Outer launchers' variables are inherited, so only the ancestors can tell which is innermost.
 * Sets `starter`, with a pid of 0 if it is not known for sure. */
static const gw_launcher *innermost_launcher(const char *handed_down, gw_process *starter)
{
    const gw_launcher *likeliest = NULL;
    for (const gw_launcher *each = gw_launchers; each < gw_launchers + gw_launcher_count; each++)
        if (is_present(each) &&
            (!likeliest || (!likeliest->scripted && strcmp(each->name, handed_down) == 0)))
            likeliest = each;

    *starter = (gw_process){0};
    gw_process ancestor = {.parent = getppid()};
    for (int i = 0;
         likeliest && i < LONGEST_ANCESTRY && gw_process_read(ancestor.parent, &ancestor); i++) {
        const gw_launcher *launcher = launcher_of(&ancestor);
        if (launcher && has_starter_name(launcher, &ancestor))
            *starter = ancestor;
        if (launcher)
            return launcher;
    }
    return likeliest;
}

static void read_place(const gw_launcher *launcher, gw_job *job)
{
    job->launcher = launcher->name;
    job->alone = false;
    job->rank = number_of(launcher->rank);
    job->size = number_of(launcher->size);
    job->local_rank = number_of(launcher->local_rank);
    job->local_size = launcher->node
                          ? count_on_node(value_of(launcher->local_size), number_of(launcher->node))
                          : number_of(launcher->local_size);
    if (job->size <= job->rank)
        job->size = GW_NULL;
    if (job->local_size <= gw_known_or(job->local_rank, 0))
        job->local_size = GW_NULL;
}

static bool read_users_variables(const char *list, gw_job *job)
{
    name variables[4] = {""};
    for (size_t i = 0; i < GW_COUNT_OF(variables); i++)
        next_word(&list, ",", variables[i]);
    gw_launcher users = {.name = "--rank-from",
                         .rank = variables[0],
                         .size = variables[1],
                         .local_rank = variables[2],
                         .local_size = variables[3]};
    if (!is_present(&users))
        return false;
    read_place(&users, job);
    return true;
}

static bool is_on_one_host(const gw_job *job)
{
    return job->size != GW_NULL && job->size == job->local_size;
}

static void name_after_launcher(const gw_launcher *launcher, const gw_process *starter, gw_job *job)
{
    add_part(job->key, launcher->prefix, LONGEST_PART);
    if (launcher->key_repeats)
        add_part(job->key, value_of(gw_scheduler_job_variables), LONGEST_PART);
    size_t common_length = strlen(job->key);
    const char *variables = launcher->key;
    for (name variable; next_word(&variables, " ", variable);)
        if (strcmp(value_of(variable), "none") != 0)
            add_part(job->key, value_of(variable), LONGEST_PART);
    char address[512];
    if (launcher->port &&
        gw_process_argument(starter->pid, launcher->port, address, sizeof address))
        add_part(job->key, strrchr(address, ':') ? strrchr(address, ':') + 1 : address,
                 LONGEST_PART);
    bool is_common = strlen(job->key) == common_length; /* to all runs of this launcher */

    /* A key that is new each run tells the starts apart, also under --run-id. */
    if (!launcher->key_repeats || launcher->port)
        memcpy(job->attempt, job->key, sizeof job->attempt);
    if (launcher->key_repeats && starter->pid && is_on_one_host(job)) {
        add_number(job->attempt, starter->pid);
        add_number(job->attempt, starter->started);
        if (is_common)
            add_number(job->key, starter->pid);
    }
    int64_t restarts = number_of(launcher->restarts);
    if (restarts > 0 && (!launcher->restarts_by_host || is_on_one_host(job)))
        add_number(job->attempt, restarts);
}

/* As a starter's, so that the workers of `gpuwrap torchrun` share their agent's attempt. */
static void add_own_identity(name attempt)
{
    gw_process self = {.pid = getpid(), .started = time(NULL)};
    gw_process_read(self.pid, &self);
    add_number(attempt, self.pid);
    add_number(attempt, self.started);
}

static void name_after_self(gw_job *job)
{
    time_t now = time(NULL);
    struct tm date;
    strftime(job->key, sizeof job->key, "%Y%m%d-%H%M%S", localtime_r(&now, &date));
    add_number(job->key, getpid());
    add_own_identity(job->attempt);
}

static void name_after_scheduler(gw_job *job)
{
    strcpy(job->key, UNNAMED_JOB);
    add_part(job->key, value_of(gw_scheduler_job_variables), LONGEST_PART);
    job->attempt[0] = '\0';
}

static void apply_run_id(const gw_settings *settings, gw_job *job)
{
    if (settings->run_id) {
        job->key[0] = '\0';
        add_part(job->key, settings->run_id, LONGEST_RUN_ID);
    }
}

typedef struct {
    name launcher, key, attempt;
} inheritance;

static inheritance read_inheritance(void)
{
    inheritance inherited = {"", "", ""};
    const char *text = getenv(GW_JOB_VARIABLE);
    name part;
    next_word(&text, "/", inherited.launcher);
    if (next_word(&text, "/", part))
        add_part(inherited.key, part, sizeof part);
    if (next_word(&text, "/", part))
        add_part(inherited.attempt, part, sizeof part);
    return inherited;
}

static void inherit(const inheritance *inherited, const gw_process *starter, gw_job *job)
{
    /* Lone launchers on several hosts each have a key of their own, which cannot be the job's. */
    bool spans_hosts = job->local_size != GW_NULL && job->local_size < job->size;
    if (!spans_hosts || strcmp(inherited->launcher, NO_LAUNCHER) != 0)
        memcpy(job->key, inherited->key, sizeof job->key);
    /* A daemon has lost its ancestors, and with them what told its attempt. */
    if (strcmp(inherited->launcher, job->launcher) == 0 && (!starter->pid || job->size == 1))
        memcpy(job->attempt, inherited->attempt, sizeof job->attempt);
}

void gw_job_find(const gw_settings *settings, gw_job *job)
{
    *job = (gw_job){.launcher = NO_LAUNCHER, .alone = true, .size = 1, .local_size = 1};
    inheritance inherited = read_inheritance();
    gw_process starter;
    const gw_launcher *launcher = innermost_launcher(inherited.launcher, &starter);
    if (launcher) {
        read_place(launcher, job);
        name_after_launcher(launcher, &starter, job);
    }
    if (read_users_variables(settings->rank_from, job) && !launcher)
        name_after_scheduler(job);

    if (job->alone)
        name_after_self(job);
    else if (job->size == 1 && !*inherited.key)
        add_own_identity(job->attempt); /* such as each command in the shell of `srun --pty` */
    if (*inherited.key)
        inherit(&inherited, &starter, job);
    apply_run_id(settings, job);
}

gw_status gw_job_hand_down(const gw_job *job)
{
    char text[3 * GW_JOB_NAME_SIZE];
    snprintf(text, sizeof text, "%s/%s/%s", job->launcher, job->key, job->attempt);
    return setenv(GW_JOB_VARIABLE, text, 1) == 0 ? GW_OK : gw_fail("out of memory");
}

void gw_job_correct(const gw_settings *settings, gw_job *job, int64_t rank, int64_t size)
{
    if (job->alone && size > 1) {
        job->launcher = "MPI";
        job->alone = false;
        job->local_rank = job->local_size = GW_NULL;
        name_after_scheduler(job);
        apply_run_id(settings, job);
    }
    job->rank = rank;
    job->size = size;
}
