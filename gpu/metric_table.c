/* The metrics that have a name of their own. Formulas for nvprof's follow the table in CUPTI's
 * manual, except where that changes the unit: `ipc` and `sm_efficiency` are per multiprocessor. */
#include "gpu/metrics.h"

#define ACTIVE ".avg.pct_of_peak_sustained_active"
#define ELAPSED ".avg.pct_of_peak_sustained_elapsed"
#define GLOBAL(quantity, operation) "l1tex__" quantity "_pipe_lsu_mem_global_op_" operation
#define THREADS(operation) "smsp__sass_thread_inst_executed_op_" operation "_pred_on.sum"

enum {
    MEMORY = GW_GROUP_MEMORY | GW_GROUP_ANALYSIS,
    OCCUPANCY = GW_GROUP_OCCUPANCY | GW_GROUP_ANALYSIS,
    ANALYSIS = GW_GROUP_ANALYSIS,
};

/* clang-format off */
const gw_metric gw_metrics[] = {
    {"achieved_occupancy", "", OCCUPANCY, "active warps over the most that fit, from 0 to 1",
     .terms = {{"sm__warps_active" ACTIVE, 0.01}}},
    {"sm_efficiency", "%", OCCUPANCY, "time in which a multiprocessor has a warp",
     .terms = {{"sm__cycles_active" ELAPSED, 1}}},
    {"eligible_warps_per_cycle", "", OCCUPANCY, "warps ready to issue, per multiprocessor",
     .terms = {{"smsp__warps_eligible.avg.per_cycle_active", 4}}},
    {"ipc", "", OCCUPANCY, "instructions per active cycle of a multiprocessor",
     .terms = {{"sm__inst_executed.avg.per_cycle_active", 1}}},
    {"inst_executed", "", 0, "instructions executed by warps",
     .terms = {{"smsp__inst_executed.sum", 1}}},
    {"branch_efficiency", "%", ANALYSIS, "branches that a warp takes as one; 0 without branches",
     .terms = {{"smsp__sass_average_branch_targets_threads_uniform.pct", 1}}},
    {"warp_execution_efficiency", "%", ANALYSIS, "active threads of a warp",
     .terms = {{"smsp__thread_inst_executed_per_inst_executed.ratio", 100.0 / 32}}},
    {"flop_count_sp", "", 0, "single-precision operations, without tensor cores",
     .terms = {{THREADS("fadd"), 1}, {THREADS("fmul"), 1}, {THREADS("ffma"), 2}}},
    {"flop_count_dp", "", 0, "double-precision operations, without tensor cores",
     .terms = {{THREADS("dadd"), 1}, {THREADS("dmul"), 1}, {THREADS("dfma"), 2}}},

    {"gld_throughput", "B/s", MEMORY, "bytes fetched for global loads",
     .terms = {{GLOBAL("t_bytes", "ld") ".sum.per_second", 1}}},
    {"gst_throughput", "B/s", MEMORY, "bytes moved for global stores",
     .terms = {{GLOBAL("t_bytes", "st") ".sum.per_second", 1}}},
    {"gld_efficiency", "%", MEMORY, "bytes that global loads use, of those fetched",
     .terms = {{"smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct", 1}}},
    {"gst_efficiency", "%", MEMORY, "bytes that global stores use, of those moved",
     .terms = {{"smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct", 1}}},
    {"gld_transactions", "", MEMORY, "32-byte sectors of global loads",
     .terms = {{GLOBAL("t_sectors", "ld") ".sum", 1}}},
    {"gst_transactions", "", MEMORY, "32-byte sectors of global stores",
     .terms = {{GLOBAL("t_sectors", "st") ".sum", 1}}},
    {"gld_transactions_per_request", "", MEMORY, "sectors for a warp's global load",
     .terms = {{GLOBAL("average_t_sectors_per_request", "ld") ".ratio", 1}}},
    {"gst_transactions_per_request", "", MEMORY, "sectors for a warp's global store",
     .terms = {{GLOBAL("average_t_sectors_per_request", "st") ".ratio", 1}}},
    {"shared_store_transactions_per_request", "", MEMORY, "1, or more with bank conflicts",
     .terms = {{"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", 1}},
     .divisor = "smsp__inst_executed_op_shared_st.sum",
     .substitute = "wavefronts per shared store instruction"},
    {"tex_cache_hit_rate", "%", MEMORY, "hits in the unified L1 and texture cache",
     .terms = {{"l1tex__t_sector_hit_rate.pct", 1}}},
    {"tex_cache_transactions", "%", 0, "use of the unified L1 and texture cache",
     .terms = {{"l1tex__lsu_writeback_active" ACTIVE, 1}, {"l1tex__tex_writeback_active" ACTIVE, 1}},
     .substitute = "the share of cycles in which that cache returns data, not a count; see l1_bytes"},
    {"dram_read_transactions", "", MEMORY, "32-byte sectors read from the GPU's memory",
     .terms = {{"dram__sectors_read.sum", 1}}},
    {"dram_write_transactions", "", MEMORY, "32-byte sectors written to the GPU's memory",
     .terms = {{"dram__sectors_write.sum", 1}}},
    {"dram_read_throughput", "B/s", 0, "reads from the GPU's memory",
     .terms = {{"dram__sectors_read.sum.per_second", 32}}},
    {"dram_write_throughput", "B/s", 0, "writes to the GPU's memory",
     .terms = {{"dram__sectors_write.sum.per_second", 32}}},

    /* For the memory view; nvprof has no such names. */
    {"l1_bytes", "B", MEMORY, "asked of L1", .terms = {{"l1tex__t_bytes.sum", 1}}},
    {"l2_bytes", "B", MEMORY, "asked of L2", .terms = {{"lts__t_bytes.sum", 1}}},
    {"dram_bytes", "B", MEMORY, "moved to and from the GPU's memory", .terms = {{"dram__bytes.sum", 1}}},
    {"l2_hit_rate", "%", MEMORY, "hits in L2", .terms = {{"lts__t_sector_hit_rate.pct", 1}}},
    {"l1_of_peak", "%", MEMORY, "load on L1's busiest part", .terms = {{"l1tex__throughput" ELAPSED, 1}}},
    {"l2_of_peak", "%", MEMORY, "load on L2's busiest part", .terms = {{"lts__throughput" ELAPSED, 1}}},
    {"dram_of_peak", "%", MEMORY, "load on the GPU's memory", .terms = {{"gpu__dram_throughput" ELAPSED, 1}}},
    {"compute_of_peak", "%", MEMORY, "load on the multiprocessors' busiest part", .terms = {{"sm__throughput" ELAPSED, 1}}},
    {0},
};

const gw_renamed_counter gw_renamed_counters[] = {
    {"dram__sectors_read.sum", "dram__sectors_op_read.sum"},
    {"dram__sectors_write.sum", "dram__sectors_op_write.sum"},
    {"dram__sectors_read.sum.per_second", "dram__sectors_op_read.sum.per_second"},
    {"dram__sectors_write.sum.per_second", "dram__sectors_op_write.sum.per_second"},
    {0},
};

const gw_metric_group gw_metric_groups[] = {
    {"memory", GW_GROUP_MEMORY}, {"occupancy", GW_GROUP_OCCUPANCY}, {"analysis", GW_GROUP_ANALYSIS},
    {"all", 0}, {0},
};
/* clang-format on */
