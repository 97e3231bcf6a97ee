"""The analysis on MPI jobs that the simulator has no pattern for, planted row by row."""

import json
import random
import subprocess

import pytest
from planting import BUILD, MS, SECOND, US, Job


def report(job):
    command = [f"{BUILD}/gpuwrap-report", "--format", "json", job.plant()]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


@pytest.mark.parametrize("odd_root", [1, 3])
def test_another_root_is_named_without_a_hang(tmp_path, odd_root):
    job = Job(tmp_path, 4)
    for rank in range(4):
        trace = job.trace(rank).join()
        for i in range(6):
            start = SECOND + (i + 1) * MS
            root = odd_root if (rank, i) == (2, 4) else 1
            trace.mpi(i, start, start + 10 * US, kind="Broadcast", peer=root)
        trace.close(SECOND + 10 * MS)
    found = [text for text in report(job)["warnings"] if text.startswith("Ranks disagree")]
    call = "MPI Broadcast (8 B, ranks 0-3) with root"
    sides = f"ranks 0-1,3 call {call} 1 where rank 2 calls {call} 3"
    assert found == [f"Ranks disagree on a collective: {sides}"] * (odd_root == 3)


@pytest.mark.parametrize("master_work, is_idle", [(20 * US, True), (4 * MS, False)])
def test_an_idle_master_is_no_reference_for_its_worker(tmp_path, master_work, is_idle):
    job = Job(tmp_path, 2)
    master, worker = (job.trace(rank).join() for rank in range(2))
    for i in range(12):
        sent = SECOND + (i + 1) * 10 * MS
        master.mpi(i, sent - 10 * MS + 20 * US + master_work, sent + 10 * US, kind="Recv", peer=1)
        worker.mpi(i, sent, sent + 10 * US, kind="Send", peer=0)
    for trace in job.traces:
        trace.close(sent + MS)
    verdict = report(job)["verdict"]
    assert (verdict["kind"], verdict["ranks"]) == (
        ("structural", []) if is_idle else ("straggler", [1])
    )


def test_ranks_whose_messages_cross_are_equals(tmp_path):
    """Each sends first and then receives, so that no message answers another."""
    job = Job(tmp_path, 2)
    quick, late = (job.trace(rank).join() for rank in range(2))
    for i in range(12):
        at = SECOND + (i + 1) * 10 * MS
        quick.mpi(i, at - 9 * MS, at - 9 * MS + 5 * US, kind="Send", peer=1)
        quick.mpi(i, at - 9 * MS + 10 * US, at + 10 * US, kind="Recv", peer=1)
        late.mpi(i, at, at + 5 * US, kind="Send", peer=0)
        late.mpi(i, at + 10 * US, at + 15 * US, kind="Recv", peer=0)
    for trace in job.traces:
        trace.close(at + MS)
    verdict = report(job)["verdict"]
    assert (verdict["kind"], verdict["ranks"]) == ("straggler", [1])


def test_a_nearly_empty_neighbour_is_no_master(tmp_path):
    """Borders go one way and then the other, twice in a step, as in LAMMPS with walls."""
    job = Job(tmp_path, 2)
    light, heavy = (job.trace(rank).join() for rank in range(2))
    for i in range(24):
        at = SECOND + (i // 2 + 1) * 10 * MS + i % 2 * 100 * US
        early = 50 * US if i % 2 else 9 * MS
        size = 4096 << i % 2
        light.mpi(i, at - early, at + 10 * US, kind="Recv", peer=1, bytes=size)
        heavy.mpi(i, at, at + 10 * US, kind="Send", peer=0, bytes=size)
        light.mpi(i, at + 20 * US, at + 30 * US, kind="Send", peer=1, bytes=size)
        heavy.mpi(i, at + 15 * US, at + 30 * US, kind="Recv", peer=0, bytes=size)
    for trace in job.traces:
        trace.close(at + MS)
    verdict = report(job)["verdict"]
    assert (verdict["kind"], verdict["ranks"]) == ("straggler", [1])


def test_a_rank_that_is_stopped_inside_mpi_is_not_communication(tmp_path):
    """Rank 1 enters the 200th all-reduce on time, and is stopped in it for 3 s."""
    job = Job(tmp_path, 3)
    stop, pause = SECOND + 200 * 10 * MS, 3 * SECOND
    for rank in range(3):
        trace = job.trace(rank).join()
        for i in range(1, 401):
            start = SECOND + i * 10 * MS + pause * (i > 200)
            trace.mpi(i - 1, start, start + 20 * US + pause * (i == 200))
        for time in range(SECOND, start, 250 * MS):
            lost = pause * (rank == 1 and time > stop)
            if rank != 1 or not stop < time < stop + pause:
                trace.add("heartbeats", time=time, cpu=time - SECOND - lost, run_queue=0)
        trace.close(start + MS)
    found = report(job)
    assert (found["verdict"]["ranks"], found["culprits"][0]["reason"]) == ([1], "stopped")
    assert found["verdict"]["speedup"] == pytest.approx(7 / 4, rel=0.02)


def beside_a_hog(folder, work, shared):
    """Each step has ten exchanges, with `work[rank]` before each. In the time `shared`, another
    program takes rank 1's core for half of all milliseconds, at random."""
    job, turn = Job(folder, 2), MS
    traces = [job.trace(rank).join() for rank in range(2)]
    taken = random.Random(1).choices([False, True], k=30 * SECOND // turn)

    def finish(rank, time):
        left = work[rank]
        while left > 0:
            part = min(left, turn - time % turn)
            is_away = rank == 1 and time in shared and taken[time // turn]
            time += turn - time % turn if is_away else part
            left -= 0 if is_away else part
        return time

    now, i = SECOND, 0
    while now < 25 * SECOND:
        arrivals = [finish(rank, now) for rank in range(2)]
        now = max(arrivals) + 10 * US
        for trace, arrival in zip(traces, arrivals):
            trace.mpi(i, arrival, now, bytes=8 << i % 10)
        i += 1
    for trace in traces:
        for time in range(SECOND, now, 250 * MS):
            queued = trace.rank * max(0, min(time, shared.stop) - shared.start) // 2
            trace.add("heartbeats", time=time, cpu=time - SECOND - queued, run_queue=queued)
        trace.close(now + MS)
    return report(job)["verdict"]


def test_a_core_that_is_lost_at_any_point_of_a_step_costs_all_that_time(tmp_path):
    verdict = beside_a_hog(tmp_path, [3 * MS] * 2, range(SECOND, 99 * SECOND))
    assert (verdict["ranks"], verdict["speedup"]) == ([1], pytest.approx(2, rel=0.03))


def test_a_lasting_excess_is_not_given_as_the_cause_of_a_passing_slowdown(tmp_path):
    text = beside_a_hog(tmp_path, [MS, 3 * MS], range(12 * SECOND, 17 * SECOND))["text"]
    assert "That is why" not in text and "The job became" in text and "without a core" in text


def one_gpu_behind_its_loader(folder, loading):
    job = Job(folder, 1)
    trace = job.trace(0)
    for i in range(30):
        ready = SECOND + i * (loading + 5 * MS) + loading
        trace.add("ranges", start=ready - loading + 50 * US, end=ready - US, name="next_batch")
        trace.add("cuda_calls", start=ready, end=ready + 5 * US, kind="launch", correlation=i + 1)
        trace.kernel(ready + 10 * US, length=5 * MS - 20 * US, correlation=i + 1)
        trace.add("cuda_calls", start=ready + 6 * US, end=ready + 5 * MS, kind="sync")
    trace.close(ready + 6 * MS)
    return report(job)


def test_one_rank_alone_gets_a_ledger_and_a_verdict(tmp_path):
    found = one_gpu_behind_its_loader(tmp_path / "slow", 10 * MS)
    shares = {row["account"]: row["steady_share"] for row in found["ledger"]}
    assert (shares["compute"], shares["host_work"]) == pytest.approx((1 / 3, 2 / 3), abs=0.01)
    assert found["verdict"]["kind"] == "host" and "next_batch" in found["verdict"]["text"]
    assert found["verdict"]["speedup"] == pytest.approx(3, rel=0.02)
    assert one_gpu_behind_its_loader(tmp_path / "quick", 100 * US)["verdict"]["kind"] == "balanced"


def test_no_loss_is_claimed_beside_a_file_that_was_skipped(tmp_path):
    assert "No data was lost" in report(Job(tmp_path / "whole").start())["verdict"]["text"]
    job = Job(tmp_path / "part").start()
    beginning = next((tmp_path / "whole").glob("*.gwt")).read_bytes()[:40]
    (job.folder / "helper.gwt").write_bytes(beginning)
    assert "No data was lost" not in report(job)["verdict"]["text"]


def test_a_gpu_is_named_by_its_bus_id_where_every_rank_has_gpu_0(tmp_path):
    job = Job(tmp_path, 2)
    for rank, bus in enumerate(["3b", "af"]):
        trace = job.trace(rank).join("nccl")
        trace.add("devices", device=0, host_index=0, uuid=f"GPU-{bus}", bus_id=f"0000:{bus}:00.0")
        for i in range(20):
            start, length = SECOND + i * 10 * MS, (4 + 5 * rank) * MS
            trace.kernel(start, length=length).nccl(i, start + length, start + 10 * MS - 10 * US)
        trace.close(start + 11 * MS)
    assert report(job)["verdict"]["text"].startswith("Rank 1 (node, GPU af:00.0) holds")


def placement_warnings(folder, gpus, host_gpus):
    """`gpus` has each rank's GPU and its NUMA node. All ranks are bound to node 0."""
    job = Job(folder, len(gpus)).start(numa_nodes="0")
    for trace, (gpu, node) in zip(job.traces, gpus):
        trace.add("devices", device=0, uuid=f"GPU-{gpu}", host_gpus=host_gpus, numa_node=node)
    return [text for text in report(job)["warnings"] if "--devices" in text]


@pytest.mark.parametrize("host_gpus", [2, 3])
def test_sharing_a_gpu_is_a_fault_only_beside_an_idle_one(tmp_path, host_gpus):
    found = placement_warnings(tmp_path, [("a", 0), ("b", 0), ("b", 0)], host_gpus)
    text = "Ranks 1-2: share a GPU while another on their host is idle; try --devices auto"
    assert found == [text] * (host_gpus == 3)


def test_only_a_rank_far_from_its_gpu_is_named(tmp_path):
    (text,) = placement_warnings(tmp_path, [("a", 0), ("b", 1), ("c", None)], 3)
    assert text.startswith("Rank 1: bound to cores on another NUMA node than their GPU's")


def test_a_gpu_that_waits_for_its_input_to_be_copied_is_told_so(tmp_path):
    """Three uploads of weights come first, each with the call that ends a step."""
    job = Job(tmp_path, 1)
    trace, now = job.trace(0), SECOND
    for i in range(33):
        copied = now + 10 * US + 6 * MS
        for n, kind in enumerate(["copy", "launch"][: 1 + (i >= 3)], 2 * i + 1):
            trace.add("cuda_calls", start=now + n % 2, end=now + 4 * US, kind=kind, correlation=n)
        copy = dict(start=now + 10 * US, end=copied, device=0, stream=7, correlation=2 * i + 1)
        trace.add("copies", name="Memcpy HtoD", **copy)
        end = copied + 2 * MS * (i >= 3)
        if i >= 3:
            trace.kernel(copied, length=2 * MS, correlation=2 * i + 2)
        trace.add("cuda_calls", start=now + 5 * US, end=end + US, kind="sync")
        now = end + 2 * US + 300 * MS * (i == 2)
    trace.close(now)
    found = report(job)
    assert found["verdict"]["kind"] == "host" and found["verdict"]["text"].startswith("Copies")
    assert found["verdict"]["speedup"] == pytest.approx(4, rel=0.02)
    assert found["job"]["steps"] == 29


def test_time_that_was_not_recorded_is_no_start_up(tmp_path):
    """As --keep-last leaves it: of 8 s, only the last two are there."""
    job = Job(tmp_path, 2)
    for rank in range(2):
        trace = job.trace(rank).join()
        trace.add("windows", time=SECOND, open=0).add("windows", time=7 * SECOND, open=1)
        for i in range(200):
            end = 7 * SECOND + (i + 1) * 10 * MS
            trace.mpi(600 + i, end - 20 * US, end)
        trace.close(9 * SECOND)
    found = report(job)["job"]
    assert found["startup_ns"] < 30 * MS
    assert (found["recorded_share"], found["judged_share"]) == pytest.approx((0.25, 0.25), abs=0.01)


def two_gpus_in_each_rank(folder, steps):
    """A thread launches on both GPUs, waits for each, and meets the other rank in MPI. A kernel
    takes 4 ms, but 10 ms on GPU 1 of rank 1; the rest of a step takes 0.5 ms."""
    job = Job(folder, 2)
    for rank in range(2):
        trace = job.trace(rank).join()
        for gpu in range(2):
            trace.add("devices", device=gpu, uuid=f"{rank}{gpu}", host_index=2 * rank + gpu)
        for i in range(steps):
            begun = now = SECOND + MS + i * 10500 * US
            ends = [begun + 50 * US + (10 if (rank, gpu) == (1, 1) else 4) * MS for gpu in range(2)]
            for gpu, end in enumerate(ends):
                launch = dict(start=now, end=now + 5 * US, device=gpu, correlation=4 * i + gpu)
                trace.add("cuda_calls", kind="launch", thread=1, **launch)
                trace.add("kernels", **{**launch, "start": now + 9 * US, "end": end}, stream=7)
                now += 10 * US
            for gpu, end in enumerate(ends):
                call = dict(correlation=4 * i + 2 + gpu)
                awaited = dict(on_device=gpu, issued_by=now)
                trace.add("dependencies", time=now, kind="host", **awaited, **call)
                call.update(start=now, end=max(now, end) + 5 * US, name="cudaDeviceSynchronize")
                trace.add("cuda_calls", kind="sync", thread=1, device=gpu, **call)
                now = call["end"] + US
            trace.mpi(i, now, begun + 10400 * US)
        trace.close(begun + 11 * MS)
    return job


def test_a_slow_gpu_is_found_through_the_host_and_mpi(tmp_path):
    found = report(two_gpus_in_each_rank(tmp_path, 20))
    verdict = found["verdict"]
    assert (verdict["kind"], verdict["ranks"], verdict["gpus"]) == ("straggler", [1], [3])
    assert verdict["speedup_if_removed"] == pytest.approx(10.5 / 4.5, rel=0.01)
    assert [(row["rank"], row["gpu"]) for row in found["ranks"]] == [(0, 0), (0, 1), (1, 2), (1, 3)]
    assert (found["job"]["size"], found["job"]["recorded"], found["job"]["steps"]) == (2, 2, 19)
