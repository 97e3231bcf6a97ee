"""Compares gpuwrap's metrics with ncu's, by formulas written down apart from gpuwrap's table.

against_ncu.py                        prints the counters to ask ncu for
against_ncu.py NCU.csv REPORT.json    fails if a count is off by 1%, or a rate by 10%
"""
import csv
import json
import re
import sys

ACTIVE, ELAPSED = (f"avg.pct_of_peak_sustained_{when}" for when in ("active", "elapsed"))
FLOPS = " + ".join(f"{n} * smsp__sass_thread_inst_executed_op_?{op}_pred_on.sum"
                   for n, op in ((1, "add"), (1, "mul"), (2, "fma")))
COUNTS = {
    "dram_read_transactions": "dram__sectors_read.sum",
    "dram_write_transactions": "dram__sectors_write.sum",
    "flop_count_sp": FLOPS.replace("?", "f"),
    "flop_count_dp": FLOPS.replace("?", "d"),
    "inst_executed": "smsp__inst_executed.sum",
    "l1_bytes": "l1tex__t_bytes.sum",
    "dram_bytes": "dram__bytes.sum",
}
RATES = {
    "achieved_occupancy": f"sm__warps_active.{ACTIVE} / 100",
    "branch_efficiency": "smsp__sass_average_branch_targets_threads_uniform.pct",
    "shared_store_transactions_per_request": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum"
                                             " / (smsp__inst_executed_op_shared_st.sum or 1e99)",
    "tex_cache_hit_rate": "l1tex__t_sector_hit_rate.pct",
    "tex_cache_transactions":
        f"l1tex__lsu_writeback_active.{ACTIVE} + l1tex__tex_writeback_active.{ACTIVE}",
    "ipc": "4 * smsp__inst_executed.avg.per_cycle_active",
    "sm_efficiency": f"smsp__cycles_active.{ELAPSED}",
    "l2_hit_rate": "lts__t_sector_hit_rate.pct",
    "dram_of_peak": f"dram__throughput.{ELAPSED}",
    "time_ns": "gpu__time_duration.sum",
}
for way in ("ld", "st"):
    where = f"pipe_lsu_mem_global_op_{way}"
    COUNTS[f"g{way}_transactions"] = f"l1tex__t_sectors_{where}.sum"
    RATES[f"g{way}_throughput"] = f"l1tex__t_bytes_{where}.sum.per_second"
    RATES[f"g{way}_efficiency"] = (
        f"smsp__sass_average_data_bytes_per_sector_mem_global_op_{way}.pct")
    RATES[f"g{way}_transactions_per_request"] = (
        f"l1tex__average_t_sectors_per_request_{where}.ratio")
FORMULAS = {**COUNTS, **RATES}
COUNTER = re.compile(r"\w+__[\w.]+")


def compare(ncu_path, report_path):
    with open(ncu_path) as ncu, open(report_path) as report:
        launches = list(csv.DictReader(line for line in ncu if line.startswith('"')))[1:]
        rows = json.load(report)["metrics"]
    ours = {(row["kernel"].split("(")[0], row["metric"]): row["mean"] for row in rows}
    ours.update({(row["kernel"].split("(")[0], "time_ns"): row["time_ns"] for row in rows})
    agree = len(launches) == 4
    for name, formula in FORMULAS.items():
        errors = []
        for launch in launches:
            theirs = eval(COUNTER.sub(lambda m, of=launch: of[m[0]].replace(",", ""), formula))
            own = ours[launch["Kernel Name"].split("(")[0], name]
            errors.append(abs(own - theirs) / max(theirs, 1e-9))
        print(f"{name}: at most {max(errors):.2%} off")
        agree &= max(errors) <= (0.01 if name in COUNTS else 0.1)
    return agree


if len(sys.argv) == 1:
    print(",".join(sorted(set(COUNTER.findall(" ".join(FORMULAS.values()))))))
else:
    sys.exit(not compare(*sys.argv[1:]))
