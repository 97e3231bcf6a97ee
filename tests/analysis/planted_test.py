"""The analysis on MPI jobs that the simulator has no pattern for, planted row by row."""

import json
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
def test_a_lone_worker_is_told_of_its_idle_master(tmp_path, master_work, is_idle):
    job = Job(tmp_path, 2)
    master, worker = (job.trace(rank).join() for rank in range(2))
    for i in range(12):
        sent = SECOND + (i + 1) * 10 * MS
        master.mpi(i, sent - 10 * MS + 20 * US + master_work, sent + 10 * US, kind="Recv", peer=1)
        worker.mpi(i, sent, sent + 10 * US, kind="Send", peer=0)
    for trace in job.traces:
        trace.close(sent + MS)
    verdict = report(job)["verdict"]
    assert verdict["ranks"] == [1]
    assert ("Its only peer, rank 0, does next to no work" in verdict["text"]) == is_idle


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
