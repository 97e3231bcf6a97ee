#include "job/turn.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "job/pattern.h"
#include "job/settings.h"

enum {
    LOOK_US = 2000,
    MOST_LOOKS = 2500,
    FORWARDING_US = 20000, /* for a launcher's daemon to pass on what it has read */
};

/* The pattern up to the folder in which its first field stands. A variable at the very start holds
 * a place, as in %q{SCRATCH}/run. */
static bool find_shared_folder(char folder[PATH_MAX])
{
    const char *output = getenv("GPUWRAP_OUTPUT");
    if (!output || !*output)
        return false;
    char *shared = gw_copy_text(output);
    char *field = strchr(shared + 1, '%');
    while (field && field[1] == '%')
        field = strchr(field + 2, '%');
    char *slash = field ? memrchr(shared, '/', (size_t)(field - shared)) : NULL;
    if (slash)
        slash[1] = '\0';
    bool found = gw_pattern_fill(shared, folder, PATH_MAX) == GW_OK;
    free(shared);
    return found;
}

/* Each holder removes the file, so whoever waited for that one begins again. */
static int lock_file(const char *path)
{
    for (;;) {
        int file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600), result;
        if (file < 0)
            return -1;
        while ((result = flock(file, LOCK_EX)) != 0 && errno == EINTR)
            continue;
        bool can_lock = result == 0 || errno == ESTALE;
        struct stat held, named;
        if (result == 0 && fstat(file, &held) == 0 && stat(path, &named) == 0 &&
            held.st_ino == named.st_ino)
            return file;
        close(file);
        if (!can_lock) {
            unlink(path);
            return -1;
        }
    }
}

gw_turn gw_turn_take(void)
{
    gw_turn turn = {.file = -1};
    const char *tables = getenv(GW_TABLES_VARIABLE);
    char shared[PATH_MAX];
    if (!tables || strcmp(tables, GW_SUMMARY_IF_ALONE) == 0 || !find_shared_folder(shared))
        return turn;
    /* The second serves at least the ranks of one host. */
    const char *folders[] = {shared, "/dev/shm"};
    for (size_t i = 0; i < GW_COUNT_OF(folders) && turn.file < 0; i++) {
        free(turn.path);
        turn.path = gw_format("%s/.gpuwrap-turn-%u", folders[i], (unsigned)geteuid());
        turn.file = lock_file(turn.path);
    }
    return turn;
}

static void wait_for_reader(int pipe)
{
    int unread;
    for (int look = 0; look < MOST_LOOKS && ioctl(pipe, FIONREAD, &unread) == 0 && unread > 0;
         look++)
        usleep(LOOK_US);
    usleep(FORWARDING_US);
}

void gw_turn_end(gw_turn *turn, int written)
{
    struct stat about;
    if (turn->file >= 0) {
        if (fstat(written, &about) == 0 && S_ISFIFO(about.st_mode))
            wait_for_reader(written);
        unlink(turn->path);
        close(turn->file);
    }
    free(turn->path);
    *turn = (gw_turn){.file = -1};
}
