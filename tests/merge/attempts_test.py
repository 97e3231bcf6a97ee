"""Folders that hold more than one start of a job. Attempts differ in their number of calls."""

import shutil

import pytest
from planting import SECOND, Job, merged, run_merge

LATER = 100 * SECOND


def calls(run):
    return run.file["index/mpi_calls"][:, 2].tolist()


@pytest.mark.parametrize("labels", [{}, {"job": "another"}, {"attempt": "1"}])
def test_the_newest_is_taken_and_another_can_be_picked(tmp_path, labels):
    run = Job(tmp_path).start(calls=2).start(LATER, calls=5, **labels).merge()
    assert calls(run) == [5, 5] and run.warns("2 attempts", "the newest", "--attempt")
    assert calls(merged(tmp_path, "--attempt", "1")) == [2, 2]
    assert calls(merged(tmp_path, "--attempt", "rank1.node.101")) == [2, 2]
    assert calls(merged(tmp_path, "--attempt", tmp_path / "rank0.node.102.gwt")) == [5, 5]
    assert "no attempt" in run_merge(tmp_path, "--attempt", "rank1.node.10").stderr
    done = run_merge(tmp_path, "--attempt", "3")
    assert done.returncode == 1 and "only 2" in done.stderr


def test_a_wall_clock_that_is_one_restart_off_mixes_nothing(tmp_path):
    job = Job(tmp_path)
    for at, count in ((SECOND, 2), (LATER, 5)):
        job.start(at, count, [0]).start(at, count, [1], host="far", wall_skew=SECOND - LATER)
    assert calls(job.merge()) == [5, 5]


@pytest.mark.parametrize("old, new", [([0, 1, 2], [0, 2]), ([1], [0, 1, 2])])
def test_a_rank_is_never_borrowed_from_another_attempt(tmp_path, old, new):
    run = Job(tmp_path, 3).start(calls=2, ranks=old).start(LATER, calls=5, ranks=new).merge()
    assert run.column("ranks", "rank") == new and set(calls(run)) == {5}


def test_helpers_belong_to_their_rank(tmp_path):
    job = Job(tmp_path).start(10 * SECOND)
    job.trace(1, start=SECOND, program="probe").close(2 * SECOND)
    job.trace(1, start=10 * SECOND + 5).kernel(10 * SECOND + 9).close(11 * SECOND)
    job.trace(0, start=10 * SECOND + 7, size=1, job="agent").close(20 * SECOND)
    run = job.merge()
    assert run.warnings() == [] and "no rank of the job" in run.stderr
    assert run.column("processes", "rank") == [0, 1, 1, 1]
    assert run.column("ranks", "process") == [0, 2] and run.column("kernels", "process") == [3]


def test_a_script_that_runs_a_program_twice_is_one_attempt(tmp_path):
    job = Job(tmp_path, 1)
    for at in (SECOND, LATER):
        job.trace(0, start=at, attempt="shell").kernel(at).close(at + SECOND)
    run = job.merge()
    assert len(run.rows("kernels")) == 2 and run.warnings() == []


def test_named_files_or_folders_of_different_runs_are_refused(tmp_path):
    one, other = Job(tmp_path / "a").start(), Job(tmp_path / "b").start(LATER, job="another")
    for operands in ([one.plant(), other.plant()], [one.traces[0].path, other.traces[1].path]):
        done = run_merge(*operands)
        assert (
            done.returncode == 1 and "different runs" in done.stderr and "--attempt" in done.stderr
        )
        assert all(str(operand) in done.stderr for operand in operands)
    assert not list(tmp_path.glob("*/run.h5"))


def test_one_run_in_two_folders_with_a_copy_and_a_repeat(tmp_path):
    one, other = Job(tmp_path / "a").start(ranks=[0]), Job(tmp_path / "b").start(ranks=[1])
    one.plant()
    shutil.copy(one.traces[0].path, other.plant() / "copy")
    run = merged(one.folder, other.folder, other.traces[0].path)
    assert calls(run) == [3, 3] and run.warnings() == [] and "the same records" in run.stderr
