"""Plants SQLite exports in the layout of Nsight Systems 2025.3's. As a program, it writes the seeds
of the fuzz target into the folder that it is given."""

import json
import random
import sqlite3
import struct
import sys
from collections import defaultdict
from pathlib import Path

US, MS = 10**3, 10**6
SESSION = 1_700_000_000 * 10**9
WORLD = 0x44000000  # MPICH's handle
COMMUNICATOR, BYTES = "NCCL communicator ID", "Message size [bytes]"
FORMATS = {COMMUNICATOR: "Q", BYTES: "Q"}


class Export:
    """`payloads` is how NCCL's were exported: "blobs", "json" or None."""

    def __init__(self, payloads="blobs", session=SESSION, host="node01", environment="A=1"):
        self.tables, self.strings, self.schemas = defaultdict(list), {}, {}
        self.payloads = payloads
        self.add("TARGET_INFO_SESSION_START_TIME", utcEpochNs=session)
        self.add("TARGET_INFO_SYSTEM_ENV", name="Hostname", value=host)
        self.add("TARGET_INFO_SYSTEM_ENV", name="DeviceEnvironment", value=environment)

    def add(self, table, /, **columns):
        self.tables[table].append(columns)

    def string(self, text):
        if text not in self.strings:
            self.strings[text] = len(self.strings) + 10
            self.add("StringIds", id=self.strings[text], value=text)
        return self.strings[text]

    def payload(self, fields):
        if self.payloads != "blobs" or not fields:
            return {"jsonText": json.dumps(fields)} if self.payloads and fields else {}
        layout = [FORMATS.get(name, "i") for name in fields]
        if tuple(fields) not in self.schemas:
            schema = self.schemas[tuple(fields)] = 16777218 + len(self.schemas)
            for index, name in enumerate(fields):
                offset = struct.calcsize("<" + "".join(layout[:index])) or None
                self.add(
                    "NVTX_PAYLOAD_SCHEMA_ENTRIES",
                    schemaId=schema,
                    idx=index,
                    name=name,
                    offset=offset,
                )
        data = struct.pack("<" + "".join(layout), *fields.values())
        header = struct.pack("<4Q", 1, self.schemas[tuple(fields)], len(data), 32)
        return {"binaryData": header + data}

    def columns(self):
        for table, rows in self.tables.items():
            names = list(dict.fromkeys(name for row in rows for name in row))
            yield table, names, [[row.get(name) for name in names] for row in rows]

    def write(self, path, seed=0):
        """The rows of each table are shuffled."""
        database = sqlite3.connect(path)
        database.execute("PRAGMA synchronous = OFF")
        database.execute("PRAGMA page_size = 512")
        for table, names, rows in self.columns():
            random.Random(seed).shuffle(rows)
            database.execute(f"CREATE TABLE {table} ({', '.join(f'[{n}]' for n in names)})")
            database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(names))})", rows)
        database.commit()
        database.close()
        return path

    def lines(self):
        """As tests/fuzz/nsight.c reads them."""

        def cell(value):
            return "=" + value.hex() if isinstance(value, bytes) else str(value).replace("None", "")

        return "".join(
            f"#{table}|{'|'.join(names)}\n" + "".join("|".join(map(cell, r)) + "\n" for r in rows)
            for table, names, rows in self.columns()
        )


class Process:
    """Its clock reads `skew` more than the true time that the methods take."""

    def __init__(self, export, pid, skew=0):
        self.export, self.skew, self.correlation, self.rank = export, skew, 0, None
        self.id = 1 << 48 | pid << 24
        self.thread = self.id | pid

    def timed(self, table, start, end, **columns):
        self.export.add(table, start=start + self.skew, end=end + self.skew, **columns)

    def call(self, name, start, end):
        self.correlation += 1
        columns = {"correlationId": self.correlation, "nameId": self.export.string(name)}
        self.timed("CUPTI_ACTIVITY_KIND_RUNTIME", start, end, globalTid=self.thread, **columns)

    def work(self, table, start, end, device=0, **columns):
        columns.update(globalPid=self.id, deviceId=device, correlationId=self.correlation)
        self.timed(f"CUPTI_ACTIVITY_KIND_{table}", start, end, streamId=7, **columns)

    def kernel(self, name, launch, start, end, device=0, **columns):
        self.call("cudaLaunchKernel_v7000", launch, launch + 50)
        self.work("KERNEL", start, end, device, demangledName=self.export.string(name), **columns)

    def range(self, name, start, end, **columns):
        columns = {"eventType": 59, "domainId": 0, "text": name, **columns}
        self.timed("NVTX_EVENTS", start, end, globalTid=self.thread, **columns)

    def nccl(self, function, start, end, fields=None):
        name, payload = self.export.string(function), self.export.payload(fields)
        self.range(None, start, end, textId=name, domainId=1, **payload)

    def nccl_init(self, communicator, size, member, device=0, time=US):
        fields = {COMMUNICATOR: communicator, "No. of ranks": size, "Rank": member}
        self.nccl("ncclCommInitRankConfig", time, time + 9, {**fields, "CUDA device": device})

    def group(self, time, calls, kernels):
        """`calls` are (function, fields), and `kernels` (name, start, end, device)."""
        self.nccl("ncclGroupStart", time, time + 5)
        for i, (function, fields) in enumerate(calls):
            self.nccl(function, time + 10 * i + 10, time + 10 * i + 15, fields)
        self.nccl("ncclGroupEnd", time + 200, time + 900)
        for i, (name, *rest) in enumerate(kernels):
            self.kernel(
                f"ncclDevKernel_{name}(ncclDevKernelArgsStorage)", time + 210 + 60 * i, *rest
            )

    def mpi_init(self, rank, size):
        self.rank = rank
        self.export.add("MPI_RANKS", globalTid=self.thread, rank=rank)
        self.mpi("OTHER", "MPI_Init", US, 9 * US)
        self.communicator(8 * US, WORLD, 0, localRank=rank, size=size)

    def communicator(self, time, handle, parent, **columns):
        columns.update(rank=self.rank, timestamp=time + self.skew, commHandle=handle)
        self.export.add("MPI_COMMUNICATORS", parentHandle=parent, **columns)

    def mpi(self, table, function, start, end, **columns):
        if table in ("P2P", "COLLECTIVES"):
            columns.setdefault("commHandle", WORLD)
        columns.update(globalTid=self.thread, textId=self.export.string(function))
        self.timed(f"MPI_{table}_EVENTS", start, end, **columns)


def train(processes, slow=2, steps=range(12), init=True, hash=0xFEDCBA9876543210):
    """A data-parallel job: each GPU computes for 2 ms, `slow` for 6, and then all reduce for 1 ms.
    So a step takes 7 ms, and would take 3. A process that is listed again drives one more GPU."""
    gpus = defaultdict(list)
    for rank, process in enumerate(processes):
        gpus[process].append(rank)
        if init:
            process.nccl_init(hash, len(processes), rank, device=rank, time=US + 10 * rank)
    call = ("ncclAllReduce", {COMMUNICATOR: hash, BYTES: 4096})
    for process, ranks in gpus.items():
        for step in steps(ranks[0]) if callable(steps) else steps:
            now = MS + 7 * MS * step
            process.range("step", now, now + 7 * MS - 1)
            ready = {rank: now + 10 * US + (6 if rank == slow else 2) * MS for rank in ranks}
            for rank in ranks:
                process.kernel("gemm", now + 100 * rank + 1, now + 10 * US, ready[rank], rank)
            end = now + 7 * MS - 10 * US
            kernels = [("AllReduce_Sum_f32_RING_LL", ready[r], end, r) for r in ranks]
            process.group(now + 2 * US, [call] * len(ranks), kernels)
            process.call("cudaDeviceSynchronize_v3020", now + 4 * US, end + US)


def exchange(processes, slow=2, steps=12):
    """An MPI job with the same times: a ring of messages, and a sum on a duplicate communicator."""
    size = len(processes)
    for rank, process in enumerate(processes):
        process.mpi_init(rank, size)
        process.communicator(20 * US, 500 + rank, WORLD)
        right, left = (rank + 1) % size, (rank - 1) % size
        for step in range(steps):
            now = MS + 7 * MS * step
            process.mpi(
                "P2P", "MPI_Irecv", now, now + 9, remoteRank=left, tag=3, size=99, requestHandle=1
            )
            process.mpi(
                "P2P",
                "MPI_Isend",
                now + 10,
                now + 19,
                remoteRank=right,
                tag=3,
                size=8,
                requestHandle=2,
            )
            for request in 1, 2:
                process.mpi("START_WAIT", "MPI_Waitall", now + 20, now + 90, requestHandle=request)
            process.mpi(
                "P2P", "MPI_Sendrecv", now + 100, now + 190, remoteRank=left, tag=3, size=16
            )
            ready = now + (6 if rank == slow else 2) * MS
            sizes = {"size": 64 * size, "recvSize": 64 * size, "commHandle": 500 + rank}
            process.mpi("COLLECTIVES", "MPI_Allreduce", ready, now + 7 * MS - US, **sizes)


def write_seeds(folder):
    def seed(name, plant, layout, payloads="blobs"):
        exports = [Export(payloads, environment=f"RANK={i};WORLD_SIZE=2") for i in range(2)]
        processes = {key: Process(exports[key[0]], key[1]) for key in layout}
        plant([processes[key] for key in layout])
        used = exports[: layout[-1][0] + 1]
        (folder / name).write_text("!\n".join(export.lines() for export in used))
        return used[0]

    def short(processes):
        train(processes, steps=range(2))

    def late(processes):
        train(processes, steps=lambda rank: range(rank, 3), init=False)

    def various(processes):
        for peer, process in zip((1, 0), processes):
            fields = {COMMUNICATOR: 5, BYTES: 8, "Peer rank": peer}
            calls = [("ncclSend", fields), ("ncclRecv", fields), ("ncclReduce", {COMMUNICATOR: 6})]
            process.group(MS, calls, [("SendRecv", 2 * MS, 3 * MS), ("Reduce", 3 * MS, 4 * MS)])
            process.work("MEMCPY", MS, 2 * MS, bytes=8, copyKind=1, srcKind=1, dstKind=2)
            process.work("MEMSET", MS, 2 * MS, bytes=8, memKind=2)
            process.work("GRAPH_TRACE", MS, 2 * MS)
            process.range("domain", 5, 5, eventType=75, domainId=2)
            process.mpi_init(1 - peer, 2)
            process.communicator(MS, 9, WORLD, localRank=peer, size=2, groupRoot=1, groupRootUid=0)
            process.mpi(
                "P2P", "MPI_Send_init", 2 * MS, 3 * MS, remoteRank=peer, tag=1, requestHandle=4
            )
            process.mpi("START_WAIT", "MPI_Start", 4 * MS, 5 * MS, requestHandle=4)
            process.mpi(
                "COLLECTIVES", "MPI_Bcast", 6 * MS, 7 * MS, commHandle=9, rootRank=0, recvSize=4
            )
            process.export.add("TARGET_INFO_GPU", id=peer, name="GPU", uuid="u", busLocation="b")
            process.export.add("TARGET_INFO_CUDA_DEVICE", pid=7 + peer, cudaId=0, gpuId=peer)

    (folder / "bytes").unlink(missing_ok=True)
    seed("one-file", short, [(0, 7), (0, 8)])
    seed("two-files", short, [(0, 7), (1, 8)], "json")
    seed("two-gpus", short, [(0, 7), (0, 7)]).write(folder / "bytes")
    seed("late", late, [(0, 7), (0, 8)], None)
    seed("mpi", lambda processes: exchange(processes, steps=1), [(0, 7), (1, 8)])
    seed("various", various, [(0, 7), (0, 8)])


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))
