#include "merge/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"

enum {
    HELD_SIZE = 1 << 20
};

struct gw_scratch {
    pthread_mutex_t lock;
    int file;       /* -1 until it is needed */
    int64_t stored; /* bytes; those that are held follow them */
    size_t held;
    uint8_t bytes[];
};

static struct {
    const char *stem, *remedy;
} place;

void gw_scratch_place(const char *stem, const char *remedy)
{
    place.stem = stem;
    place.remedy = remedy;
}

static _Noreturn void give_up(int error)
{
    static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first);
    gw_log("cannot write the merge's temporary file %s: %s; the traces are kept, so %s", place.stem,
           strerror(error), place.remedy);
    exit(GW_FAILED);
}

gw_scratch *gw_scratch_new(void)
{
    gw_scratch *scratch = gw_reallocate(NULL, 1, sizeof *scratch + HELD_SIZE);
    *scratch = (gw_scratch){.lock = PTHREAD_MUTEX_INITIALIZER, .file = -1};
    return scratch;
}

void gw_scratch_free(gw_scratch *scratch)
{
    if (scratch && scratch->file >= 0)
        close(scratch->file);
    free(scratch);
}

static void store(gw_scratch *scratch, const uint8_t *bytes, size_t size)
{
    if (scratch->file < 0) {
        char *name = gw_format("%s.XXXXXX", place.stem);
        if ((scratch->file = mkostemp(name, O_CLOEXEC)) < 0 || unlink(name) != 0)
            give_up(errno);
        free(name);
    }
    for (size_t done = 0; done < size;) {
        ssize_t written = write(scratch->file, bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            give_up(errno);
        done += (size_t)gw_max(written, 0);
    }
    scratch->stored += (int64_t)size;
}

int64_t gw_scratch_append(gw_scratch *scratch, const void *bytes, size_t size)
{
    pthread_mutex_lock(&scratch->lock);
    int64_t offset = scratch->stored + (int64_t)scratch->held;
    if (size > HELD_SIZE - scratch->held) {
        store(scratch, scratch->bytes, scratch->held);
        store(scratch, bytes, size);
        scratch->held = 0;
    } else if (size) {
        memcpy(scratch->bytes + scratch->held, bytes, size);
        scratch->held += size;
    }
    pthread_mutex_unlock(&scratch->lock);
    return offset;
}

/* What was appended at once is either all held or all stored. */
void gw_scratch_read(gw_scratch *scratch, int64_t offset, void *bytes, size_t size)
{
    pthread_mutex_lock(&scratch->lock);
    bool is_held = offset >= scratch->stored;
    if (is_held)
        memcpy(bytes, scratch->bytes + (offset - scratch->stored), size);
    pthread_mutex_unlock(&scratch->lock);
    for (size_t done = 0; !is_held && done < size;) {
        ssize_t got = pread(scratch->file, (char *)bytes + done, size - done, offset + (off_t)done);
        if (got == 0 || (got < 0 && errno != EINTR))
            give_up(got ? errno : EIO);
        done += (size_t)gw_max(got, 0);
    }
}
