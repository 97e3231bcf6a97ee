#include "merge/pass.h"

#include "base/parallel.h"

enum {
    BYTES_PER_CORE = 48 << 20,
    MAX_BYTES = 768 << 20,
    MAX_BATCH = 256, /* ranks */
};

typedef struct {
    const gw_merge_pass *pass;
    void *context;
    gw_merge_rank *ranks;
    size_t count;
    void *prepared[MAX_BATCH];
} batch;

static size_t ranks_that_fit(const batch *next, size_t available)
{
    int64_t room = gw_min((int64_t)gw_parallel_cores() * BYTES_PER_CORE, MAX_BYTES);
    size_t count = 0;
    while (count < available && count < MAX_BATCH &&
           (room -= next->pass->weigh(&next->ranks[count])) >= 0)
        count++;
    return count ? count : 1;
}

static void prepare(void *context, size_t index)
{
    batch *work = context;
    work->prepared[index] =
        work->pass->prepare(work->context, &work->ranks[index], work->count == 1);
}

gw_status gw_merge_each_rank(gw_rank_span ranks, const gw_merge_pass *pass, void *context)
{
    gw_status status = GW_OK;
    batch work = {.pass = pass, .context = context};
    for (size_t done = 0; status == GW_OK && done < ranks.count; done += work.count) {
        work.ranks = ranks.items + done;
        work.count = ranks_that_fit(&work, ranks.count - done);
        gw_parallel_for(work.count, prepare, &work);
        for (size_t i = 0; i < work.count; i++)
            if (pass->deliver(context, work.prepared[i]) != GW_OK)
                status = GW_FAILED;
    }
    return status;
}
