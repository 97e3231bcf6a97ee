#include "wrapper/stacks/watch.h"

#include "wrapper/core/recorder.h"
#include "wrapper/stacks/look.h"
#include "wrapper/stacks/timers.h"

/* For the timer of a thread that computes while its process stands still. */
#define STANDSTILL_PATIENCE (200 * GW_MILLISECOND)

enum {
    MOST_SAMPLED = 16
};

typedef struct {
    gw_thread_view view; /* its id is 0 in a free place */
    bool is_sampled, owes_standstill;
    gw_timeline timeline;
} watched;

/* The sampled ones first. Each has the timer of its own number. */
static watched threads[GW_MAX_TIMERS];
static struct {
    bool is_sampling;
    size_t end; /* of the places that are in use */
    int64_t standstill;
} watch;

static watched *find(int64_t id, size_t from, size_t end)
{
    for (size_t i = from; i < end; i++)
        if (threads[i].view.task.id == id)
            return &threads[i];
    return NULL;
}

static void see_python_thread(int64_t id, uintptr_t python_thread)
{
    watched *thread = id ? find(id, 0, watch.end) : NULL;
    if (thread)
        thread->view.python_thread = python_thread;
}

static void find_python_threads(void)
{
    for (size_t i = 0; i < watch.end; i++)
        threads[i].view.python_thread = 0;
    if (gw_python.minor)
        gw_python_each_thread(see_python_thread);
}

static void admit(watched *place, int64_t id, bool is_sampled)
{
    *place = (watched){.view = {.task.id = id, .timer = (size_t)(place - threads)},
                       .is_sampled = is_sampled};
    watch.end = (size_t)gw_max((int64_t)watch.end, place - threads + 1);
    find_python_threads();
}

static void dismiss(watched *thread)
{
    gw_timeline_flush(&thread->timeline, thread->view.task.id);
    gw_look_away(&thread->view);
    gw_task_close(&thread->view.task);
    thread->view.task.id = 0;
    while (watch.end > 0 && !threads[watch.end - 1].view.task.id)
        watch.end--;
}

void gw_watch_add(int64_t id)
{
    watched *place = id > 0 && !find(id, 0, watch.end) ? find(0, 0, MOST_SAMPLED) : NULL;
    if (place)
        admit(place, id, true);
}

static void record_standstill(watched *thread)
{
    int64_t name = gw_record_text(thread->view.status.name);
    gw_standstill_row *row = gw_record_begin(GW_STANDSTILLS);
    thread->owes_standstill = false;
    if (!row)
        return;
    row->time = watch.standstill;
    row->thread = thread->view.task.id;
    row->name = name;
    row->state = thread->view.last.state;
    row->path = thread->view.last.path;
    gw_record_commit();
}

static void take_sample(gw_thread_view *view)
{
    watched *thread = &threads[view->timer];
    gw_thread_sample seen = view->last;
    if (thread->is_sampled && watch.is_sampling)
        gw_timeline_add(&thread->timeline, thread->view.task.id, seen);
    if (thread->owes_standstill &&
        (seen.path != GW_NULL || seen.time - watch.standstill > STANDSTILL_PATIENCE))
        record_standstill(thread);
}

static void visit(watched *thread)
{
    bool is_wanted = thread->owes_standstill || (thread->is_sampled && watch.is_sampling);
    if ((is_wanted && !gw_look_at(&thread->view, take_sample)) ||
        (!thread->is_sampled && !thread->owes_standstill)) {
        dismiss(thread);
    } else if (!thread->is_sampled) {
        gw_task_close(&thread->view.task); /* there may be many of these */
    } else if (!watch.is_sampling) {
        gw_timeline_flush(&thread->timeline, thread->view.task.id);
        thread->timeline = (gw_timeline){0};
        if (!thread->owes_standstill)
            gw_look_away(&thread->view);
    }
}

int64_t gw_watch_look(bool is_sampling)
{
    bool is_owed = false;
    watch.is_sampling = is_sampling;
    if (is_sampling && gw_python.minor && gw_python.main_interpreter())
        gw_watch_add(gw_python_gil_holder());
    for (watched *thread = threads; thread < threads + watch.end; thread++) {
        if (thread->view.task.id)
            visit(thread);
        is_owed |= thread->view.task.id && thread->owes_standstill;
    }
    return is_sampling || is_owed ? gw_look_period() : GW_NULL;
}

/* The last place is kept for those that must answer at once. */
static void ask_for_standstill(int64_t id)
{
    watched *thread = find(id, 0, watch.end);
    if (!thread) {
        thread = find(0, MOST_SAMPLED, GW_MAX_TIMERS);
        admit(thread, id, false);
    }
    thread->owes_standstill = true;
    visit(thread);
    if (thread == &threads[GW_MAX_TIMERS - 1] && thread->view.task.id) {
        record_standstill(thread);
        dismiss(thread);
    }
}

void gw_watch_standstill(void)
{
    watch.standstill = gw_now();
    gw_task_each(ask_for_standstill);
}

void gw_watch_flush(void)
{
    for (size_t i = 0; i < MOST_SAMPLED; i++)
        if (threads[i].view.task.id)
            gw_timeline_flush(&threads[i].timeline, threads[i].view.task.id);
    find_python_threads();
}
