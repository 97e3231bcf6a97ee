"""Plants jobs that last for a while, and plays them to a follower faster than they would run."""

import ctypes
import os
import select
import struct
import subprocess
import time
from pathlib import Path

from planting import BUILD, MS, SECOND, US, Job
from replay import Replay

REPORT = f"{BUILD}/gpuwrap-report"
BEAT, STEP, RANKS = 250 * MS, 40 * MS, 4


class Story(Job):
    """Four ranks on two hosts, whose clocks and wall clocks disagree."""

    def __init__(self, folder, start=SECOND, watched=False, hosts=("nodeA", "nodeB"), **process):
        super().__init__(folder, RANKS)
        self.start_time = self.now = self.beat = start
        self.ordinal, self.recording, self.watched, self.silent = 0, True, watched, set()
        self.in_mpi = [0] * RANKS
        for rank in range(RANKS):
            far = rank // 2
            self.trace(
                rank,
                start=start,
                host=hosts[far],
                clock_name=f"clock{far}",
                skew=far * 5000 * SECOND,
                wall_skew=far * 7 * SECOND,
                **process,
            ).join(time=start)

    def pass_time(self, until, waiting=(), kind="AllReduce"):
        while self.beat < until:
            for trace in self.traces:
                if trace.rank in self.silent:
                    continue
                if trace.rank in waiting and self.beat > self.now:
                    key = {"library": "mpi", "kind": kind, "communicator": 77, "bytes": 8}
                    key.update(member=trace.rank, ordinal=self.ordinal, thread=1)
                    trace.add("open_calls", time=self.beat, start=self.now, name="MPI_X", **key)
                if self.watched:
                    counts = {"calls": self.ordinal, "in_mpi": self.in_mpi[trace.rank]}
                    trace.add("progress", time=self.beat, **counts).flush()
                trace.add("heartbeats", time=self.beat).flush()
            self.beat += BEAT

    def meet(self, arrivals, end, kind="AllReduce"):
        for trace, arrival in zip(self.traces, arrivals):
            self.in_mpi[trace.rank] += end - arrival
            if self.recording:
                trace.mpi(self.ordinal, arrival, end, kind=kind)
        self.ordinal += 1
        self.now = end

    def work(self, seconds, late=None, step=STEP, kind="AllReduce", named=False, every=1):
        """The late rank takes half as long again. It may lose all that in one of `every` steps."""
        until = self.now + int(seconds * SECOND)
        while self.now < until:
            jitter = [(self.ordinal * 7 + rank * 13) % 11 * 10 * US for rank in range(RANKS)]
            delay = (self.ordinal % every == 0) * every * step // 2
            arrivals = [self.now + step + jitter[r] + (r == late) * delay for r in range(RANKS)]
            end = max(arrivals) + 20 * US
            self.pass_time(end)
            for trace in self.traces if named else []:
                trace.add("ranges", start=self.now, end=end, name=f"step {self.ordinal}", thread=1)
            self.meet(arrivals, end, kind)
        return self

    def stand(self, seconds, absent=None, goes_on=True):
        """All ranks but the absent one wait in a collective."""
        end = self.now + int(seconds * SECOND)
        self.pass_time(end, [rank for rank in range(RANKS) if rank != absent])
        if goes_on:
            self.meet([end - US if r == absent else self.now for r in range(RANKS)], end)
        return self

    def record(self, on):
        self.recording = on
        for trace in self.traces:
            trace.add("windows", time=self.now + US, open=int(on))
        return self

    def end(self, kind="exit", code=0):
        self.pass_time(self.beat + 1)
        for trace in self.traces:
            trace.add("endings", time=self.beat, kind=kind, code=code)
        return self

    def replay(self, target):
        self.plant()
        return Replay(self.folder, target)


class Follower:
    def __init__(self, place, *options, **streams):
        self.place, self.folder = place, place / "live"
        (place / "tmp").mkdir()
        self.process = subprocess.Popen(
            [REPORT, "--follow", "live", *options],
            cwd=place,
            env={**os.environ, "TMPDIR": str(place / "tmp"), "TERM": "xterm"},
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **streams},
        )

    def is_asleep(self):
        stat = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return stat[0] == "S" and stat[17] == "1"  # with no other thread

    def wait_for_a_look(self):
        """Until it has listed the folder, and done what follows from that."""
        libc, opened, is_folder = ctypes.CDLL(None), 0x20, 0x40000000
        events = libc.inotify_init1(os.O_CLOEXEC)
        assert libc.inotify_add_watch(events, bytes(self.folder), opened) >= 0
        has_listed, deadline = False, time.monotonic() + 60
        while self.process.poll() is None and not (has_listed and self.is_asleep()):
            assert time.monotonic() < deadline
            if select.select([events], [], [], 0.01 if has_listed else 0.1)[0]:
                data = os.read(events, 1 << 16)
                while data:
                    mask, length = struct.unpack_from("4xI4xI", data)
                    has_listed |= bool(mask & is_folder)
                    data = data[16:][length:]
        os.close(events)

    def play(self, replay, until=None, stride=2, **how):
        """Returns the job's time when the follower ended, or else `until`."""
        until = until or replay.length
        seconds = getattr(replay, "played", 0)
        while seconds < until and self.process.poll() is None:
            replay.played = seconds = min(seconds + stride, until)
            replay.write_until(seconds, **how)
            self.wait_for_a_look()
        return seconds

    def finish(self, status=0):
        """Returns its lines, without their times."""
        try:
            output, self.errors = self.process.communicate(timeout=60)
        finally:
            self.process.kill()
        assert self.process.returncode == status, (output, self.errors)
        assert not list((self.place / "tmp").iterdir())
        self.lines = [line[20:] for line in (output or "").splitlines()]
        return [line.split(":")[0] for line in self.lines]
