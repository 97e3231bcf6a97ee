"""The report on planted measurements."""

import json
import subprocess

import pytest
from planting import BUILD, MS, SECOND, US, Job, run_merge

STEPS = 20
IDLE, POWER_LIMIT, HEAT = 0x1, 0x4, 0x20


def report(job, *options):
    return subprocess.run([f"{BUILD}/gpuwrap-report", *options, job.folder], check=True,
                          capture_output=True, text=True).stdout


def tables(job):
    job.plant()
    return json.loads(report(job, "--format", "json"))


def stepping(folder, work, hook):
    """Three ranks that compute for work(rank, step) and all-reduce; hook adds rows to each step."""
    job, now = Job(folder, 3), SECOND
    traces = [job.trace(rank).join("nccl") for rank in range(3)]
    for step in range(STEPS):
        end = now + max(work(rank, step) for rank in range(3)) + 100 * US
        for rank, trace in enumerate(traces):
            trace.kernel(now, length=work(rank, step)).nccl(step, now + work(rank, step), end)
            hook(trace, step, now)
        now = end
    for trace in traces:
        trace.close(now)
    return job


def measure(trace, kernel, start, length, **values):
    trace.kernel(start, kernel, length)
    for name, value in values.items():
        trace.add("metrics", start=start, end=start + length, kernel=kernel, name=name,
                  digits=round(value * 100), exponent=-2)


@pytest.mark.parametrize("marked, verdict, steps",
                         [(True, "balanced", 16), (False, "straggler", 19)])
def test_replays_stay_out_of_the_verdict(tmp_path, marked, verdict, steps):
    def slow(rank, step):
        return rank == 1 and step in (8, 9, 14)

    def mark(trace, step, now):
        if marked and slow(trace.rank, step):
            trace.add("replays", start=now + MS, end=now + 201 * MS, passes=4)

    found = tables(stepping(tmp_path, lambda *at: (210 if slow(*at) else 10) * MS, mark))
    assert (found["verdict"]["kind"], found["job"]["steps"]) == (verdict, steps)
    assert marked == any("Rank 1: --metrics held the program up for 600 ms" in warning
                         for warning in found["warnings"])


@pytest.mark.parametrize("own, peers, reason", [
    ((1000, HEAT), (2000, POWER_LIMIT), "throttled"),
    ((1950, POWER_LIMIT), (2000, POWER_LIMIT), "slower"),
    ((1000, IDLE), (2000, 0), "slower"),
])
def test_throttled_straggler(tmp_path, own, peers, reason):
    def sample(trace, step, now):
        clock, throttle = own if trace.rank == 2 else peers
        trace.add("sensors", time=now + MS, device=0, sm_clock=clock, throttle=throttle,
                  power=100_000 + 10_000 * step, energy=5_000_000 + 2000 * step,
                  temperature=60 + step)

    found = tables(stepping(tmp_path, lambda rank, step: (20 if rank == 2 else 10) * MS, sample))
    assert [(row["rank"], row["reason"]) for row in found["culprits"]] == [(2, reason)]
    assert (reason == "throttled") == (
        "throttled to 0.5x the usual clock (heat)" in found["verdict"]["text"])
    gpu = found["sensors"][2]
    assert [gpu[name] for name in ("samples", "mean_watts", "max_watts", "joules", "max_celsius",
                                   "limit_watts")] == [20, 195, 290, 38, 79, None]
    assert gpu["throttled"] == (own[1] != IDLE)


def test_metrics_across_ranks(tmp_path):
    job = Job(tmp_path, 3)
    for rank, values in enumerate([(2, 3), (0.5,), (6.5,)]):
        trace = job.trace(rank)
        for i, value in enumerate(values):
            measure(trace, "_Z4stepv", SECOND + i * MS, (rank + 1) * 100 * US, ipc=value,
                    tex_cache_transactions=7, gld_transactions=123456789012)
        trace.close()
    found = tables(job)
    ipc, texture, sectors = found["metrics"]
    assert ipc == {"kernel": "step()", "metric": "ipc", "unit": None, "launches": 4, "ranks": 3,
                   "time_ns": 175 * US, "min": 0.5, "mean": 3, "max": 6.5, "min_rank": 1,
                   "max_rank": 2, "substitute": None}
    assert "not a count" in texture["substitute"] and found["memory"] == []
    assert sectors["mean"] == 123456789012
    assert "a substitute" in report(job)
    assert "175 us, from 4 launches on 3 ranks" in run_merge("--verdict", tmp_path).stderr
    assert "from 1 launch" in report(job, "--ranks", "2", "--section", "metrics")


def test_memory_view(tmp_path):
    job = Job(tmp_path, 1)
    trace = job.trace(0)
    loads = [("latency", 50, 40), ("compute", 65, 90), ("memory", 80, 70)]
    for i, (name, l2, compute) in enumerate(loads):
        measure(trace, name, SECOND + i * MS, (i + 1) * US, l1_of_peak=10, l2_of_peak=l2,
                dram_of_peak=20, compute_of_peak=compute, dram_bytes=4096, l2_hit_rate=25)
    trace.close()
    views = tables(job)["memory"]
    assert [view["kernel"] for view in views] == ["memory", "compute", "latency"]
    assert all(view["bound"] == view["kernel"] for view in views)
    assert (views[0]["dram_bytes"], views[0]["l2_hit_rate"]) == (4096, 0.25)
    assert views[0]["l1_bytes"] is None
    assert "and 2 more kernels" in report(job, "--section", "metrics", "--top", "1")


def test_migrations(tmp_path):
    job = Job(tmp_path, 1)
    trace = job.trace(0).kernel(SECOND)
    for i in range(1, 5):
        at = SECOND + i * MS
        trace.add("migrations", start=at, end=at + US, kind="to_device", bytes=4096 * i)
        trace.add("migrations", start=at, end=at, kind="cpu_fault", faults=1)
    trace.close()
    assert [list(row.values()) for row in tables(job)["migrations"]] == [
        [0, "to_device", 4, 40960, 16384, None, 4 * US],
        [0, "cpu_fault", 4, None, None, 4, None]]
    assert "40 KiB moved to GPUs" in run_merge("--verdict", tmp_path).stderr
