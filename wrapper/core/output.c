#include "wrapper/core/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"

enum {
    SPARE_ROOM = 16 << 10,
    RESERVE_STEP = 16 << 10,
    MAX_NAME_TRIES = 1000,
};

static const char *path_of(const char *stem, int64_t number, gw_part_path path)
{
    if (number == 0)
        snprintf(path, sizeof(gw_part_path), "%s.gwt", stem);
    else
        snprintf(path, sizeof(gw_part_path), "%s.%" PRId64 ".gwt", stem, number);
    return path;
}

bool gw_output_stem(const gw_identity *identity, int64_t pid, char stem[PATH_MAX])
{
    char host[sizeof identity->host];
    memcpy(host, identity->host, sizeof host);
    for (char *slash; (slash = strchr(host, '/'));)
        *slash = '_';
    return snprintf(stem, PATH_MAX, "%s/rank%" PRId64 ".%s.%" PRId64, identity->folder,
                    identity->job.rank, host, pid) < PATH_MAX;
}

/* Makes the folders that lead to a file. What fails shows when the file is created. */
static void make_folders(const char *stem)
{
    const char *name = strrchr(stem, '/');
    if (name)
        gw_path_make_folders(stem, (size_t)(name - stem));
}

static gw_output_part *open_part(gw_output *output)
{
    return &output->parts[output->part_count - 1];
}

/* With link(), as rename() would replace a file of that name. */
static bool move_parts(gw_output *output, const char *stem)
{
    gw_part_path from, to;
    make_folders(stem);
    for (size_t i = 0; i < output->part_count; i++) {
        int64_t number = output->parts[i].number;
        if (link(path_of(output->stem, number, from), path_of(stem, number, to)) == 0)
            unlink(from);
        else if (i == 0)
            return false;
    }
    return true;
}

void gw_output_set_identity(gw_output *output, const gw_identity *identity)
{
    char stem[PATH_MAX];
    gw_output_stem(identity, identity->pid, stem);
    bool had_parts = output->part_count > 0;
    if (had_parts && !identity->selected) {
        gw_output_close(output, 0);
        gw_output_drop_older(output, INT64_MAX);
    } else if (had_parts && (strcmp(stem, output->stem) == 0 || !move_parts(output, stem))) {
        return;
    }
    /* A process that took itself for a job of its own leaves an empty folder behind. */
    char *name = strrchr(output->stem, '/');
    if (had_parts && name && strncmp(stem, output->stem, (size_t)(name - output->stem) + 1) != 0) {
        *name = '\0';
        rmdir(output->stem);
    }
    memcpy(output->stem, stem, sizeof stem);
}

static bool create(gw_output *output, gw_part_path path)
{
    for (int i = 0; i < MAX_NAME_TRIES; i++, output->next_number++) {
        path_of(output->stem, output->next_number, path);
        if (gw_descriptor_open(&output->file, path, O_WRONLY | O_CREAT | O_EXCL))
            return true;
        if (errno != EEXIST)
            break;
    }
    return false;
}

bool gw_output_open(gw_output *output)
{
    gw_part_path path;
    if (!create(output, path)) {
        make_folders(output->stem);
        if (!create(output, path))
            return false;
    }
    if (output->part_count == GW_MAX_PARTS)
        gw_output_drop_older(output, output->parts[0].ended + 1);
    output->parts[output->part_count++] = (gw_output_part){output->next_number, 0, INT64_MAX};
    output->reserved = 0;

    uint8_t header[GW_GWT_HEADER_SIZE];
    gw_gwt_header_write(header);
    output->is_open = gw_output_append(output, (gw_bytes){header, sizeof header}, true);
    if (output->is_open) {
        output->next_number++;
        return true;
    }
    int error = errno;
    gw_descriptor_close(&output->file);
    unlink(path);
    output->part_count--;
    errno = error;
    return false;
}

/* Opens the part again if the program closed or reused its number. */
static bool regain(gw_output *output)
{
    if (gw_descriptor_is_ours(&output->file))
        return true;
    gw_part_path path;
    gw_descriptor again;
    path_of(output->stem, open_part(output)->number, path);
    if (!gw_descriptor_open(&again, path, O_WRONLY | O_NONBLOCK))
        return false;
    if (again.device != output->file.device || again.inode != output->file.inode) {
        gw_descriptor_close(&again);
        errno = ENOENT;
        return false;
    }
    output->file = again;
    return true;
}

/* Fails only on a full disk; a file system that cannot reserve is not asked again. */
static bool reserve(gw_output *output, int64_t end)
{
    if (end <= output->reserved)
        return true;
    end += RESERVE_STEP;
    if (fallocate(output->file.number, FALLOC_FL_KEEP_SIZE, output->reserved,
                  end - output->reserved) == 0)
        output->reserved = end;
    else if (errno == ENOSPC || errno == EDQUOT)
        return false;
    else
        output->reserved = INT64_MAX;
    return true;
}

static void cut_to_size(gw_output *output)
{
    int error = errno;
    if (ftruncate(output->file.number, open_part(output)->size) == 0 &&
        output->reserved < INT64_MAX)
        output->reserved = open_part(output)->size;
    errno = error;
}

bool gw_output_append(gw_output *output, gw_bytes data, bool essential)
{
    gw_output_part *part = open_part(output);
    if (!regain(output) ||
        (!essential && !reserve(output, part->size + (int64_t)data.size + SPARE_ROOM)))
        return false;
    for (size_t done = 0; done < data.size;) {
        ssize_t written = pwrite(output->file.number, data.bytes + done, data.size - done,
                                 part->size + (int64_t)done);
        if (written > 0) {
            done += (size_t)written;
        } else if (written == 0 || errno != EINTR) {
            if (done > 0)
                cut_to_size(output);
            return false;
        }
    }
    part->size += (int64_t)data.size;
    return true;
}

bool gw_output_has_vanished(gw_output *output)
{
    if (!output->is_open)
        return false;
    struct statx status;
    bool known = regain(output) && gw_file_status(output->file.number, "", AT_EMPTY_PATH, &status);
    if (known ? status.stx_nlink > 0 : errno != ENOENT && errno != ESTALE)
        return false;
    gw_descriptor_close(&output->file);
    output->is_open = false;
    output->part_count--;
    return true;
}

void gw_output_close(gw_output *output, int64_t time)
{
    if (!output->is_open)
        return;
    if (regain(output))
        cut_to_size(output); /* gives back what was reserved */
    gw_descriptor_close(&output->file);
    open_part(output)->ended = time;
    output->is_open = false;
}

bool gw_output_drop_older(gw_output *output, int64_t time)
{
    size_t dropped = 0;
    for (gw_part_path path; dropped < output->part_count && output->parts[dropped].ended < time;)
        unlink(path_of(output->stem, output->parts[dropped++].number, path));
    output->part_count -= dropped;
    memmove(output->parts, output->parts + dropped, output->part_count * sizeof *output->parts);
    return dropped > 0;
}

int64_t gw_output_size(const gw_output *output)
{
    int64_t size = 0;
    for (size_t i = 0; i < output->part_count; i++)
        size += output->parts[i].size;
    return size;
}

void gw_output_path(const gw_output *output, size_t part, gw_part_path path)
{
    path_of(output->stem, output->parts[part].number, path);
}
