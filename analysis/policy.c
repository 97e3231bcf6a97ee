#include "analysis/policy.h"

#include "base/units.h"

#define US INT64_C(1000)

const gw_thresholds gw_policy = {
    /* A rule of the program holds in this share of its cases. The rest are first steps, hiccups and
     * stamps that are off. */
    .nearly_always = 0.9,
    /* A habit of the program holds in this share. It leaves room for something else in every fifth
     * step, and does not take two cases in three for all. */
    .mostly = 0.75,

    /* GPUs of one host, or a GPU and its host, stamp the same instant this far apart at worst. */
    .stamp_error = 100 * US,
    /* Queued work starts within this of being free to. An H100 takes 2 to 20 us. */
    .queue_gap = 30 * US,
    /* A launch costs the host 3 to 15 us. One that takes longer was held up. */
    .longest_launch = 20 * US,
    /* Even Python launches something every few hundred microseconds while it runs a model, so a
     * longer silence is other work. */
    .host_pause = 1 * GW_MILLISECOND,
    /* MPI calls that only post or test take less between two operations. Longer ones may wait. */
    .longest_short_call = 200 * US,
    /* Every MPI sends messages up to this size without waiting for their receiver. */
    .eager_bytes = 4096,
    /* A GPU with less than this share of both the kernels and the kernel time of its rank's busiest
     * was only touched, as by a process that opens GPU 0 before it chooses its own. */
    .gpu_in_use = 0.05,
    /* Fewer launches than this can end together, and fewer pauses fall on one rank, by accident. */
    .fewest_meetings = 8,
    /* Linux takes a core away for at least this long. */
    .time_slice = 700 * US,
    /* Tracing adds less than this to a graph's node: up to 1.1 us on an H200. */
    .node_tracing = 2 * US,
    /* A loaded host delays a heartbeat by less than one period; a gap of three is a stop. */
    .missed_heartbeats = 3,
    /* What depends on a task may start this share of the task before its end: a kernel can begin
     * as the last blocks of the one before finish, and long stamps are less exact. */
    .tail_overlap = 0.01,
    /* Two things end together if their ends differ by less than this share of how far apart they
     * began. */
    .ends_together = 0.25,
    /* Where a fixed amount of work polls on the side, what is left after the poll that succeeds is
     * shorter by as much as the loop was longer. Chance makes it look so, by this many standard
     * errors, in one run of several hundred. */
    .fixed_work = 3,
    /* A rank with a core of its own is without it for under 5% of the time. One that shares it is
     * for a third or more. */
    .starved = 0.15,

    /* With fewer steps, leaving out the first as start-up would leave too little to judge by. */
    .fewest_steps = 3,
    /* A run without steps is cut into this many: enough to tell a habit from chance. */
    .stretches = 64,
    /* Start-up consists of a few long things, such as reading the input. Work beyond this many is a
     * phase of the program. */
    .startup_tasks = 3,
    /* A step's or a stretch's surroundings reach this many of its kind each way. */
    .neighbours = 8,
    /* Less time than this is too little to judge; more so if it is one step or none, which may
     * still be start-up. */
    .shortest_run = 1 * GW_MILLISECOND,
    .shortest_single_step = 15 * GW_MILLISECOND,
    /* Steps differ from their median by up to this factor. A step that is cut at the wrong places
     * gives pieces that differ by far more. */
    .step_spread = 4,
    /* The work before an operation is long if it reaches this share of what the longest tenth
     * before like ones take. */
    .long_gap = 0.25,
    /* Steps hold at least this share of the work between their first and last. Otherwise they are
     * a burst of set-up, or an inner loop that matters little. */
    .step_coverage = 0.4,
    /* A step may go round its stages, correctors or axes this many times. What a program does only
     * every so many steps, such as printing, mostly has a longer period. */
    .most_stages = 4,
    /* One step may make so many like exchanges: a block of a grid has 26 neighbours. */
    .most_exchanges = 26,
    /* A step computes for this many times as long as it packs a message. One that rebuilds its
     * lists of neighbours stands out from the others by less. */
    .exchange_spread = 10,
    /* A loop that is started less often than this is a phase of the run, and no step's solver. */
    .fewest_solves = 8,
    /* The work before this share of the operations may be long by accident. A step's own longest
     * work comes more often, unless the step has hundreds of operations. */
    .rarely = 1.0 / 256,
    /* Call sites prove a loop, so less will do there: its usual round takes this share of the mean,
     * which leaves room for a rank that seldom has a core. */
    .loop_coverage = 0.05,
    /* Sizes have a period if it holds for this share of the messages. It breaks whenever the
     * program shares its data out anew, which takes many messages of its own. */
    .period_coverage = 1.0 / 3,
    /* Two markers of the same steps span the same work, but for a little set-up. */
    .same_span = 0.98,
    /* What comes before or after the steps is judged if it holds this share of the work. */
    .phase_share = 0.15,
    /* An early step that takes this many times as long as the next ones is still compiling, tuning
     * or loading. */
    .slow_start = 2,
    /* A step ends at an operation, so the second holds the first use of what follows that. It is
     * start-up if it is this much longer than nearly all others... */
    .slow_second_step = 1.1,
    /* ...and, where the program marks its steps, adds this share to the run. */
    .second_step_cost = 0.02,
    /* Slow first steps are never more than this share of all. */
    .startup_share = 0.125,
    /* Recording may pause for this share of a step, as it does between two ranges in a row. */
    .slight_pause = 0.01,
    /* Ranges that are not named like steps mark them if they fill this share of their time. */
    .ranges_fill = 0.8,

    /* A rank at the hub of all communication is a master if it works less than this share of what
     * the others do. */
    .idle_master = 0.25,
    /* Quick ranks are the reference only if they are this share of their peers. One light rank
     * among hundreds says nothing against the rest. */
    .quick_share = 1.0 / 16,
    /* The bound on the chance that shuffled ranks would stand out as much. The true chance is
     * several times smaller than its bound, and a culprit must cost 5% as well, so that fewer than
     * one healthy job in a hundred has one. */
    .false_alarm = 0.02,
    /* Once ranks are known to differ, a rank is among the slow ones from this many standard errors
     * above the reference. */
    .standard_errors = 3,
    /* A rank whose lateness adds up to this share of the run is named, even for a single event. */
    .few_events = 0.2,
    /* A further culprit is at least this share as late as the worst. */
    .culprit_share = 0.25,
    /* Beyond this many standard deviations, a step's excess is an event and not jitter. */
    .spike = 4,
    /* The share of resampled runs that a gain's interval holds. */
    .confidence = 0.95,
    /* The interval is widened by this share of the gain, for what a replay cannot know: ranks that
     * wait less also disturb each other differently. */
    .model_error = 0.04,
    /* What is left of a run beyond this gain is less than a replay's errors, and in a job that only
     * communicates it is nothing. So this gain stands for all larger ones. */
    .largest_speedup = 100,

    /* Real runs repeat to within 2 or 3%, so a smaller gain could not be confirmed by a rerun. */
    .balance_matters = 1.05,
    /* Every job spends some time on its hosts, its network and its structure, and no fix removes
     * all of that. */
    .overhead_matters = 1.25,
    /* A finding with less to gain is not worth a reader's time. */
    .worth_listing = 1.02,
    /* Time that is not understood could hide a straggler three times as costly as one that is
     * named, from this share on. */
    .not_understood = 0.15,
    /* `balanced` speaks of the run, so it must rest on this share of it. */
    .most_of_the_run = 0.5,
    /* Ranks that wait for this share of the time are not balanced, even if no replay finds a
     * gain. */
    .unexplained_wait = 0.25,

    /* A further cause on a rank is given if it is this share of its excess. */
    .second_cause = 0.2,
    /* Launches, blocks or bytes beyond this factor are more work. cuBLAS's choices vary less. */
    .more_work = 1.1,
    /* Many kernels have a fixed grid, so larger grids in this share of the time show more work. */
    .telling_share = 0.1,
    /* On a slow GPU, kernels that wait for memory slow down by only this share of what all do. */
    .slower_share = 0.2,
    /* Reading or writing this many bytes for each second of excess is I/O, also where the page
     * cache makes it look like computing. */
    .io_rate = 20e6,
    /* A process's CPU time and its time without a core can miss this share of the time. */
    .counter_error = 0.03,
    /* Under load most GPUs touch their power limit, so throttling counts only if it is in this
     * share of the samples, and leaves the clock at this share of the peers'. */
    .throttled = 0.25,
    .slower_clock = 0.95,

    /* The recorder looks at a thread about this often. */
    .sample_period = 10 * GW_MILLISECOND,
    /* It gives the time of a look to within a millisecond, so that in a shorter pause than this the
     * samples may as well be of what came before it. */
    .shortest_sampled = 2500 * US,
    /* A thousand samples show a line that takes a twentieth of a rank's time. */
    .sample_reach = 10 * GW_SECOND,
    /* A hot loop's body lies within this many lines of its hottest one, and without lines each is
     * about this much code. */
    .lines_of_a_loop = 12,
    .bytes_of_a_line = 32,
    /* A line beneath which a rank makes this share of its calls to MPI and CUDA is its whole loop.
     * A forward pass may make nine in ten. */
    .encloses = 0.99,

    /* Latency decides the time of collectives up to this size, where no fit says otherwise. */
    .small_bytes = 65536,
    /* Fusing is worth advising from this many small collectives in the run, and in a step. */
    .many_small = 32,
    .many_in_a_step = 4,
    /* So many are taken to be fused into one. */
    .fused = 8,
    /* A median of fewer transfers than this is moved by one slow one. */
    .fewest_samples = 6,
    /* Beyond this many sizes of one kind on one communicator, a table of them cannot be read, and
     * they are rounded. */
    .most_sizes = 32,
    /* Sound links differ by less than this factor, and sound transfers over time by less than the
     * second. */
    .slow_transfer = 1.5,
    .fallen_bandwidth = 1.3,
    /* The time that chunks wait for a GPU includes the proxy thread's delays in noticing, and so
     * differs more between sound hosts than their links do. */
    .slow_gpus = 2.5,
    /* A link or a host that has the data for less than this share of an operation's time is not
     * what the operation waits for. */
    .sets_the_pace = 0.5,
    /* Linux leaves a thread on a busy core for up to a few tenths of a second. A link that is slow
     * for ten times that has something wrong with it. */
    .lasting_fault = 3 * GW_SECOND,
    /* Links are compared in this many rows of /proxy_steps, or in so many for each rank if that is
     * more, which is half a megabyte a rank. */
    .chunk_rows = 1 << 18,
    .chunk_rows_of_a_rank = 1 << 13,
    /* If those hold fewer operations of a rank than this, only a connection's first chunks count:
     * twice what NCCL has in flight, so that a slow link has held its neighbours up. */
    .sampled_operations = 16,
    .first_chunks = 16,
    /* Overlap takes some rewriting, so it is advised from this gain. */
    .overlap_matters = 1.1,
    /* Latency and bandwidth can be told apart from sizes that differ by this factor. */
    .size_range = 4,
    /* A transfer that takes at most this many latencies is bound by them. */
    .latency_bound = 2,
    /* Drivers renew a port's counters now and then, so a shorter time tells no rate. */
    .shortest_reading = 250 * GW_MILLISECOND,
    /* A job spreads its bytes over 16 of a host's ports at most. A port that carries less than half
     * of such a share is not one of those. */
    .port_share = 1.0 / 32,
    /* Transfers are limited by a port if their bytes keep it busy for this share of their time. */
    .busy_port = 0.5,

    /* The model of an operation takes about 350 bytes. So many are analysed in one piece. */
    .in_one_piece = 1 << 20,
    /* A longer run's segments have from this many, which leaves room for a few side by side... */
    .small_segment = 1 << 18,
    /* ...to this many, which still fits with its margins... */
    .large_segment = 3 << 18,
    /* ...so that each rank has this many: ten steps of a large model. */
    .segment_for_a_rank = 1024,
    /* Fewer for a rank would hold no step at all, so beyond that, memory grows with the ranks. */
    .least_for_a_rank = 24,
    /* The margin before a segment should hold a step, and the one after it the partners of its last
     * operations. They have so many for each rank... */
    .margin_before = 192,
    .margin_after = 8,
    /* ...within these shares of a segment. */
    .narrow_margin = 1.0 / 32,
    .wide_margin = 1.0 / 4,
    /* One segment stands for others if their ledgers differ by this share of the time, on average.
     * That is well within what reruns differ by. */
    .like_segments = 0.01,
    /* So many are replayed at most. Segments that still differ then do so by noise, which their
     * mean evens out. */
    .most_clusters = 8,

    /* Steps are timed together until they take this long, which evens out Linux's time slices. */
    .shortest_block = 20 * GW_MILLISECOND,
    /* A pace shows in this many steps, or blocks of them. Fewer may be hiccups. */
    .fewest_blocks = 5,
    /* A slowdown lasts as long as a lasting fault does, or for this share of a short run... */
    .lasting_share = 0.2,
    /* ...but never less than this, for which Linux may leave a thread on a busy core. */
    .shortest_slowdown = 500 * GW_MILLISECOND,
    /* A quick beginning is the job's past from this length on, and no longer its setting up. */
    .least_past = 10 * GW_SECOND,
    /* The pace of a healthy job wanders by a few percent as its hosts warm up and its data vary. */
    .pace_matters = 1.1,
    /* A job that is disturbed runs unevenly, so it takes this much more to be a further slowdown.
     */
    .slower_still = 1.25,
    /* A change of pace must explain this many times the usual difference between neighbouring
     * blocks, for each factor of e in their number. Independent noise gives under a third of it. */
    .level_noise = 3,
    /* Sensors and ports are read for this long on either side of an onset: a hundred readings. */
    .around_onset = 120 * GW_SECOND,
    /* Recording in full slows a job by less than this. Tracing every kernel can cost far more. */
    .window_cost = 1.25,
    .window_cost_with_gpus = 2,

    /* A rank stands still if it completes nothing for this long: several heartbeats. */
    .least_patience = 1500 * GW_MILLISECOND,
    /* It must also be this many usual steps, and twice the longest. */
    .steps_of_patience = 5,
    /* A job that is still running may be writing its first checkpoint. It hangs once it has stood
     * still for as long as PyTorch's watchdog waits. */
    .live_patience = 600 * GW_SECOND,
    /* A call is still open if the last heartbeat, or the one before, saw it. */
    .heartbeat_slack = 600 * GW_MILLISECOND,
    /* Ranks that are killed together are last seen up to this far apart. */
    .kill_skew = 750 * GW_MILLISECOND,
    /* After an abort, the operations that were queued end within this time. */
    .flush = 1 * GW_SECOND,
    /* A rank that uses this share of a core is computing, even if it shares that with three. */
    .busy_core = 0.25,

    /* Below this share of its peak, no part of the GPU is what a kernel waits for. */
    .busy_unit = 0.6,

    /* Scaling is strong if a rank's compute falls at least with this power of the ranks. Perfect
     * strong scaling has 1 and weak scaling 0; work that every rank repeats lowers the first, and
     * little but noise raises the second. */
    .strong_scaling = 0.25,
    /* Two runs did the same work if they have this share of their operations and kernels in common.
     * Little may differ: where a loop hardly communicates, most of them are those of setting up. */
    .same_work = 0.99,
    /* Setting up and ending may add as many operations of one sort as this many steps hold. Counts
     * per step that differ by more belong to steps that were cut differently. */
    .steps_of_setting_up = 25,

    /* A running job is judged by its last seconds: so many, or so many steps if that is more. Two
     * such stretches name a rank, so this sets the time to do that. */
    .follow_length = 2 * GW_SECOND,
    .follow_steps = 10,
    /* Chance is hard to rule out in fewer steps than this. */
    .fewest_followed = 5,
    /* A stretch holds dozens of the scheduler's time slices... */
    .shortest_followed = 100 * GW_MILLISECOND,
    /* ...and hosts' clocks are known only to a heartbeat when it is chosen. */
    .shortest_across_hosts = 400 * GW_MILLISECOND,
    /* That is ten steps of a minute. */
    .longest_followed = 600 * GW_SECOND,
    /* Nobody reads a verdict more often. */
    .follow_interval = 1 * GW_SECOND,
    /* In a part of a step, a layer looks like one. So now and then this much is searched for steps.
     */
    .wide_length = 64 * GW_SECOND,
    /* A stretch is shortened to this many kernels' worth of rows, which take half a second to
     * judge, or to so many for each rank, which is ten steps of a large model. */
    .follow_weight = 1e6,
    .rank_weight = 5e4,
    /* For want of steps it may grow to this many, or again to so many for each rank. */
    .heaviest_followed = 8e6,
    /* A job whose rows keep their rate is judged only this often, and in proportion more often if a
     * stretch has less than this share of `follow_weight`. */
    .longest_rest = 4 * GW_SECOND,
    .cheap_share = 0.1,
    /* Beside a rank, a follower takes at most this share of a core, or it might itself make a
     * straggler. It may save up this much CPU time for when something changes. */
    .core_share = 0.04,
    .saved_time = 3 * GW_SECOND,
    /* A rank that costs this much is named at once. Noise carries a job across the verdicts'
     * thresholds for seconds, so any other verdict must last this long. */
    .clear_gain = 1.15,
    .lasting_change = 10 * GW_SECOND,
    /* Steps on a shared machine wander by a tenth. A change is more, for this long. */
    .pace_change = 1.15,
    .lasting_pace = 5 * GW_SECOND,
    /* A pause that is shorter is not worth a line. */
    .quiet_standstill = 4 * GW_SECOND,
    /* Between two judged stretches that agree, the same is taken to hold, for this long at most. */
    .longest_unseen = 5 * GW_SECOND,
    /* A job's usual operations are those of about this much of its past. A phase with others, such
     * as a checkpoint, may last two thirds of that before it counts as the job's work. */
    .habit_memory = 900 * GW_SECOND,
    /* A requeue costs minutes, so a fault that passes in less than this is cheaper to sit out. */
    .alarm_after = 30 * GW_SECOND,
};
