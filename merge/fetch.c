#include "merge/fetch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "team/team.h"

enum {
    PIECE = 4 << 20 /* bytes; an empty piece ends the file */
};

static gw_status send_file(const char *path)
{
    FILE *file = fopen(path, "rbe");
    int error = file ? 0 : errno;
    for (bool more = true; more;) {
        gw_parcel piece = {.bytes = gw_reallocate(NULL, PIECE, 1)};
        piece.size = error ? 0 : fread(piece.bytes, 1, PIECE, file);
        if (!error && ferror(file))
            error = errno;
        more = piece.size > 0;
        gw_team_send(GW_LEADER, &piece);
    }
    if (file)
        fclose(file);
    return error ? gw_fail("cannot read %s: %s", path, strerror(error)) : GW_OK;
}

/* Returns an errno, or 0. */
static int receive_file(int holder, const char *copy)
{
    FILE *file = fopen(copy, "wxe");
    int error = file ? 0 : errno;
    for (bool more = true; more;) {
        gw_parcel piece = gw_team_receive(holder);
        if (!error && fwrite(piece.bytes, 1, piece.size, file) != piece.size)
            error = errno;
        more = piece.size > 0;
        free(piece.bytes);
    }
    return file && fclose(file) != 0 ? errno : error;
}

gw_status gw_team_fetch(int holder, const char *path, const char *scratch, char **copy)
{
    static size_t fetched;
    *copy = NULL;
    if (!gw_team_leads())
        return gw_team_member() == holder ? send_file(path) : GW_OK;
    mkdir(scratch, 0700); /* if it fails and is not there, so does the copy */
    *copy = gw_format("%s/fetched-%zu.copy", scratch, fetched++);
    int error = receive_file(holder, *copy);
    return error ? gw_fail("cannot copy %s to %s: %s; choose another place with -o", path, scratch,
                           strerror(error))
                 : GW_OK;
}
