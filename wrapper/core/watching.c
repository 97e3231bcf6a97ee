#include "wrapper/core/watching.h"

#include <string.h>

#include "base/pace.h"
#include "wrapper/core/schedule.h"
#include "wrapper/core/window_file.h"

#define LONGEST_WINDOW (120 * GW_SECOND)
#define FIRST_SCHEDULED (60 * GW_SECOND)
#define LONGEST_BETWEEN_SCHEDULED (1200 * GW_SECOND)
#define LONGEST_BETWEEN_READS (30 * GW_SECOND)
/* With two heartbeats more, it is still short of what the report takes for a hang. */
#define STANDSTILL (700 * GW_MILLISECOND)

enum {
    SPANS_IN_WINDOW = 3,
    /* Beyond the first few, windows that follow a change take this part of the time at most. */
    WINDOW_SHARE = 200,
    FIRST_FEW = 6,
};

typedef enum {
    NOT_WANTED,
    WANTED, /* to see the job at a new pace */
    URGENT, /* it has slowed */
} wish;

static struct {
    gw_progress_row last;
    int64_t switches, moved_at;
    double collectives_a_second; /* of late */
    gw_pace pace;
    int64_t length; /* of a window; 0 until the pace is known */
    int64_t next_scheduled, next_read;
    int64_t serial; /* of the request that was read last; GW_NULL before the first look */
    /* The first rank's. */
    wish wish;
    double allowance; /* in windows */
} watching;

static _Atomic int64_t standstills;
static atomic_bool stands_still;

void gw_watching_start(void)
{
    memset(&watching, 0, sizeof watching);
    watching.last.time = watching.serial = GW_NULL;
    watching.next_scheduled = FIRST_SCHEDULED;
    watching.allowance = FIRST_FEW;
    stands_still = false;
}

bool gw_recorder_wants_issued(int64_t *told, bool last)
{
    if (!gw_recorder_settings()->watch || (!last && (!stands_still || *told == standstills)))
        return false;
    *told = standstills;
    return true;
}

static void follow_standstill(const gw_progress_row *now)
{
    if (watching.last.time == GW_NULL || now->calls != watching.last.calls)
        watching.moved_at = now->time;
    bool is_still = now->time - watching.moved_at >= STANDSTILL;
    standstills += is_still && !stands_still;
    stands_still = is_still;
}

static int64_t window_length(void)
{
    return gw_min(gw_max(watching.length, GW_SHORTEST_WINDOW), LONGEST_WINDOW);
}

/* Recording slows the job, so only the time between windows counts. */
static void follow_pace(const gw_progress_row *now)
{
    int64_t elapsed = now->time - watching.last.time, switches = gw_window_switches();
    double seconds = (double)elapsed / GW_SECOND;
    double begun = (double)(now->collectives - watching.last.collectives);
    /* Too low a rate would name a collective that has passed when the others hear of it. */
    watching.collectives_a_second =
        begun > watching.collectives_a_second * seconds && elapsed >= GW_HEARTBEAT_INTERVAL / 2
            ? begun / seconds
            : (watching.collectives_a_second + begun) / (1 + seconds);
    watching.allowance += (double)elapsed / (double)(WINDOW_SHARE * window_length());
    watching.allowance = watching.allowance < FIRST_FEW ? watching.allowance : FIRST_FEW;
    bool was_off = switches == watching.switches && !gw_recorder_is_on();
    watching.switches = switches;
    if (!was_off)
        return;

    gw_pace_change change;
    if (gw_pace_add(&watching.pace, elapsed, now->calls - watching.last.calls, &change))
        watching.wish = change.slowdown > 1 ? URGENT : WANTED;
    int64_t span = gw_pace_even_span(&watching.pace);
    if (span != GW_NULL && watching.length == 0 && watching.wish == NOT_WANTED)
        watching.wish = WANTED;
    if (span != GW_NULL)
        watching.length = SPANS_IN_WINDOW * span;
}

static void follow_schedule(int64_t age, const gw_progress_row *now)
{
    if (age < watching.next_scheduled)
        return;
    int64_t interval = gw_min(3 * watching.next_scheduled, LONGEST_BETWEEN_SCHEDULED);
    int64_t reach = interval / 16;
    watching.next_scheduled += interval;
    int64_t collective = gw_schedule_round_count(now->collectives, age, reach);
    gw_window_plan(GW_BY_SCHEDULE, (gw_planned_window){collective, 3 * reach, window_length()});
}

/* The whole job reads the file about a thousand times a second at most. */
static int64_t time_between_reads(const gw_identity *identity)
{
    int64_t time = gw_known_or(identity->job.size, 1) * GW_MILLISECOND;
    return gw_min(time / GW_HEARTBEAT_INTERVAL * GW_HEARTBEAT_INTERVAL, LONGEST_BETWEEN_READS);
}

static void ask_for_window(const gw_identity *identity, const gw_progress_row *now, int64_t length)
{
    int64_t lead = time_between_reads(identity) + 2 * (int64_t)GW_HEARTBEAT_INTERVAL;
    int64_t ahead = (int64_t)(watching.collectives_a_second * (double)lead / GW_SECOND);
    /* Where job-wide collectives are rare, each rank begins as soon as it hears. */
    gw_window_request request = {gw_wall_clock(),
                                 {now->collectives + ahead + 1, ahead > 0 ? 2 * lead : 0, length}};
    if (identity->job.size != 1)
        gw_window_file_write(identity->folder, &request);
    watching.serial = request.serial;
    watching.wish = NOT_WANTED;
    gw_window_plan(GW_BY_REQUEST, request.window);
}

/* The last of the allowance is kept for a slowdown. */
static void decide(const gw_identity *identity, const gw_progress_row *now)
{
    if (!gw_window_is_far())
        return;
    int64_t length = gw_window_file_take_demand(identity->folder);
    if (length != GW_NULL) {
        ask_for_window(identity, now, length > 0 ? length : window_length());
    } else if (watching.wish != NOT_WANTED && !stands_still &&
               watching.allowance >= (watching.wish == URGENT ? 1 : 2)) {
        watching.allowance--;
        ask_for_window(identity, now, window_length());
    }
}

/* What the first look finds is from before this process's time. */
static void read_request(const gw_identity *identity, int64_t now)
{
    if (identity->job.size == 1 || now < watching.next_read)
        return;
    watching.next_read = now + time_between_reads(identity);
    gw_window_request request;
    bool is_first = watching.serial == GW_NULL;
    watching.serial = gw_known_or(watching.serial, 0);
    if (!gw_window_file_read(identity->folder, &request) || request.serial == watching.serial)
        return;
    watching.serial = request.serial;
    if (!is_first)
        gw_window_plan(GW_BY_REQUEST, request.window);
}

static bool decides(const gw_identity *identity)
{
    return identity->job.rank == gw_identity_first_rank();
}

void gw_watching_see(const gw_identity *identity, const gw_progress_row *progress)
{
    follow_standstill(progress);
    if (watching.last.time != GW_NULL)
        follow_pace(progress);
    watching.last = *progress;
    follow_schedule(progress->time - identity->started, progress);
    read_request(identity, progress->time);
    if (decides(identity))
        decide(identity, progress);
}

void gw_watching_end(const gw_identity *identity)
{
    if (decides(identity))
        gw_window_file_remove(identity->folder);
}
