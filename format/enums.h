/* The enumerations that records hold. Files store the numbers, so each list only grows at its end.
 */
#ifndef GW_FORMAT_ENUMS_H
#define GW_FORMAT_ENUMS_H

#include <stddef.h>
#include <stdint.h>

/* clang-format off */
#define GW_LIBRARIES(X) \
    X(GW_LIBRARY_NCCL, "nccl") \
    X(GW_LIBRARY_MPI, "mpi")

#define GW_KERNEL_KINDS(X) \
    X(GW_KERNEL_COMPUTE, "compute") \
    X(GW_KERNEL_NCCL, "nccl")

#define GW_COPY_KINDS(X) \
    X(GW_COPY_MEMCPY, "memcpy") \
    X(GW_COPY_MEMSET, "memset")

/* A `copy` call may block, as a `sync` call does, until the GPU has caught up. */
#define GW_CALL_KINDS(X) \
    X(GW_CALL_OTHER, "other") \
    X(GW_CALL_LAUNCH, "launch") \
    X(GW_CALL_SYNC, "sync") \
    X(GW_CALL_COPY, "copy")

#define GW_ORIGINS(X) \
    X(GW_ORIGIN_GPUWRAP, "gpuwrap") \
    X(GW_ORIGIN_PYTORCH, "pytorch") \
    X(GW_ORIGIN_NSIGHT, "nsight")

/* `replaced` is an exec; `cut` is an imported file that ends early; `running` is a trace that was
 * still growing when it was merged. */
#define GW_ENDINGS(X) \
    X(GW_ENDING_EXIT, "exit") \
    X(GW_ENDING_SIGNAL, "signal") \
    X(GW_ENDING_MPI_ABORT, "mpi_abort") \
    X(GW_ENDING_REPLACED, "replaced") \
    X(GW_ENDING_CUT, "cut") \
    X(GW_ENDING_RUNNING, "running")

/* A `loss` makes its rank incomplete. */
#define GW_NOTE_KINDS(X) \
    X(GW_NOTE_INFO, "info") \
    X(GW_NOTE_WARNING, "warning") \
    X(GW_NOTE_LOSS, "loss")

#define GW_CLOCK_SOURCES(X) \
    X(GW_CLOCK_REFERENCE, "reference") \
    X(GW_CLOCK_OPERATIONS, "operations") \
    X(GW_CLOCK_UNSHIFTED, "unshifted") \
    X(GW_CLOCK_WALL, "wall") \
    X(GW_CLOCK_FAILED, "failed")

/* How an operation was paired with those of other ranks. */
#define GW_MATCH_BASES(X) \
    X(GW_MATCH_COUNTED, "counted") \
    X(GW_MATCH_STEP, "step") \
    X(GW_MATCH_ASSUMED, "assumed")

/* Name, guaranteed order, whether `bytes` is one member's share, and bus-bandwidth factor. */
#define GW_OPERATION_KINDS(X) \
    X(GW_OP_UNKNOWN, "Unknown", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_SEND, "Send", GW_ORDER_MESSAGE, false, GW_BUS_ONE) \
    X(GW_OP_RECV, "Recv", GW_ORDER_MESSAGE, false, GW_BUS_ONE) \
    X(GW_OP_BARRIER, "Barrier", GW_ORDER_ALL, false, GW_BUS_NONE) \
    X(GW_OP_ALLREDUCE, "AllReduce", GW_ORDER_ALL, false, GW_BUS_TWICE_OTHERS) \
    X(GW_OP_ALLGATHER, "AllGather", GW_ORDER_ALL, true, GW_BUS_OTHERS) \
    X(GW_OP_REDUCE_SCATTER, "ReduceScatter", GW_ORDER_ALL, true, GW_BUS_OTHERS) \
    X(GW_OP_ALLTOALL, "AllToAll", GW_ORDER_ALL, true, GW_BUS_OTHERS) \
    X(GW_OP_BROADCAST, "Broadcast", GW_ORDER_FROM_ROOT, false, GW_BUS_ONE) \
    X(GW_OP_SCATTER, "Scatter", GW_ORDER_FROM_ROOT, true, GW_BUS_OTHERS) \
    X(GW_OP_REDUCE, "Reduce", GW_ORDER_TO_ROOT, false, GW_BUS_ONE) \
    X(GW_OP_GATHER, "Gather", GW_ORDER_TO_ROOT, true, GW_BUS_OTHERS) \
    X(GW_OP_ALLGATHERV, "AllGatherV", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_REDUCE_SCATTERV, "ReduceScatterV", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_ALLTOALLV, "AllToAllV", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_SCATTERV, "ScatterV", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_GATHERV, "GatherV", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_SCAN, "Scan", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_NEIGHBOR, "Neighbor", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_SETUP, "Setup", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_FINALIZE, "Finalize", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_PSEND, "PSend", GW_ORDER_NONE, false, GW_BUS_ONE) \
    X(GW_OP_PRECV, "PRecv", GW_ORDER_NONE, false, GW_BUS_ONE) \
    X(GW_OP_WIN_CREATE, "WinCreate", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_WIN_FREE, "WinFree", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_WIN_FENCE, "WinFence", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_WIN_POST, "WinPost", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_WIN_START, "WinStart", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_WIN_COMPLETE, "WinComplete", GW_ORDER_MESSAGE, false, GW_BUS_NONE) \
    X(GW_OP_WIN_WAIT, "WinWait", GW_ORDER_MESSAGE, false, GW_BUS_NONE) \
    X(GW_OP_WIN_LOCK, "WinLock", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_WIN_UNLOCK, "WinUnlock", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_WIN_FLUSH, "WinFlush", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_PUT, "Put", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_GET, "Get", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_ACCUMULATE, "Accumulate", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_FILE_READ, "FileRead", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_FILE_WRITE, "FileWrite", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_FILE_READ_ALL, "FileReadAll", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_FILE_WRITE_ALL, "FileWriteAll", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_FILE_OPEN, "FileOpen", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_FILE_CLOSE, "FileClose", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_FILE_SYNC, "FileSync", GW_ORDER_NONE, false, GW_BUS_NONE) \
    X(GW_OP_FILE_SET, "FileSet", GW_ORDER_NONE, false, GW_BUS_NONE)

#define GW_MIGRATION_KINDS(X) \
    X(GW_MIGRATION_TO_DEVICE, "to_device") \
    X(GW_MIGRATION_TO_HOST, "to_host") \
    X(GW_MIGRATION_BETWEEN_DEVICES, "between_devices") \
    X(GW_MIGRATION_GPU_FAULT, "gpu_fault") \
    X(GW_MIGRATION_CPU_FAULT, "cpu_fault")

/* A `graph` row tells the stream of a graph's launch, which its kernels' rows do not. */
#define GW_DEPENDENCY_KINDS(X) \
    X(GW_DEPENDENCY_STREAM, "stream") \
    X(GW_DEPENDENCY_HOST, "host") \
    X(GW_DEPENDENCY_GRAPH, "graph")

#define GW_FRAME_KINDS(X) \
    X(GW_FRAME_NATIVE, "native") \
    X(GW_FRAME_PYTHON, "python") \
    X(GW_FRAME_MISSING, "missing")

/* `ready` has no core; `io` is blocked on a file; `gil` waits for Python's global lock; `gc` is in
 * Python's garbage collector. */
#define GW_THREAD_STATES(X) \
    X(GW_THREAD_RUNNING, "running") \
    X(GW_THREAD_READY, "ready") \
    X(GW_THREAD_ASLEEP, "asleep") \
    X(GW_THREAD_IO, "io") \
    X(GW_THREAD_GIL, "gil") \
    X(GW_THREAD_GC, "gc")

/* `roce` is RDMA over Ethernet; `ipoib` is an interface for sockets on an InfiniBand port. */
#define GW_PORT_KINDS(X) \
    X(GW_PORT_INFINIBAND, "infiniband") \
    X(GW_PORT_ROCE, "roce") \
    X(GW_PORT_ETHERNET, "ethernet") \
    X(GW_PORT_IPOIB, "ipoib") \
    X(GW_PORT_NVLINK, "nvlink")

#define GW_ENUMS(X) \
    X(library, GW_LIBRARIES) \
    X(kernel_kind, GW_KERNEL_KINDS) \
    X(copy_kind, GW_COPY_KINDS) \
    X(call_kind, GW_CALL_KINDS) \
    X(origin, GW_ORIGINS) \
    X(ending_kind, GW_ENDINGS) \
    X(note_kind, GW_NOTE_KINDS) \
    X(clock_source, GW_CLOCK_SOURCES) \
    X(match_basis, GW_MATCH_BASES) \
    X(migration_kind, GW_MIGRATION_KINDS) \
    X(dependency_kind, GW_DEPENDENCY_KINDS) \
    X(frame_kind, GW_FRAME_KINDS) \
    X(thread_state, GW_THREAD_STATES) \
    X(port_kind, GW_PORT_KINDS) \
    X(operation_kind, GW_OPERATION_KINDS)
/* clang-format on */

typedef struct {
    const char *const *names;
    size_t count;
} gw_enum;

/* For each list: the type gw_NAME and its description gw_NAME_enum. */
#define GW_ENUM_CONSTANT(constant, ...) constant,
#define GW_ENUM_DECLARE(name, LIST) \
    typedef enum {                  \
        LIST(GW_ENUM_CONSTANT)      \
    } gw_##name;                    \
    extern const gw_enum gw_##name##_enum;
GW_ENUMS(GW_ENUM_DECLARE)

/* The value's name; NULL for GW_NULL or a value that this release does not know. */
const char *gw_enum_name(const gw_enum *enumeration, int64_t value);

#endif
