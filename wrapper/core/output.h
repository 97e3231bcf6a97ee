/* A process's trace on disk: one file, or with --keep-last a series of parts. For the writer's
 * thread. Functions that return false set errno. */
#ifndef GW_WRAPPER_CORE_OUTPUT_H
#define GW_WRAPPER_CORE_OUTPUT_H

#include "format/gwt.h"
#include "wrapper/core/descriptor.h"
#include "wrapper/core/identity.h"

enum {
    GW_MAX_PARTS = 8
};

typedef char gw_part_path[PATH_MAX + 32];

typedef struct {
    int64_t number; /* in its name, which it shares with no other file */
    int64_t size;
    int64_t ended;
} gw_output_part;

/* Start one as {0}, and give it an identity. */
typedef struct {
    char stem[PATH_MAX];
    gw_output_part parts[GW_MAX_PARTS]; /* oldest first */
    size_t part_count;
    bool is_open; /* the last part */
    int64_t next_number;
    gw_descriptor file;
    int64_t reserved;
} gw_output;

/* The path of a process's first file, up to its ".gwt". */
bool gw_output_stem(const gw_identity *identity, int64_t pid, char stem[PATH_MAX]);

/* Also renames the parts that exist, or removes them if the rank is not selected. */
void gw_output_set_identity(gw_output *output, const gw_identity *identity);

/* Starts a part, and makes the folder if need be. Never touches a file that exists. */
bool gw_output_open(gw_output *output);

/* Appends all of it or nothing. Unless it is `essential`, it must leave room on the disk for some
 * that is, so that a trace which filled its disk can still say so. */
bool gw_output_append(gw_output *output, gw_bytes data, bool essential);

/* Whether somebody removed the open part, which is then forgotten. */
bool gw_output_has_vanished(gw_output *output);

void gw_output_close(gw_output *output, int64_t time);

/* Removes the closed parts that ended before `time`. False if there was none. */
bool gw_output_drop_older(gw_output *output, int64_t time);

/* Of all parts. */
int64_t gw_output_size(const gw_output *output);

void gw_output_path(const gw_output *output, size_t part, gw_part_path path);

#endif
