"""gpuwrap-report and the files around it."""

import gzip
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from planting import BUILD, MS, SECOND, US, Job

REPORT = f"{BUILD}/gpuwrap-report"
PLANTED = Path(__file__).parent.parent / "data/planted/balanced"
LATER = 100 * SECOND


def report(*arguments):
    return subprocess.run(
        [REPORT, *map(str, arguments)], capture_output=True, text=True, timeout=60, check=False
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_no_recording_is_replaced(tmp_path):
    job = Job(tmp_path / "run").start()
    job.merge()
    kept = tmp_path / "kept"
    shutil.copytree(job.folder, kept)
    shutil.copy(job.traces[0].path, kept / "renamed")
    shutil.copy(PLANTED / "rank1.json.gz", kept)
    (kept / "rank1.json").write_bytes(gzip.decompress((kept / "rank1.json.gz").read_bytes()))
    sqlite3.connect(kept / "old.nvvp").execute("create table kernels (name)")
    (kept / "link").symlink_to("renamed")
    (kept / "zeroed.gwt").write_bytes(bytes(4096))
    before = contents(kept)
    for name in before:
        for options in (["--format", "html", "-o"], ["--print-summary", "--log-file"]):
            done = report(*options, kept / name, job.folder)
            assert done.returncode == 2 and f"{kept / name} is a" in done.stderr
    assert contents(kept) == before


@pytest.mark.parametrize("name", ["out.json", "out.json.gz"])
def test_its_own_outputs_are_replaced(tmp_path, name):
    job = Job(tmp_path).start(calls=2000)
    job.plant()
    (tmp_path / name).write_text("{}")
    for form in ("json", "chrome", "html", "chrome", "json", "text", "json"):
        assert report("--format", form, "-o", tmp_path / name, tmp_path).returncode == 0


def open_files_in(folder, pid):
    try:
        links = list(Path(f"/proc/{pid}/fd").iterdir())
        return [link.stat() for link in links if os.readlink(link).startswith(str(folder))]
    except OSError:
        return []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_stops_all_and_leaves_nothing(tmp_path, number):
    job = Job(tmp_path / "run", 1)
    job.trace(0).kernel(SECOND).repeat(1_000_000, 20 * US)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    environment = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen([REPORT, job.plant()], env=environment, start_new_session=True) as child:
        files = []
        while not any(file.st_size > 10_000 for file in files) and child.poll() is None:
            files = open_files_in(scratch, child.pid)
        child.send_signal(number)
    assert child.returncode == -number and {file.st_mode & 0o077 for file in files} == {0}
    assert not os.listdir(scratch)
    with pytest.raises(ProcessLookupError):
        os.killpg(child.pid, 0)


def tells_of_newer_traces(path):
    done = report("--format", "json", path)
    told = "newer traces lie beside" in done.stderr
    assert told == any("newer traces" in text for text in json.loads(done.stdout)["warnings"])
    return told


def test_a_folder_that_was_used_again(tmp_path):
    job = Job(tmp_path / "run").start().start(LATER)
    path = job.merge().path
    assert not tells_of_newer_traces(path)
    os.utime(path, (1, 1))  # as in a copy
    assert not tells_of_newer_traces(path)
    job.traces.clear()
    job.trace(0, start=2 * LATER, pid=7).join(time=2 * LATER)  # killed at once
    job.plant()
    os.utime(path)
    assert tells_of_newer_traces(path)
    assert "newer" not in report("--baseline", path, job.folder).stderr
    (tmp_path / "link.h5").symlink_to(path)
    assert tells_of_newer_traces(tmp_path / "link.h5")


def test_a_job_that_went_on(tmp_path):
    job = Job(tmp_path, 1)
    trace = job.trace(0).kernel(SECOND).add("heartbeats", time=SECOND + 250 * MS).flush()
    path = job.merge().path
    assert not tells_of_newer_traces(path)
    trace.kernel(2 * SECOND).close(3 * SECOND).path.unlink()
    job.plant()
    assert tells_of_newer_traces(path)


def test_imported_traces_that_were_written_again(tmp_path):
    shutil.copytree(PLANTED, tmp_path, dirs_exist_ok=True)
    if subprocess.run([f"{BUILD}/gpuwrap-merge", "-q", tmp_path], check=False).returncode:
        pytest.skip("built without the importer")
    path, later = tmp_path / "run.h5", (time.time() + 60,) * 2
    assert report("--format", "chrome", "-o", tmp_path / "export.json", path).returncode == 0
    os.utime(tmp_path / "export.json", later)
    assert not tells_of_newer_traces(path)
    os.utime(tmp_path / "rank2.json.gz", later)
    assert tells_of_newer_traces(path)
