/* The binary interface of NCCL's profiler plugins, versions 2 (NCCL 2.24) to 7 (2.32). NCCL's
 * packages do not install its headers. */
#ifndef GW_WRAPPER_NCCL_ABI_H
#define GW_WRAPPER_NCCL_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Types of event, which are also the bits of the mask that asks for them. A "plan" is the work of
 * one kernel, and a "task" an operation in it; NCCL calls them Group, Coll and P2p. */
enum {
    GW_NCCL_PLAN = 1 << 0,
    GW_NCCL_COLLECTIVE_TASK = 1 << 1,
    GW_NCCL_MESSAGE_TASK = 1 << 2,
    GW_NCCL_PROXY_OPERATION = 1 << 3,
    GW_NCCL_PROXY_STEP = 1 << 4,
    GW_NCCL_PROXY_CONTROL = 1 << 5,
    GW_NCCL_CHANNEL = 1 << 6, /* from version 3 */
    GW_NCCL_NETWORK = 1 << 7,
    GW_NCCL_GROUP = 1 << 8, /* from version 5 */
    GW_NCCL_COLLECTIVE_CALL = 1 << 9,
    GW_NCCL_MESSAGE_CALL = 1 << 10,
    GW_NCCL_LAUNCH = 1 << 11,
    GW_NCCL_COPY_COLLECTIVE = 1 << 12, /* from version 6 */
    GW_NCCL_COPY_ENGINE = 7 << 12,     /* that, and its two types of children */
    GW_NCCL_KERNEL_PHASE = 1 << 15,    /* from version 7 */
    GW_NCCL_PROXY = GW_NCCL_PROXY_OPERATION | GW_NCCL_PROXY_STEP,
};

/* States. From version 4, those of a proxy step come with its size. */
enum {
    GW_NCCL_SEND_AWAITS_GPU = 8,
    GW_NCCL_SEND_AWAITS_NETWORK = 9,
    GW_NCCL_RECEIVE_AWAITS_NETWORK = 10,
    GW_NCCL_RECEIVE_AWAITS_FLUSH = 11,
    GW_NCCL_LAST_STATE_OF_V2 = 18,
    GW_NCCL_SEND_AWAITS_PEER = 20,
    GW_NCCL_GROUP_ENDING = 24, /* the state of a group when ncclGroupEnd() begins */
};

/* Version 5 added the events of calls; before it, NCCL told only of plans and tasks. */
static inline bool gw_nccl_tells_of_calls(int version)
{
    return version >= 5;
}

typedef struct {
    uint64_t sequence;
    const char *function;
    const void *send_buffer, *receive_buffer;
    size_t count;
    int root;
    const char *datatype;
} gw_nccl_collective;

typedef struct {
    uint8_t channels, warps;
    const char *algorithm, *protocol;
} gw_nccl_tuning;

typedef struct {
    const char *function;
    const void *buffer;
    const char *datatype;
    size_t count;
    int peer;
    uint8_t channels; /* from version 4 */
} gw_nccl_message;

/* How versions 2 and 3 name the communicator, in each task. */
typedef struct {
    const char *name;
    uint64_t hash;
} gw_nccl_naming;

/* An event of version 7. Versions 4 to 6 have a prefix of it, and 2 and 3 other tasks. */
typedef struct {
    uint64_t type; /* only the first byte, before version 5 */
    void *parent;
    int rank; /* of tasks and proxy events only */
    union {
        struct {
            bool captured;
            int depth; /* 1 for a lone call, and one more for each ncclGroupStart() around it */
        } group;
        struct {
            const char *function;
            size_t count;
            const char *datatype;
            int root;
            const void *stream;
            bool captured;
        } collective_call;
        struct {
            const char *function;
            size_t count;
            const char *datatype;
            const void *stream;
            bool captured;
        } message_call;
        struct {
            gw_nccl_collective what;
            gw_nccl_tuning how;
            void *plan; /* from version 5; until then the plan is the parent */
        } collective;
        struct {
            gw_nccl_message what;
            void *plan;
        } message;
        struct {
            int pid; /* of the process that issued it, where its parent and context belong */
            uint8_t channel;
            int peer, steps, chunk_size, is_send;
        } proxy_operation;
        struct {
            int number;
        } proxy_step;
        struct {
            gw_nccl_collective what;
            uint8_t synchronisation[24];
            const void *stream;
        } copy_collective;
        struct {
            gw_nccl_naming naming;
            gw_nccl_collective what;
            size_t traffic;
            gw_nccl_tuning how;
        } collective_v2;
        struct {
            gw_nccl_naming naming;
            gw_nccl_collective what;
            gw_nccl_tuning how;
        } collective_v3;
        struct {
            gw_nccl_naming naming;
            gw_nccl_message what;
        } message_v2;
        uint8_t largest[112];
    };
} gw_nccl_event;

/* What NCCL says of a new communicator. Before version 4 that is only the mask. */
typedef struct {
    int *mask; /* of the events to send; one for the whole process */
    gw_nccl_naming naming;
    int nodes, size, rank;
    void *logger;
} gw_nccl_setup;

/* What a plugin exports as ncclProfiler_vN. Its functions return 0 for success. */
typedef struct {
    const char *name;
    union {
        int (*v2)(void **context, int *mask);
        int (*v4)(void **context, int *mask, const char *name, uint64_t hash, int nodes, int size,
                  int rank, void *logger);
        int (*v5)(void **context, uint64_t hash, int *mask, const char *name, int nodes, int size,
                  int rank, void *logger);
    } init;
    int (*start)(void *context, void **handle, void *event);
    int (*stop)(void *handle);
    int (*change_state)(void *handle, int state, void *details);
    int (*finalize)(void *context);
} gw_nccl_plugin;

#define GW_NCCL_PLUGIN_NAME "gpuwrap"

/* Copies an event of that version, as it is laid out. */
void gw_nccl_event_copy(gw_nccl_event *copy, const void *event, int version);

/* Lays a task out for another version; other events are alike in all. `naming` is set from a task
 * that has it, and put into one that needs it. */
void gw_nccl_event_convert(gw_nccl_event *event, int from, int to, gw_nccl_naming *naming);

enum {
    GW_NCCL_NUMBER_BITS = 52
};

/* NCCL uses handles and contexts after their end, and even in another process. So ours are numbers
 * that are looked up, marked to tell them from a chained plugin's. `type` is one bit. */
void *gw_nccl_handle(unsigned type, uint64_t number);

/* The type that a handle was made with, or 0 if it is not ours. */
unsigned gw_nccl_handle_type(const void *handle);
uint64_t gw_nccl_handle_number(const void *handle);

#endif
