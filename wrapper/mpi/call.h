/* One intercepted call, as its handler sees it. */
#ifndef GW_WRAPPER_MPI_CALL_H
#define GW_WRAPPER_MPI_CALL_H

#include "wrapper/mpi/datatypes.h"
#include "wrapper/mpi/exports.h"
#include "wrapper/mpi/polling.h"
#include "wrapper/mpi/requests.h"
#include "wrapper/mpi/stamps.h"

typedef enum {
    GW_FORM_BLOCKING,
    GW_FORM_IMMEDIATE,
    GW_FORM_PERSISTENT,
    GW_FORM_POLL,
} gw_mpi_form;

#define GW_MPI_ROLE_ID(role) GW_ROLE_##role,
typedef enum {
    GW_MPI_ROLES(GW_MPI_ROLE_ID) GW_ROLE_COUNT
} gw_mpi_role;

typedef struct gw_mpi_call gw_mpi_call;

/* What a handler has left to do once the real call has its result. */
typedef void gw_mpi_conclusion(gw_mpi_call *call, int result, void *context);

/* Calls gw_mpi_forward() once, and returns its result. */
typedef int gw_mpi_handler(gw_mpi_call *call);

/* clang-format off */
#define GW_MPI_HANDLERS(X) \
    X(collective) X(message) X(probe) X(matched_receive) X(start) X(cancel) X(request_free) \
    X(wait) X(init) X(session_init) X(duplicate) X(derive) X(assemble) X(set_name) X(comm_free) \
    X(session_finalize) X(finalize) X(abort) X(timed) X(error_handler) X(look) X(disconnect) \
    X(partitioned) X(ready) X(arrived) X(open) X(close) X(window) X(begin_epoch) X(end_epoch) \
    X(file) X(begin_split) X(end_split)
/* clang-format on */
#define GW_MPI_DECLARE_HANDLER(name) gw_mpi_handler gw_mpi_handle_##name;
GW_MPI_HANDLERS(GW_MPI_DECLARE_HANDLER)

typedef struct {
    gw_mpi_handler *handler;
    gw_operation_kind kind;
    gw_mpi_form form;
    const char *name;
    int64_t text;                     /* the name's number */
    uint8_t positions[GW_ROLE_COUNT]; /* from 1; 0 if it has no such parameter */
} gw_mpi_function;

typedef struct {
    gw_mpi_plan message;
    gw_mpi_interval interval;
} gw_mpi_probed;

typedef struct {
    void *bytes;
    size_t size;
} gw_mpi_scratch;

enum {
    GW_NESTING_SLOT_BITS = 4
};

/* A thread's call sites that were found to lie within a call, each mixed with its depth. */
typedef struct {
    uint64_t sites[1 << GW_NESTING_SLOT_BITS];
} gw_mpi_nesting;

typedef struct {
    int64_t id;
    gw_mpi_call *call;    /* in progress, unless a jump has left it; see nesting.h */
    uintptr_t call_frame; /* where on the stack it began */
    gw_mpi_stamps stamps;
    gw_mpi_nesting nesting;
    gw_mpi_comm_cache comm;
    gw_mpi_type_cache types;
    gw_mpi_loop loop;
    gw_mpi_probed probed; /* the last message that a probe found, until it is received */
    gw_mpi_scratch scratch;
    gw_mpi_scratch set_aside; /* that of a call which was ended early, and may yet return */
    gw_operation_row awaited[GW_MAX_AWAITED]; /* only the key columns count */
} gw_mpi_thread;

/* MPI's own function, called with so many words. */
typedef union {
    void *address;
    int (*few)(gw_mpi_word, gw_mpi_word, gw_mpi_word, gw_mpi_word, gw_mpi_word, gw_mpi_word,
               gw_mpi_word, gw_mpi_word);
    int (*many)(gw_mpi_word, gw_mpi_word, gw_mpi_word, gw_mpi_word, gw_mpi_word, gw_mpi_word,
                gw_mpi_word, gw_mpi_word, gw_mpi_word, gw_mpi_word, gw_mpi_word, gw_mpi_word,
                gw_mpi_word);
} gw_mpi_entry;

struct gw_mpi_call {
    const gw_mpi_function *function;
    gw_mpi_entry next;
    gw_mpi_word *arguments;
    bool large, wide;
    uintptr_t caller;
    gw_mpi_thread *thread;
    size_t awaited_count;
    gw_mpi_interval interval;      /* complete once the call is recorded */
    gw_mpi_conclusion *conclusion; /* or NULL */
    void *context;
    bool is_in_mpi; /* the real call has begun and not returned */
    bool is_over;   /* gw_mpi_call_fail() has recorded and concluded it */
};

static inline int gw_mpi_invoke(gw_mpi_entry entry, bool wide, const gw_mpi_word *a)
{
    if (!wide)
        return entry.few(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    return entry.many(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                      a[12]);
}

/* Makes the real call, and nothing else. */
static inline int gw_mpi_pass_on(const gw_mpi_call *call)
{
    return gw_mpi_invoke(call->next, call->wide, call->arguments);
}

/* A call's arguments, by their names in functions.h. A pointer that it does not have is NULL. */
#define GW_HAS(call, role) ((call)->function->positions[GW_ROLE_##role] != 0)
#define GW_WORD(call, role) ((call)->arguments[(call)->function->positions[GW_ROLE_##role] - 1])
#define GW_INT(call, role) ((int)GW_WORD(call, role))
#define GW_HANDLE(call, role) gw_mpi_handle(GW_WORD(call, role))
#define GW_POINTER(call, role) (GW_HAS(call, role) ? (void *)GW_WORD(call, role) : NULL)
#define GW_COUNT(call, role) ((call)->large ? (int64_t)GW_WORD(call, role) : GW_INT(call, role))

/* This thread's state; NULL when memory runs out. */
gw_mpi_thread *gw_mpi_this_thread(void);

/* The same, but NULL for a thread that has not called MPI. */
gw_mpi_thread *gw_mpi_known_thread(void);

/* For gw_mpi_call_comm() alone. */
void gw_mpi_note_rare_comm(gw_mpi_comm *comm, gw_mpi_word handle);

/* The call's `comm`; NULL if we do not know it, and its operations then go unrecorded. */
GW_INLINE gw_mpi_comm *gw_mpi_call_comm(gw_mpi_call *call)
{
    gw_mpi_word handle = GW_HANDLE(call, comm);
    gw_mpi_comm *comm = gw_mpi_comm_find(&call->thread->comm, handle);
    if (!comm || !comm->recorded)
        gw_mpi_note_rare_comm(comm, handle);
    return comm;
}

/* The call's `status`. If the program ignores it, MPI is given `own` instead. */
static inline void *gw_mpi_call_status(gw_mpi_call *call, gw_mpi_status *own)
{
    if (GW_HAS(call, status) && GW_WORD(call, status) == gw_mpi_abi.status_ignore) {
        *own = (gw_mpi_status){0};
        GW_WORD(call, status) = (gw_mpi_word)own;
    }
    return GW_POINTER(call, status);
}

/* Whether to name what the call waits for. A polling loop is only asked now and then. */
bool gw_mpi_call_may_wait(const gw_mpi_call *call);
void gw_mpi_call_await(gw_mpi_call *call, const gw_mpi_plan *plan);

/* Makes the real call, and records it. A poll is recorded only by gw_mpi_call_polled(), which ends
 * the polling loop if something was `found`. */
int gw_mpi_forward(gw_mpi_call *call);
void gw_mpi_call_polled(gw_mpi_call *call, bool found);

/* The same, and then the conclusion: after the call, or before an error handler runs in it. */
GW_INLINE int gw_mpi_forward_then(gw_mpi_call *call, gw_mpi_conclusion *conclusion, void *context)
{
    call->conclusion = conclusion;
    call->context = context;
    int result = gw_mpi_forward(call);
    if (!call->is_over)
        conclusion(call, result, context);
    return result;
}

/* From within the real call, which may never return: ends it as if it had returned this error. */
void gw_mpi_call_fail(gw_mpi_call *call, int error);

/* Posts the operations, makes the real call, and then completes them or ties them to the request,
 * as the function's form demands. There are at most two, and their plans may be changed. */
int gw_mpi_perform(gw_mpi_call *call, gw_mpi_plan *plans, size_t count);

/* Posts one operation for the call. Under gw_mpi_lock. */
gw_mpi_operation *gw_mpi_call_post(gw_mpi_call *call, const gw_mpi_plan *plan);

/* Ties operations to the handle in `variable`. Under gw_mpi_lock. */
void gw_mpi_call_attach(gw_mpi_call *call, const void *variable, gw_mpi_operations operations);

/* A plan for a collective of the call's kind. */
static inline gw_mpi_plan gw_mpi_call_plan(const gw_mpi_call *call, gw_mpi_comm *comm)
{
    return (gw_mpi_plan){
        comm, call->function->kind, GW_NULL, GW_NULL, GW_NULL, GW_NULL, GW_NULL, GW_NULL, GW_NULL};
}

/* Gives a plan the size of so many elements of the call's `type`. Without elements the type is not
 * looked at: MPI may not look either. */
GW_INLINE void gw_mpi_call_measure(gw_mpi_call *call, gw_mpi_plan *plan, int64_t count)
{
    plan->bytes = 0;
    if (count == 0)
        return;
    gw_mpi_type type = gw_mpi_type_of(&call->thread->types, GW_HANDLE(call, type));
    plan->bytes = gw_mpi_type_bytes(type, count);
    plan->datatype = type.name;
}

/* Registers the predefined communicators, if MPI was initialised without our seeing it. */
void gw_mpi_adopt_world(void);

#endif
