"""Real programs under a real MPI, from the launcher to the verdict's line."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from planting import Run
from sampling import report

PROGRAMS = Path(__file__).parent / "programs"
MPIEXEC, GPUWRAP = os.environ["MPIEXEC"], shlex.split(os.environ["GPUWRAP_COMMAND"])
COMPILERS = {"c": ["mpicc"], "c++": ["mpicxx", "-x", "c++"], "fortran": ["mpifort"]}
PHASES = {"computing": "refine", "asleep": "doze", "io": "dump"}


def marked(source, mark):
    """The file and line that end with a comment."""
    lines = enumerate(source.read_text().splitlines(), 1)
    (line,) = (number for number, text in lines if re.search(rf"[*!#] {mark}( \*/)?$", text))
    return source.name, line


def build(folder, language, flags):
    compiler, *options = COMPILERS[language]
    source = PROGRAMS / ("late.f90" if language == "fortran" else "late.c")
    command = [MPIEXEC.replace("mpiexec", compiler), *flags.split(), *options, source, "-o", "late"]
    subprocess.run(command, cwd=folder, check=True)
    return source, ["./late"]


def python():
    if subprocess.run([os.environ["PYTHON"], "-c", "import mpi4py"], check=False).returncode:
        pytest.skip("no mpi4py")
    return PROGRAMS / "late.py", [os.environ["PYTHON"], PROGRAMS / "late.py"]


def record(folder, program, size=2):
    command = [MPIEXEC, "-n", str(size), *GPUWRAP, "--no-merge", "-o", "traces", *program]
    # Open MPI's launchers can fail when they make their folder in one TMPDIR at the same moment.
    environment = os.environ | {"TMPDIR": str(folder)}
    return subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL)


def finish(folder, job):
    try:
        assert job.wait(60) == 0
    finally:
        job.terminate()
    return merge(folder)


def merge(folder):
    command = [f"{os.environ['BUILD']}/gpuwrap-merge", "--quiet", "-o", "run.h5", "traces"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "run.h5"


def phases(run):
    """The report on each stretch between two barriers."""
    start = report(run)["job"]["start"]
    calls = Run(run).rows("mpi_calls")
    ends = [c.end - start for c in calls if c.name == "MPI_Barrier" and c.rank == 1]
    return [report(run, "--from", f"{a}ns", "--to", f"{b}ns") for a, b in zip(ends, ends[1:])]


def check(found, source, mark, function):
    where, text = found["verdict"]["where"], found["verdict"]["text"]
    assert where, text
    assert (where["file"], where["line"]) == marked(source, mark), text
    assert where["function"].split("::")[-1] == function
    assert "{}:{})".format(*marked(source, mark)) in text


def check_phases(run, source):
    reports = phases(run)
    for found, (reason, function) in zip(reports, PHASES.items()):
        check(found, source, reason, function)
        assert (found["verdict"]["ranks"], found["culprits"][0]["reason"]) == ([1], reason)
    (site,) = (row for row in reports[0]["mpi_sites"] if row["function"] == "MPI_Allreduce")
    assert site["site"].endswith("({}:{})".format(*marked(source, "reduce")))
    assert site["calls"] >= 19
    return reports


@pytest.mark.parametrize("flags", ["-g -O0", "-g -O2", "-g -O2 -fno-omit-frame-pointer"])
@pytest.mark.parametrize("language", COMPILERS)
def test_the_planted_line_of_a_compiled_program(tmp_path, language, flags):
    source, program = build(tmp_path, language, flags)
    check_phases(finish(tmp_path, record(tmp_path, program)), source)


def test_the_planted_line_of_a_python_script(tmp_path):
    source, program = python()
    collecting = check_phases(finish(tmp_path, record(tmp_path, program)), source)[3]
    check(collecting, source, "gc", "tidy")
    assert collecting["verdict"]["kind"] == "rotating"
    assert "collecting garbage" in collecting["verdict"]["text"]


def kill_ranks(folder):
    for trace in (folder / "traces").glob("rank*.gwt"):
        with contextlib.suppress(ProcessLookupError):  # the launcher was quicker
            os.kill(int(trace.name.split(".")[-2]), signal.SIGKILL)


def hang(folder, language, call):
    folder.mkdir()
    source, program = python() if language == "python" else build(folder, language, "-g -O2")
    job = record(folder, [*program, "mark"], size=3)
    try:
        deadline = time.monotonic() + 60
        while not (folder / "mark").exists():
            assert job.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        time.sleep(3)
        kill_ranks(folder)
        job.wait(30)
    finally:
        job.terminate()
    found = report(merge(folder))
    check(found, source, "hang", "await_input")
    waiting = r"Ranks 0,2 wait in \w*Allreduce[^;]*\({}:{}\); ".format(*marked(source, "reduce"))
    assert re.search(f"{waiting}rank 1 is in {call}, from await_input", found["verdict"]["text"])


def test_a_hang_after_sigkill(tmp_path):
    """Side by side, since they mostly wait."""
    cases = [(tmp_path / "c", "c", "pause"), (tmp_path / "python", "python", "queue.get")]
    with ThreadPoolExecutor() as pool:
        for case in [pool.submit(hang, *case) for case in cases]:
            case.result()


@pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS is not installed")
def test_lammps_with_a_half_empty_box(tmp_path):
    program = ["lmp", "-screen", "none", "-log", "none", "-in", PROGRAMS / "slab.lammps"]
    verdict = report(finish(tmp_path, record(tmp_path, program)))["verdict"]
    assert verdict["ranks"] == [0] and verdict["where"], verdict["text"]
    assert verdict["where"]["function"] == "LAMMPS_NS::PairLJCut::compute"


@pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS is not installed")
def test_lammps_has_the_steps_of_its_input(tmp_path):
    program = ["lmp", "-screen", "none", "-log", "none", "-in", PROGRAMS / "small.lammps"]
    job = report(finish(tmp_path, record(tmp_path, program)))["job"]
    assert 2950 <= job["steps"] < 3000, "the first, and any slow ones after it, are start-up"
    assert job["step_function"] == "LAMMPS_NS::Verlet::run" and job["step_inner_rounds"] is None
