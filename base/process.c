#include "base/process.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"

static FILE *open_file(int64_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRId64 "/%s", pid, name);
    return fopen(path, "re");
}

/* The kernel shifts the start times that it shows by the reader's time namespace. */
static int64_t ticks_added_to_boot_time(void)
{
    FILE *file = open_file(getpid(), "timens_offsets");
    if (!file)
        return 0;
    int64_t seconds = 0;
    char line[128];
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "boottime", 8) == 0)
            seconds = strtoll(line + 8, NULL, 10);
    fclose(file);
    return seconds * sysconf(_SC_CLK_TCK);
}

/* A numeric field of a stat file, numbered as in proc(5). The name, field 2, may hold spaces. */
static int64_t stat_field(const char *name_end, int number)
{
    const char *at = name_end;
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? (int64_t)strtoull(at, NULL, 10) : 0;
}

bool gw_process_read(int64_t pid, gw_process *process)
{
    FILE *file = open_file(pid, "stat");
    if (!file)
        return false;
    char line[1024];
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    const char *name = strchr(line, '('), *end = strrchr(line, ')');
    if (!name || !end)
        return false;
    *process = (gw_process){.pid = pid,
                            .parent = stat_field(end, 4),
                            .started = stat_field(end, 22) - ticks_added_to_boot_time()};
    snprintf(process->name, sizeof process->name, "%.*s", (int)(end - name - 1), name + 1);
    return true;
}

bool gw_process_lacks_variable(int64_t pid, const char *name)
{
    FILE *file = open_file(pid, "environ");
    if (!file)
        return false;
    char *entry = NULL;
    size_t capacity = 0, length = strlen(name);
    bool any = false, found = false;
    while (!found && getdelim(&entry, &capacity, '\0', file) > 0) {
        any = true;
        found = strncmp(entry, name, length) == 0 && entry[length] == '=';
    }
    free(entry);
    fclose(file);
    return any && !found;
}

bool gw_process_argument(int64_t pid, const char *option, char *value, size_t size)
{
    FILE *file = open_file(pid, "cmdline");
    if (!file)
        return false;
    char *word = NULL;
    size_t capacity = 0;
    while (getdelim(&word, &capacity, '\0', file) > 0 && strcmp(word, option) != 0)
        continue;
    bool found = getdelim(&word, &capacity, '\0', file) > 0;
    if (found)
        snprintf(value, size, "%s", word);
    free(word);
    fclose(file);
    return found;
}

uint64_t gw_process_space(void)
{
    char boot[64] = "", space[64];
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    size_t size = file ? fread(boot, 1, sizeof boot, file) : 0;
    if (file)
        fclose(file);
    ssize_t length = readlink("/proc/self/ns/pid", space, sizeof space);
    return size && length > 0
               ? gw_hash_mix(gw_hash_bytes(boot, size), gw_hash_bytes(space, (size_t)length))
               : 0;
}

bool gw_process_is_gone(int64_t pid)
{
    return pid > 0 && pid <= INT32_MAX && kill((pid_t)pid, 0) != 0 && errno == ESRCH;
}
