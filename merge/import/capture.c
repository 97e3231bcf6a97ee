#include "merge/import/capture.h"

#include <unistd.h>

#include "format/operation.h"

enum {
    TIMED_COLLECTIVES = 512
};

gw_membership *gw_capture_join(gw_capture *capture, int64_t identity, gw_library library)
{
    size_t number = gw_map_number(&capture->membership_numbers, (uint64_t)identity);
    if (number == capture->memberships.count)
        gw_push(&capture->memberships, {.identity = identity,
                                        .library = library,
                                        .size = GW_NULL,
                                        .member = GW_NULL,
                                        .largest_peer = GW_NULL});
    return &capture->memberships.items[number];
}

const gw_membership *gw_capture_membership(const gw_capture *capture, int64_t identity)
{
    int64_t number = gw_map_get(&capture->membership_numbers, (uint64_t)identity);
    return number == GW_NULL ? NULL : &capture->memberships.items[number];
}

int64_t gw_membership_add_collective(gw_membership *membership, int64_t kind, int64_t bytes,
                                     gw_extent time)
{
    if (membership->collectives.count < TIMED_COLLECTIVES)
        gw_push(&membership->collectives,
                gw_operation_order(kind, bytes) == GW_ORDER_ALL ? time : GW_NO_EXTENT);
    return membership->collective_count++;
}

void gw_capture_warn(gw_capture *capture, const char *sentence)
{
    GW_EACH (earlier, &capture->warnings)
        if (*earlier == sentence)
            return;
    gw_push(&capture->warnings, sentence);
}

static void free_capture(gw_capture *capture)
{
    unlink(capture->spill);
    free(capture->spill);
    free(capture->host);
    free(capture->nccl_version);
    free((void *)capture->warnings.items);
    GW_EACH (membership, &capture->memberships) {
        free(membership->collectives.items);
        free(membership->exchanges.items);
    }
    free(capture->memberships.items);
    gw_map_free(&capture->membership_numbers);
    gw_map_free(&capture->channels);
    free(capture);
}

void gw_import_source_clear(gw_import_source *source)
{
    GW_EACH (capture, &source->captures)
        free_capture(*capture);
    free((void *)source->captures.items);
    source->captures = (__typeof__(source->captures)){0};
}
