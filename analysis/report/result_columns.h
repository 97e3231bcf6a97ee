/* Every table of results, described once. /analysis in the run file, the JSON and its schema, CSV
 * and the text report all follow from these lists. Released names are never changed or removed.
 *
 * A column is X(name, type, unit, help), with base/table.h's types and units. "Steady" leaves out
 * start-up and what follows the last step. */
#ifndef GW_ANALYSIS_REPORT_RESULT_COLUMNS_H
#define GW_ANALYSIS_REPORT_RESULT_COLUMNS_H

#include "analysis/report/detail_columns.h"

/* clang-format off */
#define GW_VERDICT_RESULT(X) \
    X(kind, TEXT, "", "unknown, hang, straggler, rotating, host, transfer, io, structural, slowdown or balanced") \
    X(ranks, RANKS, "", "the culprits of a `straggler`, a `hang` or a `slowdown`, worst first") \
    X(cause, TEXT, "", "kernel, copy or host: for the worst culprit, or for the late ranks of `rotating`. With slow links: link, sender, receiver, both_ways or gpus") \
    X(speedup, REAL, "gain", "the gain of the fix that the text advises; here as in every gain, 100 means 100 or more") \
    X(speedup_low, REAL, "gain", "the lower end of its interval; null with fewer than three steps") \
    X(speedup_high, REAL, "gain", "the upper end") \
    X(speedup_if_removed, REAL, "gain", "with the late ranks' excess gone; for `straggler` and `rotating`") \
    X(speedup_if_shared, REAL, "gain", "with that excess shared among their peers") \
    X(where, TEXT, "", "the line of code that explains most of it; null if none does, or without call paths") \
    X(hosts, TEXT, "", "hosts all of whose ranks are culprits, separated by commas") \
    X(pattern, TEXT, "", "steady, occasional or rotating; for a hang absent, mismatch, deadlock or stalled") \
    X(text, TEXT, "", "the verdict in plain words, a sentence to a line") \
    X(gpus, RANKS, "", "culprits that are one GPU of several in their rank, by number on the host") \
    X(senders, RANKS, "", "the ranks that the slow links of a `transfer` lead from, or whose GPUs pass data on slowly") \
    X(receivers, RANKS, "", "the ranks that those links lead to")

#define GW_WHERE_RESULT(X) \
    X(function, TEXT, "", "the user's own in preference to a library's; null in stripped code") \
    X(file, TEXT, "", "as much of its path as tells files apart; null without debug information") \
    X(line, INTEGER, "", "null also where the time is spread over the function") \
    X(module, TEXT, "", "the executable or shared library, for native code") \
    X(offset, INTEGER, "", "within that, in stripped code") \
    X(callee, TEXT, "", "what the line calls, if most of the time is spent in that") \
    X(library, TEXT, "", "the package or library of that callee, or of the function itself") \
    X(caller, TEXT, "", "the user's line from which the function is mostly called") \
    X(share, REAL, "fraction", "of the time to explain, by the samples")

#define GW_JOB_RESULT(X) \
    X(size, INTEGER, "", "ranks in the job") \
    X(recorded, INTEGER, "", "ranks that left a trace") \
    X(incomplete, INTEGER, "", "ranks whose trace is missing or incomplete") \
    X(hosts, INTEGER, "", "hosts that they ran on") \
    X(program, TEXT, "", "what the lowest rank ran") \
    X(start, INTEGER, "stamp", "when the first rank began recording; --from and --to count from here") \
    X(duration_ns, INTEGER, "ns", "from then to the last record") \
    X(recorded_share, REAL, "fraction", "the share of that in which recording was on; below 1, totals cover it alone and the rest are estimates") \
    X(estimated_share, REAL, "fraction", "of the kernels and copies, those in graph replays that were timed as a whole; their counts are exact, and their times estimates") \
    X(startup_ns, INTEGER, "ns", "from then, or from --from, to the end of start-up, less what was not recorded") \
    X(steady_ns, INTEGER, "ns", "time of the steady steps, to which speedups refer") \
    X(judged_share, REAL, "fraction", "their share of the time from the end of start-up to the last kernel or operation") \
    X(steps, INTEGER, "", "steady steps; null if the run has none, and stretches of it were judged") \
    X(step_ns, INTEGER, "ns", "their mean time") \
    X(step_source, TEXT, "", "how steps were found: ranges, pattern, step_at or none") \
    X(step_name, TEXT, "", "the ranges' name, or that of --step-at") \
    X(imbalance, REAL, "fraction", "max / mean - 1 of compute, or of time outside MPI without a GPU") \
    X(balance_speedup, REAL, "gain", "with every rank's excess cut") \
    X(communication_speedup, REAL, "gain", "with transfers that take no time") \
    X(step_function, TEXT, "", "the function with the call by which steps are counted, if call sites showed them") \
    X(step_inner_rounds, INTEGER, "", "if a step may be several of the program's: how many rounds of an inner loop it holds") \
    X(analysis_version, INTEGER, "", "of the method; a run file with an older one is analysed again")

#define GW_LEDGER_RESULT(X) \
    X(account, TEXT, "", "compute, copies, transfer, file_io, late_peer, structural, host_work, host_launch, host_sync, host_no_core, queued, not_understood, startup or not_recorded") \
    X(meaning, TEXT, "", "the same in words") \
    X(time_ns, INTEGER, "ns", "on the mean GPU, or the mean rank without one; the accounts add up to the run") \
    X(share, REAL, "fraction", "of the run") \
    X(steady_share, REAL, "fraction", "of the run less start-up, its end and what was not recorded") \
    X(speedup, REAL, "gain", "the gain of ending it, where that is estimated; but for late_peer, once no rank is late")

#define GW_HICCUP_RESULT(X) \
    X(step, INTEGER, "", "as in steps") \
    X(start, INTEGER, "stamp", "when that began") \
    X(rank, INTEGER, "", "the latest rank in it, which may be so by chance") \
    X(cause, TEXT, "", "kernel, copy or host") \
    X(time_ns, INTEGER, "ns", "its own time beyond its peers'") \
    X(gpu, INTEGER, "", "as in ranks")

#define GW_WAITING_RESULT(X) \
    X(total_ns, INTEGER, "ns", "all ranks' wait: the sum of the other four") \
    X(startup_ns, INTEGER, "ns", "outside the steady steps") \
    X(blame_ns, INTEGER, "ns", "removed by cutting ranks' excess") \
    X(structural_ns, INTEGER, "ns", "left when every rank's excess is cut") \
    X(unresolved_ns, INTEGER, "ns", "within the clocks' bounds") \
    X(steady_share, REAL, "fraction", "the mean rank's share of the steady time that is wait")

#define GW_EFFICIENCY_RESULT(X) \
    X(parallel, REAL, "fraction", "mean useful time / steady time: the product of the next three") \
    X(load_balance, REAL, "fraction", "mean / max useful time") \
    X(orchestration, REAL, "fraction", "max useful time / max time outside communication") \
    X(communication, REAL, "fraction", "max time outside communication / steady time: the product of the next two") \
    X(serialisation, REAL, "fraction", "the part lost even with free communication") \
    X(transfer, REAL, "fraction", "the part lost to moving data")

#define GW_RANK_RESULT(X) \
    X(rank, INTEGER, "", "rank in the job") \
    X(host, TEXT, "", "host name") \
    X(complete, BOOLEAN, "", "its trace was closed and nothing was lost") \
    X(kernels, INTEGER, "", "kernels, NCCL's included") \
    X(kernel_ns, INTEGER, "ns", "sum of their times") \
    X(nccl_kernels, INTEGER, "", "NCCL kernels, and others in which ranks meet") \
    X(nccl_ns, INTEGER, "ns", "sum of their times") \
    X(nccl_operations, INTEGER, "", "NCCL collectives, sends and receives") \
    X(mpi_calls, INTEGER, "", "MPI calls") \
    X(mpi_ns, INTEGER, "ns", "time in MPI") \
    X(span_ns, INTEGER, "ns", "from its first GPU event's start to its last one's end, less pauses in recording") \
    X(idle_ns, INTEGER, "ns", "span less the union of its GPU events") \
    X(compute_ns, INTEGER, "ns", "union of its kernels other than NCCL's") \
    X(overlap_ns, INTEGER, "ns", "time in which both kinds of kernel run") \
    X(exposed_ns, INTEGER, "ns", "NCCL time with no compute beside it") \
    X(copy_ns, INTEGER, "ns", "copies and memsets with no kernel beside them") \
    X(idle_mpi_ns, INTEGER, "ns", "idle with the host in MPI") \
    X(idle_host_ns, INTEGER, "ns", "otherwise idle because the host had not launched the next work") \
    X(idle_queued_ns, INTEGER, "ns", "otherwise idle with work already launched") \
    X(outside_mpi_ns, INTEGER, "ns", "time between its MPI calls") \
    X(wait_ns, INTEGER, "ns", "time spent waiting for other ranks, start-up included") \
    X(blame_ns, INTEGER, "ns", "other ranks' steady wait that it causes") \
    X(excess_ns, INTEGER, "ns", "its own steady time beyond the reference, step by step") \
    X(role, INTEGER, "", "equal for ranks that are compared with each other") \
    X(clock_offset_ns, INTEGER, "ns", "added to its stamps at mid-run") \
    X(clock_bound_ns, INTEGER, "ns", "the wider side of that offset's error bar") \
    X(ending, TEXT, "", "how it ended; null if it was killed outright or still runs") \
    X(last_seen, INTEGER, "stamp", "when it began to end, or else its last record") \
    X(cores, TEXT, "", "cores that it may run on") \
    X(gpus, TEXT, "", "the GPUs that it used, by number on the host") \
    X(gpu_uuids, TEXT, "", "their UUIDs") \
    X(gpu_bus_ids, TEXT, "", "their PCI addresses") \
    X(gpu, INTEGER, "", "where a rank works on several GPUs, it has a row for each: that one's number on the host")

#define GW_CULPRIT_RESULT(X) \
    X(rank, INTEGER, "", "rank in the job") \
    X(speedup, REAL, "gain", "with this rank's excess alone removed") \
    X(late_steps, INTEGER, "", "steady steps in which it is late") \
    X(cause, TEXT, "", "kernel, copy or host") \
    X(reason, TEXT, "", "slower, throttled, larger_grid, more_launches, more_bytes, only_here; for the host computing, starved, stopped, io, asleep, gc or gil") \
    X(name, TEXT, "", "the kernel or copy, or the range or call that was open on the host") \
    X(time_ns, INTEGER, "ns", "its time in a late step") \
    X(peer_time_ns, INTEGER, "ns", "the peers' median in those steps") \
    X(factor, REAL, "ratio", "its grid, launches, bytes or clock over the peers', where that is the reason") \
    X(share, REAL, "fraction", "the named kernel's or copy's share of the excess in all of them") \
    X(overall, REAL, "ratio", "the time of all its kernels, or copies, over the peers'") \
    X(throttled_by, TEXT, "", "why its GPU was throttled") \
    X(remedy, TEXT, "", "remove, share or either: what a fix does with the excess") \
    X(where, TEXT, "", "the line that takes the time, or launches the work") \
    X(gpu, INTEGER, "", "as in ranks")

#define GW_STUCK_RESULT(X) \
    X(operation, TEXT, "", "in words") \
    X(kind, TEXT, "", "what it does") \
    X(communicator, INTEGER, "", "its `id` in communicators") \
    X(ordinal, INTEGER, "", "count of earlier collectives there, or of earlier such messages") \
    X(since, INTEGER, "stamp", "when the longest wait in it began") \
    X(stuck_ns, INTEGER, "ns", "how long that was seen to last") \
    X(waiting, RANKS, "", "ranks that stand still in it") \
    X(entered, RANKS, "", "those, and ranks that have passed it") \
    X(absent, RANKS, "", "ranks that never entered it") \
    X(unknown, INTEGER, "", "members whose trace does not tell") \
    X(disagreement, TEXT, "", "how the ranks' arguments differ")

#define GW_ABSENT_RESULT(X) \
    X(rank, INTEGER, "", "rank in the job") \
    X(culprit, BOOLEAN, "", "it is a cause of the hang, and not just held up elsewhere") \
    X(doing, TEXT, "", "what it was last doing") \
    X(gpu, INTEGER, "", "as in ranks")

#define GW_STACK_RESULT(X) \
    X(ranks, RANKS, "", "ranks with a thread that stands there") \
    X(main, BOOLEAN, "", "it is the thread that calls CUDA or MPI") \
    X(thread, TEXT, "", "the name of another") \
    X(state, TEXT, "", "running, ready, asleep, io, gil or gc") \
    X(where, TEXT, "", "the user's innermost line, and what that calls") \
    X(stack, TEXT, "", "all frames on the first of the ranks, from the outermost, separated by semicolons")

#define GW_FINDING_RESULT(X) \
    X(kind, TEXT, "", "what was found") \
    X(gain_ns, INTEGER, "ns", "steady time to gain") \
    X(speedup, REAL, "gain", "the same as a ratio") \
    X(speedup_low, REAL, "gain", "the lower end of its interval") \
    X(speedup_high, REAL, "gain", "the upper end") \
    X(evidence, TEXT, "", "what shows it") \
    X(advice, TEXT, "", "a thing to try") \
    X(rank, INTEGER, "", "the rank of its worst instance") \
    X(at, INTEGER, "stamp", "when that began") \
    X(where, TEXT, "", "the line of code that explains most of it")

#define GW_CHANGE_RESULT(X) \
    X(kind, TEXT, "", "step, kernel, wait, transfer, ledger, or a rank's excess") \
    X(name, TEXT, "", "the kernel, operation, account or rank") \
    X(before_ns, INTEGER, "ns", "in the baseline: for a kernel on its slowest rank, for an operation on the mean rank") \
    X(after_ns, INTEGER, "ns", "in this run") \
    X(change_ns, INTEGER, "ns", "after - before") \
    X(change, REAL, "fraction", "after / before - 1")

#define GW_SLOWDOWN_RESULT(X) \
    X(start, INTEGER, "stamp", "when it began") \
    X(earliest, INTEGER, "stamp", "when the job was last seen at its former pace; before `start` if the time between cannot be told") \
    X(wall, TEXT, "", "`start` on the wall clock, in the time zone in which the run was analysed") \
    X(wall_ns, INTEGER, "ns", "the same since 1970") \
    X(end, INTEGER, "stamp", "when the job recovered; null if it was not seen to") \
    X(duration_ns, INTEGER, "ns", "until then, until it slowed further, or until the run's end") \
    X(slowdown, REAL, "fraction", "the time that the same work takes / the time that it took before - 1") \
    X(gradual, BOOLEAN, "", "the pace did not change at once, so `start` is rough") \
    X(lost_ns, INTEGER, "ns", "the time that it has cost") \
    X(speedup, REAL, "gain", "of the whole run, without it") \
    X(seen, BOOLEAN, "", "steps before it and in it were recorded in full, and hold the same work") \
    X(step_before_ns, INTEGER, "ns", "the mean of those before it") \
    X(step_ns, INTEGER, "ns", "and of those in it") \
    X(origin, TEXT, "", "whose own work grew: that of some `ranks`, of `all`, or of none, so that the time goes `between` them") \
    X(ranks, RANKS, "", "those ranks, worst first") \
    X(hosts, TEXT, "", "hosts all of whose ranks they are, separated by commas") \
    X(account, TEXT, "", "the account of the ledger that explains the most") \
    X(cause, TEXT, "", "kernel, copy or host: what grew on the rank that slowed most") \
    X(reason, TEXT, "", "as in culprits") \
    X(name, TEXT, "", "the kernel, copy or operation that holds most of the growth") \
    X(where, TEXT, "", "the line of code that does") \
    X(port, TEXT, "", "a port whose errors, outage or lower rate began at the same time") \
    X(text, TEXT, "", "all this in plain words, a sentence to a line")

#define GW_SLOWDOWN_CHANGE_RESULT(X) \
    X(kind, TEXT, "", "step, kernel, wait, transfer or ledger") \
    X(name, TEXT, "", "the kernel, operation or account") \
    X(before_ns, INTEGER, "ns", "in a step before it: for a kernel on the rank that slowed most, else on the mean rank") \
    X(after_ns, INTEGER, "ns", "in a step during it") \
    X(change_ns, INTEGER, "ns", "after - before") \
    X(change, REAL, "fraction", "after / before - 1")

#define GW_PACE_RESULT(X) \
    X(start, INTEGER, "stamp", "when this stretch of the run began") \
    X(duration_ns, INTEGER, "ns", "its length") \
    X(relative_time, REAL, "ratio", "of its steps or operations, against those before the worst slowdown or else the first ones")

#define GW_COMPARISON_RESULT(X) \
    X(kind, TEXT, "", "baseline, versions, or strong or weak for a scaling study; null if no runs are compared") \
    X(basis, TEXT, "", "step, or whole for runs that did the same work in unlike steps; null if they cannot be compared") \
    X(slowdown, REAL, "fraction", "the last run's time / the first's - 1") \
    X(text, TEXT, "", "the outcome in plain words, a sentence to a line")

#define GW_RUN_RESULT(X) \
    X(name, TEXT, "", "its path, less the folders that all share") \
    X(path, TEXT, "", "as it was given") \
    X(ranks, INTEGER, "", "ranks in the job") \
    X(steps, INTEGER, "", "steady steps") \
    X(time_ns, INTEGER, "ns", "of a step or the whole run, by `basis`; null if it does not compare with the first") \
    X(speedup, REAL, "ratio", "the first run's time over this one's; in weak scaling, times the growth in ranks") \
    X(efficiency, REAL, "fraction", "in a scaling study, the speedup over the growth in ranks") \
    X(parallel, REAL, "fraction", "its own parallel efficiency") \
    X(verdict, TEXT, "", "the kind of its verdict") \
    X(compute_ns, INTEGER, "ns", "the ledger of that time: this account and the following add up to it") \
    X(copies_ns, INTEGER, "ns", "as in the ledger") \
    X(transfer_ns, INTEGER, "ns", "as in the ledger") \
    X(file_io_ns, INTEGER, "ns", "as in the ledger") \
    X(late_peer_ns, INTEGER, "ns", "as in the ledger") \
    X(structural_ns, INTEGER, "ns", "as in the ledger") \
    X(host_work_ns, INTEGER, "ns", "as in the ledger") \
    X(host_launch_ns, INTEGER, "ns", "as in the ledger") \
    X(host_sync_ns, INTEGER, "ns", "as in the ledger") \
    X(host_no_core_ns, INTEGER, "ns", "as in the ledger") \
    X(queued_ns, INTEGER, "ns", "as in the ledger") \
    X(not_understood_ns, INTEGER, "ns", "as in the ledger") \
    X(startup_ns, INTEGER, "ns", "as in the ledger; null in a step") \
    X(not_recorded_ns, INTEGER, "ns", "as in the ledger; null in a step")

#define GW_BIN_RESULT(X) \
    X(start, INTEGER, "stamp", "the end of the bin before") \
    X(duration_ns, INTEGER, "ns", "its length") \
    X(steady, BOOLEAN, "", "it lies in the steady steps")

#define GW_HEAT_RESULT(X) \
    X(rank, INTEGER, "", "rank in the job") \
    X(wait, TEXT, "", "its wait in each of `bins`, in percent of the bin's length, separated by spaces") \
    X(blame, TEXT, "", "its blame likewise, placed where its excess is; it may exceed 100") \
    X(gpu, INTEGER, "", "as in ranks")

#define GW_MOMENT_RESULT(X) \
    X(reason, TEXT, "", "hang, finding, slow_step or end") \
    X(waiting_rank, INTEGER, "", "the rank to look at") \
    X(at, INTEGER, "stamp", "when its kernel or MPI call began") \
    X(focus, INTEGER, "stamp", "when its wait ended") \
    X(reach_ns, INTEGER, "ns", "`waits` is complete from twice this before `focus` to this after; null if throughout")

#define GW_WAIT_RESULT(X) \
    X(rank, INTEGER, "", "the rank that waits") \
    X(mpi, BOOLEAN, "", "in an MPI call, not an NCCL kernel") \
    X(interval, INTEGER, "", "its row in /mpi_calls or /kernels") \
    X(wait_ns, INTEGER, "ns", "from its start") \
    X(blocker, INTEGER, "", "the rank whose arrival ended the wait") \
    X(unresolved_ns, INTEGER, "ns", "the part of it that the clocks' bounds leave open, which is not blamed")

#define GW_WARNING_RESULT(X) \
    X(text, TEXT, "", "a sentence")

/* X(constant, row type, name, shape, columns, help) */
#define GW_RESULT_TABLES(X) \
    X(GW_R_VERDICT, verdict, "verdict", OBJECT, GW_VERDICT_RESULT, "What holds the job back") \
    X(GW_R_WHERE, where, "where", OBJECT, GW_WHERE_RESULT, "The line of code that explains most of it; null if none does, or without call paths") \
    X(GW_R_WARNINGS, warning, "warnings", STRINGS, GW_WARNING_RESULT, "What is missing or doubtful") \
    X(GW_R_JOB, job, "job", OBJECT, GW_JOB_RESULT, "The run as a whole") \
    X(GW_R_LEDGER, ledger, "ledger", LIST, GW_LEDGER_RESULT, "Where the time goes") \
    X(GW_R_WAITING, waiting, "waiting", OBJECT, GW_WAITING_RESULT, "Where the waiting comes from") \
    X(GW_R_EFFICIENCY, efficiency, "efficiency", OBJECT, GW_EFFICIENCY_RESULT, "POP's efficiency tree, over the steady steps") \
    X(GW_R_RANKS, rank, "ranks", LIST, GW_RANK_RESULT, "Each rank that left a trace, or each of its GPUs, in order") \
    X(GW_R_CULPRITS, culprit, "culprits", LIST, GW_CULPRIT_RESULT, "Why the worst ranks are late, a row for each cause") \
    X(GW_R_STUCK, stuck, "stuck", LIST, GW_STUCK_RESULT, "Operations that ranks hang in, the cause first") \
    X(GW_R_ABSENT, absent, "absent", LIST, GW_ABSENT_RESULT, "The ranks that those wait for") \
    X(GW_R_STACKS, stack, "stacks", LIST, GW_STACK_RESULT, "Where the threads of a job that hangs stand") \
    X(GW_R_FINDINGS, finding, "findings", LIST, GW_FINDING_RESULT, "Things to fix, by time to gain") \
    X(GW_R_KERNELS, kernel, "kernels", LIST, GW_KERNEL_RESULT, "Kernels by imbalance across ranks") \
    X(GW_R_OPERATIONS, operation, "operations", LIST, GW_OPERATION_RESULT, "Communication by communicator, kind and size") \
    X(GW_R_OPERATION_KINDS, operation_kind, "operation_kinds", LIST, GW_OPERATION_KIND_RESULT, "Communication by kind") \
    X(GW_R_MPI, mpi, "mpi", LIST, GW_MPI_RESULT, "MPI by function") \
    X(GW_R_MPI_SITES, mpi_site, "mpi_sites", LIST, GW_MPI_SITE_RESULT, "MPI by call site, the 1000 with the most time") \
    X(GW_R_CALL_PATHS, call_path, "call_paths", LIST, GW_CALL_PATH_RESULT, "Host and GPU time by call path: the mean, least and most of a rank") \
    X(GW_R_RANK_PATHS, rank_path, "rank_paths", LIST, GW_RANK_PATH_RESULT, "The same on each of 32 ranks at most") \
    X(GW_R_COMMUNICATORS, communicator, "communicators", LIST, GW_COMMUNICATOR_RESULT, "The communicators in use") \
    X(GW_R_PAIRS, pair, "pairs", LIST, GW_PAIR_RESULT, "The send/receive matrix") \
    X(GW_R_LINKS, link, "links", LIST, GW_LINK_RESULT, "NCCL's network links, the slowest first") \
    X(GW_R_FILES, file, "files", LIST, GW_FILE_RESULT, "MPI-IO by file, start-up and end included") \
    X(GW_R_PORTS, port, "ports", LIST, GW_PORT_RESULT, "Network ports and NVLinks, those with faults first") \
    X(GW_R_WAITS_FOR, waits_for, "waits_for", LIST, GW_WAITS_FOR_RESULT, "Who waits for whom") \
    X(GW_R_STEPS, step, "steps", LIST, GW_STEP_RESULT, "Time and culprit of each step") \
    X(GW_R_HICCUPS, hiccup, "hiccups", LIST, GW_HICCUP_RESULT, "Steps in which one rank was far later than is usual") \
    X(GW_R_CRITICAL_PATH, critical_path, "critical_path", LIST, GW_CRITICAL_PATH_RESULT, "What the steady time consists of") \
    X(GW_R_METRICS, metric, "metrics", LIST, GW_METRIC_RESULT, "Metrics of each measured kernel") \
    X(GW_R_MEMORY, memory, "memory", LIST, GW_MEMORY_RESULT, "Traffic, hit rates and share of peak in each measured kernel") \
    X(GW_R_SENSORS, sensor, "sensors", LIST, GW_SENSOR_RESULT, "Power, clocks and temperature of each rank's GPUs") \
    X(GW_R_MIGRATIONS, migration, "migrations", LIST, GW_MIGRATION_RESULT, "Migrations and page faults of managed memory") \
    X(GW_R_CLOCKS, clock, "clocks", LIST, GW_CLOCK_RESULT, "How each clock was aligned") \
    X(GW_R_SETTINGS, setting, "settings", LIST, GW_SETTING_RESULT, "Settings and versions in force") \
    X(GW_R_BINS, bin, "bins", LIST, GW_BIN_RESULT, "The heat map's stretches of time") \
    X(GW_R_HEAT, heat, "heat", LIST, GW_HEAT_RESULT, "Waiting and blame by rank and time") \
    X(GW_R_MOMENTS, moment, "moments", LIST, GW_MOMENT_RESULT, "The worst moments") \
    X(GW_R_WAITS, wait, "waits", LIST, GW_WAIT_RESULT, "Each wait around the worst moments") \
    X(GW_R_CHANGES, change, "changes", LIST, GW_CHANGE_RESULT, "What changed since the baseline or the first run, largest first") \
    X(GW_R_COMPARISON, comparison, "comparison", OBJECT, GW_COMPARISON_RESULT, "How the runs compare") \
    X(GW_R_RUNS, run, "runs", LIST, GW_RUN_RESULT, "Each run against the first") \
    X(GW_R_SLOWDOWNS, slowdown, "slowdowns", LIST, GW_SLOWDOWN_RESULT, "Times in which the job was slower than before, the costliest first") \
    X(GW_R_SLOWDOWN_CHANGES, slowdown_change, "slowdown_changes", LIST, GW_SLOWDOWN_CHANGE_RESULT, "What changed when the job slowed, largest first") \
    X(GW_R_PACE, pace, "pace", LIST, GW_PACE_RESULT, "The job's pace over time")
/* clang-format on */

#endif
