"""Archives, compressed files and folders, and the files of tools that are not read."""

import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import random
import sqlite3
import subprocess
import tarfile
import zipfile

import pytest
from exports import Export, Process, train
from planting import BUILD, Job, merged, run_merge
from traces import (
    assert_blames_rank_2,
    event,
    events_of,
    kernels_of,
    merge,
    refusal,
    trace_of,
    write,
    write_job,
)


def zstd(data):
    return subprocess.run(["zstd", "-qc"], input=data, capture_output=True, check=True).stdout


def tar_of(members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def zip_of(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


COMPRESSORS = {"gz": gzip.compress, "xz": lzma.compress, "zst": zstd, "bz2": bz2.compress}
PACKERS = {
    "zip": zip_of,
    "stored zip": lambda members: zip_of(members, zipfile.ZIP_STORED),
    "tar": tar_of,
    "tar of gz": lambda members: tar_of({n + ".gz": gzip.compress(d) for n, d in members.items()}),
    "zip of tars": lambda members: zip_of({n + ".tar": tar_of({n: d}) for n, d in members.items()}),
    **{f"tar.{name}": lambda m, c=compress: c(tar_of(m)) for name, compress in COMPRESSORS.items()},
}


def write_gwt(folder):
    job = Job(folder, 4).start()
    for trace in job.traces:
        trace.kernel(2 * 10**9 - 10**6 * (1 + trace.rank))
    return sorted(job.plant().iterdir())


def write_exports(folder):
    folder.mkdir()
    exports = [Export() for _ in range(4)]
    train([Process(export, 7) for export in exports])
    return [export.write(folder / f"report{i}.sqlite") for i, export in enumerate(exports)]


@pytest.fixture(params=[write_job, write_gwt, write_exports], scope="module")
def job(request, tmp_path_factory):
    paths = request.param(tmp_path_factory.mktemp("job") / "plain")
    return {path.name: path.read_bytes() for path in paths}, kernels_of(merge(*paths))


@pytest.mark.parametrize("ending", COMPRESSORS)
def test_compressed_files_give_the_same(tmp_path, job, ending):
    for i, (name, data) in enumerate(job[0].items()):
        (tmp_path / name).write_bytes(COMPRESSORS[ending](data) if i else data)
    assert kernels_of(merge(tmp_path)) == job[1]


@pytest.mark.parametrize("packer", PACKERS)
def test_archives_give_the_same_and_leave_nothing_behind(tmp_path, job, packer):
    members = {f"tracés/{name}": data for name, data in reversed(job[0].items())}
    members.update({"notes.txt": b"hello", "__MACOSX/._rank0.json": b"{", "config.json": b"{}"})
    (tmp_path / "job").write_bytes(PACKERS[packer](members))
    run = merged(tmp_path)
    assert kernels_of(run) == job[1] and "job/" in run.column("processes", "file")[0]
    assert "tracés" in run.column("processes", "file")[0] and "MACOSX" not in run.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["job", "run.h5"]


def test_a_members_name_is_never_a_path(tmp_path):
    data = json.dumps(trace_of(events_of(0), 0)).encode()
    (tmp_path / "in").mkdir()
    for name in "../escaped.json", "../../escaped.json", f"{tmp_path}/escaped.json":
        (tmp_path / "in/a.tar").write_bytes(tar_of({name: data}))
        assert run_merge(tmp_path / "in/a.tar").returncode == 0
    assert not list(tmp_path.rglob("escaped*"))


def test_an_archive_beside_traces_is_left_alone_unless_it_is_named(tmp_path):
    paths = write_job(tmp_path)
    (tmp_path / "copy.zip").write_bytes(zip_of({path.name: path.read_bytes() for path in paths}))
    run = merge(tmp_path)
    assert "did not unpack" in run.stderr
    assert kernels_of(merge(*tmp_path.iterdir())) == kernels_of(run)


@pytest.mark.parametrize("packer", ["zip", "tar", "tar.gz", "tar.xz", "tar.zst"])
def test_a_cut_or_damaged_archive_never_passes_for_a_whole_one(tmp_path, packer):
    chance, path = random.Random(packer), tmp_path / "job.bin"
    events = [event("kernel", f"k{chance.random()}", 10 * i + 1, 5, 0) for i in range(1500)]
    members = {f"rank{r}.json": json.dumps(trace_of(events, r)).encode() for r in range(3)}
    path.write_bytes(whole := PACKERS[packer](members))
    expected = kernels_of(merge(path))
    path.write_bytes(whole[: len(whole) * 3 // 4])
    if run_merge(path).returncode == 0:
        run = merge(path)
        assert run.warns("job.bin is cut short")
        assert kernels_of(run) == expected[: len(kernels_of(run))] != expected
    else:
        assert packer == "tar.zst" and "job.bin" in refusal(path)
    for _ in range(0 if packer == "tar" else 5):  # which has no checksum of its contents
        harmed = bytearray(whole)
        harmed[chance.randrange(100, len(whole) - 400)] ^= 1 << chance.randrange(8)
        path.write_bytes(harmed)
        done = run_merge(path)
        assert "job.bin" in done.stderr if done.returncode else kernels_of(merge(path)) == expected


@pytest.mark.parametrize("ending", ["gz", "xz", "zst"])
def test_compressed_json_that_is_cut_keeps_its_start(tmp_path, ending):
    chance = random.Random(1)
    events = [event("kernel", f"k{chance.random()}", 10 * i + 1, 5, 0) for i in range(8000)]
    packed = COMPRESSORS[ending](json.dumps(trace_of(events, 0)).encode())
    (tmp_path / "cut").write_bytes(packed[: len(packed) // 2])
    run = merge(tmp_path / "cut")
    names = run.column("kernels", "name")
    assert len(names) > 2000 and names == [one["name"] for one in events[: len(names)]]
    assert run.column("endings", "kind") == ["cut"]


def test_files_that_hold_nothing_do_not_stop_the_others(tmp_path):
    write_job(tmp_path)
    (tmp_path / "rank4.json").touch()
    (tmp_path / "log.gz").write_bytes(gzip.compress(b"")[:10] + bytes([255]) * 50)
    run = merge(tmp_path)
    assert run.warns("rank4.json", "cut short") and run.warns("log.gz", "damaged")
    os.mkfifo(tmp_path / "pipe")
    assert "pipe is a pipe" in refusal(tmp_path / "pipe")
    assert "rank4.json is empty" in refusal(tmp_path / "rank4.json")
    assert "log.gz: the gzip data is damaged" in refusal(tmp_path / "log.gz")


def test_limits(tmp_path):
    data = b"{}"
    for depth in range(5):
        data = tar_of({f"level{depth}": data})
    (tmp_path / "deep.tar").write_bytes(data)
    assert "deep.tar nests archives deeper than the limit of 4" in refusal(tmp_path / "deep.tar")
    (tmp_path / "bomb").write_bytes(zstd(b"SQLite format 3\0") + zstd(bytes(2**24)) * 18)
    assert "bomb unpacks to more than the limit of 500 times" in refusal(tmp_path / "bomb")


@pytest.mark.parametrize("name", ["rank{}/trace.json", "out/rank_{}/step/t.json", "host{}/a.json"])
def test_a_folder_for_each_rank(tmp_path, name):
    write_job(tmp_path, name, stated="rank" not in name)
    write(tmp_path / "config.json", {"layers": 3})
    assert_blames_rank_2(tmp_path)


def test_folders_give_ranks_whatever_their_order(tmp_path):
    assert_blames_rank_2(*reversed(write_job(tmp_path, "rank{}/trace.json", stated=False)))


def test_folders_of_other_runs_are_not_mixed_in(tmp_path):
    write_job(tmp_path / "new")
    later = [{**one, "ts": one["ts"] + 10**7} for one in events_of(0, pid=555)]
    write(tmp_path / "old/rank0.json", trace_of(later, 0))
    assert "are rank 0 of different runs" in refusal(tmp_path)
    (tmp_path / "old").rename(tmp_path / "new/old")
    assert len(kernels_of(merge(tmp_path / "new"))) == 96


def test_two_runs_in_one_log_folder_are_not_joined(tmp_path):
    first = write_job(tmp_path)
    for rank in range(4):
        events = events_of(rank, slow=1, pid=555 + rank)
        later = [{**one, "ts": one["ts"] + 10**7} for one in events]
        write(tmp_path / f"host_{555 + rank}.pt.trace.json", trace_of(later, rank))
    assert "are rank 0 of different runs" in refusal(tmp_path)
    assert "are rank 0 of different runs" in refusal(*tmp_path.iterdir())
    assert_blames_rank_2(*first)


@pytest.mark.parametrize("name", ["a.json.part", "z.json.part"])
@pytest.mark.parametrize("share", [0.05, 0.5, 0.999])
def test_an_interrupted_copy_beside_its_file_is_skipped(tmp_path, name, share):
    whole = write_job(tmp_path)[2].read_bytes()
    (tmp_path / name).write_bytes(whole[: int(len(whole) * share)])
    run = merge(tmp_path)
    assert len(kernels_of(run)) == 96
    assert run.column("ranks", "complete") == [1] * 4


def test_an_interrupted_copy_that_states_no_rank_is_no_second_rank(tmp_path):
    whole = write(tmp_path / "trace.json", trace_of(events_of(0))).read_bytes()
    (tmp_path / "trace.json.part").write_bytes(whole[: len(whole) // 2])
    run = merge(tmp_path)
    assert len(kernels_of(run)) == 24 and run.column("ranks", "complete") == [1]


def test_a_folder_that_holds_only_the_run_file(tmp_path):
    paths = write_job(tmp_path)
    merged(tmp_path)
    for path in paths:
        path.unlink()
    for form in "json", "chrome":
        command = [f"{BUILD}/gpuwrap-report", "--format", form, "-o", tmp_path / f"{form}.json"]
        subprocess.run([*command, tmp_path], check=True)
    assert_blames_rank_2(tmp_path)
    assert "give it to gpuwrap-report" in run_merge(tmp_path).stderr


def nvprof_file():
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE StringTable (_id_, value)")
    return database.serialize()


FLIGHT = {"version": "2.4", "pg_config": {}, "entries": [{"record_id": 0, "collective_seq_id": 1}]}
REPORT = b"NVIDIA Tegra Profiler Report 36398880.\n"


@pytest.mark.parametrize(
    "name, data, words",
    [
        ("a b", REPORT, "nsys export --type=sqlite --include-blobs=true '"),
        ("a.qdstrm", b"\1\2", "QdstrmImporter"),
        ("a.ncu-rep", b"NVR\0", "Nsight Compute"),
        ("nccl_trace_rank_0", pickle.dumps(FLIGHT, 2), "Flight Recorder"),
        ("dump.json", json.dumps(FLIGHT).encode(), "Flight Recorder"),
        ("traces.otf2", b"\3BOTF2\0\2", "OTF2"),
        ("plane", b"\n\x90\x03\x08\x01\x12\x0d/device:GPU:0", "XPlane"),
        ("a.nvvp", None, "nvprof -i"),
    ],
)
def test_what_is_not_read_is_refused_by_its_name(tmp_path, name, data, words):
    data = data or nvprof_file()
    (tmp_path / name).write_bytes(data)
    assert words in refusal(tmp_path / name) and name in refusal(tmp_path)
    (tmp_path / "a.zip").write_bytes(zip_of({name: data}))
    assert words in refusal(tmp_path / "a.zip")
    write_job(tmp_path)
    assert words in merge(tmp_path).stderr


def test_a_report_is_missed_only_if_it_has_no_export(tmp_path):
    for path in write_exports(tmp_path / "job"):
        path.with_suffix(".nsys-rep").write_bytes(REPORT)
    assert not merge(*(tmp_path / "job").iterdir()).warnings()
    path.unlink()
    assert merge(tmp_path / "job").warns("report3.nsys-rep", "nsys export")
