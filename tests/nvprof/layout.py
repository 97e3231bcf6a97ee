"""Plants the same events for gpuwrap and for nvprof, and prints the tables of one of them.

    layout.py FOLDER            gpuwrap's, from traces
    layout.py FOLDER NVPROF     those of that nvprof, from SQLite files; this made layout.txt
"""

import re
import sqlite3
import struct
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "merge"))
from planting import BUILD, SECOND, Job  # noqa: E402

MODEL = "NVIDIA H100 80GB HBM3"
THREAD = 5
# CUPTI's numbers.
CALLS = {"cudaMemcpy": 31, "cudaMemset": 49, "cudaLaunchKernel": 211, "cudaDeviceSynchronize": 165}
DIRECTIONS = {"HtoD": 1, "DtoH": 2}
MEMORIES = {"Pageable": 1, "Pinned": 2, "Device": 3}

# Each event is (what, start, length, correlation, details...). nvprof -i counts time from the first
# event of a table, and gpuwrap from the process's start, so those are made to coincide.
KERNELS = [
    ("call", 0, 7000, 4, "cudaLaunchKernel", "launch"),
    ("kernel", 0, 2_000_000, 4, "_Z3addPfi", 0, 2048),
    ("call", 300_000, 5001, 5, "cudaLaunchKernel", "launch"),
    ("call", 400_000, 950, 6, "cudaLaunchKernel", "launch"),
    ("call", 500_000, 1_507_000_000, 7, "cudaDeviceSynchronize", "sync"),
    ("kernel", 2_300_000, 4_000_001, 5, "_Z3addPfi", 0, 2048),
    ("kernel", 7_000_000, 1_500_000_000, 6, "spin", 1, 0),
]
COPIES = [
    ("call", 100_000, 90_000, 10, "cudaMemcpy", "copy"),
    ("copy", 105_000, 80_000, 10, "HtoD", "Pageable", "Device", 1 << 20),
    ("call", 200_000, 4000, 11, "cudaMemset", "launch"),
    ("memset", 205_000, 900, 11, 1000),
] + [
    ("copy", 2 * SECOND + i, size + 1, 20 + i, "DtoH", "Device", "Pinned", size)
    for i, size in enumerate([0, 999, 1024, 99_999, 999_999, 999_999_999, 12_345_678_912])
]
RANGES = [
    ("range", 250_000, 200_000, 1, "step"),
    ("range", 290_000, 30_000, 2, "inner"),
    ("range", 2 * SECOND, 500, 3, "idle"),
]
RUNS = {
    "kernels": KERNELS,
    "mixed": KERNELS + COPIES,
    "ranges": KERNELS + RANGES,
    "calls": [("call", 0, 950, 1, "cudaDeviceSynchronize", "sync")],
}

TABLES = [f"--print-{name}" for name in ("summary", "gpu-trace", "api-trace", "summary-per-gpu")]
CASES = (
    [f"mixed {table}{style}" for table in TABLES for style in ("", " --csv")]
    + [f"kernels --print-gpu-summary -u {unit}" for unit in "s ms us ns col auto".split()]
    + [f"kernels --print-api-trace --print-gpu-trace{style}" for style in ("", " --csv")]
    + ["mixed --print-gpu-trace -u us", "kernels --print-api-summary --csv -u ns"]
    + ["kernels --print-gpu-trace --demangling off", "kernels --print-gpu-trace --csv -u ms"]
    + ["ranges", "ranges --csv", "ranges --print-gpu-summary", "calls", "calls --print-gpu-trace"]
)


def plant_trace(path, events):
    job = Job(path, size=1)
    trace = job.trace(0)
    for device in (0, 1):
        trace.add("devices", device=device, name=MODEL)
    for what, start, length, correlation, *rest in events:
        row = {"start": SECOND + start, "end": SECOND + start + length}
        gpu = {**row, "correlation": correlation, "stream": 7, "device": 0}
        if what == "call":
            row |= {"correlation": correlation, "name": rest[0], "kind": rest[1]}
            trace.add("cuda_calls", **row, thread=THREAD)
        elif what == "kernel":
            gpu |= {"name": rest[0], "device": rest[1], "static_shared": rest[2], "registers": 16}
            gpu |= {"grid_x": 64, "grid_y": 2, "grid_z": 1, "dynamic_shared": 0}
            trace.add("kernels", **gpu, block_x=256, block_y=1, block_z=1)
        elif what == "copy":
            name = "Memcpy {} ({} -> {})".format(*rest)
            trace.add("copies", **gpu, name=name, kind="memcpy", bytes=rest[3])
        elif what == "memset":
            trace.add("copies", **gpu, name="Memset (Device)", kind="memset", bytes=rest[0])
        else:
            trace.add("ranges", **row, name=rest[0], thread=THREAD, domain="mine")
    trace.close(20 * SECOND)
    job.plant()


def plant_database(path, events, nvprof):
    database = sqlite3.connect(path)
    for statement in re.findall(rb"CREATE TABLE IF NOT EXISTS \w+\([ -~]+\)", nvprof.read_bytes()):
        database.execute(statement.decode())
    database.execute("INSERT INTO Version VALUES (12)")

    def text(value):
        database.execute("INSERT OR IGNORE INTO StringTable(value) VALUES (?)", [value])
        return database.execute("SELECT _id_ FROM StringTable WHERE value=?", [value]).fetchone()[0]

    def add(kind, **row):
        table = f"CUPTI_ACTIVITY_KIND_{kind}"
        for _, name, form, *_ in database.execute(f"PRAGMA table_info({table})").fetchall()[1:]:
            row.setdefault(name, bytes(1 if name == "cacheConfig" else 16) if form == "BLOB" else 0)
        marks = ",".join("?" * len(row))
        database.execute(f"INSERT INTO {table}({','.join(row)}) VALUES ({marks})", [*row.values()])

    for device in (0, 1):
        add("DEVICE", id=device, name=text(MODEL))
        add("CONTEXT", contextId=device + 1, deviceId=device, computeApiKind=1, nullStreamId=7)
    for what, start, length, correlation, *rest in events:
        start, end = SECOND + start, SECOND + start + length
        row = {"start": start, "end": end, "correlationId": correlation}
        gpu = {**row, "streamId": 7, "contextId": 1}
        if what == "call":
            add("RUNTIME", **row, cbid=CALLS[rest[0]], processId=THREAD, threadId=THREAD)
        elif what == "kernel":
            gpu |= {"name": text(rest[0]), "deviceId": rest[1], "contextId": rest[1] + 1}
            gpu |= {"staticSharedMemory": rest[2], "registersPerThread": 16, "completed": end}
            gpu |= {"gridX": 64, "gridY": 2, "gridZ": 1}
            add("CONCURRENT_KERNEL", **gpu, blockX=256, blockY=1, blockZ=1)
        elif what == "copy":
            gpu |= {"srcKind": MEMORIES[rest[1]], "dstKind": MEMORIES[rest[2]], "bytes": rest[3]}
            add("MEMCPY", **gpu, copyKind=DIRECTIONS[rest[0]], copyCount=1)
        elif what == "memset":
            add("MEMSET", **gpu, bytes=rest[0], memoryKind=MEMORIES["Device"])
        else:
            marker = {"id": correlation, "objectKind": 2, "domain": text("mine")}
            marker["objectId"] = struct.pack("III", THREAD, THREAD, 0)
            add("MARKER", **marker, flags=2, timestamp=start, name=text(rest[0]))
            add("MARKER", **marker, flags=4, timestamp=end, name=text(""))
    database.commit()


def main(folder, nvprof=None):
    for name, events in RUNS.items():
        if nvprof:
            plant_database(folder / name, events, nvprof)
        else:
            plant_trace(folder / name, events)
    for case in CASES:
        command = [nvprof or f"{BUILD}/gpuwrap", "-i", *case.split()]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
        assert not done.stdout
        print("$ -i", case)
        # The legend's sentences are each program's own.
        for line in re.sub(r"(?m)^(Regs|[SD]SMem|\w+MemType):.*", r"\1:", done.stderr).splitlines():
            if not line.startswith("gpuwrap: "):
                print(line)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
