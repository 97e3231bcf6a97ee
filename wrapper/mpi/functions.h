/* Every MPI function that is intercepted. The exported wrappers follow from this list.
 *
 * A row is X(name, counts, handler, kind, form, parameters...):
 *   counts      INT, or LARGE if the function also has a large-count form, NAME_c
 *   handler     gw_mpi_handle_HANDLER records it; see call.h
 *   kind, form  the operation, and whether it is BLOCKING, IMMEDIATE, PERSISTENT or a POLL
 *   parameters  in MPI's order. Those named in GW_MPI_ROLES are read; the rest are only passed on.
 */
#ifndef GW_WRAPPER_MPI_FUNCTIONS_H
#define GW_WRAPPER_MPI_FUNCTIONS_H

/* clang-format off */

/* `count` or the sum of `counts`, times `type` or `types`, is the operation's size. The root uses
 * the root_ parameters instead, where there are any: MPI ignores each set on the other side. */
#define GW_MPI_ROLES(X) \
    X(comm) X(new_comm) X(session) X(root) X(dest) X(tag) X(source) X(recv_tag) \
    X(count) X(counts) X(type) X(types) X(root_count) X(root_counts) X(root_type) \
    X(request) X(requests) X(request_count) X(message) \
    X(status) X(statuses) X(flag) X(index) X(indices) X(index_count) X(code) X(label) \
    X(callback) X(partitions) X(window) X(new_window) X(partners) X(file) X(new_file)

#define GW_MPI_COLLECTIVE(X, name, immediate, counts, kind, ...) \
    X(name, counts, collective, kind, BLOCKING, __VA_ARGS__) \
    X(immediate, counts, collective, kind, IMMEDIATE, __VA_ARGS__, request) \
    X(name##_init, counts, collective, kind, PERSISTENT, __VA_ARGS__, info, request)

#define GW_MPI_COLLECTIVES(X) \
    GW_MPI_COLLECTIVE(X, Barrier, Ibarrier, INT, BARRIER, comm) \
    GW_MPI_COLLECTIVE(X, Bcast, Ibcast, LARGE, BROADCAST, buffer, count, type, root, comm) \
    GW_MPI_COLLECTIVE(X, Reduce, Ireduce, LARGE, REDUCE, from, to, count, type, op, root, comm) \
    GW_MPI_COLLECTIVE(X, Allreduce, Iallreduce, LARGE, ALLREDUCE, from, to, count, type, op, comm) \
    GW_MPI_COLLECTIVE(X, Scan, Iscan, LARGE, SCAN, from, to, count, type, op, comm) \
    GW_MPI_COLLECTIVE(X, Exscan, Iexscan, LARGE, SCAN, from, to, count, type, op, comm) \
    GW_MPI_COLLECTIVE(X, Reduce_scatter_block, Ireduce_scatter_block, LARGE, REDUCE_SCATTER, \
                      from, to, count, type, op, comm) \
    GW_MPI_COLLECTIVE(X, Reduce_scatter, Ireduce_scatter, LARGE, REDUCE_SCATTERV, \
                      from, to, counts, type, op, comm) \
    GW_MPI_COLLECTIVE(X, Gather, Igather, LARGE, GATHER, \
                      from, count, type, to, root_count, root_type, root, comm) \
    GW_MPI_COLLECTIVE(X, Gatherv, Igatherv, LARGE, GATHERV, \
                      from, count, type, to, root_counts, offsets, root_type, root, comm) \
    GW_MPI_COLLECTIVE(X, Scatter, Iscatter, LARGE, SCATTER, \
                      from, root_count, root_type, to, count, type, root, comm) \
    GW_MPI_COLLECTIVE(X, Scatterv, Iscatterv, LARGE, SCATTERV, \
                      from, root_counts, offsets, root_type, to, count, type, root, comm) \
    GW_MPI_COLLECTIVE(X, Allgather, Iallgather, LARGE, ALLGATHER, \
                      from, n, t, to, count, type, comm) \
    GW_MPI_COLLECTIVE(X, Allgatherv, Iallgatherv, LARGE, ALLGATHERV, \
                      from, n, t, to, counts, offsets, type, comm) \
    GW_MPI_COLLECTIVE(X, Alltoall, Ialltoall, LARGE, ALLTOALL, from, n, t, to, count, type, comm) \
    GW_MPI_COLLECTIVE(X, Alltoallv, Ialltoallv, LARGE, ALLTOALLV, \
                      from, n, offsets, t, to, counts, offsets, type, comm) \
    GW_MPI_COLLECTIVE(X, Alltoallw, Ialltoallw, LARGE, ALLTOALLV, \
                      from, n, offsets, t, to, counts, offsets, types, comm) \
    GW_MPI_COLLECTIVE(X, Neighbor_allgather, Ineighbor_allgather, LARGE, NEIGHBOR, \
                      from, n, t, to, n, t, comm) \
    GW_MPI_COLLECTIVE(X, Neighbor_allgatherv, Ineighbor_allgatherv, LARGE, NEIGHBOR, \
                      from, n, t, to, n, offsets, t, comm) \
    GW_MPI_COLLECTIVE(X, Neighbor_alltoall, Ineighbor_alltoall, LARGE, NEIGHBOR, \
                      from, n, t, to, n, t, comm) \
    GW_MPI_COLLECTIVE(X, Neighbor_alltoallv, Ineighbor_alltoallv, LARGE, NEIGHBOR, \
                      from, n, offsets, t, to, n, offsets, t, comm) \
    GW_MPI_COLLECTIVE(X, Neighbor_alltoallw, Ineighbor_alltoallw, LARGE, NEIGHBOR, \
                      from, n, offsets, t, to, n, offsets, t, comm)

#define GW_MPI_SEND(X, name, immediate) \
    X(name, LARGE, message, SEND, BLOCKING, from, count, type, dest, tag, comm) \
    X(immediate, LARGE, message, SEND, IMMEDIATE, from, count, type, dest, tag, comm, request) \
    X(name##_init, LARGE, message, SEND, PERSISTENT, from, count, type, dest, tag, comm, request)

/* A receive's size comes from its status. */
#define GW_MPI_MESSAGES(X) \
    GW_MPI_SEND(X, Send, Isend) \
    GW_MPI_SEND(X, Bsend, Ibsend) \
    GW_MPI_SEND(X, Ssend, Issend) \
    GW_MPI_SEND(X, Rsend, Irsend) \
    X(Recv, LARGE, message, RECV, BLOCKING, to, n, t, source, recv_tag, comm, status) \
    X(Irecv, LARGE, message, RECV, IMMEDIATE, to, n, t, source, recv_tag, comm, request) \
    X(Recv_init, LARGE, message, RECV, PERSISTENT, to, n, t, source, recv_tag, comm, request) \
    X(Sendrecv, LARGE, message, SEND, BLOCKING, \
      from, count, type, dest, tag, to, n, t, source, recv_tag, comm, status) \
    X(Isendrecv, LARGE, message, SEND, IMMEDIATE, \
      from, count, type, dest, tag, to, n, t, source, recv_tag, comm, request) \
    X(Sendrecv_replace, LARGE, message, SEND, BLOCKING, \
      buffer, count, type, dest, tag, source, recv_tag, comm, status) \
    X(Isendrecv_replace, LARGE, message, SEND, IMMEDIATE, \
      buffer, count, type, dest, tag, source, recv_tag, comm, request) \
    X(Probe, INT, probe, RECV, BLOCKING, source, recv_tag, comm, status) \
    X(Iprobe, INT, probe, RECV, POLL, source, recv_tag, comm, flag, status) \
    X(Mprobe, INT, probe, RECV, BLOCKING, source, recv_tag, comm, message, status) \
    X(Improbe, INT, probe, RECV, POLL, source, recv_tag, comm, flag, message, status) \
    X(Mrecv, LARGE, matched_receive, RECV, BLOCKING, to, n, t, message, s) \
    X(Imrecv, LARGE, matched_receive, RECV, IMMEDIATE, to, n, t, message, request)

#define GW_MPI_ON_REQUESTS(X, name, handler, form, ...) \
    X(name, INT, handler, UNKNOWN, form, __VA_ARGS__)

#define GW_MPI_REQUESTS(X) \
    GW_MPI_ON_REQUESTS(X, Start, start, IMMEDIATE, requests) \
    GW_MPI_ON_REQUESTS(X, Startall, start, IMMEDIATE, request_count, requests) \
    GW_MPI_ON_REQUESTS(X, Cancel, cancel, IMMEDIATE, requests) \
    GW_MPI_ON_REQUESTS(X, Request_free, request_free, IMMEDIATE, requests) \
    GW_MPI_ON_REQUESTS(X, Wait, wait, BLOCKING, requests, status) \
    GW_MPI_ON_REQUESTS(X, Waitall, wait, BLOCKING, request_count, requests, statuses) \
    GW_MPI_ON_REQUESTS(X, Waitany, wait, BLOCKING, request_count, requests, index, status) \
    GW_MPI_ON_REQUESTS(X, Waitsome, wait, BLOCKING, \
                       request_count, requests, index_count, indices, statuses) \
    GW_MPI_ON_REQUESTS(X, Test, wait, POLL, requests, flag, status) \
    GW_MPI_ON_REQUESTS(X, Testall, wait, POLL, request_count, requests, flag, statuses) \
    GW_MPI_ON_REQUESTS(X, Testany, wait, POLL, request_count, requests, index, flag, status) \
    GW_MPI_ON_REQUESTS(X, Testsome, wait, POLL, \
                       request_count, requests, index_count, indices, statuses) \
    GW_MPI_ON_REQUESTS(X, Request_get_status, look, POLL, request, flag, status) \
    GW_MPI_ON_REQUESTS(X, Request_get_status_all, look, POLL, \
                       request_count, requests, flag, statuses) \
    GW_MPI_ON_REQUESTS(X, Request_get_status_any, look, POLL, \
                       request_count, requests, index, flag, status) \
    GW_MPI_ON_REQUESTS(X, Request_get_status_some, look, POLL, \
                       request_count, requests, index_count, indices, statuses)

#define GW_MPI_SETUP(X, name, handler, ...) X(name, INT, handler, SETUP, BLOCKING, __VA_ARGS__)

#define GW_MPI_COMMUNICATORS(X) \
    GW_MPI_SETUP(X, Init, init, argc, argv) \
    GW_MPI_SETUP(X, Init_thread, init, argc, argv, required, provided) \
    GW_MPI_SETUP(X, Session_init, session_init, info, on_error, session) \
    GW_MPI_SETUP(X, Comm_dup, duplicate, comm, new_comm) \
    GW_MPI_SETUP(X, Comm_dup_with_info, duplicate, comm, info, new_comm) \
    X(Comm_idup, INT, duplicate, SETUP, IMMEDIATE, comm, new_comm, request) \
    X(Comm_idup_with_info, INT, duplicate, SETUP, IMMEDIATE, comm, info, new_comm, request) \
    GW_MPI_SETUP(X, Comm_split, derive, comm, colour, key, new_comm) \
    GW_MPI_SETUP(X, Comm_split_type, derive, comm, how, key, info, new_comm) \
    GW_MPI_SETUP(X, Comm_create, derive, comm, group, new_comm) \
    GW_MPI_SETUP(X, Cart_create, derive, comm, n, sizes, periods, reorder, new_comm) \
    GW_MPI_SETUP(X, Cart_sub, derive, comm, kept, new_comm) \
    GW_MPI_SETUP(X, Graph_create, derive, comm, n, ends, edges, reorder, new_comm) \
    GW_MPI_SETUP(X, Dist_graph_create, derive, \
                 comm, n, nodes, degrees, targets, weights, info, reorder, new_comm) \
    GW_MPI_SETUP(X, Dist_graph_create_adjacent, derive, \
                 comm, n, sources, weights, n, targets, weights, info, reorder, new_comm) \
    GW_MPI_SETUP(X, Intercomm_merge, derive, comm, high, new_comm) \
    GW_MPI_SETUP(X, Intercomm_create, assemble, local, leader, bridge, leader, t, new_comm) \
    GW_MPI_SETUP(X, Comm_create_group, assemble, comm, group, tag, new_comm) \
    GW_MPI_SETUP(X, Comm_create_from_group, assemble, group, label, info, on_error, new_comm) \
    GW_MPI_SETUP(X, Intercomm_create_from_groups, assemble, \
                 group, leader, group, leader, label, info, on_error, new_comm) \
    GW_MPI_SETUP(X, Comm_spawn, collective, command, argv, n, info, leader, comm, result, codes) \
    GW_MPI_SETUP(X, Comm_spawn_multiple, collective, \
                 n, commands, argv, n, info, leader, comm, result, codes) \
    GW_MPI_SETUP(X, Comm_accept, collective, port, info, leader, comm, result) \
    GW_MPI_SETUP(X, Comm_connect, collective, port, info, leader, comm, result) \
    GW_MPI_SETUP(X, Comm_set_name, set_name, comm, label) \
    GW_MPI_SETUP(X, Comm_free, comm_free, new_comm) \
    GW_MPI_SETUP(X, Comm_disconnect, disconnect, new_comm) \
    X(Session_finalize, INT, session_finalize, FINALIZE, BLOCKING, session) \
    X(Finalize, INT, finalize, FINALIZE, BLOCKING, nothing) \
    X(Abort, INT, abort, UNKNOWN, BLOCKING, comm, code)

#define GW_MPI_PARTITIONED(X) \
    X(Psend_init, INT, partitioned, PSEND, PERSISTENT, \
      from, partitions, count, type, dest, tag, comm, info, request) \
    X(Precv_init, INT, partitioned, PRECV, PERSISTENT, \
      to, partitions, count, type, dest, tag, comm, info, request) \
    GW_MPI_ON_REQUESTS(X, Pready, ready, IMMEDIATE, partition, request) \
    GW_MPI_ON_REQUESTS(X, Pready_range, ready, IMMEDIATE, low, high, request) \
    GW_MPI_ON_REQUESTS(X, Pready_list, ready, IMMEDIATE, n, list, request) \
    GW_MPI_ON_REQUESTS(X, Parrived, arrived, POLL, request, partition, flag)

#define GW_MPI_WINDOW_ACCESS(X, name, immediate, kind, ...) \
    X(name, LARGE, window, kind, BLOCKING, __VA_ARGS__, window) \
    X(immediate, LARGE, window, kind, IMMEDIATE, __VA_ARGS__, window, request)

/* What has a `type` and no `count` moves one element. */
#define GW_MPI_WINDOWS(X) \
    X(Win_create, LARGE, open, WIN_CREATE, BLOCKING, base, size, unit, info, comm, new_window) \
    X(Win_allocate, LARGE, open, WIN_CREATE, BLOCKING, size, unit, info, comm, base, new_window) \
    X(Win_allocate_shared, LARGE, open, WIN_CREATE, BLOCKING, \
      size, unit, info, comm, base, new_window) \
    X(Win_create_dynamic, INT, open, WIN_CREATE, BLOCKING, info, comm, new_window) \
    X(Win_free, INT, close, WIN_FREE, BLOCKING, new_window) \
    X(Win_fence, INT, window, WIN_FENCE, BLOCKING, assertion, window) \
    X(Win_post, INT, begin_epoch, WIN_POST, BLOCKING, partners, assertion, window) \
    X(Win_start, INT, begin_epoch, WIN_START, BLOCKING, partners, assertion, window) \
    X(Win_complete, INT, end_epoch, WIN_COMPLETE, BLOCKING, window) \
    X(Win_wait, INT, end_epoch, WIN_WAIT, BLOCKING, window) \
    X(Win_test, INT, end_epoch, WIN_WAIT, POLL, window, flag) \
    X(Win_lock, INT, window, WIN_LOCK, BLOCKING, how, dest, assertion, window) \
    X(Win_lock_all, INT, window, WIN_LOCK, BLOCKING, assertion, window) \
    X(Win_unlock, INT, window, WIN_UNLOCK, BLOCKING, dest, window) \
    X(Win_unlock_all, INT, window, WIN_UNLOCK, BLOCKING, window) \
    X(Win_flush, INT, window, WIN_FLUSH, BLOCKING, dest, window) \
    X(Win_flush_all, INT, window, WIN_FLUSH, BLOCKING, window) \
    X(Win_flush_local, INT, window, WIN_FLUSH, BLOCKING, dest, window) \
    X(Win_flush_local_all, INT, window, WIN_FLUSH, BLOCKING, window) \
    GW_MPI_WINDOW_ACCESS(X, Put, Rput, PUT, from, count, type, dest, offset, n, t) \
    GW_MPI_WINDOW_ACCESS(X, Get, Rget, GET, to, count, type, dest, offset, n, t) \
    GW_MPI_WINDOW_ACCESS(X, Accumulate, Raccumulate, ACCUMULATE, \
                         from, count, type, dest, offset, n, t, op) \
    GW_MPI_WINDOW_ACCESS(X, Get_accumulate, Rget_accumulate, ACCUMULATE, \
                         from, n, t, to, count, type, dest, offset, n, t, op) \
    X(Fetch_and_op, INT, window, ACCUMULATE, BLOCKING, from, to, type, dest, offset, op, window) \
    X(Compare_and_swap, INT, window, ACCUMULATE, BLOCKING, \
      from, expected, to, type, dest, offset, window)

#define GW_MPI_FILE_FORMS(X, verb, how, kind, ...) \
    X(File_##verb##how, LARGE, file, kind, BLOCKING, __VA_ARGS__, count, type, status) \
    X(File_i##verb##how, LARGE, file, kind, IMMEDIATE, __VA_ARGS__, count, type, request)

#define GW_MPI_FILE_SPLIT(X, name, kind, ...) \
    X(name##_begin, LARGE, begin_split, kind, BLOCKING, __VA_ARGS__, count, type) \
    X(name##_end, INT, end_split, kind, BLOCKING, file, buffer, status)

#define GW_MPI_FILE_ACCESS(X, verb, kind) \
    GW_MPI_FILE_FORMS(X, verb, , kind, file, buffer) \
    GW_MPI_FILE_FORMS(X, verb, _shared, kind, file, buffer) \
    GW_MPI_FILE_FORMS(X, verb, _at, kind, file, offset, buffer) \
    GW_MPI_FILE_FORMS(X, verb, _all, kind##_ALL, file, buffer) \
    GW_MPI_FILE_FORMS(X, verb, _at_all, kind##_ALL, file, offset, buffer) \
    X(File_##verb##_ordered, LARGE, file, kind##_ALL, BLOCKING, file, buffer, count, type, status) \
    GW_MPI_FILE_SPLIT(X, File_##verb##_all, kind##_ALL, file, buffer) \
    GW_MPI_FILE_SPLIT(X, File_##verb##_ordered, kind##_ALL, file, buffer) \
    GW_MPI_FILE_SPLIT(X, File_##verb##_at_all, kind##_ALL, file, offset, buffer)

#define GW_MPI_FILES(X) \
    GW_MPI_FILE_ACCESS(X, read, FILE_READ) \
    GW_MPI_FILE_ACCESS(X, write, FILE_WRITE) \
    X(File_open, INT, open, FILE_OPEN, BLOCKING, comm, label, mode, info, new_file) \
    X(File_close, INT, close, FILE_CLOSE, BLOCKING, new_file) \
    X(File_sync, INT, file, FILE_SYNC, BLOCKING, file) \
    X(File_set_view, INT, file, FILE_SET, BLOCKING, file, offset, t, t, representation, info) \
    X(File_set_size, INT, file, FILE_SET, BLOCKING, file, size) \
    X(File_preallocate, INT, file, FILE_SET, BLOCKING, file, size) \
    X(File_set_info, INT, file, FILE_SET, BLOCKING, file, info) \
    X(File_set_atomicity, INT, file, FILE_SET, BLOCKING, file, on) \
    X(File_seek_shared, INT, file, FILE_SET, BLOCKING, file, offset, whence)

#define GW_MPI_TIMED(X, name, counts, ...) X(name, counts, timed, UNKNOWN, BLOCKING, __VA_ARGS__)

/* The other calls of MPI 4.1 that can block. They are timed, and matched with no other rank's. */
#define GW_MPI_UNMATCHED(X) \
    GW_MPI_TIMED(X, Buffer_detach, LARGE, buffer, size) \
    GW_MPI_TIMED(X, Comm_detach_buffer, LARGE, owner, buffer, size) \
    GW_MPI_TIMED(X, Session_detach_buffer, LARGE, owner, buffer, size) \
    GW_MPI_TIMED(X, Buffer_flush, INT, nothing) \
    GW_MPI_TIMED(X, Comm_flush_buffer, INT, owner) \
    GW_MPI_TIMED(X, Session_flush_buffer, INT, owner) \
    GW_MPI_TIMED(X, Comm_set_info, INT, owner, info) \
    GW_MPI_TIMED(X, Win_set_info, INT, owner, info) \
    GW_MPI_TIMED(X, Comm_join, INT, socket, result) \
    GW_MPI_TIMED(X, Publish_name, INT, service, info, port) \
    GW_MPI_TIMED(X, Unpublish_name, INT, service, info, port) \
    GW_MPI_TIMED(X, Lookup_name, INT, service, info, port) \
    GW_MPI_TIMED(X, File_delete, INT, path, info) \
    X(Win_sync, INT, timed, UNKNOWN, POLL, owner)

/* These get no row. */
#define GW_MPI_ERROR_HANDLERS(X) \
    X(Comm_create_errhandler, INT, error_handler, UNKNOWN, IMMEDIATE, callback, handle) \
    X(File_create_errhandler, INT, error_handler, UNKNOWN, IMMEDIATE, callback, handle) \
    X(Win_create_errhandler, INT, error_handler, UNKNOWN, IMMEDIATE, callback, handle) \
    X(Session_create_errhandler, INT, error_handler, UNKNOWN, IMMEDIATE, callback, handle)

#define GW_MPI_FUNCTIONS(X) \
    GW_MPI_COLLECTIVES(X) GW_MPI_MESSAGES(X) GW_MPI_REQUESTS(X) GW_MPI_COMMUNICATORS(X) \
    GW_MPI_PARTITIONED(X) GW_MPI_WINDOWS(X) GW_MPI_FILES(X) GW_MPI_UNMATCHED(X) \
    GW_MPI_ERROR_HANDLERS(X)
/* clang-format on */

#endif
