/* The columns of the results that break a run down, by kernel, operation, link and so on. Part of
 * result_columns.h. */
#ifndef GW_ANALYSIS_REPORT_DETAIL_COLUMNS_H
#define GW_ANALYSIS_REPORT_DETAIL_COLUMNS_H

/* clang-format off */
#define GW_KERNEL_RESULT(X) \
    X(name, TEXT, "", "kernel name") \
    X(nccl, BOOLEAN, "", "it is NCCL's, or another in which ranks meet, so its time includes waiting") \
    X(launches, INTEGER, "", "over all ranks") \
    X(ranks, INTEGER, "", "ranks in the roles that run it") \
    X(total_ns, INTEGER, "ns", "over all ranks") \
    X(max_ns, INTEGER, "ns", "the largest total of a rank") \
    X(mean_ns, INTEGER, "ns", "the mean total of a rank") \
    X(max_rank, INTEGER, "", "the rank with the largest total") \
    X(imbalance, REAL, "fraction", "max / mean - 1") \
    X(excess_ns, INTEGER, "ns", "max - mean, by which the table is sorted; null for NCCL's") \
    X(max_gpu, INTEGER, "", "that of max_rank, as `gpu` in ranks") \
    X(estimated, INTEGER, "", "the launches whose times are estimates, since their graph was timed as a whole")

#define GW_OPERATION_RESULT(X) \
    X(library, TEXT, "", "nccl, mpi, or kernel for ranks that meet in a kernel of their own") \
    X(communicator, INTEGER, "", "its `id` in communicators") \
    X(kind, TEXT, "", "what it does") \
    X(bytes, INTEGER, "bytes", "size, as nccl-tests counts it") \
    X(rounded, BOOLEAN, "", "sizes vary so much that they are rounded up to a power of two") \
    X(count, INTEGER, "", "operations, each counted once for all its ranks") \
    X(fused, INTEGER, "", "those that shared a kernel or call with others") \
    X(startup_ns, INTEGER, "ns", "all ranks' time in them outside the steady steps") \
    X(wait_ns, INTEGER, "ns", "all ranks' steady wait in them") \
    X(transfer_ns, INTEGER, "ns", "the rest of their steady time") \
    X(median_transfer_ns, INTEGER, "ns", "of one") \
    X(algbw, REAL, "GB/s", "median of size / transfer") \
    X(busbw, REAL, "GB/s", "median bus bandwidth") \
    X(busbw_p5, REAL, "GB/s", "one in twenty is slower") \
    X(busbw_p95, REAL, "GB/s", "one in twenty is faster") \
    X(raw_busbw, REAL, "GB/s", "median with the wait left in") \
    X(exposed, REAL, "fraction", "share of their time with no compute beside it") \
    X(algorithm, TEXT, "", "NCCL's, for the last of them; or that kernel's name") \
    X(protocol, TEXT, "", "NCCL's, for the last of them")

#define GW_OPERATION_KIND_RESULT(X) \
    X(library, TEXT, "", "as in operations") \
    X(kind, TEXT, "", "what it does") \
    X(count, INTEGER, "", "operations of all sizes and communicators, each counted once") \
    X(bytes, INTEGER, "bytes", "the sum of their sizes") \
    X(startup_ns, INTEGER, "ns", "all ranks' time in them outside the steady steps") \
    X(wait_ns, INTEGER, "ns", "all ranks' steady wait in them") \
    X(transfer_ns, INTEGER, "ns", "the rest of their steady time") \
    X(exposed, REAL, "fraction", "share of their time with no compute beside it")

#define GW_MPI_RESULT(X) \
    X(function, TEXT, "", "MPI function") \
    X(calls, INTEGER, "", "over all ranks, start-up included") \
    X(time_ns, INTEGER, "ns", "in them, over all ranks") \
    X(share, REAL, "fraction", "of all time in MPI") \
    X(wait_ns, INTEGER, "ns", "the part of it that is wait for other ranks; null if they complete no matched operation") \
    X(bytes, INTEGER, "bytes", "of the messages and collectives that they post") \
    X(sent_bytes, INTEGER, "bytes", "of the sends among those") \
    X(longest_ns, INTEGER, "ns", "of one call") \
    X(mean_ns, INTEGER, "ns", "the mean total of a rank") \
    X(min_ns, INTEGER, "ns", "the smallest") \
    X(max_ns, INTEGER, "ns", "the largest") \
    X(max_rank, INTEGER, "", "the rank with the largest")

#define GW_MPI_SITE_RESULT(X) \
    GW_MPI_RESULT(X) \
    X(site, TEXT, "", "the function, file and line that call it") \
    X(caller, TEXT, "", "the user's line above that, if it is a library's")

#define GW_CALL_PATH_RESULT(X) \
    X(id, INTEGER, "", "its row, from 0") \
    X(caller, INTEGER, "", "the `id` of the path that calls it, which comes earlier; null if it is outermost") \
    X(function, TEXT, "", "or a kernel, or in brackets what a thread was doing") \
    X(file, TEXT, "", "as much of its path as tells files apart") \
    X(line, INTEGER, "", "in the user's own code") \
    X(library, TEXT, "", "the package or library of other code") \
    X(code, TEXT, "", "own, library or system; null if it is no function") \
    X(plumbing, BOOLEAN, "", "it is a library's wrapper or private helper, or has no name") \
    X(host_ns, INTEGER, "ns", "a rank's mean time there and in all that it calls, in the steady steps if there are any and no hang") \
    X(host_min_ns, INTEGER, "ns", "the least of a rank") \
    X(host_max_ns, INTEGER, "ns", "the most of a rank") \
    X(host_max_rank, INTEGER, "", "the rank with the most") \
    X(gpu_ns, INTEGER, "ns", "the same for the kernels and copies launched there, estimated from a sample of the launches") \
    X(gpu_min_ns, INTEGER, "ns", "the least of a rank") \
    X(gpu_max_ns, INTEGER, "ns", "the most of a rank") \
    X(gpu_max_rank, INTEGER, "", "the rank with the most") \
    X(peer_host_ns, INTEGER, "ns", "the mean over the peers of the worst late rank; null if none is late") \
    X(peer_gpu_ns, INTEGER, "ns", "the same on the GPU") \
    X(startup_ns, INTEGER, "ns", "a rank's mean host time there outside the steady steps")

#define GW_RANK_PATH_RESULT(X) \
    X(rank, INTEGER, "", "rank in the job") \
    X(host, TEXT, "", "its microseconds in each of `call_paths`, separated by spaces") \
    X(gpu, TEXT, "", "the same on its GPU")

#define GW_COMMUNICATOR_RESULT(X) \
    X(id, INTEGER, "", "row in /communicators") \
    X(library, TEXT, "", "nccl or mpi") \
    X(name, TEXT, "", "its name") \
    X(size, INTEGER, "", "members") \
    X(ranks, RANKS, "", "those that left a trace") \
    X(hosts, INTEGER, "", "hosts that they ran on") \
    X(operations, INTEGER, "", "collectives and messages") \
    X(latency_ns, INTEGER, "ns", "in the fit transfer = latency + bus bytes / bandwidth") \
    X(bandwidth, REAL, "GB/s", "in that fit, which needs sizes a factor of 4 apart")

#define GW_PAIR_RESULT(X) \
    X(sender, INTEGER, "", "rank") \
    X(receiver, INTEGER, "", "rank") \
    X(library, TEXT, "", "nccl or mpi") \
    X(messages, INTEGER, "", "matched messages") \
    X(bytes, INTEGER, "bytes", "their total size") \
    X(bandwidth, REAL, "GB/s", "over those whose transfer was seen") \
    X(slowdown, REAL, "ratio", "their transfer over the median for like messages between like hosts") \
    X(sender_gpu, INTEGER, "", "as `gpu` in ranks") \
    X(receiver_gpu, INTEGER, "", "the receiver's")

#define GW_FILE_RESULT(X) \
    X(name, TEXT, "", "without its folder; files of one name count as one") \
    X(ranks, RANKS, "", "the ranks that used it") \
    X(reads, INTEGER, "", "calls, over all ranks") \
    X(read_bytes, INTEGER, "bytes", "over all ranks") \
    X(read_ns, INTEGER, "ns", "time in those calls on the rank with the most, less its wait") \
    X(read_bandwidth, REAL, "GB/s", "read_bytes / read_ns") \
    X(writes, INTEGER, "", "calls, over all ranks") \
    X(write_bytes, INTEGER, "bytes", "over all ranks") \
    X(write_ns, INTEGER, "ns", "as read_ns") \
    X(write_bandwidth, REAL, "GB/s", "write_bytes / write_ns; the data may then still be in a cache") \
    X(other_ns, INTEGER, "ns", "the same for opening, setting views, syncing and closing") \
    X(wait_ns, INTEGER, "ns", "all ranks' wait for each other in its collective calls")

#define GW_LINK_RESULT(X) \
    X(sender, INTEGER, "", "rank") \
    X(receiver, INTEGER, "", "rank") \
    X(sender_host, TEXT, "", "the sender's host") \
    X(receiver_host, TEXT, "", "the receiver's host") \
    X(sender_gpu, INTEGER, "", "its number on the host, where the sender's rank has several") \
    X(receiver_gpu, INTEGER, "", "the same for the receiver") \
    X(via, INTEGER, "", "the rank whose network card sends, if not the sender's (PXN)") \
    X(samples, INTEGER, "", "sampled operations; for a slow link, this and the rest are of those in which it was slow") \
    X(bytes, INTEGER, "bytes", "what it moved in them") \
    X(bandwidth, REAL, "GB/s", "its median speed while the sender had data and the receiver had room") \
    X(slowdown, REAL, "ratio", "its time over that of the median link in like operations") \
    X(moving, REAL, "fraction", "of the time from an operation's first chunk to its last, with data on the way") \
    X(for_sender, REAL, "fraction", "of that time, with no data to send") \
    X(for_receiver, REAL, "fraction", "of that time, with no room at the receiver") \
    X(slow, BOOLEAN, "", "it sets the pace, and is slower than the others by more than chance")

#define GW_WAITS_FOR_RESULT(X) \
    X(rank, INTEGER, "", "the rank that waits") \
    X(blocker, INTEGER, "", "the last to arrive, which need not be the cause") \
    X(wait_ns, INTEGER, "ns", "steady wait") \
    X(gpu, INTEGER, "", "as in ranks") \
    X(blocker_gpu, INTEGER, "", "the blocker's")

#define GW_STEP_RESULT(X) \
    X(step, INTEGER, "", "from 0") \
    X(steady, BOOLEAN, "", "it counts towards the verdict") \
    X(stretch, BOOLEAN, "", "it is a stretch of time, and no step of the program") \
    X(start, INTEGER, "stamp", "the end of the step before") \
    X(duration_ns, INTEGER, "ns", "until the last rank ends it") \
    X(balanced_ns, INTEGER, "ns", "the same with every rank's excess cut; null in a long run") \
    X(wait_ns, INTEGER, "ns", "all ranks' wait") \
    X(culprit, INTEGER, "", "the rank with the most excess, if balance gains 5% here") \
    X(count, INTEGER, "", "1; in a long run a row is of so many steps, and gives their mean times") \
    X(culprit_gpu, INTEGER, "", "as `gpu` in ranks")

#define GW_CRITICAL_PATH_RESULT(X) \
    X(rank, INTEGER, "", "the rank that the path runs on") \
    X(kind, TEXT, "", "kernel, copy, host, transfer or file_io") \
    X(name, TEXT, "", "the kernel, copy or operation; null for a rank's lesser ones together") \
    X(time_ns, INTEGER, "ns", "on the path") \
    X(share, REAL, "fraction", "of the path") \
    X(gpu, INTEGER, "", "as in ranks")

#define GW_CLOCK_RESULT(X) \
    X(name, TEXT, "", "host or file") \
    X(ranks, RANKS, "", "the ranks that use it") \
    X(source, TEXT, "", "reference, operations, unshifted, wall or failed") \
    X(offset_ns, INTEGER, "ns", "added to its stamps at mid-run") \
    X(below_ns, INTEGER, "ns", "the true offset is at most this much smaller") \
    X(above_ns, INTEGER, "ns", "the true offset is at most this much larger") \
    X(evidence, INTEGER, "", "matched operations that it shares with other clocks") \
    X(outvoted, INTEGER, "", "those that contradict the fit")

#define GW_PORT_RESULT(X) \
    X(host, TEXT, "", "host name") \
    X(name, TEXT, "", "the port; for NVLink the GPU, with all its links") \
    X(kind, TEXT, "", "infiniband, roce, ethernet, ipoib or nvlink") \
    X(rate, REAL, "", "Gb/s: the lowest while it was up, or 0 if it never was") \
    X(peer_rate, REAL, "", "Gb/s: the median of the ports of its name, or of all NVLinks") \
    X(peak, REAL, "", "Gb/s: its most traffic in one direction between two readings") \
    X(sent, INTEGER, "bytes", "by all jobs on the host") \
    X(received, INTEGER, "bytes", "by all jobs on the host") \
    X(errors, INTEGER, "", "damaged, lost and repeated packets") \
    X(counter, TEXT, "", "the error counter that rose most at one time") \
    X(flaps, INTEGER, "", "how often the link went down") \
    X(fault, TEXT, "", "port_errors, link_flap, slow_port or sockets, if that slowed operations") \
    X(operation, TEXT, "", "the one that it slowed most") \
    X(operations, INTEGER, "", "how many it slowed; in a long run, in the segment that shows it best") \
    X(slowdown, REAL, "ratio", "their transfer over what it would be without the fault") \
    X(lost_ns, INTEGER, "ns", "the difference, in all")

#define GW_SETTING_RESULT(X) \
    X(name, TEXT, "", "variable or library") \
    X(value, TEXT, "", "its value; null where it is not set") \
    X(ranks, RANKS, "", "the ranks that have this value") \
    X(differs, BOOLEAN, "", "other ranks have another")

#define GW_METRIC_RESULT(X) \
    X(kernel, TEXT, "", "kernel name") \
    X(metric, TEXT, "", "as --metrics names it") \
    X(unit, TEXT, "", "of its values, as in %, B or B/s") \
    X(launches, INTEGER, "", "those measured, over all ranks") \
    X(ranks, INTEGER, "", "ranks that measured it") \
    X(time_ns, INTEGER, "ns", "the kernel's mean time in those launches") \
    X(min, REAL, "", "of one launch") \
    X(mean, REAL, "", "over those launches") \
    X(max, REAL, "", "of one launch") \
    X(min_rank, INTEGER, "", "the rank with the smallest") \
    X(max_rank, INTEGER, "", "the rank with the largest") \
    X(substitute, TEXT, "", "what was measured, where no GPU counts what nvprof did")

#define GW_MEMORY_RESULT(X) \
    X(kernel, TEXT, "", "kernel name") \
    X(time_ns, INTEGER, "ns", "of a measured launch; like the other figures, a mean") \
    X(l1_bytes, INTEGER, "bytes", "asked of L1") \
    X(l1_hit_rate, REAL, "fraction", "found there") \
    X(l1_of_peak, REAL, "fraction", "load on L1's busiest part") \
    X(l2_bytes, INTEGER, "bytes", "asked of L2") \
    X(l2_hit_rate, REAL, "fraction", "found there") \
    X(l2_of_peak, REAL, "fraction", "load on L2's busiest part") \
    X(dram_bytes, INTEGER, "bytes", "moved to and from the GPU's memory") \
    X(dram_of_peak, REAL, "fraction", "load on that") \
    X(compute_of_peak, REAL, "fraction", "load on the multiprocessors' busiest part") \
    X(bound, TEXT, "", "memory or compute, whichever load is higher; latency if none reaches 60%")

#define GW_SENSOR_RESULT(X) \
    X(rank, INTEGER, "", "rank in the job") \
    X(gpu, INTEGER, "", "by number on the host") \
    X(samples, INTEGER, "", "four a second") \
    X(mean_watts, REAL, "", "power of the whole GPU") \
    X(max_watts, REAL, "", "the highest sample") \
    X(limit_watts, REAL, "", "the power limit") \
    X(joules, REAL, "", "energy from the first sample to the last") \
    X(mean_sm_mhz, REAL, "", "clock of the multiprocessors") \
    X(min_sm_mhz, REAL, "", "the lowest sample") \
    X(memory_mhz, REAL, "", "mean clock of the memory") \
    X(max_celsius, REAL, "", "the highest temperature") \
    X(throttled, REAL, "fraction", "samples with a lowered clock, other than for idleness") \
    X(reasons, TEXT, "", "heat, power limit, power brake, hardware slowdown, set clocks, sync boost")

#define GW_MIGRATION_RESULT(X) \
    X(rank, INTEGER, "", "rank in the job") \
    X(kind, TEXT, "", "to_device, to_host, between_devices, gpu_fault or cpu_fault") \
    X(count, INTEGER, "", "moves, or batches of faults") \
    X(bytes, INTEGER, "bytes", "moved") \
    X(max_bytes, INTEGER, "bytes", "the largest move") \
    X(faults, INTEGER, "", "page faults, as CUPTI counts them") \
    X(time_ns, INTEGER, "ns", "sum of their times")
/* clang-format on */

#endif
