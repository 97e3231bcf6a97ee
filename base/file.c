#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/number.h"

const char *gw_file_text(const char *path, char *text, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : gw_max(read(file, text, size - 1), 0);
    if (file >= 0)
        close(file);
    length -= length > 0 && text[length - 1] == '\n';
    text[length] = '\0';
    return text;
}
