/* Every threshold of the analysis. policy.c gives each its value and its reason. Whole numbers are
 * nanoseconds, bytes or counts; the others are shares or ratios. */
#ifndef GW_ANALYSIS_POLICY_H
#define GW_ANALYSIS_POLICY_H

#include <stdint.h>

typedef struct {
    /* Evidence */
    double nearly_always, mostly;
    /* The model */
    int64_t stamp_error, queue_gap, longest_launch, host_pause, longest_short_call, eager_bytes;
    int64_t fewest_meetings, time_slice, missed_heartbeats, node_tracing;
    double tail_overlap, fixed_work, ends_together, starved, gpu_in_use;
    /* Steps */
    int64_t fewest_steps, stretches, startup_tasks, neighbours, shortest_run, shortest_single_step;
    double step_spread, long_gap, step_coverage, same_span, phase_share, slow_start,
        slow_second_step;
    int64_t most_stages, most_exchanges, fewest_solves;
    double rarely, loop_coverage, period_coverage, exchange_spread;
    double second_step_cost, startup_share, slight_pause, ranges_fill;
    /* Peers and chance */
    double idle_master, quick_share, false_alarm, standard_errors, few_events, culprit_share;
    double spike, confidence, model_error, largest_speedup;
    /* Verdicts */
    double balance_matters, overhead_matters, worth_listing, not_understood, most_of_the_run;
    double unexplained_wait;
    /* Causes */
    double second_cause, more_work, telling_share, slower_share, io_rate, counter_error, throttled,
        slower_clock;
    /* Call paths */
    int64_t sample_period, shortest_sampled, sample_reach, lines_of_a_loop, bytes_of_a_line;
    double encloses;
    /* The network */
    int64_t small_bytes, many_small, many_in_a_step, fused, fewest_samples, most_sizes;
    double slow_transfer, fallen_bandwidth, overlap_matters, size_range, latency_bound;
    int64_t shortest_reading;
    double port_share, busy_port;
    /* Long runs */
    int64_t in_one_piece, small_segment, large_segment, segment_for_a_rank, least_for_a_rank;
    int64_t margin_before, margin_after, most_clusters;
    double narrow_margin, wide_margin, like_segments;
    int64_t lasting_fault, chunk_rows, chunk_rows_of_a_rank, sampled_operations, first_chunks;
    double slow_gpus, sets_the_pace;
    /* Slowdowns */
    int64_t shortest_block, fewest_blocks, shortest_slowdown, least_past, around_onset;
    double pace_matters, slower_still, level_noise, lasting_share, window_cost,
        window_cost_with_gpus;
    /* Hangs */
    int64_t least_patience, steps_of_patience, live_patience, heartbeat_slack, kill_skew, flush;
    double busy_core;
    /* Metrics */
    double busy_unit;
    /* Comparing */
    double strong_scaling, same_work, steps_of_setting_up;
    /* Following a job */
    int64_t follow_length, follow_steps, fewest_followed, shortest_followed, longest_followed;
    int64_t follow_interval, wide_length, lasting_change, lasting_pace, quiet_standstill;
    int64_t shortest_across_hosts, longest_rest, longest_unseen, habit_memory, alarm_after;
    int64_t saved_time;
    double core_share, follow_weight, cheap_share, heaviest_followed, rank_weight, clear_gain,
        pace_change;
} gw_thresholds;

extern const gw_thresholds gw_policy;

#endif
