/* Writes a whole .gwt, for programs that make traces offline. Not for wrapper/: it allocates with
 * base/memory.h. A file is for one thread at a time. The first failure is kept, later calls do
 * nothing, and gw_gwt_file_close() reports it. */
#ifndef GW_FORMAT_GWT_FILE_H
#define GW_FORMAT_GWT_FILE_H

#include "format/gwt.h"

typedef struct gw_gwt_file gw_gwt_file;

/* Creates `path`, which must not exist. */
gw_status gw_gwt_file_create(const char *path, gw_gwt_file **file);

/* The number of a text for a text column; GW_NULL for NULL. */
int64_t gw_gwt_file_text(gw_gwt_file *file, const char *text);

/* Appends a row, all null, for the caller to fill. It is valid until the next row of that kind is
 * added, or the file is flushed. */
void *gw_gwt_file_add(gw_gwt_file *file, gw_kind kind);

/* Appends copies of finished rows. */
void gw_gwt_file_append(gw_gwt_file *file, gw_kind kind, const void *rows, size_t count);

/* Writes out what has been added, as a recording process does at each heartbeat. */
void gw_gwt_file_flush(gw_gwt_file *file);

/* Flushes, closes and frees, also after a failure. */
gw_status gw_gwt_file_close(gw_gwt_file *file);

#endif
