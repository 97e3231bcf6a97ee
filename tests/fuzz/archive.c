/* Tells what a file is, and unpacks it if it is compressed or an archive. */
#include <dirent.h>

#include "merge/import/archive.h"
#include "tests/fuzz/importing.h"

static int count_files(void)
{
    DIR *listing = opendir(folder);
    require(listing != NULL);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += entry->d_name[0] != '.';
    closedir(listing);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = write_file("given", data, size);
    gw_file_content kind = gw_content_of_file(path, "given").kind;
    free(gw_content_refusal(kind, "given's"));
    gw_archive archive = {0};
    if (kind == GW_FILE_ARCHIVE || kind == GW_FILE_PACKED)
        require(gw_archive_unpack(path, "given", kind, folder, &archive) == GW_OK ||
                strstr(gw_error_message(), "given"));
    /* Whatever the members are called, they are written nowhere else. */
    GW_EACH (member, &archive.members)
        require(!member->path ||
                (strncmp(member->path, folder, strlen(folder)) == 0 &&
                 !strchr(member->path + strlen(folder) + 1, '/') && unlink(member->path) == 0));
    gw_archive_free(&archive);
    unlink(path);
    free(path);
    require(count_files() == 0);
    return 0;
}
