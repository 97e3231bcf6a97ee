#include "format/run_hdf5.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

enum {
    MAX_COMPACT_SIZE = 32 << 10, /* an object's header holds 64 KiB */
    TEXT_SIZE = 16,              /* of a text's place in its dataset */
};

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;
static hid_t text_type = -1;

static void start_library(void)
{
    /* Parallel file systems often refuse locks. Only this variable works in every version. */
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
    /* HDF5's own clean-up crashes over a file that could not be written. */
    H5dont_atexit();
    text_type = H5Tcopy(H5T_C_S1);
    H5Tset_size(text_type, H5T_VARIABLE);
    H5Tset_cset(text_type, H5T_CSET_UTF8);
}

void gw_h5_lock(void)
{
    pthread_mutex_lock(&library_lock);
    if (text_type < 0)
        start_library();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL); /* per thread in some builds */
    errno = 0;
}

void gw_h5_unlock(void)
{
    pthread_mutex_unlock(&library_lock);
}

bool gw_h5_close(hid_t handle)
{
    int earlier = errno;
    bool closed = handle >= 0 && H5Idec_ref(handle) >= 0;
    if (earlier)
        errno = earlier;
    return closed;
}

hid_t gw_h5_open_to_write(const char *path, unsigned flags)
{
    /* Earlier formats lack checksums in the superblock, the headers or the indexes of chunks. */
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    hid_t file = flags == H5F_ACC_RDWR ? H5Fopen(path, flags, access)
                                       : H5Fcreate(path, flags, H5P_DEFAULT, access);
    gw_h5_close(access);
    return file;
}

bool gw_h5_lacks(hid_t place, const char *name)
{
    return H5Lexists(place, name, H5P_DEFAULT) == 0;
}

hid_t gw_h5_make_group(hid_t place, const char *name, const char *help)
{
    hid_t group = H5Gcreate2(place, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    if (gw_h5_set_text(group, "help", help))
        return group;
    gw_h5_close(group);
    return -1;
}

hid_t gw_h5_text_type(void)
{
    return text_type;
}

static hid_t make_dataset(hid_t place, const char *name, hid_t type, int dimensions,
                          const hsize_t shape[2], size_t chunk_rows)
{
    hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(layout, false);
    /* Small data lies in the header, under its checksum. No filter takes texts; see run_texts.h. */
    size_t size = shape[0] * shape[1] * (type == text_type ? TEXT_SIZE : H5Tget_size(type));
    if (!chunk_rows && size > MAX_COMPACT_SIZE && type != text_type)
        chunk_rows = gw_min((int64_t)shape[0], GW_CHUNK_ROWS);
    else if (!chunk_rows && size > 0 && size <= MAX_COMPACT_SIZE)
        H5Pset_layout(layout, H5D_COMPACT);
    /* h5repack cannot add filters to an empty dataset unless it is chunked. */
    bool chunked = chunk_rows || !shape[0];
    if (chunked)
        H5Pset_chunk(layout, dimensions, (hsize_t[]){chunk_rows ? chunk_rows : 1, shape[1]});
    if (chunk_rows) {
        H5Pset_shuffle(layout);
        H5Pset_deflate(layout, GW_CHUNK_LEVEL);
        H5Pset_fletcher32(layout);
    }
    hid_t space = H5Screate_simple(dimensions, shape,
                                   (hsize_t[]){chunked ? H5S_UNLIMITED : shape[0], shape[1]});
    hid_t dataset = H5Dcreate2(place, name, type, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    gw_h5_close(space);
    gw_h5_close(layout);
    return dataset;
}

hid_t gw_h5_make_column(hid_t place, const char *name, hid_t type, size_t rows, size_t chunk_rows)
{
    return make_dataset(place, name, type, 1, (hsize_t[]){rows, 1}, chunk_rows);
}

hid_t gw_h5_make_matrix(hid_t place, const char *name, size_t rows, size_t columns)
{
    return make_dataset(place, name, H5T_STD_I64LE, 2, (hsize_t[]){rows, columns}, 0);
}

/* Takes over `space`. */
static bool set_attribute(hid_t object, const char *name, hid_t type, hid_t space, const void *data)
{
    hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    bool written = H5Awrite(attribute, type, data) >= 0;
    gw_h5_close(space);
    return gw_h5_close(attribute) && written;
}

bool gw_h5_set_integer(hid_t object, const char *name, int64_t value)
{
    return set_attribute(object, name, H5T_NATIVE_INT64, H5Screate(H5S_SCALAR), &value);
}

bool gw_h5_set_text(hid_t object, const char *name, const char *text)
{
    return set_attribute(object, name, text_type, H5Screate(H5S_SCALAR), &text);
}

bool gw_h5_set_texts(hid_t object, const char *name, const char *const *texts, size_t count)
{
    return set_attribute(object, name, text_type, H5Screate_simple(1, &(hsize_t){count}, NULL),
                         texts);
}

bool gw_h5_describe(hid_t column, const char *unit, const char *help)
{
    hid_t type = H5Dget_type(column);
    bool integer = H5Tget_class(type) == H5T_INTEGER;
    int64_t null = H5Tget_size(type) == sizeof(int32_t) ? INT32_MIN : GW_NULL;
    gw_h5_close(type);
    return gw_h5_set_text(column, "help", help) &&
           (!*unit || gw_h5_set_text(column, "unit", unit)) &&
           (!integer || gw_h5_set_integer(column, "null", null));
}

int64_t gw_h5_get_integer(hid_t object, const char *name)
{
    int64_t value = GW_NULL;
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) != 1 ||
        H5Aread(attribute, H5T_NATIVE_INT64, &value) < 0)
        value = GW_NULL;
    gw_h5_close(space);
    gw_h5_close(attribute);
    return value;
}

int64_t gw_h5_length(hid_t column, int64_t limit)
{
    hid_t space = H5Dget_space(column);
    hsize_t rows = 0;
    bool sound = H5Sget_simple_extent_ndims(space) == 1 &&
                 H5Sget_simple_extent_dims(space, &rows, NULL) == 1 && rows <= (hsize_t)limit;
    gw_h5_close(space);
    return sound ? (int64_t)rows : -1;
}

bool gw_h5_read_integers(hid_t column, int64_t first, size_t count, int64_t *values)
{
    hid_t stored = H5Dget_space(column);
    hid_t wanted = H5Screate_simple(1, &(hsize_t){count}, NULL);
    bool read = H5Sselect_hyperslab(stored, H5S_SELECT_SET, &(hsize_t){(hsize_t)first}, NULL,
                                    &(hsize_t){count}, NULL) >= 0 &&
                H5Dread(column, H5T_NATIVE_INT64, wanted, stored, H5P_DEFAULT, values) >= 0;
    gw_h5_close(wanted);
    gw_h5_close(stored);
    int64_t null = gw_h5_get_integer(column, "null");
    for (size_t i = 0; read && i < count; i++)
        if (values[i] == null)
            values[i] = GW_NULL;
    return read;
}

static H5Z_filter_t filter_at(hid_t layout, unsigned position)
{
    return H5Pget_filter2(layout, position, &(unsigned){0}, &(size_t){0}, NULL, 0, NULL, NULL);
}

bool gw_h5_has_own_chunks(hid_t column, size_t chunk_rows, size_t width)
{
    hid_t layout = H5Dget_create_plist(column), type = H5Dget_type(column);
    hsize_t rows = 0;
    int filters = H5Pget_nfilters(layout);
    bool own = H5Tequal(type, width == 4 ? H5T_STD_I32LE : H5T_STD_I64LE) > 0 &&
               H5Pget_layout(layout) == H5D_CHUNKED && H5Pget_chunk(layout, 1, &rows) == 1 &&
               rows == chunk_rows &&
               (filters == 2 || (filters == 3 && filter_at(layout, 2) == H5Z_FILTER_FLETCHER32)) &&
               filter_at(layout, 0) == H5Z_FILTER_SHUFFLE &&
               filter_at(layout, 1) == H5Z_FILTER_DEFLATE;
    gw_h5_close(type);
    gw_h5_close(layout);
    return own;
}

gw_packed_chunk gw_h5_read_chunk(hid_t column, int64_t first)
{
    hsize_t offset = (hsize_t)first, size = 0;
    if (H5Dget_chunk_storage_size(column, &offset, &size) < 0 || !size || size > GW_CHUNK_MAX_SIZE)
        return (gw_packed_chunk){0};
    gw_packed_chunk chunk = {gw_reallocate(NULL, size, 1), size};
    uint32_t skipped_filters = 0;
#if H5_VERS_MAJOR >= 2
    herr_t status =
        H5Dread_chunk2(column, H5P_DEFAULT, &offset, &skipped_filters, chunk.bytes, &chunk.size);
#else
    herr_t status = H5Dread_chunk(column, H5P_DEFAULT, &offset, &skipped_filters, chunk.bytes);
#endif
    if (status >= 0 && !skipped_filters)
        return chunk;
    free(chunk.bytes);
    return (gw_packed_chunk){0};
}
