"""Exports of Nsight Systems. Expected rows are those that were planted."""

import os
import random
import sqlite3
from collections import Counter, defaultdict

import pytest
from exports import BYTES, COMMUNICATOR, MS, SESSION, US, WORLD, Export, Process, exchange, train
from planting import run_merge
from traces import assert_blames_rank_2, kernels_of, merge, refusal

# The file and the pid of each of four ranks.
LAYOUTS = {
    "a file for each rank": [(0, 40), (1, 30), (2, 20), (3, 10)],
    "one file": [(0, 40), (0, 30), (0, 20), (0, 10)],
    "a file for each host": [(0, 7), (0, 8), (1, 7), (1, 8)],
    "one process": [(0, 7)] * 4,
    "two GPUs in each process": [(0, 7), (0, 7), (1, 7), (1, 7)],
}


def plant(folder, layout, job, payloads="blobs", seed=0, **options):
    """Each session starts at another time, and each host's clock is 5 ms ahead of the last."""
    places = LAYOUTS[layout]
    exports = [
        Export(payloads, SESSION + file * (5 * MS - 10**9), f"node{file}")
        for file in range(places[-1][0] + 1)
    ]
    processes = {(file, pid): Process(exports[file], pid, file * 10**9) for file, pid in places}
    job([processes[place] for place in places], **options)
    folder.mkdir(exist_ok=True)
    return [export.write(folder / f"{'abcd'[i]}.sqlite", seed) for i, export in enumerate(exports)]


def matches(run):
    found = defaultdict(list)
    for operation in run.rows("operations"):
        if operation.match is not None:
            found[operation.match].append(operation)
    return list(found.values())


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("payloads, init", [("blobs", True), ("json", False), (None, True)])
def test_the_slow_gpu_is_found(tmp_path, layout, payloads, init):
    plant(tmp_path, layout, train, payloads, init=init)
    assert_blames_rank_2(tmp_path)
    run = merge(tmp_path)
    assert {(k.rank, k.device) for k in run.rows("kernels")} == {(r, r) for r in range(4)}
    assert Counter(run.column("ranges", "rank")) == {rank: 12 for rank in range(4)}
    assert Counter(run.column("cuda_calls", "rank")) == {rank: 36 for rank in range(4)}
    assert [[part.member for part in parts] for parts in matches(run)] == [[0, 1, 2, 3]] * 12
    assert set(run.column("operations", "bytes")) == {4096 if payloads else None}
    assert set(run.column("operations", "basis")) == {"counted" if payloads and init else "assumed"}
    assert run.column("communicators", "size") == [4]
    assert run.warns("--include-blobs") == (payloads is None)
    assert set(run.column("processes", "origin")) == {"nsight"}


def test_the_order_of_rows_changes_nothing(tmp_path):
    def both(processes):
        train(processes)
        exchange(processes)

    runs = [merge(*plant(tmp_path / str(seed), "one file", both, seed=seed)) for seed in range(4)]
    for table in "kernels", "cuda_calls", "mpi_calls", "ranges":
        assert all(run.rows(table) == runs[0].rows(table) for run in runs)
    keys = [[(o.rank, o.kind, o.start, o.ordinal) for o in run.rows("operations")] for run in runs]
    assert all(key == keys[0] for key in keys)


def test_each_kind_of_row(tmp_path):
    export = Export(environment="SLURM_STEP_NUM_TASKS=8;SLURM_PROCID=5")
    process = Process(export, 77)
    shape = dict(gridX=8, gridY=4, gridZ=2, blockX=128, blockY=1, blockZ=1, registersPerThread=32)
    process.kernel("gemm", -50, 100, 200, 1, staticSharedMemory=16, dynamicSharedMemory=64, **shape)
    process.call("cudaMemcpyAsync_v3020", 300, 310)
    process.work("MEMCPY", 320, 330, 1, bytes=64, copyKind=2, srcKind=2, dstKind=1)
    process.work("MEMSET", 340, 350, 1, bytes=8, memKind=2)
    process.call("cudaEventQuery_v3020", 360, 370)
    process.call("cudaGraphLaunch_v10000", 380, 390)
    process.work("GRAPH_TRACE", 400, 500, 1)
    process.work("KERNEL", 0, 0, 1)
    process.range("mine", 1, 1, eventType=75, domainId=2)
    process.range("aten::mm, seq = 3, op_id = 9", 10, 20)
    process.range(None, 30, 40, eventType=60, domainId=2, textId=export.string("nccl:x é"))
    process.range("a mark", 50, 50, eventType=34)
    export.add("TARGET_INFO_CUDA_DEVICE", pid=77, cudaId=1, gpuId=6)
    for gpu in 1, 6:
        export.add("TARGET_INFO_GPU", id=gpu, name=f"GPU {gpu}", busLocation=f"0000:0{gpu}:00.0")
    run = merge(export.write(tmp_path / "a 100%?#.sqlite"))

    (owner,), (kernel, graph) = run.rows("processes"), run.rows("kernels")
    assert (owner.rank, owner.size, owner.pid, owner.host) == (5, 8, 77, "node01")
    assert owner.wall == SESSION - 50 and (
        kernel.start - kernel.launch,
        kernel.end - kernel.start,
    ) == (150, 100)
    assert (kernel.grid_x, kernel.grid_z, kernel.block_x, kernel.registers) == (8, 2, 128, 32)
    assert (kernel.static_shared, kernel.dynamic_shared, kernel.device) == (16, 64, 1)
    assert graph.name == "CUDA graph" and run.warns("--cuda-graph-trace=node")
    assert [(c.name, c.bytes) for c in run.rows("copies")] == [
        ("Memcpy DtoH (Device -> Pinned)", 64),
        ("Memset (Device)", 8),
    ]
    assert run.column("cuda_calls", "name") == [
        "cudaLaunchKernel",
        "cudaMemcpyAsync",
        "cudaGraphLaunch",
    ]
    assert [(r.name, r.domain) for r in run.rows("ranges")] == [
        ("aten::mm", None),
        ("nccl:x é", "mine"),
    ]
    assert [(d.device, d.name, d.bus_id) for d in run.rows("devices")] == [
        (1, "GPU 6", "0000:06:00.0")
    ]
    assert [note.count for note in run.rows("notes") if note.kind == "loss"] == [1]


def test_stamps_that_the_export_has_normalised(tmp_path):
    export = Export()
    Process(export, 7, skew=SESSION).kernel("gemm", 5, 100, 200)
    assert merge(export.write(tmp_path / "a.sqlite")).column("processes", "wall") == [SESSION + 5]


@pytest.mark.parametrize("payloads", ["blobs", None])
def test_captures_that_begin_at_different_steps_are_lined_up(tmp_path, payloads):
    plant(
        tmp_path,
        "one file",
        train,
        payloads,
        init=False,
        steps=lambda r: range([1, 3, 0, 1][r], 20),
    )
    found = matches(merge(tmp_path))
    assert all(len({part.end for part in parts}) == 1 for parts in found)
    assert sum(len(parts) == 4 for parts in found) == 17


def pairs(processes):
    """Two groups, whose collectives take turns."""
    for rank, process in enumerate(processes):
        call = ("ncclAllGather", {COMMUNICATOR: 900 + 100 * (rank % 2), BYTES: 64})
        for step in range(8):
            now = MS * (1 + 4 * step + step * step * (rank % 2) / 20 + rank % 2)
            process.group(
                int(now), [call], [("AllGather_RING_LL", int(now) + US, int(now) + 9 * US, rank)]
            )


def test_subgroups_match_only_where_the_export_names_them(tmp_path):
    run = merge(*plant(tmp_path / "named", "one file", pairs))
    assert Counter(tuple(p.rank for p in parts) for parts in matches(run)) == {(0, 2): 8, (1, 3): 8}
    run = merge(*plant(tmp_path / "unnamed", "one file", pairs, None))
    assert not matches(run) and run.warns("do not run at the same times")


def test_messages_of_a_group_share_its_kernel(tmp_path):
    def ring(processes):
        for rank, process in enumerate(processes):
            fields = [{COMMUNICATOR: 8, BYTES: 32, "Peer rank": (rank + d) % 4} for d in (1, -1)]
            process.group(
                MS,
                list(zip(("ncclSend", "ncclRecv"), fields)),
                [("SendRecv", 2 * MS, 3 * MS, rank)],
            )

    found = matches(merge(*plant(tmp_path, "one file", ring)))
    ends = sorted(
        tuple(p.rank for p in sorted(parts, key=lambda p: p.kind != "Send")) for parts in found
    )
    assert ends == [(0, 1), (1, 2), (2, 3), (3, 0)]


def test_a_helper_process_is_no_rank(tmp_path):
    def with_helper(processes):
        train(processes)
        Process(processes[0].export, 1).kernel("autotune", 5, 10, 20)

    run = merge(*plant(tmp_path, "one file", with_helper))
    assert run.column("ranks", "rank") == [0, 1, 2, 3] and run.warns("neither NCCL nor MPI")


@pytest.mark.parametrize("layout", list(LAYOUTS)[:3])
def test_an_mpi_job(tmp_path, layout):
    plant(tmp_path, layout, exchange)
    assert_blames_rank_2(tmp_path)
    run = merge(tmp_path)
    assert Counter(run.column("mpi_calls", "name"))["MPI_Waitall"] == 48 and not run.warnings()
    assert None not in run.column("operations", "match") + run.column("operations", "interval")
    kinds = Counter((len(parts), max(p.bytes or 0 for p in parts)) for parts in matches(run))
    assert kinds == {(4, 0): 1, (4, 64): 12, (2, 8): 48, (2, 16): 48}
    for parts in matches(run):
        if len(parts) == 2:
            send, receive = sorted(parts, key=lambda part: part.kind != "Send")
            assert (receive.rank - send.rank) % 4 == (1 if send.bytes == 8 else 3)


def test_a_receive_from_any_source_unmatches_its_channel_alone(tmp_path):
    def job(processes):
        for rank, process in enumerate(processes):
            process.mpi_init(rank, 4)
            process.communicator(
                MS, 9, WORLD, localRank=1 - rank // 2, size=2, groupRoot=2 + rank % 2
            )
            process.mpi(
                "COLLECTIVES", "MPI_Bcast", 2 * MS, 3 * MS, commHandle=9, rootRank=0, recvSize=4
            )
        for time, sender in (4, 1), (5, 1), (6, 2):
            processes[sender].mpi("P2P", "MPI_Send", time * MS, time * MS + 9, remoteRank=0, tag=1)
        processes[0].mpi("P2P", "MPI_Irecv", 4 * MS, 4 * MS + 9, remoteRank=-2, requestHandle=5)
        processes[0].mpi("START_WAIT", "MPI_Wait", 4 * MS + 10, 4 * MS + 90, requestHandle=5)
        for time, sender in (5, 1), (6, 2):
            processes[0].mpi("P2P", "MPI_Recv", time * MS, time * MS + 90, remoteRank=sender, tag=1)

    found = matches(merge(*plant(tmp_path, "one file", job)))
    assert sorted(
        [(p.rank, p.member, p.kind) for p in parts] for parts in found if len(parts) < 4
    ) == [
        [(0, 0, "Recv"), (2, 2, "Send")],
        [(0, 1, "Broadcast"), (2, 0, "Broadcast")],
        [(1, 1, "Broadcast"), (3, 0, "Broadcast")],
    ]


def test_the_export_is_only_read(tmp_path):
    (path,) = plant(tmp_path / "traces", "one file", train)
    sqlite3.connect(path).execute("PRAGMA journal_mode = WAL").connection.close()
    before = path.read_bytes(), os.stat(path.parent).st_mtime_ns
    assert len(kernels_of(merge(path))) == 96
    assert (path.read_bytes(), os.stat(path.parent).st_mtime_ns) == before


def test_a_damaged_export_is_read_or_refused_by_name(tmp_path):
    (path,) = plant(tmp_path, "one file", train)
    whole, chance = path.read_bytes(), random.Random(1)
    path.write_bytes(whole[: len(whole) // 2])
    assert all(words in refusal(path) for words in ("a.sqlite", "export the report again"))
    for _ in range(20):
        harmed = bytearray(whole)
        for _ in range(5):
            harmed[chance.randrange(100, len(whole))] = chance.randrange(256)
        path.write_bytes(harmed)
        done = run_merge(path)
        assert done.returncode == 0 or (done.returncode == 1 and "a.sqlite" in done.stderr)


def test_limits(tmp_path):
    export = Export()
    for pid in range(257):
        Process(export, pid + 1).kernel("gemm", 1, 100, 200)
    assert "more ranks than the limit of 256" in refusal(export.write(tmp_path / "wide.sqlite"))

    export = Export()
    export.string("nothing")
    database = sqlite3.connect(export.write(tmp_path / "endless.sqlite"))
    database.execute(
        "CREATE VIEW CUPTI_ACTIVITY_KIND_KERNEL AS "
        "WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n"
    )
    database.close()
    assert "with no events" in refusal(tmp_path / "endless.sqlite")
