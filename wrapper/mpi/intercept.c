/* Leads each wrapper to MPI's own function, through its handler if the call is to be recorded. */
#include <pthread.h>
#include <string.h>

#include "base/log.h"
#include "wrapper/mpi/nesting.h"
#include "wrapper/mpi/objects.h"
#include "wrapper/mpi/symbols.h"
#include "wrapper/network/sampling.h"
#include "wrapper/stacks/sites.h"
#include "wrapper/stacks/stacks.h"

enum {
    ERROR_OTHER = 16,         /* MPI_ERR_OTHER, or MPI_ERR_INTERN in MPICH */
    LONGEST_VERSION = 1 << 13 /* MPI_MAX_LIBRARY_VERSION_STRING, in any ABI */
};

#define FUNCTION(function, counts, which, operation, how, ...) \
    {.handler = gw_mpi_handle_##which,                         \
     .kind = GW_OP_##operation,                                \
     .form = GW_FORM_##how,                                    \
     .name = "MPI_" #function},
static gw_mpi_function functions[] = {GW_MPI_FUNCTIONS(FUNCTION)};

#define PARAMETERS(name, counts, handler, kind, form, ...) #__VA_ARGS__,
static const char *const parameter_lists[] = {GW_MPI_FUNCTIONS(PARAMETERS)};

#define ROLE_NAME(role) #role,
static const char *const role_names[] = {GW_MPI_ROLES(ROLE_NAME)};

/* Not null once everything that the export needs is set up. */
static void *_Atomic next_entries[GW_MPI_EXPORT_COUNT];

static bool recording;
static gw_definition library; /* MPI's own code */

static void describe(gw_mpi_function *function, const char *parameters)
{
    for (uint8_t position = 1; *parameters; position++) {
        size_t length = strcspn(parameters, ", ");
        for (size_t role = 0; role < GW_ROLE_COUNT; role++)
            if (strncmp(role_names[role], parameters, length) == 0 && !role_names[role][length])
                function->positions[role] = position;
        parameters += length + strspn(parameters + length, ", ");
    }
    function->text = gw_record_text(function->name);
}

static void flush(bool last)
{
    gw_mpi_loops_flush(last);
    if (gw_lock_try(&gw_mpi_lock)) {
        gw_mpi_operations_flush(last);
        gw_mpi_comms_flush(last);
        gw_lock_release(&gw_mpi_lock);
    } else if (last && gw_recorder_is_ending()) {
        GW_RECORD_NOTE_ONCE(GW_NOTE_LOSS,
                            "MPI operations that were under way at the end may be missing");
    }
}

static void record_version(void)
{
    static char text[LONGEST_VERSION + 1];
    int length = 0;
    gw_pmpi.Get_library_version(text, &length);
    text[strcspn(text, ",\n")] = '\0';
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    gw_record_setting("MPI version", text);
    gw_record_setting("MPI ABI", gw_mpi_abi.name);
}

static void begin_recording(void)
{
    static const gw_recorder_part part = {.flush = flush};
    if (!(gw_recorder_settings()->trace & GW_TRACE_MPI) || !gw_recorder_wake())
        return;
    if (!gw_mpi_recognise()) {
        gw_record_note(GW_NOTE_LOSS, GW_NULL,
                       "this MPI is not recognised, so its calls are passed through unrecorded; "
                       "MPICH and its relatives, Open MPI and the MPI 5 standard ABI are");
        return;
    }
    library = gw_next_definition("PMPI_Init");
    gw_mpi_stamps_start();
    recording = true;
    record_version();
    gw_recorder_add_part(&part);
    gw_stacks_start();
    gw_network_start();
    gw_mpi_adopt_world();
}

__attribute__((cold)) static void *set_up(gw_mpi_export_id id)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static bool begun, described[GW_MPI_FUNCTION_COUNT];
    void *next = gw_next_definition(gw_mpi_exports[id].symbol).address;
    if (!next)
        return NULL;
    pthread_mutex_lock(&mutex);
    if (!begun)
        begin_recording();
    begun = true;
    gw_mpi_function_id function = gw_mpi_exports[id].function;
    if (recording && !described[function])
        describe(&functions[function], parameter_lists[function]);
    described[function] = true;
    pthread_mutex_unlock(&mutex);
    next_entries[id] = next;
    return next;
}

/* Calls within calls come from MPI itself, another tool or a callback, and are not recorded. */
static void note_nested(const gw_mpi_function *function, const gw_mpi_word *arguments)
{
    if (function->handler == gw_mpi_handle_abort)
        gw_recorder_end(GW_ENDING_MPI_ABORT, (int)arguments[1]);
    if ((function->handler == gw_mpi_handle_comm_free ||
         function->handler == gw_mpi_handle_disconnect) &&
        arguments[0])
        gw_mpi_comm_remove(gw_mpi_handle_at((const void *)arguments[0], 0));
    if (function->handler == gw_mpi_handle_close && arguments[0])
        gw_mpi_object_forget(function->kind == GW_OP_FILE_CLOSE, (const void *)arguments[0]);
}

/* A loop that spins on a window's memory may flush now and then, to let MPI move on. */
static void resume_polling(gw_mpi_call *call)
{
    const gw_mpi_function *spin = &functions[GW_MPI_Win_sync];
    gw_mpi_loop *loop = &call->thread->loop;
    if (call->function->kind == GW_OP_WIN_FLUSH && gw_mpi_loop_spins_in(loop, spin->text))
        call->function = spin;
    gw_mpi_loop_resume(loop, call->function->form == GW_FORM_POLL, call->interval.start);
}

int gw_mpi_intercept(gw_mpi_export_id id, gw_mpi_word *arguments, uintptr_t caller)
{
    const gw_mpi_export *export = &gw_mpi_exports[id];
    gw_mpi_entry next = {next_entries[id]};
    if (!next.address && !(next.address = set_up(id))) {
        gw_log("%s was called, but no MPI that is loaded has it", export->symbol);
        return ERROR_OTHER;
    }
    gw_mpi_thread *thread = recording ? gw_mpi_this_thread() : NULL;
    if (!thread)
        return gw_mpi_invoke(next, export->wide, arguments);
    const gw_mpi_function *function = &functions[export->function];
    /* MPI_Abort may come from a signal handler, which must not take the time to look. */
    if ((library.begin <= caller && caller < library.end) ||
        (thread->call && (function->handler == gw_mpi_handle_abort || gw_mpi_is_nested(caller)))) {
        note_nested(function, arguments);
        return gw_mpi_invoke(next, export->wide, arguments);
    }

    /* MPI_Abort again: a new path takes memory. */
    int64_t path = function->handler == gw_mpi_handle_abort || !gw_recorder_is_on()
                       ? GW_NULL
                       : gw_call_path(caller);
    /* Member by member: an initialiser would first clear it all, which takes as long as the rest.
     */
    gw_mpi_call call;
    call.function = function;
    call.next = next;
    call.arguments = arguments;
    call.large = export->large;
    call.wide = export->wide;
    call.caller = caller;
    call.thread = thread;
    call.awaited_count = 0;
    call.interval = (gw_mpi_interval){.thread = thread->id, .path = path};
    call.conclusion = NULL;
    call.is_in_mpi = call.is_over = false;
    call.interval.start = gw_mpi_stamp(&thread->stamps);
    thread->call = &call;
    thread->call_frame = (uintptr_t)__builtin_frame_address(0);
    if (thread->loop.engaged || thread->loop.retries.polls)
        resume_polling(&call);
    int result = call.function->handler(&call);
    thread->call = NULL;
    return result;
}
