"""--baseline and --compare on planted runs."""

import csv
import json
import subprocess

import pytest
from planting import BUILD, MS, SECOND, US, Job


def plant(folder, ranks=2, work=8, steps=40, transfer=0.1, late=0, halo=1 << 20, setup=0):
    """In a step each rank computes for `work` ms, and rank 1 for `late` more. Then it exchanges a
    halo for `transfer` ms, if that has a size. Every tenth step ends with a brief all-reduce.
    Before the first there are `setup` broadcasts."""
    job = Job(folder, ranks)
    for rank in range(ranks):
        trace, time = job.trace(rank).join(), SECOND
        for i in range(setup):
            trace.mpi(i, time, time := time + US, kind="Broadcast", peer=0)
        for step in range(steps):
            ready = time + int((work + late * (rank == 1)) * MS)
            time += int((work + late + transfer) * MS)
            if halo:
                call = {"start": ready, "end": time}
                trace.add("mpi_calls", name="MPI_Sendrecv", thread=1, calls=1, **call)
                for kind, peer in ("Send", rank + 1), ("Recv", rank - 1):
                    call |= {"kind": kind, "peer": peer % ranks, "tag": 0, "bytes": halo}
                    trace.operation("mpi", step, ready, interval_start=ready, **call)
            if step % 10 == 9:
                trace.mpi(setup + step // 10, time, time + US)
                time += US
        trace.close(time)
    job.plant()
    return folder.name


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report(*words, status=0):
    done = subprocess.run([f"{BUILD}/gpuwrap-report", *words], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout


def column(name, *words):
    return [run[name] for run in json.loads(report("--format", "json", *words))["runs"]]


def headline(*words):
    return report(*words).splitlines()[0]


def test_the_first_line_says_how_much_than_which_and_why(tmp_path):
    old = plant(tmp_path / "old", 3, transfer=2)
    late = plant(tmp_path / "late", 3, transfer=2, late=5)
    assert headline("--baseline", old, late) == (
        "This run is 50% slower than old, chiefly from more wait for late ranks (rank 1)."
    )
    assert headline("--baseline", late, old) == (
        "This run is 1.50x quicker than late, chiefly from less wait for late ranks (rank 1)."
    )
    assert headline("--baseline", old, plant(tmp_path / "net", 3, transfer=22)).startswith(
        "This run is 3.00x slower than old, chiefly from more time in transfers (mpi "
    )
    assert headline("--baseline", old, plant(tmp_path / "few", 2, work=10, transfer=2)) == (
        "This run is 20% slower than old, on 2 ranks instead of 3, chiefly from more compute."
    )


def test_a_longer_run_at_the_same_speed_is_not_slower(tmp_path):
    words = ["--baseline", plant(tmp_path / "short"), plant(tmp_path / "long", steps=160)]
    assert headline(*words, "--fail-if", "slowdown>1%") == "This run is as quick as short."


def test_unlike_steps_are_never_compared(tmp_path):
    """Without a halo, the only step to be found is ten times as long."""
    fine, coarse = plant(tmp_path / "fine"), plant(tmp_path / "coarse", 4, 4, halo=0)
    assert column("steps", "--compare", fine, coarse)[1] <= 4
    assert column("speedup", "--compare", fine, coarse) == pytest.approx([1, 8.1 / 4.1], rel=0.01)
    assert "Whole runs are compared" in report("--baseline", fine, coarse)

    longer = plant(tmp_path / "longer", steps=160, halo=0)
    text = report("--baseline", fine, longer, "--fail-if", "slowdown>1%", status=1)
    assert text.startswith("This run cannot be compared with fine: the steps found in them hold")
    assert "What changed" not in text
    assert column("speedup", "--compare", fine, longer, fine) == [1, None, 1]


def test_a_long_set_up_does_not_make_a_longer_run_the_same_work(tmp_path):
    alone = plant(tmp_path / "alone", 1, steps=20, halo=0, setup=60)
    assert column("speedup", "--compare", alone, plant(tmp_path / "two", setup=60)) == [None] * 2


@pytest.mark.parametrize("after", [0, 30])
def test_a_loop_that_makes_no_call_may_have_done_any_work(tmp_path, after):
    """After 60 broadcasts a rank computes for 100 or 130 ms, and ends with `after` reductions."""
    for loop in 100, 130:
        job = Job(tmp_path / str(loop), 1)
        trace, time = job.trace(0).join(), SECOND
        for i in range(60 + after + 1):
            time += loop * MS if i == 60 else 10 * US
            kind = {"kind": "Broadcast", "peer": 0} if i < 60 else {}
            if i < 60 + after:
                trace.mpi(i, time, time + US, **kind)
        trace.close(time)
        job.plant()
    words = "--baseline", "100", "130", "--fail-if", "slowdown>10%"
    text = report(*words, status=1)
    assert text.startswith("This run cannot be compared with 100") and "too rare to tell" in text
    assert " slower than 100" in report(*words, "--same-work", status=3).splitlines()[0]
    assert column("speedup", "--compare", "--same-work", "100", "130") == pytest.approx(
        [1, 100 / 130], rel=0.01
    )
    report("--same-work", "100", status=2)


def test_steps_that_are_cut_finer_in_a_part_of_a_run_are_not_quicker(tmp_path):
    """A step of 8 ms has two all-reduces. Where they are evenly spaced, each ends a step."""
    for name, even in ("old", 0), ("new", 300):
        job = Job(tmp_path / name)
        for rank in range(2):
            trace = job.trace(rank).join()
            for step in range(2000):
                start, first = SECOND + step * 8 * MS, 4000 if step >= 2000 - even else 7900
                for i, end in enumerate((start + first * US, start + 8 * MS)):
                    trace.mpi(2 * step + i, end - 10 * US, end)
            trace.close(end)
        job.plant()
    assert column("steps", "--compare", "old", "new") == pytest.approx([2000, 2300], abs=20)
    assert headline("--baseline", "old", "new") == "This run is as quick as old."


def test_steps_stay_alike_when_their_messages_change_size(tmp_path):
    runs = plant(tmp_path / "a", transfer=2), plant(tmp_path / "b", 2, 3, 90, 2, halo=1 << 16)
    assert column("speedup", "--compare", *runs) == pytest.approx([1, 2], rel=0.01)


def test_strong_scaling_and_what_grows(tmp_path):
    runs = [plant(tmp_path / f"n{n}", n, 32 / n, transfer=n / 2) for n in (8, 2, 4)]
    times = [17, 10, 8]
    paths = [f"{tmp_path}/{run}/" for run in runs]
    assert column("name", "--compare", *paths) == ["n2", "n4", "n8"]
    table = list(csv.DictReader(report("--compare", *runs, "--format", "csv").splitlines()))
    for row, ranks, time in zip(table, (2, 4, 8), times, strict=True):
        figures = ("time_ns", "compute_ns", "transfer_ns", "speedup", "efficiency")
        assert [float(row[name]) for name in figures] == pytest.approx(
            [time * MS, 32 / ranks * MS, ranks / 2 * MS, 17 / time, 17 / time * 2 / ranks], rel=0.01
        )
    text = report("--compare", *runs)
    assert text.startswith("Strong scaling from 2 to 8 ranks: a speedup of 2.12x, at 53.1% effic")
    # 4 ms of transfer, where a quarter of 1 ms would have been perfect, in a step of 8 ms.
    assert "What grows as ranks are added: time in transfers (mpi" in text and "by 46.9%" in text
    assert "a rank's compute goes from 16 ms to 4 ms" in " ".join(text.split())
    bars = [line.split()[1] for line in text.splitlines() if "###" in line]
    assert [len(bar) / len(bars[2]) for bar in bars] == pytest.approx([34 / 64, 40 / 64, 1], 0.02)
    assert [bar.count("#") for bar in bars] == [bars[2].count("t")] * 3
    assert max(map(len, text.splitlines())) <= 100
    report("--compare", *runs, "--fail-if", "scaling<60%", status=3)
    report("--compare", *runs, "--fail-if", "scaling<50%")


def test_weak_scaling_is_recognised_and_can_be_overruled(tmp_path):
    runs = [plant(tmp_path / f"n{n}", n, transfer=n) for n in (2, 8)]
    assert headline("--compare", *runs) == (
        "Weak scaling from 2 to 8 ranks: a speedup of 2.50x, at 62.5% efficiency."
    )
    strong = column("efficiency", "--compare", "--scaling", "strong", *runs)
    assert strong == pytest.approx([1, 10 / 16 / 4], rel=0.01)


def test_every_account_of_the_ledger_is_compared(tmp_path):
    runs = plant(tmp_path / "a"), plant(tmp_path / "b", late=3)
    found = json.loads(report("--format", "json", "--compare", *runs))
    last = found["runs"][1]
    times = [last[f"{row['account']}_ns"] or 0 for row in found["ledger"]]
    assert sum(times) == pytest.approx(last["time_ns"], rel=0.001)


def test_versions_keep_their_order(tmp_path):
    runs = [plant(tmp_path / name, work=work, transfer=2) for name, work in zip("cab", (8, 18, 3))]
    assert headline("--compare", *runs) == "b is 2.00x quicker than c, chiefly from less compute."
    assert column("speedup", "--compare", *runs) == pytest.approx([1, 0.5, 2], rel=0.01)
    assert column("efficiency", "--compare", *runs) == [None] * 3
