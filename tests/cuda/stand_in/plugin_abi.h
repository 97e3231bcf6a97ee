/* NCCL's profiler interface for the tests, by byte offsets, so that it shares nothing with the
 * wrapper's account of it. */
#ifndef STAND_IN_PLUGIN_ABI_H
#define STAND_IN_PLUGIN_ABI_H

#include <stdint.h>

enum {
    EVENT_GROUP = 1,
    EVENT_COLL = 2,
    EVENT_P2P = 4,
    EVENT_PROXY_OP = 8,
    EVENT_PROXY_STEP = 16,
    EVENT_GROUP_API = 256,
    EVENT_COLL_API = 512,
    EVENT_P2P_API = 1024,
    EVENT_KERNEL_LAUNCH = 2048,
    EVENT_CE_COLL = 4096,
};

enum {
    STATE_SEND_GPU_WAIT = 8,
    STATE_SEND_WAIT = 9,
    STATE_RECV_WAIT = 10,
    STATE_RECV_FLUSH_WAIT = 11,
    STATE_RECV_GPU_WAIT = 12,
    STATE_SEND_PEER_WAIT = 20,
};

/* Every field is at a multiple of 8, so an event is an array of words. */
typedef uintptr_t event_words[17];
#define AT(offset) ((offset) / 8)

/* Where a Coll event has its count and its algorithm, and a P2p event its function. */
#define COLL_COUNT(version) ((version) < 4 ? AT(72) : AT(56))
#define COLL_ALGORITHM(version) ((version) == 2 ? AT(112) : (version) == 3 ? AT(104) : AT(88))
#define COLL_TAG AT(128) /* from version 7 */
#define P2P_FUNCTION(version) ((version) < 4 ? AT(40) : AT(24))

typedef int init_v2(void **context, int *mask);
typedef int init_v4(void **context, int *mask, const char *name, uint64_t hash, int nodes, int size,
                    int rank, void *logger);
typedef int init_v5(void **context, uint64_t hash, int *mask, const char *name, int nodes, int size,
                    int rank, void *logger);

typedef struct {
    const char *name;
    void (*init)(void);
    int (*start)(void *context, void **handle, uintptr_t *event);
    int (*stop)(void *handle);
    int (*state)(void *handle, int state, void *details);
    int (*finalize)(void *context);
} plugin_table;

#endif
