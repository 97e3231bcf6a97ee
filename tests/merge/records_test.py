"""What becomes of each record, against planted values."""

import random
import subprocess

import pytest
from planting import MS, NCCL_KERNEL, SECOND, US, WORLD, Job


def test_a_healthy_run_has_no_warning_and_an_index(tmp_path):
    run = Job(tmp_path, 3).start(calls=4).merge("--verdict")
    assert run.warnings() == [] and run.stderr.count("gpuwrap: ") == 2
    assert run.file.attrs["format_version"] == 2
    assert run.file["index/mpi_calls"][:].tolist() == [[0, 0, 4], [1, 4, 4], [2, 8, 4]]
    assert run.column("operations", "match") == [0, 1, 2, 3] * 3
    assert run.column("operations", "interval") == list(range(12))
    assert run.column("ranks", "complete") == [1, 1, 1]
    assert run.column("processes", "last_seen") == [2 * SECOND] * 3
    assert [(c.identity, c.name, c.size) for c in run.rows("communicators")] == [
        (WORLD, "world", 3)
    ]
    assert run.file["kernels/start"].attrs["unit"] == "ns" and "analysis" in run.file


def test_hosts_1000_seconds_apart_end_up_on_one_clock(tmp_path):
    job, dice = Job(tmp_path, 4), random.Random(1)
    traces = [
        job.trace(
            r, host=f"node{r // 2}", skew=r // 2 * 1000 * SECOND, wall_skew=r // 2 * 77 * SECOND
        ).join("nccl")
        for r in range(4)
    ]
    starts = [[2 * SECOND + i * MS + dice.randrange(50 * US) for i in range(40)] for _ in traces]
    for trace, own in zip(traces, starts):
        for i, start in enumerate(own):
            trace.nccl(i, start, max(each[i] for each in starts) + 10 * US)
        trace.close()
    run = job.merge()
    assert run.warnings() == [] and run.column("ranks", "clock") == [0, 0, 1, 1]
    far = run.rows("clocks")[1]
    assert (far.name, far.source, far.evidence) == ("node1", "operations", 40)
    assert far.offset - far.below <= -1000 * SECOND <= far.offset + far.above
    assert run.column("kernels", "start") == pytest.approx(sum(starts, []), abs=US)
    assert run.column("operations", "start") == run.column("kernels", "start")


def test_hosts_that_never_talk_fall_back_to_the_wall_clock(tmp_path):
    job = Job(tmp_path)
    for rank in (0, 1):
        job.trace(rank, host=f"node{rank}", skew=rank * 5 * SECOND).kernel(2 * SECOND).close()
    run = job.merge()
    assert run.column("kernels", "start") == [2 * SECOND] * 2
    assert run.warns("wall clock", "node1")


def test_rows_from_overlapping_blocks_and_processes_are_sorted(tmp_path):
    job, dice = Job(tmp_path, 1), random.Random(2)
    times = dice.sample(range(2 * SECOND, 3 * SECOND), 3000)
    traces = [job.trace(0), job.trace(0)]
    for i, time in enumerate(times):
        traces[i % 2].kernel(time, correlation=i)
        if dice.random() < 0.01:
            traces[i % 2].flush()
    run = job.merge()
    assert run.column("kernels", "start") == sorted(times)
    for i, start, process in zip(
        *(run.column("kernels", c) for c in ("correlation", "start", "process"))
    ):
        assert (start, process) == (times[i], i % 2)


def test_kernels_get_their_launch_and_innermost_range(tmp_path):
    job = Job(tmp_path, 1)
    trace, t = job.trace(0), 2 * SECOND
    for name, thread, start, end in [
        ("inner", 1, 0, 20),
        ("outer", 1, 0, 100),
        ("other", 2, 5, 200),
        ("ended", 1, 30, 40),
    ]:
        trace.add("ranges", name=name, thread=thread, start=t + start, end=t + end)
    for correlation, start in [(1, 10), (2, 50), (3, 150)]:
        trace.add(
            "cuda_calls",
            name="launch",
            kind="launch",
            thread=1,
            start=t + start,
            end=t + start + 2,
            correlation=correlation,
        )
    trace.kernel(t + 8, correlation=1)  # stamped before its own launch
    for node in (1, 2):
        trace.kernel(t + node * SECOND, correlation=2, graph_node=node)
    trace.kernel(t + 3 * SECOND, correlation=3).kernel(t + 4 * SECOND, correlation=4)
    trace.add(
        "copies", start=t + 60, end=t + 55, correlation=2, name="Memcpy", kind="memcpy"
    ).close()
    run = job.merge()
    assert run.column("kernels", "launch") == [t + 10, t + 50, t + 50, t + 150, None]
    assert run.column("kernels", "range") == ["inner", "outer", "outer", None, None]
    assert [(c.range, c.end - c.start) for c in run.rows("copies")] == [("outer", 0)]


def test_names_are_demangled_and_stay_text(tmp_path):
    job = Job(tmp_path, 1)
    names = ["_Z7stencilPfi", "_Znonsense", "</script>\x1b\udcff é", "x" * 2000, NCCL_KERNEL]
    trace = job.trace(0).add("ranges", name="_Z4mainv", start=SECOND, end=SECOND, thread=1)
    for i, name in enumerate(names):
        trace.kernel(2 * SECOND + i, name)
    trace.close()
    run = job.merge()
    assert run.column("kernels", "name")[:4] == [
        "stencil(float*, int)",
        "_Znonsense",
        "</script>\x1b? é",
        "x" * 2000,
    ]
    assert run.column("kernels", "kind") == ["compute"] * 4 + ["nccl"]
    assert run.column("ranges", "name") == ["_Z4mainv"]
    assert run.warns("NCCL reported no operations")


def test_fused_and_replayed_operations_find_their_kernels(tmp_path):
    job, t = Job(tmp_path), 2 * SECOND
    for rank in (0, 1):
        trace = job.trace(rank).join("nccl").kernel(t)
        trace.kernel(t + MS, NCCL_KERNEL, correlation=5)
        trace.operation("nccl", 0, t, correlation=5).operation("nccl", 1, t + 1, correlation=5)
        for replay in (1, 2):
            for node in (8, 9):
                trace.kernel(
                    t + replay * 10 * MS + node * MS,
                    NCCL_KERNEL,
                    correlation=5 + replay,
                    graph_node=node,
                )
                trace.operation(
                    "nccl",
                    node,
                    t + replay * 10 * MS,
                    round=replay,
                    correlation=5 + replay,
                    graph_node=node,
                )
        trace.close()
    run = job.merge()
    assert run.warnings() == []
    assert run.column("operations", "interval") == [1, 1, 2, 3, 4, 5, 7, 7, 8, 9, 10, 11]
    assert run.column("operations", "match") == list(range(6)) * 2


def test_a_pending_row_gives_way_to_the_finished_one(tmp_path):
    job, t = Job(tmp_path), 2 * SECOND
    receiver = job.trace(0).join().join(time=t, name="renamed")
    for ordinal in (0, 1):
        receiver.operation("mpi", ordinal, t, start=t, kind="Recv", peer=1, tag=3)
    receiver.flush().add("mpi_calls", name="MPI_Wait", start=t + MS, end=3 * t, thread=1)
    receiver.operation(
        "mpi", 0, t, start=t, interval_start=t + MS, end=3 * t, kind="Recv", peer=1, tag=3
    )
    job.trace(1).join().mpi(0, 2 * t, 2 * t + US, kind="Send", peer=0, tag=3).close()
    run = job.merge()
    assert [(o.ordinal, o.end, o.interval, o.match) for o in run.rows("operations")] == [
        (1, None, None, None),
        (0, 3 * t, 0, 1),
        (0, 2 * t + US, 1, 1),
    ]
    assert run.column("members", "name") == ["renamed", "world"]
    assert run.column("communicators", "name") == ["renamed"]
    assert run.column("ranks", "complete") == [0, 1]
    assert run.warns("no closing record") and not run.warns("unmatched")


@pytest.mark.parametrize("windowed, expected", [(False, 3), (True, 1)])
def test_gaps_are_excused_only_at_the_edges_of_a_window(tmp_path, windowed, expected):
    job = Job(tmp_path)
    first, second = job.trace(0).join("nccl"), job.trace(1).join("nccl")
    for i in range(7):
        start = 2 * SECOND + i * MS
        first.nccl(i, start, start + US)
        if i % 3:
            second.nccl(i, start, start + US)
        else:
            first.kernel(start + 5 * US, NCCL_KERNEL, correlation=1000 + i + 10 * (i - 3))
            second.operation("nccl", 100 + i, start, correlation=i, communicator=5)
    for trace in (first, second):
        if windowed:
            trace.add("windows", time=SECOND, open=1)
        trace.close()
    run = job.merge()
    assert run.warns("operations whose kernel", f": {expected} on rank 1")
    assert run.warns("kernels whose operation", f": {expected} on rank 0")
    assert run.warns("unmatched", ": 1 on rank 0" if windowed else ": 6 on ranks 0-1")


def test_parts_that_disagree_are_matched_but_do_not_move_clocks(tmp_path):
    job = Job(tmp_path)
    for rank in (0, 1):
        trace = job.trace(rank, host=f"node{rank}").join()
        trace.mpi(0, (2 + rank) * SECOND, (2 + rank) * SECOND + US, bytes=8 + rank).close()
    run = job.merge()
    assert run.column("operations", "match") == [0, 0]
    assert run.column("clocks", "offset") == [0, 0] and run.warns("disagree", ": 1")


def test_missing_ranks_are_folded_and_a_loss_makes_a_rank_incomplete(tmp_path):
    job = Job(tmp_path, 12).start(ranks=[1, 5, 7])
    job.traces[1].add("notes", time=SECOND, kind="loss", text="buffers were full", count=9)
    run = job.merge()
    assert run.warns("ranks 0,2-4,6,8-11 of 12 are missing")
    assert run.column("notes", "rank") == [None, 5] and "rank 5: buffers were full" in run.stderr
    assert run.column("ranks", "complete") == [1, 0, 1]


def test_the_parts_of_one_process_join_up(tmp_path):
    job = Job(tmp_path, 1)
    for part in (1, 2):
        trace = job.trace(0, pid=5, name=f"part{part}").join().add("settings", name="A", value="1")
        trace.add("windows", time=SECOND, open=1).kernel((1 + part) * SECOND, f"kernel{part}")
    trace.close()
    run = job.merge()
    assert run.column("kernels", "name") == ["kernel1", "kernel2"] and run.warnings() == []
    assert [len(run.rows(t)) for t in ("processes", "members", "settings", "windows")] == [1] * 4


def test_h5dump_reads_all_of_it(tmp_path):
    run = Job(tmp_path).start().merge()
    dump = subprocess.run(["h5dump", "-p", run.path], capture_output=True, text=True, check=True)
    assert not dump.stderr and "MPI_Allreduce" in dump.stdout and "USER_DEFINED" not in dump.stdout
