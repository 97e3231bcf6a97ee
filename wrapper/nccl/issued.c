#include "wrapper/nccl/issued.h"

#include <stdlib.h>

#include "format/operation.h"
#include "wrapper/core/recorder.h"

enum {
    COLLECTIVES_KEPT = 256, /* of each communicator; of each series of messages, the last one */
    MOST_KEPT = 1 << 16,
};

typedef struct {
    gw_issued_row row;
    const gw_communicator *communicator;
    bool written;
} kept_operation;

static gw_map by_place;

static kept_operation *place_for(uint64_t key)
{
    kept_operation *kept = gw_map_get_pointer(&by_place, key);
    if (kept)
        return kept;
    kept = by_place.count < MOST_KEPT ? malloc(sizeof *kept) : NULL;
    if (kept && gw_map_put_pointer(&by_place, key, kept))
        return kept;
    free(kept);
    GW_RECORD_NOTE_ONCE(GW_NOTE_LOSS,
                        "NCCL has too many communicators and peers to keep the latest "
                        "operations of all, so a hang may be explained wrongly");
    return NULL;
}

void gw_issued_add(const gw_communicator *communicator, const gw_operation_row *operation,
                   int64_t round)
{
    if (!gw_recorder_settings()->watch)
        return;
    bool is_message = gw_operation_is_message(operation->kind);
    int64_t count = is_message ? operation->ordinal + 1 : communicator->executed;
    uint64_t place = is_message ? gw_hash_mix((uint64_t)operation->peer, (uint64_t)operation->kind)
                                : (uint64_t)count % COLLECTIVES_KEPT;
    kept_operation *kept = place_for(gw_hash_mix((uintptr_t)communicator, place));
    if (!kept)
        return;
#define COPY_COLUMN(name, ...) .name = operation->name,
    *kept = (kept_operation){{.rank = GW_NULL,
                              .process = GW_NULL,
                              .count = count,
                              GW_OPERATION_KEY_COLUMNS(COPY_COLUMN)},
                             communicator,
                             false};
    kept->row.round = round;
}

/* The last of each series is written every time, as earlier rows may have been deleted. */
static bool is_due(const kept_operation *kept)
{
    return !kept->written || gw_operation_is_message(kept->row.kind) ||
           kept->row.count == kept->communicator->executed;
}

void gw_issued_flush(bool last)
{
    static int64_t told;
    if (!gw_recorder_wants_issued(&told, last))
        return;
    int64_t now = gw_now();
    for (size_t i = 0; i < by_place.capacity; i++) {
        kept_operation *kept = (kept_operation *)(intptr_t)gw_known_or(by_place.slots[i].value, 0);
        gw_issued_row *row = kept && is_due(kept) ? gw_record_begin(GW_ISSUED) : NULL;
        if (!row)
            continue;
        *row = kept->row;
        row->time = now;
        kept->written = true;
        gw_record_commit();
    }
}
