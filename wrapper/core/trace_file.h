/* Writes gathered rows, within --max-size and --keep-last, and counts what cannot be written. Every
 * file stands alone: it repeats the texts and the rows that describe the process. */
#ifndef GW_WRAPPER_CORE_TRACE_FILE_H
#define GW_WRAPPER_CORE_TRACE_FILE_H

#include "wrapper/core/losses.h"
#include "wrapper/core/output.h"
#include "wrapper/core/packed_block.h"

/* Bulk rows leave once they are written or lost. The others wait until they can be written, and
 * then stay, as far as there is room, for the next file. */
typedef struct {
    int64_t *values;
    size_t count, written;
    gw_packed_block *packed; /* more rows, or NULL */
} gw_gathered_rows;

typedef struct {
    gw_identity identity;
    gw_gwt_encoder *encoder;
    gw_output output;
    gw_gathered_rows rows[GW_KIND_COUNT];
    gw_losses losses;
    int64_t texts_written;
    int64_t rows_in_part, part_began, next_open;
    bool is_full, has_dropped_parts;
} gw_trace_file;

static inline int64_t *gw_gathered_row(const gw_trace_file *file, gw_kind kind, size_t index)
{
    return file->rows[kind].values + index * gw_schemas[kind].column_count;
}

/* The first writes only the packed rows of a kind, and the second all. */
void gw_trace_file_write_packed(gw_trace_file *file, gw_kind kind);
void gw_trace_file_write(gw_trace_file *file, gw_kind kind);

/* Goes on in a new file if it is time to, and deletes those that are too old. */
void gw_trace_file_rotate(gw_trace_file *file, int64_t last_work, int64_t kept_time);
void gw_trace_file_close(gw_trace_file *file);

/* For any thread. */
int64_t gw_trace_files_begun(void);

#endif
