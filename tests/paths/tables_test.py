"""Time by call path and by MPI's call sites, in jobs that are planted row by row."""

import subprocess

import pytest
from planting import BUILD, MS, SECOND, US, Job
from sampling import Rank, plant, report

SOLVE = ["main@app.c:28", "solve@app.c:11"]
LAUNCH = ["main@app.c:29", "update@app.cu:70"]
HOSTILE = "a;b </script>\x1b[2J 7"


@pytest.fixture(scope="module", name="run")
def run_fixture(tmp_path_factory):
    """In each step rank R computes for 10 (R + 1) ms and then runs a kernel of 20 ms."""

    def plan(rank, _):
        return [(10 * (rank + 1), SOLVE), (20, LAUNCH, "kernel " + HOSTILE)]

    return plant(tmp_path_factory.mktemp("job"), plan, steps=200)


def test_call_paths_give_the_least_mean_and_most_of_a_rank(run):
    found = report(run)
    rows, steps = found["call_paths"], found["job"]["steps"]
    by_name = {row["function"]: row for row in rows}
    solve, update = by_name["solve"], by_name["update"]
    assert (solve["file"], solve["line"], rows[solve["caller"]]["line"]) == ("app.c", 11, 28)
    times = [solve[key] / steps / MS for key in ("host_min_ns", "host_ns", "host_max_ns")]
    assert times == pytest.approx([10, 25, 40], abs=1) and solve["host_max_rank"] == 3
    assert update["gpu_ns"] == pytest.approx(steps * 20 * MS, rel=0.01) and solve["gpu_ns"] == 0
    own = [int(row["host"].split()[solve["id"]]) / steps / 1000 for row in found["rank_paths"]]
    assert own == pytest.approx([10, 20, 30, 40], abs=1)
    only = {row["function"]: row for row in report(run, "--ranks", "1")["call_paths"]}
    assert only["solve"]["host_ns"] / steps / MS == pytest.approx(20, abs=1)
    assert "   solve (app.c:11)\n" in report(run, "--section", "call-paths", form="text")


def test_steps_are_counted_whichever_call_of_a_split_collective_takes_longer(tmp_path):
    job = Job(tmp_path)
    for rank in Rank(job, 0), Rank(job, 1):
        for step in range(40):
            begin = SECOND + (step + 1) * 20 * MS
            calls = {"begin": (begin, begin + MS), "end": (begin + MS, begin + 2 * MS)}
            for line, (name, (start, end)) in enumerate(calls.items(), 30):
                call = {"name": f"MPI_File_write_all_{name}", "thread": 1, "calls": 1}
                call["path"] = rank.path([f"main@app.c:{line}"])
                rank.trace.add("mpi_calls", start=start, end=end, **call)
            start, end = calls["begin" if step % 3 else "end"]
            times = {"start": begin, "interval_start": start, "end": end}
            rank.trace.operation("mpi", step, begin, kind="FileWriteAll", **times)
        rank.trace.close(begin + 2 * MS)
    steps = report(job.plant())["steps"]
    times = [step["duration_ns"] for step in steps if step["steady"]]
    assert times == pytest.approx([20 * MS] * 39, abs=MS)


def test_folded_stacks_add_up_to_the_run(run):
    lines = [line.rsplit(" ", 1) for line in report(run, form="folded").splitlines()]
    times = {path: int(time) / 1000 / 200 for path, time in lines}
    kernel = "[GPU];main (app.c:29);update (app.cu:70);a,b </script>?[2J 7"
    assert times.pop(kernel) == pytest.approx(4 * 20, rel=0.01)
    assert times["main (app.c:28);solve (app.c:11)"] == pytest.approx(100, rel=0.02)
    assert sum(times.values()) == pytest.approx(4 * 60.1, rel=0.01)


def test_another_threads_launches_count_for_the_line_that_waits_for_it(tmp_path):
    job = Job(tmp_path, 1)
    rank, backward = Rank(job, 0), ["<module>@train.py:7", "backward@/x/site-packages/torch/a.py:1"]
    for start in range(SECOND, 3 * SECOND, 100 * MS):
        rank.launch(start, 30 * MS, "forward", ["<module>@train.py:6"])
        rank.stay(start + 40 * MS, ["<module>@train.py:6"])
        rank.launch(start + 50 * MS, 45 * MS, "gradient", ["run@/usr/lib/libtorch.so"], thread=2)
        rank.stay(start + 100 * MS, backward, "asleep")
    rank.trace.close(3 * SECOND)
    assert [line for line in report(job.plant(), form="folded").splitlines() if "GPU" in line] == [
        "[GPU];<module> (train.py:6);forward 599980",
        "[GPU];<module> (train.py:7);backward (a.py);gradient 899980",
    ]


def test_a_run_without_stacks_cannot_be_folded(tmp_path):
    command = [f"{BUILD}/gpuwrap-report", "--format", "folded", Job(tmp_path).start().plant()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "") and "no call paths" in done.stderr


def test_mpi_by_function_and_by_call_site(tmp_path):
    """Each millisecond rank 0 posts a send of 1000 bytes and waits for it, and all reduce twice: at
    line 30, where rank 0 waits 100 us, and at line 40."""
    job = Job(tmp_path, 2)
    for rank in (Rank(job, 0), Rank(job, 1)):
        trace, first = rank.trace, rank.trace.rank == 0

        def call(name, start, end, line):
            path = rank.path([f"main@app.c:{line}"])
            trace.add("mpi_calls", start=start, end=end, name=name, thread=1, calls=1, path=path)

        for i in range(50):
            at = SECOND + (i + 1) * MS
            message = {"bytes": 1000, "peer": int(first), "start": at if first else at + 2 * US}
            if first:
                call("MPI_Isend", at, at + US, 20)
                call("MPI_Wait", at + 2 * US, at + 10 * US, 21)
            else:
                call("MPI_Recv", at + 2 * US, at + 10 * US, 23)
            message |= {"kind": "Send" if first else "Recv", "interval_start": at + 2 * US}
            trace.operation("mpi", i, message["start"], end=at + 10 * US, tag=0, **message)
            rank.reduce(2 * i, at + (100 if first else 200) * US, at + 210 * US, ["main@app.c:30"])
            rank.reduce(2 * i + 1, at + 500 * US, at + 505 * US, ["main@app.c:40"])
        trace.close(SECOND + 60 * MS)
    found = report(job.plant())

    def figures(row):
        return row["calls"], row["time_ns"] // US, row["wait_ns"], row["bytes"], row["sent_bytes"]

    assert {row["function"]: figures(row) for row in found["mpi"]} == {
        "MPI_Allreduce": (200, 50 * (110 + 10 + 5 + 5), 50 * 100 * US, 1600, 0),
        "MPI_Recv": (50, 400, 0, 50000, 0),
        "MPI_Wait": (50, 400, 0, 0, 0),
        "MPI_Isend": (50, 50, None, 50000, 50000),
    }
    sites = {row["site"]: row for row in found["mpi_sites"]}
    late, even = sites["main (app.c:30)"], sites["main (app.c:40)"]
    assert (late["wait_ns"], even["wait_ns"], len(sites)) == (50 * 100 * US, 0, 5)
    assert (late["min_ns"], late["max_ns"], late["max_rank"]) == (500 * US, 5500 * US, 0)
    assert sites["main (app.c:20)"]["min_ns"] == 0
    kinds = {row["kind"]: (row["count"], row["bytes"]) for row in found["operation_kinds"]}
    assert kinds == {"AllReduce": (100, 800), "Send": (50, 50000), "Recv": (50, 50000)}
    assert "main (app.c:30)" in report(tmp_path, "--section", "mpi", form="text")


def test_many_paths_and_ranks_give_bounded_tables(tmp_path):
    def plan(rank, step):
        return [(12, ["main@app.c:28", f"f{rank}_{step}@app.c:1"])] * (3 if rank == 37 else 1)

    found = report(plant(tmp_path, plan, size=50, steps=50))
    rows = found["call_paths"]
    assert 500 < len(rows) <= 2000 and all((row["caller"] or 0) <= row["id"] for row in rows)
    ranks = [row["rank"] for row in found["rank_paths"]]
    assert len(ranks) <= 32 and 37 in ranks
