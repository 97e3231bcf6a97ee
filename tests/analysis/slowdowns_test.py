"""Slowdowns with evidence that the simulator does not write."""

import json
import subprocess

import pytest
from invariants import check_report
from planting import BUILD, MS, SECOND, US, Job

BEAT, STEPS, ONSET = 250 * MS, 300, 150
POWER_CAP = 4


def report(folder):
    command = [f"{BUILD}/gpuwrap-report", "--format", "json", folder]
    found = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert list(check_report(found)) == []
    return found


def gpu_job(folder, slow, beside=lambda trace, time, slowed: None):
    """Two ranks run `load` and `solve` and all-reduce, for 10, 20 and 5 ms, and from ONSET on for
    the times in `slow`. `beside` adds rows at each heartbeat. Returns the report and the onset."""
    job = Job(folder)
    onset = SECOND + ONSET * 35 * MS
    for rank in range(2):
        trace, now = job.trace(rank, host=f"node{rank}", clock_name="one").join("nccl"), SECOND
        for step in range(STEPS):
            load, solve, transfer = (ms * MS for ms in (slow if step >= ONSET else (10, 20, 5)))
            trace.kernel(now, "load", load).kernel(now + load, "solve", solve)
            now += load + solve + transfer
            trace.nccl(step, now - transfer, now)
        for time in range(SECOND + BEAT, now, BEAT):
            beside(trace, time, time >= onset)
        trace.close(now)
    return report(job.plant()), onset


def test_one_kernel_that_slows_is_named(tmp_path):
    found, onset = gpu_job(tmp_path, (20, 20, 5))
    (slowdown,) = found["slowdowns"]
    assert (slowdown["start"], slowdown["name"]) == (onset, "load")
    assert "load takes 20 ms of a step instead of 10 ms" in found["verdict"]["text"]
    changes = {row["name"]: row["change_ns"] for row in found["slowdown_changes"]}
    assert (changes["load"], changes["solve"], changes["compute"]) == (10 * MS, 0, 10 * MS)


@pytest.mark.parametrize("always", [False, True])
def test_throttling_counts_if_it_began_then(tmp_path, always):
    def sensors(trace, time, slowed):
        low = slowed or always
        trace.add("sensors", time=time, device=0, sm_clock=1200 if low else 1800,
                  throttle=POWER_CAP * low)

    found, _ = gpu_job(tmp_path, (15, 30, 5), sensors)
    (slowdown,) = found["slowdowns"]
    assert (slowdown["reason"], slowdown["name"]) == (None if always else "throttled", None)
    assert ("throttled from 1800 to 1200 MHz" in slowdown["text"]) != always


@pytest.mark.parametrize("always", [False, True])
def test_a_ports_errors_count_if_they_began_then(tmp_path, always):
    def ports(trace, time, slowed):
        trace.add("ports", time=time, elapsed=BEAT, name="mlx5_0:1", kind="infiniband",
                  rate=200 * 10**9, sent=10**6, received=10**6, flaps=0, counter="symbol_error",
                  errors=50 * (trace.rank == 1 and (slowed or always)))

    found, _ = gpu_job(tmp_path, (10, 20, 15), ports)
    (slowdown,) = found["slowdowns"]
    assert (slowdown["account"], slowdown["port"]) == ("transfer", None if always else "mlx5_0:1")
    assert ("node1" in slowdown["text"]) != always


def watched_job(folder, seconds, steps_in_beat, calls_in_step=lambda second: 1):
    """Two ranks whose healthy step takes 10 ms, with windows at 1 s and 10 s."""
    job = Job(folder)
    for rank in range(2):
        trace, steps, calls = job.trace(rank).join(), 0, 0
        for time in range(SECOND, seconds * SECOND, BEAT):
            recording = time // SECOND in (1, 10)
            if time % SECOND == 0 and time // SECOND in (2, 10, 11):
                trace.add("windows", time=time, open=int(recording))
            trace.add("heartbeats", time=time, cpu=time - SECOND)
            trace.add("progress", time=time, collectives=steps, calls=calls, in_mpi=steps * 10 * US)
            count = 25 if recording else steps_in_beat(time / SECOND)
            for i in range(count if recording else 0):
                end = time + (i + 1) * 10 * MS - US
                trace.mpi(steps + i, end - 10 * US, end)
            steps += count
            calls += count * calls_in_step(time / SECOND)
        trace.close(seconds * SECOND)
    return job.plant()


def test_windows_do_not_vouch_for_stalls_between_them(tmp_path):
    found = report(watched_job(tmp_path, 200, lambda second: 25 if second % 10 < 3 else 0))
    assert (found["verdict"]["kind"], found["slowdowns"]) == ("unknown", [])
    assert found["job"]["judged_share"] == pytest.approx(0.3, abs=0.03)


def test_a_drift_from_the_windows_pace_leaves_the_job_balanced(tmp_path):
    found = report(watched_job(tmp_path, 200, lambda second: 25 if second < 30 else 29))
    assert (found["verdict"]["kind"], found["slowdowns"]) == ("balanced", [])


def test_unseen_phases_are_told_by_their_calls_or_by_their_return(tmp_path):
    other_calls = watched_job(tmp_path / "a", 100, lambda second: 25 if second < 60 else 10,
                              lambda second: 1 if second < 60 else 3)
    returning = watched_job(tmp_path / "b", 400, lambda second: 25 if second % 90 < 70 else 10)
    assert report(other_calls)["slowdowns"] == report(returning)["slowdowns"] == []
    once = watched_job(tmp_path / "c", 100, lambda second: 25 if second < 60 else 10)
    (slowdown,) = report(once)["slowdowns"]
    assert slowdown["start"] == pytest.approx(60 * SECOND, abs=BEAT)
    assert slowdown["slowdown"] == pytest.approx(1.5, rel=0.01)
