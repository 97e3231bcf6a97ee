"""Makes the runs that the cases look at."""

import json
import subprocess

from planting import BUILD, MERGE, MS, SECOND, US, Job

HOSTILE = "</script><img src=x onerror=alert(1)><!--'\"&amp;\\`${1}\u2028\u00e9"


def merge(folder):
    subprocess.run([MERGE, "--quiet", "-o", folder / "run.h5", folder], check=True)
    return folder / "run.h5"


def simulate(folder, options):
    subprocess.run(
        [f"{BUILD}/tests/simulator/simulate", *options.split(), folder],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return merge(folder)


def report(run, form, *options):
    return subprocess.run(
        [f"{BUILD}/gpuwrap-report", "--format", form, *options, run],
        check=True,
        stdout=subprocess.PIPE,
    ).stdout


def results(run, *options):
    return json.loads(report(run, "json", *options))


def late_rank(folder, name="work", steps=12, worst=None, add=lambda trace: None):
    """Three ranks on one clock, whose stamps exceed 2^53. Step n begins at 1 s + 10n ms. In it a
    kernel runs for 2 ms, or for 8 ms on rank 1, and then an MPI_Allreduce until 9 ms. In step
    `worst`, rank 1 takes 8.5 ms."""
    job = Job(folder, size=3)
    for rank in range(3):
        trace = job.trace(rank, name=f"{rank}.gwt", skew=2**60, host=name + "host", program=name)
        trace.join(name=name)
        trace.add("settings", name="NCCL_DEBUG", value=name)
        trace.add("notes", time=SECOND, kind="warning", text=name)
        for step in range(steps):
            start, length = SECOND + step * 10 * MS, (8 if rank == 1 else 2) * MS
            length += MS // 2 if (rank, step) == (1, worst) else 0
            trace.add("ranges", start=start, end=start + 9 * MS, name=name + "range", thread=1)
            trace.add(
                "cuda_calls",
                start=start,
                end=start + 1000,
                name="cudaLaunchKernel",
                kind="launch",
                thread=1,
                correlation=step,
            )
            trace.kernel(start + 2000, name, length - 2000, correlation=step)
            trace.mpi(step, start + length, start + 9 * MS)
        add(trace)
        trace.close(SECOND + steps * 10 * MS)
    job.plant()
    return merge(folder)


def lockstep(folder, times, size=3, steps=20):
    """From 1 s on, in each step a rank works on its host and then runs a kernel, for as many
    milliseconds as `times(rank, step)` gives. An MPI_Allreduce ends 0.1 ms after the last."""
    job, start = Job(folder, size), SECOND
    traces = [job.trace(rank).join() for rank in range(size)]
    for step in range(steps):
        plan = [[round(ms * MS) for ms in times(rank, step)] for rank in range(size)]
        end = start + max(map(sum, plan)) + 100 * US
        for trace, (host, kernel) in zip(traces, plan):
            launch = {"name": "cudaLaunchKernel", "kind": "launch", "correlation": step}
            trace.add("cuda_calls", start=start + host, end=start + host + US, thread=1, **launch)
            trace.kernel(start + host + US, "work", kernel - US, correlation=step)
            trace.mpi(step, start + host + kernel, end)
        start = end
    for trace in traces:
        trace.close(start)
    return job.plant()


# Of each kernel: its microseconds; the percentages of peak in L1, L2, DRAM and the multiprocessors.
MEASURED_KERNELS = {
    "strided": (900, 63, 69, 19, 5),
    "coalesced": (300, 14, 76, 80, 20),
    "gemm": (200, 41, 22, 9, 93),
    "tiny": (4, 2, 3, 1, 6),
}


def measured(folder, suffix=""):
    """late_rank() with every kind of measurement. Rank 1's GPU is hot, and at half the clock. Rank
    R moves R + 1 MiB to its GPU, and has an occupancy of 0.25 (R + 1)."""

    def add(trace):
        hot, factor = trace.rank == 1, trace.rank + 1
        for step in range(12):
            gpu = {"power": 300000 + 10000 * step, "power_limit": 700000, "memory_clock": 2600}
            gpu |= {"sm_clock": 900 if hot else 1800, "temperature": 88 if hot else 50}
            gpu |= {"throttle": 0x20 if hot else 0, "energy": 3000 * step}
            trace.add("sensors", time=SECOND + (10 * step + 1) * MS, device=0, **gpu)
        at = {"start": SECOND + MS, "end": SECOND + 2 * MS}
        trace.add("migrations", **at, kind="to_device", bytes=factor << 20)
        trace.add("migrations", **at, kind="to_host", bytes=4096)
        trace.add("migrations", **at, kind="gpu_fault", faults=10 * factor)
        for kernel, (time, *loads) in MEASURED_KERNELS.items():
            parts = zip(("l1", "l2", "dram", "compute"), loads)
            values = [(f"{part}_of_peak", load, "%") for part, load in parts]
            values += [(f"{part}_bytes", time << 20, "B") for part in ("l1", "l2", "dram")]
            values += [("tex_cache_hit_rate", 70, "%"), ("l2_hit_rate", 82, "%")]
            values += [("achieved_occupancy", factor / 4, None), ("gld_throughput", 25e8, "B/s")]
            values += [("inst_executed", 123456789012, None), ("tex_cache_transactions", 7, "%")]
            for name, value, unit in values:
                row = {"kernel": kernel + suffix, "name": name, "unit": unit, "exponent": -2}
                row |= {"start": SECOND, "end": SECOND + time * US, "digits": round(100 * value)}
                trace.add("metrics", **row)

    return late_rank(folder, add=add)
