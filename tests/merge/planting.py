"""Plants traces row by row, merges them, and reads the result with plain h5py."""

import os
import subprocess
from types import SimpleNamespace

import h5py

BUILD = os.environ["BUILD"]
MERGE = f"{BUILD}/gpuwrap-merge"
US, MS, SECOND = 10**3, 10**6, 10**9
WALL = 1_700_000_000 * SECOND
WORLD = 77
NCCL_KERNEL = "_Z40ncclDevKernel_AllReduce_Sum_f32_RING_LLx24ncclDevKernelArgsStorageILm4096EE"


class Trace:
    """One file. Its clock reads `skew` more than the true time that the methods take."""

    def __init__(self, job, rank, /, start=SECOND, skew=0, name=None, wall_skew=0, **process):
        self.rank, self.skew, self.size = rank, skew, job.size
        host = process.setdefault("host", "node")
        process = {
            "pid": 100 + len(job.traces),
            "job": "key",
            "program": "app",
            "origin": "gpuwrap",
            "size": job.size,
            "clock_name": host,
            **process,
        }
        self.path = job.folder / (name or f"rank{rank}.{host}.{process['pid']}.gwt")
        self.lines = [f"file\t{self.path}"]
        self.add(
            "processes", rank=rank, started=start + skew, wall=WALL + start + wall_skew, **process
        )
        self.flush()

    def add(self, table, **columns):
        for name in ("start", "end", "posted", "interval_start", "time"):
            if columns.get(name) is not None:
                columns[name] += self.skew
        self.lines.append(
            "\t".join([table] + [f"{k}={v}" for k, v in columns.items() if v is not None])
        )
        return self

    def flush(self):
        self.lines.append("flush")
        return self

    def repeat(self, count, step):
        self.lines.append(f"repeat\t{count}\t{step}")
        return self

    def join(self, library="mpi", identity=WORLD, time=SECOND, **columns):
        columns = {"size": self.size, "member": self.rank, "name": "world", **columns}
        return self.add("members", time=time, identity=identity, library=library, **columns)

    def kernel(self, start, name="work", length=10 * US, **columns):
        return self.add(
            "kernels", start=start, end=start + length, name=name, device=0, stream=7, **columns
        )

    def operation(self, library, ordinal, posted, **columns):
        columns = {
            "kind": "AllReduce",
            "communicator": WORLD,
            "member": self.rank,
            "bytes": 8,
            "thread": 1,
            "basis": "counted",
            **columns,
        }
        return self.add("operations", library=library, ordinal=ordinal, posted=posted, **columns)

    def mpi(self, ordinal, start, end, **columns):
        self.add("mpi_calls", start=start, end=end, name="MPI_Allreduce", thread=1, calls=1)
        return self.operation(
            "mpi", ordinal, start, start=start, interval_start=start, end=end, **columns
        )

    def nccl(self, ordinal, start, end, **columns):
        self.kernel(start, NCCL_KERNEL, end - start, correlation=1000 + ordinal)
        return self.operation("nccl", ordinal, start - US, correlation=1000 + ordinal, **columns)

    def close(self, time=10 * SECOND):
        return self.add("endings", time=time, kind="exit", code=0)


class Job:
    def __init__(self, folder, size=2):
        folder.mkdir(exist_ok=True)
        self.folder, self.size, self.traces = folder, size, []

    def trace(self, rank, **process):
        self.traces.append(Trace(self, rank, **process))
        return self.traces[-1]

    def start(self, at=SECOND, calls=3, ranks=None, **process):
        """A whole, healthy attempt that lasts a second."""
        for rank in range(self.size) if ranks is None else ranks:
            trace = self.trace(rank, start=at, **process).join(time=at)
            for i in range(calls):
                trace.mpi(i, at + (i + 1) * MS, at + (i + 1) * MS + 10 * US)
            trace.close(at + SECOND)
        return self

    def plant(self):
        script = "".join(line + "\n" for trace in self.traces for line in trace.lines)
        subprocess.run([f"{BUILD}/tests/merge/plant"], input=os.fsencode(script), check=True)
        return self.folder

    def merge(self, *options):
        return merged(self.plant(), *options)


def run_merge(*arguments, **options):
    return subprocess.run(
        [MERGE, *map(str, arguments)],
        capture_output=True,
        text=True,
        errors="replace",
        timeout=120,
        check=False,
        **options,
    )


def simulate(folder, options):
    subprocess.run(
        [f"{BUILD}/tests/simulator/simulate", *options.split(), folder],
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return folder


def merged(folder, *options):
    done = run_merge(folder, *options)
    assert done.returncode == 0 and not done.stdout, done.stderr
    return Run(folder / "run.h5", done.stderr)


class Run:
    def __init__(self, path, stderr=""):
        self.path, self.stderr = path, stderr
        self.file = h5py.File(path)
        self.strings = self.file["strings"].asstr()[:]

    def column(self, table, name):
        dataset = self.file[table][name]
        null, unit = dataset.attrs["null"], dataset.attrs.get("unit")
        names = self.strings if unit == "row in /strings" else dataset.attrs.get("names")
        return [
            None if v == null else v if names is None else names[v] for v in dataset[:].tolist()
        ]

    def rows(self, table):
        names = list(self.file[table])
        columns = [self.column(table, name) for name in names]
        return [SimpleNamespace(**dict(zip(names, row))) for row in zip(*columns)]

    def warnings(self):
        return [note.text for note in self.rows("notes") if note.kind != "info"]

    def warns(self, *words):
        """Whether one warning has all the words, and was printed."""
        return any(
            all(w in text for w in words) and text in self.stderr for text in self.warnings()
        )
