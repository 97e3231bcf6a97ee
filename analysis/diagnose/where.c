/* Asks for the line of code behind each kind of finding. */
#include "analysis/diagnose/where.h"

#include "analysis/diagnose/locate.h"
#include "analysis/policy.h"

static const double half = 0.5;

typedef enum {
    HOST_TIME,
    ALL_THREADS,
    EARLY_AROUND,
    LATE_AROUND,
    PYTHON_BESIDE, /* what holds the GIL */
    SYNCS,
    NAMED_WORK,
    KERNELS,
    COPIES,
} subject;

static bool bears_on(const gw_profile *profile, const gw_path_time *item, subject about,
                     int64_t name)
{
    if (about == PYTHON_BESIDE) {
        int32_t inner = gw_innermost(profile->paths.tree, item->path, GW_LIBRARY_CODE);
        return inner != GW_NONE && gw_place_of(profile->paths.tree, inner)->is_python &&
               (item->what == GW_THREAD_RUNNING || item->what == GW_THREAD_READY);
    }
    if (about < KERNELS)
        return about != NAMED_WORK || item->what == name;
    gw_tally tally = gw_tallies_get(&profile->work, item->what);
    return tally.count && tally.doing == (about == COPIES ? GW_DOING_COPY : GW_DOING_COMPUTE);
}

static const gw_path_times *times_of(const gw_path_profile *paths, subject about)
{
    switch (about) {
    case HOST_TIME:
    case ALL_THREADS:
        return &paths->host;
    case EARLY_AROUND:
    case LATE_AROUND:
        return &paths->around[about == LATE_AROUND];
    case PYTHON_BESIDE:
        return &paths->beside;
    case SYNCS:
        return &paths->syncs;
    default:
        return &paths->gpu;
    }
}

static void pick(gw_path_times *to, const gw_profile *profile, subject about, int64_t name)
{
    GW_EACH (item, &times_of(&profile->paths, about)->all)
        if (bears_on(profile, item, about, name))
            gw_path_times_add(to, *item);
    if (about == ALL_THREADS)
        gw_path_times_add_all(to, &profile->paths.beside);
}

/* A peer that recorded no stacks would make everything look like a difference. */
static bool has_stacks(const gw_profile *profile, subject about)
{
    GW_EACH (item, &times_of(&profile->paths, about == PYTHON_BESIDE ? HOST_TIME : about)->all)
        if (item->path != GW_NONE)
            return true;
    return false;
}

static gw_location ask(const gw_compared *compared, subject about, int64_t name, gw_question q)
{
    gw_path_times own = {0}, usual = {0}, calls = {0};
    size_t peers = 0;
    q.tree = compared->profiles->paths.tree;
    for (size_t i = 0; i < compared->count && q.tree; i++) {
        const gw_profile *profile = &compared->profiles[i];
        if (i >= compared->late && !has_stacks(profile, about))
            continue;
        pick(i < compared->late ? &own : &usual, profile, about, name);
        gw_path_times_add_all(&calls, &profile->paths.calls);
        peers += i >= compared->late;
    }
    q.own = &own;
    q.calls = &calls;
    q.usual = compared->count > compared->late ? &usual : NULL;
    q.peers = compared->late > 1 ? peers == compared->late : peers;
    gw_location location = q.usual && !q.peers ? (gw_location){0} : gw_locate(&q);
    gw_path_times_free(&own);
    gw_path_times_free(&usual);
    gw_path_times_free(&calls);
    return location;
}

gw_location gw_locate_host_time(const gw_compared *compared, int64_t time)
{
    gw_question q = {.time = time, .share = half, .on_host = true};
    gw_location location = ask(compared, HOST_TIME, GW_NULL, q);
    /* PyTorch's backward pass compiles on a thread of its own, while the driving one sleeps. */
    if (!location.place || gw_is_in(&location, GW_THREAD_ASLEEP)) {
        gw_question any = {.time = time, .share = half, .on_host = true, .topics_only = true};
        gw_location all = ask(compared, ALL_THREADS, GW_NULL, any);
        if (gw_is_in(&all, GW_IN_COMPILER))
            location.topics = GW_TOPIC(GW_IN_COMPILER) | GW_TOPIC(GW_THREAD_RUNNING);
    }
    if (!gw_is_in(&location, GW_THREAD_GIL))
        return location;
    /* The line at which a thread asks for the GIL is not at fault. */
    location = ask(compared, PYTHON_BESIDE, GW_NULL, q);
    location.elsewhere = true;
    location.topics = GW_TOPIC(GW_THREAD_GIL);
    return location;
}

gw_location gw_locate_around(const gw_compared *compared, double lateness)
{
    gw_location found[2] = {0};
    for (int i = 0; i < 2; i++) {
        int64_t sampled = 0;
        GW_EACH (item, &compared->profiles->paths.around[i].all)
            sampled += item->time;
        gw_question q = {.time = gw_scale(sampled, lateness), .share = half, .on_host = true};
        if (q.time > 0)
            found[i] = ask(compared, i ? LATE_AROUND : EARLY_AROUND, GW_NULL, q);
    }
    if (!found[0].place || !found[1].place || found[0].place->routine != found[1].place->routine)
        return (gw_location){
            .topics = found[0].place || found[1].place ? 0 : found[0].topics & found[1].topics};
    found[1].has_line &= found[0].has_line;
    return gw_is_in(&found[1], GW_THREAD_GIL) ? (gw_location){.topics = GW_TOPIC(GW_THREAD_GIL)}
                                              : found[1];
}

gw_location gw_locate_syncs(const gw_compared *compared)
{
    return ask(compared, SYNCS, GW_NULL, (gw_question){.share = half, .with_waits = true});
}

gw_location gw_locate_work(const gw_compared *compared, gw_doing doing, int64_t name, int64_t time)
{
    gw_question q = {.time = time, .share = half, .with_waits = true};
    gw_location location = ask(compared,
                               name != GW_NULL          ? NAMED_WORK
                               : doing == GW_DOING_COPY ? COPIES
                                                        : KERNELS,
                               name, q);
    /* Few samples cannot show a difference, but they can show that there is only one line. */
    if (!location.place && name != GW_NULL)
        location = ask(&(gw_compared){compared->profiles, 1, 1}, NAMED_WORK, name,
                       (gw_question){.share = gw_policy.nearly_always, .with_waits = true});
    location.topics = 0; /* they tell what the host was doing */
    return location;
}

void gw_locate_threads(const gw_call_tree *tree, gw_hang *hang)
{
    for (gw_standing *rank = hang->ranks; rank < hang->ranks + hang->rank_count; rank++) {
        gw_question q = {tree,          &rank->samples,     .calls = &rank->calls,
                         .share = half, .with_waits = true, .is_certain = true};
        GW_EACH (thread, &rank->threads) {
            gw_path_time one = {thread->path, GW_NONE, 1, 1};
            gw_path_times stack = {.all = {&one, 1, 1}};
            q.own = thread->drives && rank->samples.all.count ? &rank->samples : &stack;
            thread->where = gw_locate(&q);
            /* A loop through several functions is still somewhere. */
            q.own = &stack;
            thread->where = thread->where.place ? thread->where : gw_locate(&q);
        }
    }
}
