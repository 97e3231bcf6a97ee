"""Makes the runs that the cases look at."""

import json
import subprocess

from planting import BUILD, MERGE, MS, SECOND, Job

HOSTILE = "</script><img src=x onerror=alert(1)><!--'\"&amp;\\`${1}\u2028\u00e9"


def merge(folder):
    subprocess.run([MERGE, "--quiet", "-o", folder / "run.h5", folder], check=True)
    return folder / "run.h5"


def simulate(folder, options):
    subprocess.run(
        [f"{BUILD}/tests/simulator/simulate", *options.split(), folder],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return merge(folder)


def report(run, form, *options):
    return subprocess.run(
        [f"{BUILD}/gpuwrap-report", "--format", form, *options, run],
        check=True,
        stdout=subprocess.PIPE,
    ).stdout


def results(run, *options):
    return json.loads(report(run, "json", *options))


def late_rank(folder, name="work", steps=12, worst=None, add=lambda trace: None):
    """Three ranks on one clock, whose stamps exceed 2^53. Step n begins at 1 s + 10n ms. In it a
    kernel runs for 2 ms, or for 8 ms on rank 1, and then an MPI_Allreduce until 9 ms. In step
    `worst`, rank 1 takes 8.5 ms."""
    job = Job(folder, size=3)
    for rank in range(3):
        trace = job.trace(rank, name=f"{rank}.gwt", skew=2**60, host=name + "host", program=name)
        trace.join(name=name)
        trace.add("settings", name="NCCL_DEBUG", value=name)
        trace.add("notes", time=SECOND, kind="warning", text=name)
        for step in range(steps):
            start, length = SECOND + step * 10 * MS, (8 if rank == 1 else 2) * MS
            length += MS // 2 if (rank, step) == (1, worst) else 0
            trace.add("ranges", start=start, end=start + 9 * MS, name=name + "range", thread=1)
            trace.add(
                "cuda_calls",
                start=start,
                end=start + 1000,
                name="cudaLaunchKernel",
                kind="launch",
                thread=1,
                correlation=step,
            )
            trace.kernel(start + 2000, name, length - 2000, correlation=step)
            trace.mpi(step, start + length, start + 9 * MS)
        add(trace)
        trace.close(SECOND + steps * 10 * MS)
    job.plant()
    return merge(folder)
