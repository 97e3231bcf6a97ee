"""Plants jobs with call paths. A plan says what each rank truly does; a sampler like the recorder's
looks at that every 10 ms, so the analysis gets no more than it would from a real run."""

import json
import random
import re
import subprocess

from planting import BUILD, MS, SECOND, US, Job

APP = "/home/ann/app"
SITE = "/env/lib/python3.12/site-packages"
STANDARD = "/env/lib/python3.12"
IN_MPI = "PMPI_Allreduce@/usr/lib/libmpi.so.12"


def report(run, *options, form="json", program="gpuwrap-report"):
    command = [f"{BUILD}/{program}", "--format", form, *options, run]
    output = subprocess.run(command, check=True, capture_output=True).stdout.decode()
    return json.loads(output) if form == "json" else output


def frame(text):
    """`function@file:line`, `function@module`, or `@module+offset`."""
    function, place = text.rsplit("@", 1)
    if found := re.fullmatch(r"(.*):(\d+)", place):
        python = found[1].endswith(".py")
        more = {"kind": "python"} if python else {"kind": "native", "module": f"{APP}/app"}
        file = found[1] if found[1].startswith("/") else f"{APP}/{found[1]}"
        return {"function": function, "file": file, "line": found[2], **more}
    module, _, offset = place.partition("+")
    return {"kind": "native", "function": function or None, "module": module, "offset": offset or 7}


class Rank:
    def __init__(self, job, rank):
        self.trace, self.numbers = job.trace(rank, pid=1).join(), {}
        self.random = random.Random(rank)
        self.looks, self.launches = {}, 0

    def path(self, frames):
        frames = tuple(frames)
        if frames and frames not in self.numbers:
            caller = self.path(frames[:-1])
            # Each process numbers its paths in a way of its own.
            self.numbers[frames] = 1000 * self.trace.rank + len(self.numbers) + 1
            self.trace.add("frames", path=self.numbers[frames], caller=caller, **frame(frames[-1]))
        return self.numbers.get(frames)

    def stay(self, end, frames, state="running", thread=1):
        """The thread is there from where it left off until `end`."""
        first, due = self.looks.get(thread, (SECOND, SECOND + 5 * MS))
        last = first
        while due <= end:  # a row ends half way to the next look, on a whole millisecond
            wait = self.random.randrange(9 * MS, 11 * MS)
            last, due = round((due + wait / 2) / MS) * MS, due + wait
        if last > first:
            row = {"thread": thread, "state": state, "path": self.path(frames)}
            self.trace.add("samples", start=first, end=last, **row)
        self.looks[thread] = last, due

    def launch(self, start, length, name, frames, thread=1):
        self.launches += 1
        sampled = self.launches <= 2 or self.random.random() < 0.25
        call = {"name": "cudaLaunchKernel", "kind": "launch", "correlation": self.launches}
        call["path"] = self.path(frames) if sampled else None
        self.trace.add("cuda_calls", start=start, end=start + US, thread=thread, **call)
        self.trace.kernel(start + US, name, length - US, correlation=self.launches)

    def reduce(self, ordinal, start, end, frames):
        call = {"name": "MPI_Allreduce", "thread": 1, "calls": 1, "path": self.path(frames)}
        self.trace.add("mpi_calls", start=start, end=end, **call)
        self.trace.operation("mpi", ordinal, start, start=start, interval_start=start, end=end)


def plant(folder, plan, size=4, steps=60, loop=("main@app.c:30",), beside=None, then=None):
    """`plan(rank, step)` lists a step's pieces: (ms, frames), perhaps with a state, or with `kernel
    NAME` for a kernel that the host launches there and waits for. An all-reduce at `loop` ends the
    step. `beside` gives the frames of a second thread; `then(rank, time)` may end the traces."""
    job, start = Job(folder, size), SECOND
    ranks = [Rank(job, rank) for rank in range(size)]
    for step in range(steps):
        plans = [plan(rank, step) for rank in range(size)]
        end = start + max(round(sum(p[0] for p in pieces) * MS) for pieces in plans) + 100 * US
        for rank, pieces in zip(ranks, plans):
            now = start
            for milliseconds, frames, *state in pieces:
                length = round(milliseconds * MS)
                if state and state[0].startswith("kernel "):
                    rank.launch(now, length, state.pop().removeprefix("kernel "), frames)
                    sync = {"name": "cudaDeviceSynchronize", "kind": "sync", "thread": 1}
                    rank.trace.add("cuda_calls", start=now + US, end=now + length, **sync)
                    frames = [*frames, "cuCtxSynchronize@/usr/lib/libcuda.so.1"]
                now += length
                rank.stay(now, frames, *state)
            rank.reduce(step, now, end, loop)
            rank.stay(end, [*loop, IN_MPI])
            if beside and beside(rank.trace.rank):
                rank.stay(end, beside(rank.trace.rank), thread=2)
        start = end
    for rank in ranks:
        then(rank, start) if then else rank.trace.close(start)
    return job.plant()
