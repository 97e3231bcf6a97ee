#include "merge/import/spill.h"

#include <errno.h>
#include <string.h>

enum {
    BUFFER_SIZE = 128 << 10
};

typedef struct {
    int32_t tag;
    uint32_t size;
} item_header;

static gw_status fail(const char *path, int error)
{
    return gw_fail("cannot use the scratch file %s: %s", path, strerror(error));
}

static void note_error(gw_spill *spill)
{
    if (!spill->error)
        spill->error = errno ? errno : EIO;
}

gw_status gw_spill_open(gw_spill *spill, const char *path, bool create)
{
    *spill = (gw_spill){.path = path, .file = fopen(path, create ? "w+xe" : "re")};
    if (!spill->file)
        return fail(path, errno);
    spill->buffer = gw_allocate(BUFFER_SIZE, 1);
    setvbuf(spill->file, spill->buffer, _IOFBF, BUFFER_SIZE);
    return GW_OK;
}

void gw_spill_put(gw_spill *spill, int tag, const void *item, size_t size)
{
    item_header header = {tag, (uint32_t)size};
    if (fwrite_unlocked(&header, sizeof header, 1, spill->file) != 1 ||
        fwrite_unlocked(item, size, 1, spill->file) != 1)
        note_error(spill);
}

void gw_spill_put_row(gw_spill *spill, gw_kind kind, const void *row)
{
    gw_spill_put(spill, (int)kind, row, gw_schemas[kind].column_count * sizeof(int64_t));
}

void gw_spill_rewind(gw_spill *spill)
{
    if (fseek(spill->file, 0, SEEK_SET) != 0)
        note_error(spill);
}

void *gw_spill_next(gw_spill *spill, int *tag)
{
    item_header header;
    if (spill->error || fread_unlocked(&header, sizeof header, 1, spill->file) != 1) {
        if (ferror(spill->file))
            note_error(spill);
        return NULL;
    }
    spill->item.items = gw_vector_grow(spill->item.items, header.size / sizeof(int64_t),
                                       &spill->item.capacity, sizeof(int64_t));
    if (fread_unlocked(spill->item.items, header.size, 1, spill->file) != 1) {
        note_error(spill);
        return NULL;
    }
    *tag = header.tag;
    return spill->item.items;
}

gw_status gw_spill_close(gw_spill *spill)
{
    if (fclose(spill->file) != 0)
        note_error(spill);
    free(spill->buffer);
    free(spill->item.items);
    return spill->error ? fail(spill->path, spill->error) : GW_OK;
}
