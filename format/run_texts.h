/* Columns of texts. HDF5 keeps those in a heap that has no checksum, and can loop for ever over a
 * damaged one. So each such column has a checksum of its own, and reading one has a time limit.
 * Both functions need HDF5's lock. */
#ifndef GW_FORMAT_RUN_TEXTS_H
#define GW_FORMAT_RUN_TEXTS_H

#include "format/run_file_private.h"

/* Writes all `count` rows, which are valid UTF-8. */
bool gw_run_write_texts(hid_t column, size_t count, char *const *texts);

/* Reads all `count` rows as valid UTF-8. The caller frees each text, if it succeeds. `group` and
 * `name` are for the message with which the process ends if HDF5 does not return. */
bool gw_run_read_texts(const gw_run *run, const char *group, const char *name, hid_t column,
                       size_t count, char **texts);

#endif
