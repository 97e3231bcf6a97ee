"""gpuwrap-merge --mpi must write what the serial merge writes. $MPIEXEC is the launcher."""

import json
import os
import subprocess

import h5py
import numpy
from planting import MERGE, MS, SECOND, US, Job, Run, run_merge, simulate


def launch(*processes):
    """Each process is its working folder, and then its command."""
    line = [os.environ["MPIEXEC"]]
    for folder, *command in processes:
        line += ["-n", "1", "-wdir", folder, *command, ":"]
    done = subprocess.run(
        line[:-1], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60, check=False
    )
    done.said = [text for text in done.stderr.splitlines() if text.startswith("gpuwrap:")]
    return done


def merge_on(nodes, *arguments):
    return launch(*[(node, MERGE, "--mpi", *arguments) for node in nodes])


def datasets(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(
            lambda name, item: found.update({name: item[()]} if hasattr(item, "shape") else {})
        )
    return found


def merge_both_ways(root, node_of, processes):
    """Merges root/traces serially, and then with each file on the node that `node_of` names."""
    serial = run_merge("traces", "-o", "serial.h5", cwd=root)
    assert serial.returncode == 0, serial.stderr
    for node in processes:
        (root / node).mkdir(exist_ok=True)
    for path in sorted((root / "traces").iterdir()):
        (root / node_of(path.name) / "traces").mkdir(exist_ok=True)
        path.rename(root / node_of(path.name) / "traces" / path.name)
    done = merge_on([root / node for node in processes], "traces", "-o", root / "team.h5")
    assert done.returncode == 0, done.stderr
    assert done.said[:-1] == serial.stderr.splitlines()[:-1]  # the last line names the file
    wanted, found = datasets(root / "serial.h5"), datasets(root / "team.h5")
    assert wanted.keys() == found.keys()
    for name, values in wanted.items():
        numpy.testing.assert_array_equal(found[name], values, err_msg=name)
    assert not list(root.rglob(".gpuwrap*"))
    return Run(root / "team.h5", done.stderr)


def rank_in(name):
    return int(name.removeprefix("rank").split(".")[0])


def test_nodes_with_their_own_traces_and_one_with_none(tmp_path):
    options = "--ranks 12 --steps 60 --kernels 120 --pattern mixed --ranges --fault slow-gpu --on 5"
    simulate(tmp_path / "traces", options + " --clock-offset 1s")
    run = merge_both_ways(tmp_path, lambda name: "abbbbbbbbaca"[rank_in(name)], "eabbc")
    assert len(run.file["kernels/start"]) > 5 * 16384 and run.warnings() == []


def test_more_messages_than_memory_or_the_clock_fit_take(tmp_path):
    options = "--pattern halo --ranks 6 --ranks-per-host 1 --steps 10000 --work 100us --own-tags"
    simulate(tmp_path / "traces", options + " --clock-offset 1s --drift 20")
    run = merge_both_ways(tmp_path, lambda name: "a", "aaa")
    _, sizes = numpy.unique(run.file["operations/match"][:], return_counts=True)
    assert numpy.bincount(sizes).tolist() == [0, 0, 6 * 2 * 10000, 0, 0, 0, 10000 + 2]
    assert max(run.column("clocks", "evidence")) < 25000 and run.warnings() == []


def test_damage_moves_the_rows_of_later_ranks(tmp_path):
    job = Job(tmp_path / "traces", 3)
    for rank in range(3):
        trace = job.trace(rank).join("nccl").join(identity=5)
        trace.kernel(SECOND).repeat(40_000, 20 * US).flush()
        for i in range(20_000 if rank else 0):
            trace.mpi(i, 3 * SECOND + i * 20 * US, 3 * SECOND + i * 20 * US + US, communicator=5)
        trace.nccl(0, 5 * SECOND, 6 * SECOND).close()
    job.trace(2, start=SECOND + MS, program="helper").kernel(2 * SECOND).close(3 * SECOND)
    job.plant()
    data = bytearray(job.traces[1].path.read_bytes())
    data[len(data) // 50] ^= 0xFF
    data[600] ^= 0xFF
    job.traces[1].path.write_bytes(data)
    run = merge_both_ways(tmp_path, lambda name: "a", "aaa")
    assert run.warns("damaged at byte") and 80_000 < len(run.file["kernels/start"]) < 120_000


def test_a_rank_whose_files_lie_on_two_nodes(tmp_path):
    job = Job(tmp_path / "traces").start()
    helper = job.trace(1, start=SECOND + MS, program="helper")
    helper.kernel(SECOND + 2 * MS).close(SECOND + 3 * MS)
    job.plant()
    run = merge_both_ways(tmp_path, lambda name: "a" if name == helper.path.name else "b", "ab")
    assert run.column("kernels", "rank") == [1] and run.column("processes", "rank") == [0, 1, 1]


def write_json(path, rank):
    kernel = {"ph": "X", "cat": "kernel", "name": "work", "ts": 100, "dur": 5 + rank}
    trace = {
        "distributedInfo": {"rank": rank, "world_size": 2},
        "traceEvents": [{**kernel, "pid": 0, "tid": 7, "args": {"device": 0, "stream": 7}}],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(trace))


def test_json_on_separate_nodes(tmp_path):
    for rank in range(2):
        write_json(tmp_path / "traces" / f"rank{rank}.json", rank)
    run = merge_both_ways(tmp_path, lambda name: "ab"[rank_in(name)], "ab")
    assert run.column("kernels", "rank") == [0, 1]


def test_an_archive_on_each_node(tmp_path):
    folder = Job(tmp_path / "traces").start().plant()
    for path in list(folder.iterdir()):
        subprocess.run(["tar", "-czf", f"{path.name}.tgz", path.name], cwd=folder, check=True)
        path.unlink()
    run = merge_both_ways(tmp_path, lambda name: "ab"[rank_in(name)], "ab")
    assert run.column("mpi_calls", "rank") == [0, 0, 0, 1, 1, 1]


def test_json_of_one_name_on_each_node_but_the_leaders(tmp_path):
    for rank, node in enumerate("ba"):
        write_json(tmp_path / node / "traces" / "trace.json", rank)
    done = merge_on([tmp_path, tmp_path / "a", tmp_path / "b"], "traces", "-o", "run.h5")
    assert done.returncode == 0, done.stderr
    kernels = Run(tmp_path / "run.h5").rows("kernels")
    assert [(k.rank, k.end - k.start) for k in kernels] == [(0, 5 * US), (1, 6 * US)]


def test_a_failure_on_one_process_is_told_once_and_keeps_the_older_file(tmp_path):
    folder = Job(tmp_path / "traces").start().plant()
    (folder / "run.h5").write_text("older")
    before = sorted(tmp_path.rglob("*"))
    done = launch(*[(tmp_path, MERGE, "--mpi", name) for name in ("traces", "typo", "traces")])
    assert done.returncode == 1 and len(done.said) == 1
    assert "process 1 on" in done.said[0] and "cannot read typo" in done.said[0]
    assert sorted(tmp_path.rglob("*")) == before and (folder / "run.h5").read_text() == "older"


def test_a_process_without_operands_ends_them_all(tmp_path):
    """As when each node's shell expands a pattern, and one node has no trace."""
    Job(tmp_path / "traces").start().plant()
    done = launch((tmp_path, MERGE, "--mpi", "traces"), (tmp_path, MERGE, "--mpi"))
    assert done.returncode == 2 and len(done.said) == 1
    assert "process 1 on" in done.said[0] and "name a folder" in done.said[0]


def test_without_its_mpi_it_says_what_to_do(tmp_path):
    folder = Job(tmp_path).start().plant()
    done = run_merge("--mpi", folder, env={**os.environ, "GPUWRAP_MPI_LIBRARY": "libm.so.6"})
    assert done.returncode == 1 and "is no MPI library" in done.stderr
    assert b"libmpi" not in subprocess.check_output(["ldd", MERGE])
