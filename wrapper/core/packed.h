/* Short forms of the two rows that a thread can make millions of in a second. They take a third of
 * the room in the buffers, and so of the time that goes to moving them between caches. */
#ifndef GW_WRAPPER_CORE_PACKED_H
#define GW_WRAPPER_CORE_PACKED_H

#include "format/schema.h"

/* In a buffer they stand beside the kinds of rows. */
enum {
    GW_NOT_PACKED,
    GW_PACKED_CALL = GW_KIND_COUNT,
    GW_PACKED_OPERATION,
};

/* Of a single MPI call. In both, a null of 32 bits is -1. */
typedef struct __attribute__((may_alias)) {
    int32_t form, name, thread, path;
    int64_t start, end;
} gw_packed_call;

/* Of an MPI operation that arrives when it is posted, and has no round, file or polls. */
typedef struct __attribute__((may_alias)) {
    int32_t form;
    int16_t kind, basis;
    int32_t member, peer, tag, datatype, thread, path;
    int64_t communicator, ordinal, bytes, posted, interval_start, end;
} gw_packed_operation;

/* A stretch of a buffer. */
typedef struct {
    const int64_t *next, *end;
    int64_t taken;
} gw_packed_rows;

static inline int gw_packed_form(const gw_packed_rows *rows)
{
    return rows->next < rows->end && (int32_t)*rows->next >= GW_PACKED_CALL ? (int32_t)*rows->next
                                                                            : GW_NOT_PACKED;
}

static inline const void *gw_packed_take(gw_packed_rows *rows, size_t size)
{
    rows->taken++;
    rows->next += size / sizeof *rows->next;
    return (const char *)rows->next - size;
}

/* For GW_NULL, or a number from 0 that fits. */
static inline int32_t gw_pack_number(int64_t number)
{
    return (int32_t)(number | number >> 63);
}

static inline int64_t gw_unpack_number(int32_t number)
{
    return number < 0 ? GW_NULL : number;
}

static inline void gw_unpack_call(const gw_packed_call *call, gw_mpi_call_row *row)
{
    gw_row_clear(GW_MPI_CALLS, row);
    row->start = call->start;
    row->end = call->end;
    row->name = gw_unpack_number(call->name);
    row->thread = call->thread;
    row->calls = 1;
    row->path = gw_unpack_number(call->path);
}

static inline void gw_unpack_operation(const gw_packed_operation *operation, gw_operation_row *row)
{
    gw_row_clear(GW_OPERATIONS, row);
    row->posted = row->start = operation->posted;
    row->interval_start = operation->interval_start;
    row->end = operation->end;
    row->library = GW_LIBRARY_MPI;
    row->kind = operation->kind;
    row->communicator = operation->communicator;
    row->member = operation->member;
    row->peer = gw_unpack_number(operation->peer);
    row->tag = gw_unpack_number(operation->tag);
    row->ordinal = operation->ordinal;
    row->bytes = operation->bytes;
    row->datatype = gw_unpack_number(operation->datatype);
    row->thread = operation->thread;
    row->basis = operation->basis;
    row->path = gw_unpack_number(operation->path);
}

#endif
