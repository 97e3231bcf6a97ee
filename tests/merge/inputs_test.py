"""Bad input, bad output, and merges that do not get to finish."""

import os
import pty
import resource
import signal
import subprocess
import time

import h5py
import pytest
from planting import BUILD, MERGE, SECOND, US, Job, merged, run_merge, simulate

BLOCK_MAGIC = b"\xb7GWB"


def refuses(*arguments, saying, status=1, **options):
    done = run_merge(*arguments, **options)
    assert done.returncode == status and done.stderr.startswith("gpuwrap: "), done.stderr
    assert all(str(words) in done.stderr for words in saying), done.stderr


def test_wrong_usage(tmp_path):
    refuses(saying=["--help"], status=2)
    refuses("--attempt", "0", tmp_path, saying=["--attempt"], status=2)
    refuses("--nonsense", tmp_path, saying=["nonsense"], status=2)


def test_what_is_no_trace_is_refused_by_name(tmp_path):
    refuses(tmp_path, saying=["no trace in", tmp_path])
    refuses(tmp_path / "absent", saying=["absent", "No such file"])
    (tmp_path / "text.gwt").write_text("words, and more of them than a header has bytes")
    refuses(tmp_path / "text.gwt", saying=["no trace in", "text.gwt"])
    h5py.File(tmp_path / "other.h5", "w").close()
    refuses(tmp_path / "other.h5", saying=["other.h5", "HDF5"])
    assert len(os.listdir(tmp_path)) == 2


def test_a_newer_trace_is_refused(tmp_path):
    job = Job(tmp_path).start()
    job.plant()
    with open(job.traces[1].path, "r+b") as trace:
        trace.seek(8)
        trace.write(b"\x09")
    refuses(tmp_path, saying=[job.traces[1].path, "version 9", "newer gpuwrap"])


def test_other_files_are_skipped_with_a_note(tmp_path):
    job = Job(tmp_path).start()
    (tmp_path / "job.log").write_text("hello")
    (tmp_path / "torch.json").write_text('{"traceEvents": []}')
    (tmp_path / "rank9.gwt").touch()
    (tmp_path / "unreadable").symlink_to("unreadable")
    os.mkfifo(tmp_path / "pipe")
    run = job.merge()
    assert run.column("ranks", "rank") == [0, 1]
    assert all(name in run.stderr for name in ("job.log", "torch.json", "pipe"))
    assert run.warns("rank9.gwt", "cut short") and run.warns("unreadable")
    assert merged(tmp_path, "--quiet").stderr == ""
    refuses(job.traces[0].path, tmp_path / "torch.json", saying=["different runs", "torch.json"])


# Each harm gives the bytes to replace, from the offsets of the blocks, and what replaces them.
@pytest.mark.parametrize(
    "harm, lost, word",
    [
        (lambda at: (slice(at[-3] + 50, None), b""), 2, "cut short"),
        (lambda at: (slice(at[-3] + 9, at[-3] + 10), b"?"), 1, "damaged"),
        (lambda at: (slice(at[-2] - 6, at[-2] - 4), b"??"), 1, "damaged"),
        (lambda at: (slice(at[-2] - 6, at[-2]), b""), 1, "damaged"),
        (lambda at: (slice(16, at[2]), bytes(at[2] - 16)), 0, "damaged"),
    ],
    ids=["cut", "header", "payload", "short write", "process record"],
)
def test_a_harmed_trace_keeps_its_sound_blocks(tmp_path, harm, lost, word):
    job = Job(tmp_path)
    for rank in (0, 1):
        trace = job.trace(rank)
        for i in range(5):
            trace.kernel((2 + i) * SECOND).flush()
        trace.close()
    job.plant()
    harmed = bytearray(trace.path.read_bytes())
    place, rubbish = harm([i for i in range(len(harmed)) if harmed.startswith(BLOCK_MAGIC, i)])
    harmed[place] = rubbish
    trace.path.write_bytes(harmed)
    run = merged(tmp_path)
    assert run.file["index/kernels"][:, 2].tolist() == [5, 5 - lost]
    assert run.column("ranks", "complete") == [1, 0] and run.warns(trace.path.name, word)
    assert trace.path.read_bytes() == harmed


@pytest.mark.parametrize("victim", [0, 1])
def test_a_trace_without_its_wall_clock_stays_beside_the_others(tmp_path, victim):
    job = Job(tmp_path, 3)
    for rank, skew in enumerate([0, 0, 5 * SECOND]):
        job.trace(rank, host=f"node{rank}", skew=skew).kernel(2 * SECOND).close()
    job.plant()
    data = job.traces[victim].path.read_bytes()
    blocks = [i for i in range(len(data)) if data.startswith(BLOCK_MAGIC, i)]
    job.traces[victim].path.write_bytes(data[: blocks[0]] + data[blocks[2]:])
    run = merged(tmp_path)
    assert run.column("processes", "wall")[victim] is None
    assert run.column("kernels", "start") == [2 * SECOND] * 3


def test_the_output_harms_nothing(tmp_path):
    job = Job(tmp_path / "traces").start()
    folder, victim = job.plant(), tmp_path / "victim"
    refuses("-o", job.traces[0].path, folder, saying=["would be overwritten"])
    refuses("-o", tmp_path, folder, saying=["not a regular file"])
    refuses("-o", tmp_path / "absent/run.h5", folder, saying=["absent/run.h5", "No such file"])
    victim.write_text("mine")
    (folder / "run.h5").symlink_to(victim)
    assert run_merge(folder, umask=0o027).returncode == 0
    assert victim.read_text() == "mine" and os.lstat(folder / "run.h5").st_mode == 0o100640


@pytest.mark.parametrize("share", [0.001, 0.3, 0.95])
def test_a_full_disk_keeps_the_old_file(tmp_path, share):
    old = Job(tmp_path).start().merge().path.read_bytes()
    limit = (int(len(old) * share),) * 2
    refuses(
        tmp_path,
        saying=["cannot write", "run.h5", "too large"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert (tmp_path / "run.h5").read_bytes() == old and len(os.listdir(tmp_path)) == 3


def test_no_room_to_set_operations_aside_leaves_only_the_traces(tmp_path):
    simulate(tmp_path, "--pattern halo --ranks 2 --steps 20000 --work 50us")
    refuses(
        tmp_path,
        saying=["temporary file", "too large", "the traces are kept", "-o"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
    )
    assert sorted(os.listdir(tmp_path)) == ["rank0.gwt", "rank1.gwt"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_merge_leaves_no_half_file(tmp_path, number):
    job = Job(tmp_path, 1)
    job.trace(0).kernel(SECOND).repeat(1_000_000, 20 * US)
    job.plant()
    (tmp_path / "run.h5").write_text("old")
    with subprocess.Popen(
        [MERGE, "-q", tmp_path], preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as merge:
        while len(os.listdir(tmp_path)) == 2 and merge.poll() is None:
            time.sleep(0.001)
        merge.send_signal(number)
    assert merge.returncode == -number
    assert (tmp_path / "run.h5").read_text() == "old" and len(os.listdir(tmp_path)) == 2


def test_what_sigkill_leaves_goes_with_the_next_merge(tmp_path):
    job = Job(tmp_path, 1)
    job.trace(0).kernel(SECOND).repeat(1_000_000, 20 * US)
    job.plant()
    with subprocess.Popen([MERGE, "-q", tmp_path]) as merge:
        while not list(tmp_path.glob(".*")) and merge.poll() is None:
            time.sleep(0.001)
        merge.send_signal(signal.SIGSTOP)
        beside = run_merge("-o", tmp_path / "other.h5", Job(tmp_path / "other").start().plant())
        merge.kill()
    assert beside.returncode == 0 and len(list(tmp_path.glob(".*"))) == 1
    assert run_merge("-o", tmp_path / "other.h5", tmp_path / "other").returncode == 0
    assert not list(tmp_path.glob(".*"))


def test_progress_shows_only_on_a_terminal(tmp_path):
    assert "%" not in Job(tmp_path).start().merge().stderr
    ours, theirs = pty.openpty()
    subprocess.run([MERGE, tmp_path], stderr=theirs, check=True, timeout=60)
    shown = b""
    while b"wrote" not in shown:
        shown += os.read(ours, 4096)
    assert b"writing, 100%" in shown and b"\r\x1b[Kgpuwrap: wrote" in shown


def report(path):
    return subprocess.run(
        [f"{BUILD}/tests/merge/sum_run", path], capture_output=True, text=True, check=False
    )


def test_a_repacked_run_reads_the_same(tmp_path):
    path = Job(tmp_path).start(calls=50).merge().path
    for filters in (["-f", "NONE"], ["-l", "CHUNK=7"], ["-f", "SHUF", "-f", "GZIP=9"]):
        subprocess.run(["h5repack", "-m", "1", *filters, path, tmp_path / "other.h5"], check=True)
        assert report(tmp_path / "other.h5").stdout == report(path).stdout != ""


def replace(name, **dataset):
    def change(file):
        del file[name]
        file.create_dataset(name, **dataset)

    return change


@pytest.mark.parametrize(
    "change, words",
    [
        (lambda file: file.attrs.modify("format_version", 3), "version 3, newer"),
        (lambda file: file.attrs.pop("gpuwrap_run"), "not one of gpuwrap's"),
        (
            replace("index/mpi_calls", data=[[0, 0, 3], [1, 3, 2**62]]),
            "/index/mpi_calls cannot be read",
        ),
        (replace("mpi_calls/end", data=[1]), "/mpi_calls/end cannot be read"),
        (
            replace("kernels/rank", shape=(2**50,), dtype="i4", chunks=(8,)),
            "/kernels/rank cannot be read",
        ),
        (
            replace("operations/communicator", data=[0, 0, 0, 0, 0, 1]),
            "/operations/communicator cannot",
        ),
        (replace("mpi_calls/name", data=[-1] * 6), "/mpi_calls/name cannot be read"),
        (
            lambda file: file["mpi_calls/start"].id.write_direct_chunk((0,), b"rubbish"),
            "/mpi_calls/start cannot",
        ),
    ],
)
def test_a_run_file_is_checked_when_it_is_read(tmp_path, change, words):
    run = Job(tmp_path).start().merge()
    run.file.close()
    with h5py.File(run.path, "r+") as file:
        change(file)
    done = report(run.path)
    assert done.returncode == 1 and str(run.path) in done.stderr and words in done.stderr
