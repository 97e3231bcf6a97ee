"""The recorded frames of real programs, against the lines that their comments mark."""

import os
import re
import shlex
import subprocess
from collections import Counter
from contextlib import suppress
from pathlib import Path
from shutil import which
from signal import SIGKILL
from time import monotonic, sleep

import pytest
from planting import Job
from recorded import Recorded

BUILD = Path(os.environ["BUILD"])
PROGRAMS = Path(__file__).resolve().parent / "programs"
GPUWRAP = shlex.split(os.environ["GPUWRAP_COMMAND"])
MPICC = os.environ["MPICC"]
PYTHONS = os.environ["PYTHONS"].split(":")
PLANTED = 0.3  # seconds
FLAGS = ["-O0", "-O2", "-O2 -fno-omit-frame-pointer"]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build(source, flags, compiler="mpicc"):
    command = [MPICC.replace("mpicc", compiler), "-w", *flags.split(), PROGRAMS / source]
    subprocess.run([*command, "-o", "program"], check=True)


def merged(stderr=""):
    subprocess.run([BUILD / "gpuwrap-merge", "-q", "-o", "run.h5", "traces"], check=True)
    return Recorded("run.h5", stderr)


def record(*command, under=()):
    done = subprocess.run(
        [*under, *GPUWRAP, "--no-merge", "-q", "-o", "traces", *command],
        capture_output=True,
        text=True,
        timeout=50,
    )
    assert done.returncode == 0, done.stderr
    return merged(done.stderr)


def lines_of(source, *marks):
    lines = (PROGRAMS / source).read_text().splitlines()
    return tuple(
        next(n for n, line in enumerate(lines, 1) if re.search(rf"[*#!] {mark}( \*/)?$", line))
        for mark in marks
    )


def own(stack, source):
    return tuple(frame for frame in stack if frame.file == str(PROGRAMS / source))


def own_lines(stack, source):
    """Fortran's main() is the compiler's, in front of the program."""
    frames = own(stack, source)
    return tuple(f.line for f in frames if not (source.endswith("f90") and f.function == "main"))


def spends(run, source, marks, *states):
    """Returns the functions of those lines, where half of the planted time must be."""
    lines, seconds, functions = lines_of(source, *marks.split()), 0, None
    for (state, stack), time in run.seconds().items():
        if state in states and own_lines(stack, source)[-len(lines):] == lines:
            assert all(frame.kind != "missing" for frame in stack)
            seconds += time
            functions = [frame.function for frame in own(stack, source)][-len(lines):]
    assert seconds > PLANTED / 2, run.seconds().most_common(8)
    return functions


def computes(run, source, marks):
    return spends(run, source, marks, "running", "ready")


def check_sites(run, source):
    expected = {lines_of(source, caller, "exchange"): 5 for caller in ("first", "second")}
    calls = [row for row in run.rows("mpi_calls") if row.name == "MPI_Barrier"]
    operations = [row for row in run.rows("operations") if row.kind == "Barrier"]
    for rows in calls, operations:
        assert Counter(own_lines(run.stack(row), source) for row in rows) == expected


def check_c(run):
    check_sites(run, "planted.c")
    assert spends(run, "planted.c", "asleep doze", "asleep")[0] == "main"
    assert spends(run, "planted.c", "storing store", "io")[0] == "main"
    return computes(run, "planted.c", "computing compute accumulate")


@pytest.mark.parametrize("flags", [*FLAGS, "-O2 -no-pie -gdwarf-4 -gz -Wl,--build-id=none"])
def test_c(flags):
    build("planted.c", f"-g {flags}")
    assert check_c(record("./program")) == ["main", "compute", "accumulate"]


@pytest.mark.skipif(not which("clang"), reason="clang is not installed")
def test_clang(monkeypatch):
    monkeypatch.setenv("MPICH_CC", "clang")
    test_c("-O2")


@pytest.mark.parametrize("flags", FLAGS)
def test_cplusplus(flags):
    build("planted.c", f"-g {flags} -x c++", "mpicxx")
    functions = check_c(record("./program"))
    assert functions[:2] == ["main", "solver::compute()"] and "accumulate" in functions[2]


@pytest.mark.parametrize("flags", FLAGS)
def test_fortran(flags):
    build("planted.f90", f"-g {flags}", "mpifort")
    run = record("./program")
    check_sites(run, "planted.f90")
    functions = computes(run, "planted.f90", "computing compute accumulate")
    assert functions == ["planted", "compute", "accumulate"]
    assert spends(run, "planted.f90", "asleep doze", "asleep") == ["planted", "doze"]
    assert spends(run, "planted.f90", "storing store", "running", "ready", "io")[1] == "store"


def busiest(run):
    return max(
        (time, stack) for (state, stack), time in run.seconds().items() if state == "running"
    )[1]


def test_without_debug_information_the_function_and_stripped_the_offset():
    build("planted.c", "-O2")
    stack = busiest(record("./program"))
    assert [(f.function, f.line) for f in stack] == [("main", None), ("compute", None)]
    symbols = subprocess.check_output(["nm", "program"], text=True)
    subprocess.run("strip program && rm -r traces run.h5", shell=True, check=True)
    frame = busiest(record("./program"))[-1]
    assert (frame.function, Path(frame.module).name) == (None, "program")
    assert f"{frame.offset:016x} T compute" in symbols


def test_separate_debug_file_and_a_program_that_is_rebuilt_while_it_runs():
    build("planted.c", "-g -O2")
    split = "objcopy --only-keep-debug program program.debug && strip program"
    link = "objcopy --add-gnu-debuglink=program.debug program"
    subprocess.run(f"{split} && {link}", shell=True, check=True)
    check_c(record("sh", "-c", "exec ./program 'rm program && cp /bin/true program'"))


def test_every_file_of_keep_last_has_its_frames():
    build("steady.c", "-g -O2")
    run = record("--keep-last", "1s", "./program", "3")
    assert any("only the last" in note.text for note in run.rows("notes"))
    assert len(run.frames) == len(run.rows("frames"))
    stacks = {own_lines(run.stack(row), "steady.c") for row in run.rows("operations")[:50]}
    assert stacks == {lines_of("steady.c", "steps", "step")}


def test_left_out_or_outside_the_window_nothing_is_sampled():
    build("steady.c", "-g -O2")
    run = record("--trace", "mpi", "./program", "0.3")
    assert not run.frames and not run.rows("samples")
    assert {row.path for row in run.rows("mpi_calls")} == {None}
    subprocess.run("rm -r traces run.h5", shell=True, check=True)
    run = record("--delay", "500ms", "./program", "1")
    opened = next(row.time for row in run.rows("windows") if row.open)
    assert min(row.start for row in run.rows("samples")) > opened - 2e6


def test_a_forbidden_process_vm_readv_costs_the_stacks_and_one_message():
    build("steady.c", "-g -O2")
    run = record("./program", "0.5", "forbid")
    assert run.stderr.count("process_vm_readv") == 1 and not run.rows("samples")
    assert len(run.rows("mpi_calls")) > 10 and run.rows("ranks")[0].complete


@pytest.mark.parametrize("use", ["handle", "block"])
def test_a_program_that_uses_sigurg_gets_none_of_ours(use):
    build("steady.c", "-g -O2")
    assert record("./program", "0.6", use).rows("samples")


@pytest.mark.parametrize("way", "sigwait sigtimedwait sigpending signalfd handler own".split())
def test_a_thread_that_begins_to_block_sigurg_finds_none_of_ours(way):
    build("bystander.c", "-g -O2")
    assert record("./program", way).rows("samples")


def test_the_program_gets_its_own_copies_of_the_libraries_that_the_recorder_uses(monkeypatch):
    build("bystander.c", "-g -O2")
    monkeypatch.setenv("HWLOC_PLUGINS_PATH", "/nowhere")  # one of them needs libz and liblzma
    linked = subprocess.check_output(["ldd", "program", BUILD / "libgpuwrap.so"], text=True)
    names = "dw.so.1 elf.so.1 z.so.1 lzma.so.5 bz2.so.1.0 zstd.so.1 gcc_s.so.1".split()
    names = [f"lib{name}" for name in names if f"lib{name}" not in linked]

    def compile_library(name, source, *flags):
        command = ["cc", "-shared", "-fPIC", "-nostdlib", "-o", name, "-xc", "-", *flags]
        subprocess.run(command, input=source, text=True, check=True)

    Path("newer").mkdir()
    functions = [f"void *newer{number}" for number in range(len(names))]
    for name, function in zip(names, functions):
        compile_library(f"newer/{name}", function + "(void) { return 0; }", f"-Wl,-soname,{name}")
    calls = "".join(f"{f}(void); void *(*p{n})(void) = newer{n};" for n, f in enumerate(functions))
    flags = "-xnone", "-Wl,-rpath,$ORIGIN/newer", *(f"newer/{name}" for name in names)
    compile_library("plugin.so", calls, *flags)
    run = record("./program", "load", "./plugin.so")
    assert computes(run, "bystander.c", "computing") == ["compute"]


@pytest.mark.parametrize("python", PYTHONS)
def test_python(python):
    build("library.c", "-g -O2 -shared -fPIC")
    run, source = record(python, PROGRAMS / "planted.py", "./program"), "planted.py"
    assert not run.warnings()
    check_sites(run, source)
    assert computes(run, source, "computing compute")[1].endswith("décode_样本")
    assert spends(run, source, "asleep doze", "asleep") == ["<module>", "doze"]
    assert spends(run, source, "storing store", "io")[1] == "store"
    assert spends(run, source, "collecting collect", "gc")[1] == "collect"
    assert spends(run, source, "starved", "gil") == ["wait_for_gil"]
    assert spends(run, source, "hog", "asleep") == ["hog"]
    joined = lines_of(source, "native") + lines_of("library.c", "native")
    assert PLANTED / 2 < sum(
        time
        for (_, stack), time in run.seconds().items()
        if tuple(f.line for f in stack if f.file and f.file.startswith(str(PROGRAMS))) == joined
    )


def test_an_unknown_python_costs_its_stacks_and_one_message():
    build("steady.c", "-g -O2 -rdynamic -DPYTHON")
    run = record("./program", "0.3")
    assert run.stderr.count("and this is 3.99.0") == 1
    assert own_lines(run.stack(run.rows("operations")[1]), "steady.c")


def test_every_thread_of_a_rank_that_stands_still_is_on_disk_before_a_sigkill():
    build("stuck.c", "-g -O2 -pthread")
    marks = {0: ["waiting", "idle"], 1: ["deadlock", "idle", "spin"]}
    expected = {(rank, *lines_of("stuck.c", mark)) for rank in marks for mark in marks[rank]}
    mpiexec = [MPICC.replace("mpicc", "mpiexec"), "-n", "2"]
    job = subprocess.Popen([*mpiexec, *GPUWRAP, "--no-merge", "-o", "traces", "./program"])

    def found(run):
        rows = run.rows("standstills")
        places = {(row.rank, *own_lines(run.stack(row), "stuck.c")[-1:]) for row in rows}
        run.file.close()
        Path("run.h5").unlink()
        return {place for place in places if len(place) == 2}

    try:
        deadline = monotonic() + 40
        while len(list(Path().glob("traces/*.gwt"))) < 2 or found(merged()) != expected:
            assert monotonic() < deadline
            sleep(0.7)
        for trace in Path().glob("traces/*.gwt"):
            with suppress(ProcessLookupError):
                os.kill(int(trace.suffixes[-2][1:]), SIGKILL)
        assert job.wait(20) != 0
    finally:
        job.terminate()
    assert found(merged()) == expected


def test_the_merge_orders_frames_and_survives_circles_and_strays(tmp_path):
    job = Job(tmp_path / "traces", size=1)
    callers = {5: 9, 9: 2, 2: None, 3: 4, 4: 3, 6: 6, 7: 1000, -1: 2, 2**40: 2}
    for trace in job.trace(0), job.trace(0):
        for path, caller in [*callers.items(), (5, 2)]:
            trace.add("frames", path=path, caller=caller, kind="native", function="_ZN1a1bEv")
        trace.close()
    rows = job.merge().rows("frames")
    each = [(2, None), (9, 2), (5, 9), (4, None), (3, 4), (6, None), (7, None)]
    assert [(r.process, r.path, r.caller) for r in rows] == [(p, *r) for p in (0, 1) for r in each]
    assert {row.function for row in rows} == {"a::b()"}
