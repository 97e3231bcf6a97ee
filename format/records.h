/* Every record kind's columns, described once. The row structs, the .gwt codec, the HDF5 schema and
 * its reference page all follow from these lists.
 *
 * A column is X(name, type, coding, help); format/schema.h explains the types and codings. Files
 * store columns and kinds by position, so a released list only grows at its end. Times are
 * nanoseconds: on the process's own monotonic clock in a .gwt, on the aligned clock in a run file.
 * A kind's first time column orders its rows. */
#ifndef GW_FORMAT_RECORDS_H
#define GW_FORMAT_RECORDS_H

/* clang-format off */
#define GW_OWNER_COLUMNS(X) \
    X(rank, INT32, MERGED, "rank in the job") \
    X(process, INT32, MERGED, "row in /processes")

#define GW_INTERVAL_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(start, TIME, AFTER_END, "when it began") \
    X(end, TIME, AFTER_START, "when it ended")

#define GW_GPU_COLUMNS(X) \
    X(device, INT32, DELTA, "the process's number for the GPU; see /devices") \
    X(stream, INT32, DELTA, "CUDA stream") \
    X(correlation, INT64, DELTA, "shared with the call that launched it, within a process") \
    X(graph_node, INT64, DELTA, "node of the CUDA graph that was replayed") \
    X(launch, TIME, MERGED, "when the call that launched it began") \
    X(range, TEXT, MERGED, "innermost range open on the launching thread")

#define GW_KERNEL_COLUMNS(X) \
    GW_INTERVAL_COLUMNS(X) \
    X(name, TEXT, KEY, "kernel name, demangled in a run file") \
    X(kind, ENUM(kernel_kind), MERGED, "whether it computes or communicates") \
    GW_GPU_COLUMNS(X) \
    X(grid_x, INT32, BY_KEY, "blocks in x") \
    X(grid_y, INT32, BY_KEY, "blocks in y") \
    X(grid_z, INT32, BY_KEY, "blocks in z") \
    X(block_x, INT32, BY_KEY, "threads per block in x") \
    X(block_y, INT32, BY_KEY, "threads per block in y") \
    X(block_z, INT32, BY_KEY, "threads per block in z") \
    X(registers, INT32, BY_KEY, "registers per thread") \
    X(static_shared, BYTES, BY_KEY, "static shared memory per block") \
    X(dynamic_shared, BYTES, BY_KEY, "dynamic shared memory per block") \
    X(estimated, INT32, PLAIN, "1 if only its graph's replay was timed, so that its own times are estimates")

#define GW_COPY_COLUMNS(X) \
    GW_INTERVAL_COLUMNS(X) \
    X(name, TEXT, KEY, "direction and memory kinds, as in `Memcpy HtoD (Pinned -> Device)`") \
    X(kind, ENUM(copy_kind), BY_KEY, "copy or memset") \
    GW_GPU_COLUMNS(X) \
    X(bytes, BYTES, BY_KEY, "size") \
    X(from_device, INT32, BY_KEY, "of a copy between two GPUs, the one that it reads") \
    X(to_device, INT32, BY_KEY, "the one that it writes") \
    X(estimated, INT32, PLAIN, "as in /kernels")

#define GW_CUDA_CALL_COLUMNS(X) \
    GW_INTERVAL_COLUMNS(X) \
    X(name, TEXT, KEY, "CUDA runtime or driver function") \
    X(kind, ENUM(call_kind), BY_KEY, "what it does to the calling thread") \
    X(thread, INT64, DELTA, "calling thread") \
    X(correlation, INT64, DELTA, "shared with the kernels and copies that it launched") \
    X(device, INT32, DELTA, "the thread's current GPU") \
    X(path, INT32, PLAIN, "where it was called, for a sample of the launches; see /frames")

#define GW_MPI_CALL_COLUMNS(X) \
    GW_INTERVAL_COLUMNS(X) \
    X(name, TEXT, KEY, "MPI function") \
    X(thread, INT64, DELTA, "calling thread") \
    X(calls, INT64, BY_KEY, "1, or the number of calls in a folded polling loop") \
    X(path, INT32, BY_KEY, "where it was called; see /frames")

#define GW_RANGE_COLUMNS(X) \
    GW_INTERVAL_COLUMNS(X) \
    X(name, TEXT, KEY, "text of the NVTX range or profiler annotation") \
    X(thread, INT64, DELTA, "thread that opened it") \
    X(domain, TEXT, BY_KEY, "NVTX domain, if not the default")

/* A collective matches by (communicator, ordinal, round); a message by those, its two ends and its
 * tag. Ordinals count from the start of the process, also while recording is off. */
#define GW_OPERATION_KEY_COLUMNS(X) \
    X(library, ENUM(library), PLAIN, "NCCL or MPI") \
    X(kind, ENUM(operation_kind), KEY, "what it does") \
    X(communicator, INT64, DELTA, "row in /communicators (in a .gwt, its `identity`)") \
    X(member, INT32, DELTA, "own rank within the communicator") \
    X(peer, INT32, PLAIN, "root of a collective or other end of a message, as a member") \
    X(tag, INT32, BY_KEY, "MPI tag") \
    X(ordinal, INT64, BY_KEY, "count of earlier collectives there, or of earlier such messages") \
    X(round, INT64, BY_KEY, "replay of a CUDA graph, step of an imported trace, or use of an MPI request, window or file") \
    X(bytes, BYTES, BY_KEY, "count x element size; one member's share in gathers and scatters") \
    X(datatype, TEXT, BY_KEY, "element type")

/* A .gwt gives `start`, `interval_start` and `end` for MPI; for NCCL the merge takes them from the
 * kernel with the same `correlation` and `graph_node`. */
#define GW_OPERATION_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(posted, TIME, DELTA, "when the host issued it") \
    X(start, TIME, AFTER_START, "when the rank arrived: the kernel or the posting call began") \
    X(interval_start, TIME, AFTER_START, "when the kernel or the completing MPI call began") \
    X(end, TIME, AFTER_START, "when that kernel or call ended; null if it was not seen to") \
    GW_OPERATION_KEY_COLUMNS(X) \
    X(thread, INT64, DELTA, "thread that completed it (MPI) or issued it (NCCL)") \
    X(correlation, INT64, DELTA, "that of the NCCL kernel that carries it") \
    X(graph_node, INT64, DELTA, "that kernel's node, if a CUDA graph replayed it") \
    X(stream, INT64, DELTA, "a number shared by the NCCL operations that queue on one stream") \
    X(algorithm, TEXT, BY_KEY, "NCCL algorithm") \
    X(protocol, TEXT, BY_KEY, "NCCL protocol") \
    X(basis, ENUM(match_basis), PLAIN, "what `ordinal` and `round` rest on") \
    X(interval, INT64, MERGED, "row in /kernels (NCCL) or /mpi_calls (MPI) that carries it") \
    X(match, INT64, MERGED, "from 0, shared by all ranks' parts of one operation") \
    X(path, INT32, BY_KEY, "where it was issued; see /frames") \
    X(polled, TIME, AFTER_START, "when the polls began that led up to the completing one, with a little work between them") \
    X(file, TEXT, BY_KEY, "the name of an MPI file, without its folder") \
    X(estimated, INT32, PLAIN, "1 if that kernel's times are estimates")

/* Written at each heartbeat: a row for each operation that a call in progress waits for, or one
 * with null operation columns. */
#define GW_OPEN_CALL_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(time, TIME, DELTA, "the heartbeat at which the call was still open") \
    X(start, TIME, DELTA, "when the call began") \
    X(name, TEXT, PLAIN, "function") \
    X(thread, INT64, DELTA, "calling thread") \
    GW_OPERATION_KEY_COLUMNS(X)

#define GW_HEARTBEAT_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(time, TIME, DELTA, "when it was taken") \
    X(wall, DURATION, DELTA, "the host's wall clock then, since 1970") \
    X(cpu, DURATION, DELTA, "CPU time of the threads that call CUDA or MPI, so far") \
    X(run_queue, DURATION, DELTA, "time that they were ready but had no core, so far") \
    X(io_wait, DURATION, DELTA, "time that they were blocked on I/O, so far") \
    X(read, BYTES, DELTA, "read by the process so far") \
    X(written, BYTES, DELTA, "written by the process so far, its trace left out")

/* Host, pid and `started` identify a process, also across files. A later record replaces an
 * earlier one: MPI may correct the rank. */
#define GW_PROCESS_COLUMNS(X) \
    X(rank, INT32, PLAIN, "rank in the job") \
    X(started, TIME, PLAIN, "when recording began") \
    X(wall, DURATION, PLAIN, "the host's wall clock then, since 1970") \
    X(origin, ENUM(origin), PLAIN, "what recorded it") \
    X(size, INT32, PLAIN, "ranks in the job") \
    X(local_rank, INT32, PLAIN, "rank within its host") \
    X(pid, INT64, PLAIN, "process id") \
    X(host, TEXT, PLAIN, "host name") \
    X(clock_name, TEXT, PLAIN, "equal for processes that share a clock") \
    X(job, TEXT, PLAIN, "job key, on which the ranks of a run agree") \
    X(attempt, TEXT, PLAIN, "equal for the ranks of one start of the job, where that is known") \
    X(launcher, TEXT, PLAIN, "what gave the rank") \
    X(program, TEXT, PLAIN, "name of the program, without its arguments") \
    X(cores, TEXT, PLAIN, "cores that it may run on, as in `0-3,8`") \
    X(numa_nodes, TEXT, PLAIN, "NUMA nodes of those cores") \
    X(file, TEXT, MERGED, "the trace that it was read from") \
    X(clock, INT32, MERGED, "row in /clocks") \
    X(last_seen, TIME, MERGED, "its latest record") \
    X(complete, INT32, MERGED, "1 if its trace was closed and nothing was lost")

#define GW_ENDING_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(time, TIME, PLAIN, "when the process began to end; a later row replaces an earlier one") \
    X(kind, ENUM(ending_kind), PLAIN, "how") \
    X(code, INT32, PLAIN, "exit status, signal number or MPI error code")

#define GW_DEVICE_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(device, INT32, PLAIN, "the process's number for the GPU") \
    X(name, TEXT, PLAIN, "model") \
    X(uuid, TEXT, PLAIN, "UUID") \
    X(bus_id, TEXT, PLAIN, "PCI address") \
    X(host_index, INT32, PLAIN, "its number on the host, as nvidia-smi counts outside any job") \
    X(host_gpus, INT32, PLAIN, "GPUs of the host that the job may use") \
    X(numa_node, INT32, PLAIN, "NUMA node nearest to it")

#define GW_MEMBER_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(time, TIME, PLAIN, "when the communicator was set up or first used") \
    X(identity, INT64, PLAIN, "equal on all members, and unique within the job") \
    X(library, ENUM(library), PLAIN, "NCCL or MPI") \
    X(name, TEXT, PLAIN, "the communicator's name") \
    X(size, INT32, PLAIN, "its number of members") \
    X(member, INT32, PLAIN, "own rank within it") \
    X(communicator, INT64, MERGED, "row in /communicators")

#define GW_SETTING_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(name, TEXT, PLAIN, "an environment variable from a fixed list, or a library's version") \
    X(value, TEXT, PLAIN, "its value")

#define GW_NOTE_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(time, TIME, PLAIN, "when it was noted") \
    X(kind, ENUM(note_kind), PLAIN, "how much it matters") \
    X(text, TEXT, PLAIN, "a sentence that does not name the rank, so that equal ones fold") \
    X(count, INT64, PLAIN, "records lost since the last such note; null if unknown")

#define GW_WINDOW_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(time, TIME, DELTA, "when recording was switched; it is on until the first row") \
    X(open, INT32, PLAIN, "1 for on, 0 for off, 2 for on while another profiler has the GPU's records")

#define GW_RANK_COLUMNS(X) \
    X(rank, INT32, MERGED, "rank in the job") \
    X(host, TEXT, MERGED, "host name") \
    X(process, INT32, MERGED, "row in /processes of its busiest process") \
    X(clock, INT32, MERGED, "row in /clocks") \
    X(complete, INT32, MERGED, "1 if all its traces were closed and nothing was lost")

#define GW_COMMUNICATOR_COLUMNS(X) \
    X(identity, INT64, MERGED, "as in /members") \
    X(library, ENUM(library), MERGED, "NCCL or MPI") \
    X(name, TEXT, MERGED, "its name") \
    X(size, INT32, MERGED, "its number of members, recorded or not")

#define GW_CLOCK_COLUMNS(X) \
    X(name, TEXT, MERGED, "host or file that it belongs to") \
    X(source, ENUM(clock_source), MERGED, "what its offset rests on") \
    X(offset, DURATION, MERGED, "added to its stamps at mid-run") \
    X(below, DURATION, MERGED, "the true offset is at most this much smaller, at worst") \
    X(above, DURATION, MERGED, "the true offset is at most this much larger, at worst") \
    X(evidence, INT64, MERGED, "matched operations that it shares with other clocks") \
    X(outvoted, INT64, MERGED, "those that contradict the fit")

#define GW_CLOCK_KNOT_COLUMNS(X) \
    X(clock, INT32, MERGED, "row in /clocks") \
    X(raw, DURATION, MERGED, "a reading of that clock") \
    X(offset, DURATION, MERGED, "added to it; linear between knots and constant outside them") \
    X(below, DURATION, MERGED, "the true offset is at most this much smaller") \
    X(above, DURATION, MERGED, "the true offset is at most this much larger")

#define GW_SYMBOL_COLUMNS(X) \
    X(name, TEXT, MERGED, "as in /kernels") \
    X(symbol, TEXT, MERGED, "the mangled name that was recorded")

/* Until `end` the launching thread, and all other GPU work of the process, was held up. */
#define GW_REPLAY_COLUMNS(X) \
    GW_INTERVAL_COLUMNS(X) \
    X(correlation, INT64, DELTA, "that of the measured launch") \
    X(passes, INT32, PLAIN, "how often the kernel ran; null if it could not be measured, 0 for a graph")

/* `start` and `end` are those of the kernel's row, which lasts as long as one pass. */
#define GW_METRIC_COLUMNS(X) \
    GW_INTERVAL_COLUMNS(X) \
    X(kernel, TEXT, PLAIN, "as in /kernels") \
    X(correlation, INT64, DELTA, "as in /kernels") \
    X(launch, INT64, DELTA, "which of the process's launches of that kernel, from 1") \
    X(name, TEXT, KEY, "the metric") \
    X(unit, TEXT, BY_KEY, "as in `%`, `B` or `B/s`") \
    X(digits, INT64, PLAIN, "its value is digits x 10^exponent") \
    X(exponent, INT32, PLAIN, "0 for a whole number")

#define GW_SENSOR_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(time, TIME, DELTA, "when it was read") \
    X(device, INT32, KEY, "the process's number for the GPU; see /devices") \
    X(power, INT64, BY_KEY, "milliwatts") \
    X(power_limit, INT64, BY_KEY, "milliwatts") \
    X(energy, INT64, BY_KEY, "millijoules since the driver was loaded") \
    X(sm_clock, INT32, BY_KEY, "MHz") \
    X(top_sm_clock, INT32, BY_KEY, "the highest that the GPU has, in MHz") \
    X(memory_clock, INT32, BY_KEY, "MHz") \
    X(temperature, INT32, BY_KEY, "degrees Celsius") \
    X(throttle, INT64, BY_KEY, "NVML's bits for why the clock is lowered")

#define GW_MIGRATION_COLUMNS(X) \
    GW_INTERVAL_COLUMNS(X) \
    X(kind, ENUM(migration_kind), KEY, "a move of pages, or faults") \
    X(device, INT32, BY_KEY, "the GPU; between two, the one that the pages went to") \
    X(address, INT64, BY_KEY, "of the first page") \
    X(bytes, BYTES, BY_KEY, "size of a move") \
    X(faults, INT64, BY_KEY, "faults that were served together")

/* Only the blocking streams: work on one waits for the legacy default stream, and the other way. */
#define GW_STREAM_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(device, INT32, PLAIN, "the process's number for the GPU") \
    X(stream, INT32, PLAIN, "as in /kernels") \
    X(legacy_stream, INT32, PLAIN, "the legacy default stream of its context")

/* Events have no rows: a wait for one names the stream and the time of its latest record. */
#define GW_DEPENDENCY_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(time, TIME, DELTA, "when the call was made") \
    X(kind, ENUM(dependency_kind), KEY, "what waits") \
    X(correlation, INT64, DELTA, "that of the call") \
    X(device, INT32, BY_KEY, "the GPU of `stream`") \
    X(stream, INT32, BY_KEY, "the stream that waits, or into which the graph is launched") \
    X(on_device, INT32, BY_KEY, "the GPU that is waited for") \
    X(on_stream, INT32, BY_KEY, "the stream that is waited for; null for all of that GPU") \
    X(issued_by, TIME, AFTER_START, "the wait is for what had been issued there by then")

/* Nodes that are no kernel or copy are in no other table, and only pass dependencies on. */
#define GW_GRAPH_EDGE_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(time, TIME, DELTA, "a launch of the graph; the edge holds for all of them") \
    X(graph_node, INT64, DELTA, "as in /kernels and /copies") \
    X(after_node, INT64, DELTA, "a node that it waits for; null if there is none")

/* A tree for each process: a path is a frame and all its callers. Two numbers may stand for equal
 * paths. A run file has each number once, after its caller's. */
#define GW_FRAME_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(path, INT32, DELTA, "the process's number, from 1, for the path that ends in this frame") \
    X(caller, INT32, DELTA, "the path of its caller; null for an outermost frame") \
    X(kind, ENUM(frame_kind), PLAIN, "`missing` stands for frames that could not be read") \
    X(function, TEXT, DELTA, "its name, if known; demangled in a run file") \
    X(file, TEXT, DELTA, "source file, if known") \
    X(line, INT32, PLAIN, "the line that was running or calling") \
    X(module, TEXT, DELTA, "path of the executable or shared library of a native frame") \
    X(offset, INT64, PLAIN, "address within the module's file, where there is no line")

/* A thread's rows do not overlap. Time between them was not sampled. */
#define GW_SAMPLE_COLUMNS(X) \
    GW_INTERVAL_COLUMNS(X) \
    X(thread, INT64, DELTA, "the thread, which is looked at about every 10 ms") \
    X(state, ENUM(thread_state), PLAIN, "what it was doing") \
    X(path, INT32, PLAIN, "where, if known; see /frames")

/* Taken after a second without CUDA, NCCL or MPI work, and then ever more seldom. */
#define GW_STANDSTILL_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(time, TIME, DELTA, "when the threads were looked at; equal for all of one round") \
    X(thread, INT64, DELTA, "the thread") \
    X(name, TEXT, PLAIN, "its name") \
    X(state, ENUM(thread_state), PLAIN, "what it was doing") \
    X(path, INT32, PLAIN, "where, if known; see /frames")

/* One process of a host reads these for all. A port counts every job's traffic. */
#define GW_PORT_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(time, TIME, DELTA, "when it was read") \
    X(name, TEXT, KEY, "as in `mlx5_0:1`, `eth0` or `GPU 0000:3b:00.0`") \
    X(kind, ENUM(port_kind), BY_KEY, "what it is a port of") \
    X(elapsed, DURATION, BY_KEY, "the time before `time` that the counts cover") \
    X(rate, INT64, BY_KEY, "bits a second that it can send; 0 while it is down") \
    X(sent, BYTES, BY_KEY, "in that time") \
    X(received, BYTES, BY_KEY, "in that time") \
    X(errors, INT64, PLAIN, "damaged, lost and repeated packets in that time") \
    X(counter, TEXT, BY_KEY, "the error counter that rose most") \
    X(flaps, INT64, PLAIN, "how often the link went down in that time")

/* One chunk of an NCCL operation at one end of a network connection, for a sample of the
 * operations. Under PXN a send is in the trace of the process whose network card carried it. */
#define GW_PROXY_STEP_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(done, TIME, DELTA, "when the network reported it sent, or the GPU had taken it") \
    X(posted, TIME, AFTER_START, "when its buffer was offered: to the GPU for a send, to the network for a receive") \
    X(filled, TIME, AFTER_START, "when its data was in that buffer") \
    X(sent, TIME, AFTER_START, "when the network accepted a send") \
    X(sample, INT64, DELTA, "a hash of its operation's communicator, `ordinal` and `round`") \
    X(kind, ENUM(operation_kind), KEY, "Send or Recv") \
    X(member, INT32, BY_KEY, "this end's rank within the communicator") \
    X(peer, INT32, BY_KEY, "the other end's") \
    X(channel, INT32, BY_KEY, "NCCL channel") \
    X(step, INT32, BY_KEY, "count of the operation's earlier chunks on that connection") \
    X(bytes, BYTES, BY_KEY, "size")

/* Written at each heartbeat under --watch, whether or not a window is open. */
#define GW_PROGRESS_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(time, TIME, DELTA, "when it was taken") \
    X(collectives, INT64, DELTA, "begun so far on the busiest job-wide communicator") \
    X(calls, INT64, DELTA, "so far: MPI calls but for failed polls, NCCL operations, and CUDA calls but for launches of kernels") \
    X(in_mpi, DURATION, DELTA, "time in MPI so far, of the thread with the most; null without MPI")

/* Written under --watch when a process stands still or ends. A series is a communicator's
 * collectives, or its messages to or from one peer. MPI gives only its last collective's number. */
#define GW_ISSUED_COLUMNS(X) \
    GW_OWNER_COLUMNS(X) \
    X(time, TIME, DELTA, "when it was written") \
    GW_OPERATION_KEY_COLUMNS(X) \
    X(count, INT64, DELTA, "of its series up to it, with each replay of a CUDA graph")

/* X(constant, row type, table name, columns, help) */
#define GW_RECORD_KINDS(X) \
    X(GW_PROCESSES, process, "processes", GW_PROCESS_COLUMNS, "Each recorded process") \
    X(GW_KERNELS, kernel, "kernels", GW_KERNEL_COLUMNS, "GPU kernels, NCCL's included") \
    X(GW_COPIES, copy, "copies", GW_COPY_COLUMNS, "GPU copies and memsets") \
    X(GW_CUDA_CALLS, cuda_call, "cuda_calls", GW_CUDA_CALL_COLUMNS, "Calls to CUDA") \
    X(GW_MPI_CALLS, mpi_call, "mpi_calls", GW_MPI_CALL_COLUMNS, "Calls to MPI") \
    X(GW_RANGES, range, "ranges", GW_RANGE_COLUMNS, "Named stretches of a host thread") \
    X(GW_OPERATIONS, operation, "operations", GW_OPERATION_COLUMNS, "Each rank's part in each collective and message") \
    X(GW_OPEN_CALLS, open_call, "open_calls", GW_OPEN_CALL_COLUMNS, "Calls in progress at a heartbeat") \
    X(GW_HEARTBEATS, heartbeat, "heartbeats", GW_HEARTBEAT_COLUMNS, "Signs of life, with the process's counters") \
    X(GW_PROCESS_ENDINGS, ending, "endings", GW_ENDING_COLUMNS, "How processes ended, where that is known") \
    X(GW_DEVICES, device, "devices", GW_DEVICE_COLUMNS, "The GPUs that each process used") \
    X(GW_MEMBERS, member, "members", GW_MEMBER_COLUMNS, "Each process's place in each communicator") \
    X(GW_SETTINGS, setting, "settings", GW_SETTING_COLUMNS, "Settings and versions in force") \
    X(GW_NOTES, note, "notes", GW_NOTE_COLUMNS, "Warnings and losses; those of the merge come first, with a null rank") \
    X(GW_WINDOWS, window, "windows", GW_WINDOW_COLUMNS, "When recording was on") \
    X(GW_RANKS, rank, "ranks", GW_RANK_COLUMNS, "Each rank that left a trace, in order") \
    X(GW_COMMUNICATORS, communicator, "communicators", GW_COMMUNICATOR_COLUMNS, "Each NCCL and MPI communicator") \
    X(GW_CLOCKS, clock, "clocks", GW_CLOCK_COLUMNS, "Each distinct clock") \
    X(GW_CLOCK_KNOTS, clock_knot, "clock_knots", GW_CLOCK_KNOT_COLUMNS, "The fitted clock model, by clock and reading") \
    X(GW_SYMBOLS, symbol, "symbols", GW_SYMBOL_COLUMNS, "Each kernel name that was demangled") \
    X(GW_REPLAYS, replay, "replays", GW_REPLAY_COLUMNS, "Time that --metrics disturbed, or in which graphs were not yet sampled") \
    X(GW_METRICS, metric, "metrics", GW_METRIC_COLUMNS, "Each metric of each measured launch") \
    X(GW_SENSORS, sensor, "sensors", GW_SENSOR_COLUMNS, "Power, clocks and temperature of the GPUs") \
    X(GW_MIGRATIONS, migration, "migrations", GW_MIGRATION_COLUMNS, "Migrations and page faults of managed memory") \
    X(GW_STREAMS, blocking_stream, "streams", GW_STREAM_COLUMNS, "CUDA streams that synchronise with the default one") \
    X(GW_DEPENDENCIES, dependency, "dependencies", GW_DEPENDENCY_COLUMNS, "What streams and host threads waited for") \
    X(GW_GRAPH_EDGES, graph_edge, "graph_edges", GW_GRAPH_EDGE_COLUMNS, "The edges of each executable CUDA graph") \
    X(GW_FRAMES, frame, "frames", GW_FRAME_COLUMNS, "The call paths that other tables refer to") \
    X(GW_SAMPLES, sample, "samples", GW_SAMPLE_COLUMNS, "Where host threads spent their time") \
    X(GW_STANDSTILLS, standstill, "standstills", GW_STANDSTILL_COLUMNS, "Every thread of a process that stood still") \
    X(GW_PORTS, port, "ports", GW_PORT_COLUMNS, "Counters of the hosts' network ports and NVLinks") \
    X(GW_PROXY_STEPS, proxy_step, "proxy_steps", GW_PROXY_STEP_COLUMNS, "Chunks of sampled NCCL operations on the network") \
    X(GW_PROGRESS, progress, "progress", GW_PROGRESS_COLUMNS, "How far each process had come, also between windows") \
    X(GW_ISSUED, issued, "issued", GW_ISSUED_COLUMNS, "The latest operations of a process that stood still")
/* clang-format on */

#endif
