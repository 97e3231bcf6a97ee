/* The few HDF5 idioms that the run file needs, the same from HDF5 1.10 to 2.x. All but the first
 * need the lock. A negative handle as an argument makes a function fail. */
#ifndef GW_FORMAT_RUN_HDF5_H
#define GW_FORMAT_RUN_HDF5_H

#include <hdf5.h>

#include "format/run_chunk.h"

/* HDF5 is rarely built for threads. Locking also clears errno, which is all that HDF5 tells of why
 * a write failed. */
void gw_h5_lock(void);
void gw_h5_unlock(void);

/* Closes any kind of handle, and keeps errno. */
bool gw_h5_close(hid_t handle);

/* Makes a file whose own structures all have checksums or, with H5F_ACC_RDWR, opens it again. */
hid_t gw_h5_open_to_write(const char *path, unsigned flags);

/* Whether the name is surely not there. If that cannot be read, opening it will fail. */
bool gw_h5_lacks(hid_t place, const char *name);

/* Makes a group, and describes it. */
hid_t gw_h5_make_group(hid_t place, const char *name, const char *help);

/* Variable-length UTF-8; not to be closed. */
hid_t gw_h5_text_type(void);

/* Makes a one-dimensional dataset. With `chunk_rows` above 0 it can grow. */
hid_t gw_h5_make_column(hid_t place, const char *name, hid_t type, size_t rows, size_t chunk_rows);

/* Makes a two-dimensional dataset of 64-bit integers. */
hid_t gw_h5_make_matrix(hid_t place, const char *name, size_t rows, size_t columns);

/* Sets the attributes `help`, `unit` unless it is empty and, for integers, `null`. */
bool gw_h5_describe(hid_t column, const char *unit, const char *help);

bool gw_h5_set_integer(hid_t object, const char *name, int64_t value);
bool gw_h5_set_text(hid_t object, const char *name, const char *text);
bool gw_h5_set_texts(hid_t object, const char *name, const char *const *texts, size_t count);

/* GW_NULL unless the attribute is one number. */
int64_t gw_h5_get_integer(hid_t object, const char *name);

/* The number of rows; -1 unless it is one-dimensional and has at most `limit`. */
int64_t gw_h5_length(hid_t column, int64_t limit);

/* Reads rows of any integer type and layout. The `null` attribute's value becomes GW_NULL. */
bool gw_h5_read_integers(hid_t column, int64_t first, size_t count, int64_t *values);

/* Whether the column's chunks are what format/run_chunk.h makes. */
bool gw_h5_has_own_chunks(hid_t column, size_t chunk_rows, size_t width);

/* The stored chunk that begins at row `first`; without bytes if it is not there as expected. */
gw_packed_chunk gw_h5_read_chunk(hid_t column, int64_t first);

#endif
