"""For chaos.py: rows of the network and of stacks that follow no pattern, and damage to rows."""

from proxy_sample import sample_of

MPI_KINDS = """PSend PRecv WinCreate WinFree WinFence WinPost WinStart WinComplete WinWait WinLock
    WinUnlock WinFlush Put Get Accumulate FileOpen FileSet FileWriteAll FileReadAll FileWrite
    FileRead FileClose""".split()
SPOILT = """proxy_steps ports frames samples standstills dependencies graph_edges streams
    progress""".split()
EXTREMES = [-1, 0, 2**31 - 1, 1 - 2**31, 2**41, 2**61, 2**63 - 1, 1 - 2**63]


def row(table, **columns):
    return "\t".join([table, *(f"{k}={v}" for k, v in columns.items() if v is not None)])


def chunks(rng, rank, size, tick, ordinal, when):
    """Those of a ring, in which the link from rank 1 tends to be slow."""
    for step in range(3):
        for kind, peer in ("Send", (rank + 1) % size), ("Recv", (rank - 1) % size):
            posted = when + (step + rng.randint(-1, 2)) * tick // 2
            filled = posted + rng.randint(0, tick // 9)
            flight = rng.randint(0, tick) * (9 if (rank if kind == "Send" else peer) == 1 else 1)
            times = dict(posted=posted, filled=filled, sent=filled, done=filled + flight)
            if kind == "Recv":
                times.update(filled=filled + flight, sent=None)
            which = dict(sample=sample_of(1, ordinal), channel=0, step=step, kind=kind)
            size_in_bytes = rng.choice([4096] * 9 + [0])
            yield row("proxy_steps", member=rank, peer=peer, bytes=size_in_bytes, **which, **times)


def details(rng, rank, size, tick, ordinal, when):
    yield from chunks(rng, rank, size, tick, ordinal, when)
    for kind in rng.sample(["infiniband", "roce", "ethernet", "ipoib", "nvlink"], 2):
        counts = {name: rng.choice([0, 0, 0, 1, 900, None]) for name in ("errors", "flaps")}
        counts |= {name: rng.choice([0, 10**9, None]) for name in ("rate", "sent", "received")}
        elapsed = rng.choice([0, 10, 10, 99]) * tick
        yield row("ports", time=when, elapsed=elapsed, name=kind, kind=kind, **counts)
    yield row("settings", name=f"NCCL_{ordinal % 3}", value=rng.choice([1, 1, 1, 2, ""]))
    path, caller = rng.randint(1, 9), rng.choice([None, *range(10)])
    place = dict(function=f"f{path}", file=rng.choice(["a.py", "b.c", None]), line=path)
    yield row("frames", path=path, caller=caller, kind=rng.choice(["native", "python"]), **place)
    seen = dict(thread=rng.choice([1, ordinal]), state=rng.choice(["running", "asleep", "io"]))
    yield row("samples", start=when, end=when + rng.randint(0, 12) * tick, path=path, **seen)
    if rng.random() < 0.1:
        yield row("standstills", time=when, path=path, **seen)


def progress(rng, tick, end):
    """Of a watched job whose pace changes now and then, with windows anywhere."""
    pace, count, is_open = rng.randint(0, 50), 0, 1
    for time in range(tick, end, 3 * tick):
        pace = rng.randint(0, 50) if rng.random() < 0.03 else pace
        count += pace
        yield row("progress", time=time, collectives=count // 4, calls=count, in_mpi=time // 3)
        if rng.random() < 0.06:
            is_open = 1 - is_open
            yield row("windows", time=time, open=is_open)


def spoil(rng, line):
    """Now and then, puts an extreme into one of the row's numbers."""
    table, *cells = line.split("\t")
    names = [cell.split("=")[0] for cell in cells if cell.split("=")[-1].isdigit()]
    if table == "operations":
        names = [name for name in names if name in ("peer", "round", "bytes", "polled", "path")]
    elif table not in SPOILT:
        return line
    if not names or rng.random() < 0.8:
        return line
    return f"{line}\t{rng.choice(names)}={rng.choice(EXTREMES)}"
