"""Alternating runs without paying for start-up each time.

A worker is a program that stays alive under one tool. It reads a request a line from the named pipe
PIPE.in, answers with a line of numbers on PIPE.out, and ends when the first is closed.
"""
from __future__ import annotations

import os
import select
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


class Worker:
    def __init__(self, command: list[str], pipe: Path) -> None:
        self.log = Path(f"{pipe}.log")
        for ending in "in", "out":
            os.mkfifo(f"{pipe}.{ending}")
        self.requests = open(os.open(f"{pipe}.in", os.O_RDWR), "w")
        self.answers = open(os.open(f"{pipe}.out", os.O_RDWR))
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, str(pipe)], stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def send(self, request: str) -> None:
        print(request, file=self.requests, flush=True)

    def receive(self) -> list[float]:
        while not select.select([self.answers], [], [], 0.5)[0]:
            if self.process.poll() is not None:
                raise ChildProcessError(f"{self.log.stem} failed:\n{self.log.read_text()[-1000:]}")
        return [float(word) for word in self.answers.readline().split()]

    def ask(self, request: str) -> list[float]:
        self.send(request)
        return self.receive()


def finish(workers: Iterable[Worker]) -> None:
    """Lets them end by themselves, and passes on what the tools had to say."""
    workers = list(workers)
    for worker in workers:
        worker.requests.close()
    for worker in workers:
        worker.process.wait()
        for line in worker.log.read_text().splitlines():
            if line.startswith(("gpuwrap:", "floor:")):
                print(f"  ({worker.log.stem}) {line}", file=sys.stderr)


def alternate(names: Iterable[str], rounds: int,
              measure: Callable[[str], Result]) -> dict[str, list[Result]]:
    """Each round measures every name once, and starts one name later than the round before."""
    results: dict[str, list[Result]] = {name: [] for name in names}
    order = list(results)
    for _ in range(rounds):
        for name in order:
            results[name].append(measure(name))
        order.append(order.pop(0))
    return results


def spread(values: list[float], form: str) -> str:
    """The median, and the quartiles."""
    low, _, high = statistics.quantiles(values, n=4, method="inclusive")
    return f"{statistics.median(values):{form}} ({low:{form}} to {high:{form}})"
