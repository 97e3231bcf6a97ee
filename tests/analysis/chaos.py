"""chaos.py BUILD FIRST COUNT: the analysis's invariants on seeded traces that follow no pattern,
with ties, overlaps, empty intervals, missing partners and ranks that disagree. In every third, the
rows of windows, files, networks and stacks also hold numbers that no recorder would write."""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from chaos_rows import MPI_KINDS, details, progress, row, spoil
from invariants import check_report

KINDS = ["AllReduce"] * 4 + ["Broadcast", "Reduce", "Barrier", "AllToAllV", "Send", "Recv"]
FORMS = ["--section=all", "--format=html", "--format=chrome", "--format=folded", "--from=1us"]


def communicate(rng, rank, size, tick, ordinal, plan):
    kind, library, when = plan
    start = when + rng.randint(-3, 3) * tick
    end = start + rng.choice([0, 1, 4, 8, 8, 30]) * tick
    posted = start - rng.choice([0, 0, 1, 9]) * tick
    operation = dict(library=library, kind=kind, communicator=1 + (library == "mpi"), member=rank)
    operation.update(ordinal=ordinal, bytes=rng.choice([8] * 20 + [0, None]), posted=posted, peer=0)
    if kind in ("Send", "Recv"):
        operation.update(kind=("Send", "Recv")[rank % 2], peer=(rank ^ 1) % size)
    if library == "mpi":
        yield row("mpi_calls", start=start, end=end, name="MPI_Wait", thread=ordinal, calls=1)
        operation.update(start=posted, interval_start=start, end=end, thread=ordinal)
        if kind in MPI_KINDS:
            operation.update(peer=rng.randrange(size), round=rng.choice([1] * 9 + [2, None]))
            operation.update(file=rng.choice(["a", "a", "b", "", None]))
        operation.update(polled=rng.choice([None, None, posted]), path=rng.randint(0, 9))
        yield row("operations", **operation)
        return
    if rng.random() < 0.95:
        yield row("kernels", start=start, end=end, name="ncclDevKernel_x", correlation=ordinal)
    yield row("operations", correlation=ordinal, stream=rng.randint(0, 1), **operation)


def wait(rng, when, tick, gpus, number):
    """A dependency that the times need not bear out, and an edge between any two nodes."""
    time = when + rng.randint(-20, 9) * tick
    kind = rng.choice(["stream", "stream", "host", "graph"])
    call = dict(correlation=number, device=rng.randrange(gpus))
    if kind == "host":
        end = time + rng.randint(0, 12) * tick
        yield row("cuda_calls", start=time, end=end, kind="sync", name="sync", thread=1, **call)
    awaited = dict(on_device=rng.randrange(gpus), on_stream=rng.choice([0, 1, 2, 3, None]))
    awaited.update(issued_by=rng.choice([time - rng.randint(-1, 30) * tick] * 9 + [None]))
    yield row("dependencies", time=time, kind=kind, stream=rng.randint(0, 3), **call, **awaited)
    nodes = dict(graph_node=rng.randint(1, 6), after_node=rng.choice([*range(1, 7), None]))
    yield row("graph_edges", time=time, **nodes)


def trace(rng, folder, rank, size, tick, plans, gpus):
    """With no `gpus` it is a trace without dependencies."""
    yield f"file\t{folder}/{rank}.gwt"
    who = dict(rank=rank, size=size, pid=rank + 1, clock_name="h", job="j", program="p")
    who.update(host=f"h{rank % 3 * (gpus % 2)}")
    yield row("processes", started=0, wall=0, origin="gpuwrap", **who)
    for identity, library in enumerate(["nccl", "mpi"], 1):
        yield row("members", time=0, identity=identity, library=library, size=size, member=rank)
    for gpu in range(gpus):
        yield row("devices", device=gpu, uuid=f"{rank}-{gpu}")
        yield row("streams", device=gpu, stream=rng.randint(0, 3), legacy_stream=rng.randint(0, 3))
    for ordinal, plan in enumerate(plans):
        if rng.random() < 0.97:
            yield from communicate(rng, rank, size, tick, ordinal, plan)
        yield from details(rng, rank, size, tick, ordinal, plan[2])
        for i in range(rng.randint(0, 3)):
            start, number = plan[2] + rng.randint(-9, 9) * tick, 1000 + 4 * ordinal + i
            span = dict(start=start, end=start + rng.randint(0, 6) * tick, name=f"step {i}")
            table = rng.choice(["kernels", "kernels", "copies"])
            work = dict(correlation=number, device=rng.randrange(gpus) if gpus else None)
            node = rng.choice([None, rng.randint(1, 6)]) if gpus else None
            yield row(table, stream=i, graph_node=node, **work, **span)
            launch = start - rng.randint(0, 20) * tick
            yield row("cuda_calls", start=launch, end=launch + 1, kind="launch", thread=1, **work)
            if gpus:
                yield from wait(rng, plan[2], tick, gpus, number + rng.choice([0, 10**6]))
            yield row("ranges", **span)
    if tick == 10**8 and len(plans) % 2:
        yield from progress(random.Random(len(plans) * size), tick, plans[-1][2])
    yield row("heartbeats", time=plans[-1][2] + rng.choice([0, 500, 50000]) * tick, cpu=0)


def problems(build, seed):
    rng = random.Random(seed)
    size, tick = rng.randint(2, 5), rng.choice([10**4, 10**5, 10**8])
    cycle = [(rng.choice(KINDS), rng.choice(["nccl", "mpi"])) for _ in range(rng.randint(1, 4))]
    cycle += [(rng.choice(MPI_KINDS), "mpi") for _ in range(rng.choice([0, 0, 2, 4]))]
    plans = [(*cycle[i % len(cycle)], (50 + 10 * i) * tick) for i in range(rng.randint(1, 40))]
    with tempfile.TemporaryDirectory() as folder:
        job = (size, tick, plans, seed % 4)
        lines = [line for rank in range(size) for line in trace(rng, folder, rank, *job)]
        if seed % 3 == 0:
            lines = [spoil(rng, line) for line in lines]
        subprocess.run([build / "tests/merge/plant"], input="\n".join(lines), text=True, check=True)
        for form in FORMS[seed % len(FORMS)], "--format=json":
            command = [build / "gpuwrap-report", form, folder]
            done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
            if done.returncode != 0:
                yield f"{form}: {done.stderr}"
                return
    report = json.loads(done.stdout)
    yield from check_report(report)
    job = report["job"]
    if job["steady_ns"] is None:
        return
    steady = sum(step["duration_ns"] for step in report["steps"] if step["steady"])
    rounding = 0 if "weigh each" not in report["verdict"]["text"] else len(report["steps"])
    if abs(job["steady_ns"] - steady) > rounding:
        yield "the replay with nothing changed does not give the observed time"
    if min(job["balance_speedup"], job["communication_speedup"]) < 1:
        yield f"a fix makes the run slower: {job}"


if __name__ == "__main__":
    first, count = map(int, sys.argv[2:])
    seeds = range(first, first + count)
    found = [f"seed {seed}: {text}" for seed in seeds for text in problems(Path(sys.argv[1]), seed)]
    sys.exit("\n".join(found) or 0)
