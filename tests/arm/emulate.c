/* The interpreter that lets any process start an Arm program, with no binfmt_misc handler.
 *
 * Such a program's file is a `#!` line that names this one, followed by the ELF file. That is
 * unpacked beside it, where it finds its neighbours, and run under qemu. This is linked statically,
 * as LD_PRELOAD names an Arm library. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

/* Ranks do this at the same time, so the file appears whole. */
static bool unpack(const char *program, const char *elf)
{
    char line[PATH_MAX], part[PATH_MAX + 16];
    snprintf(part, sizeof part, "%s.%d", elf, (int)getpid());
    FILE *from = fopen(program, "r");
    if (!from)
        return false;
    off_t offset = fgets(line, sizeof line, from) ? (off_t)strlen(line) : 0;
    int to = open(part, O_WRONLY | O_CREAT | O_TRUNC, 0755);
    ssize_t size = 1;
    while (size > 0)
        size = sendfile(to, fileno(from), &offset, INT_MAX);
    fclose(from);
    return close(to) == 0 && size == 0 && rename(part, elf) == 0;
}

int main(int count, char **arguments)
{
    char *program = arguments[1], elf[PATH_MAX], preload[PATH_MAX];
    snprintf(elf, sizeof elf, "%s.elf", program);
    char *command[count + 6], **word = command;
    *word++ = "qemu-aarch64";
    *word++ = "-0";
    *word++ = program;
    const char *libraries = getenv("LD_PRELOAD");
    if (libraries) {
        snprintf(preload, sizeof preload, "LD_PRELOAD=%s", libraries);
        unsetenv("LD_PRELOAD");
        *word++ = "-E";
        *word++ = preload;
    }
    *word++ = elf;
    memcpy(word, arguments + 2, (size_t)(count - 1) * sizeof *word);
    if (access(elf, X_OK) == 0 || unpack(program, elf))
        execvp(command[0], command);
    fprintf(stderr, "cannot run %s under qemu-aarch64: %s\n", program, strerror(errno));
    return 127;
}
