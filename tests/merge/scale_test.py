"""Many ranks, many kernels and many messages."""

import os
import resource
import subprocess

import numpy
import pytest
from planting import BUILD, MERGE, SECOND, US, Job, Run, run_merge, simulate


def use_cores(count):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])


def test_2000_ranks_need_few_descriptors(tmp_path):
    job = Job(tmp_path, 2000)
    for host in range(250):
        job.start(ranks=range(8 * host, 8 * host + 8), host=f"node{host}", skew=host * SECOND)
    limit = (16 + min(len(os.sched_getaffinity(0)), 64),) * 2
    done = run_merge(
        job.plant(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limit)
    )
    assert done.returncode == 0, done.stderr
    run = Run(tmp_path / "run.h5")
    assert run.warnings() == [] and run.column("operations", "match") == [0, 1, 2] * 2000
    assert run.column("clocks", "offset") == pytest.approx(
        [-host * SECOND for host in range(250)], abs=US
    )


def plant_kernels(folder, counts):
    job = Job(folder, len(counts))
    for rank, count in enumerate(counts):
        trace = job.trace(rank).join("nccl")
        trace.add(
            "cuda_calls",
            start=SECOND,
            end=SECOND + US,
            name="launch",
            kind="launch",
            thread=1,
            correlation=2000,
        ).repeat(count - 1, 20 * US)
        trace.kernel(SECOND + 5 * US, correlation=2000).repeat(count - 1, 20 * US)
        trace.nccl(0, 100 * SECOND, 101 * SECOND).close(102 * SECOND)
    return job.plant()


def peak_megabytes(*command):
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command],
        capture_output=True,
        check=True,
        preexec_fn=lambda: use_cores(2),
    )  # more would only have larger buffers to fill
    return int(done.stderr) / 1024


unsanitized = pytest.mark.skipif(
    b"__asan_init" in open(MERGE, "rb").read(), reason="ASan holds on to freed memory"
)


@unsanitized
def test_memory_does_not_grow_with_a_ranks_kernels(tmp_path):
    """The smaller run is long enough to fill the writer's queue of chunks."""
    few = peak_megabytes(MERGE, "-q", plant_kernels(tmp_path / "few", [1_000_000]))
    many = peak_megabytes(MERGE, "-q", plant_kernels(tmp_path / "many", [5_000_000]))
    assert many < few + 20  # six bytes for each further kernel would break this


@unsanitized
def test_the_merges_memory_does_not_grow_with_messages(tmp_path):
    options = "--pattern halo --ranks 2 --ranks-per-host 1 --work 50us --own-tags --steps "
    merge_alone = [f"{BUILD}/gpuwrap-report", "--print-gpu-summary", "--from", "1ms"]
    few = peak_megabytes(*merge_alone, simulate(tmp_path / "few", options + "40000"))
    many = peak_megabytes(*merge_alone, simulate(tmp_path / "many", options + "160000"))
    assert many < few + 15  # sixteen bytes for each further operation would break this


@unsanitized
def test_blocks_that_all_begin_early_are_not_all_held(tmp_path):
    job = Job(tmp_path, 1)
    trace = job.trace(0)
    for i in range(60):
        trace.kernel(SECOND + i, length=(i + 2) * SECOND).kernel((i + 2) * SECOND)
        trace.repeat(15_998, 20 * US).flush()
    trace.close(99 * SECOND)
    assert peak_megabytes(MERGE, "-q", job.plant()) < 120  # the rows take 160
    starts = Run(tmp_path / "run.h5").file["kernels/start"][:]
    assert len(starts) == 60 * 16_000 and (numpy.diff(starts) > 0).all()


def test_streamed_and_buffered_ranks_give_the_same_file_on_any_number_of_cores(tmp_path):
    counts = [100, 450_000, 30, 20_000]
    folder = plant_kernels(tmp_path, counts)
    assert (
        run_merge("-o", tmp_path / "one.h5", folder, preexec_fn=lambda: use_cores(1)).returncode
        == 0
    )
    assert run_merge(folder, preexec_fn=lambda: use_cores(2)).returncode == 0
    subprocess.run(["h5diff", "-q", tmp_path / "one.h5", tmp_path / "run.h5"], check=True)
    run = Run(tmp_path / "one.h5")
    assert run.column("operations", "interval") == (numpy.cumsum(counts) + range(4)).tolist()
    delays = run.file["kernels/start"][:] - run.file["kernels/launch"][:]
    assert (delays == 5 * US).sum() == sum(counts)
