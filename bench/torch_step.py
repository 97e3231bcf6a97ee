"""A worker (see workers.py) that trains a 12-layer transformer encoder.

usage: torch_step.py [--profiler] PIPE
Asked for "BATCH STEPS", it warms up with one step and answers with the seconds of each of the rest.
With a batch of 0, a step replays and awaits a graph of passes over one token, as in inference.
"""
from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import torch

WIDTH, HEADS, FEED_FORWARD, TOKENS, LAYERS = 1024, 16, 4096, 512, 12
PASSES_IN_GRAPH = 4


def share_one_core() -> None:
    """The main and the autograd thread take turns. On two cores, waking each other makes a
    launch-bound step vary by more than a tool adds. The tools' threads stay free."""
    for task in Path("/proc/self/task").iterdir():
        with suppress(FileNotFoundError):
            if int(task.name) == os.getpid() or "autograd" in (task / "comm").read_text():
                os.sched_setaffinity(int(task.name), {max(os.sched_getaffinity(0))})


def capture(model: torch.nn.Module) -> Callable[[], None]:
    token = torch.randn(1, 1, WIDTH, device="cuda", dtype=torch.bfloat16)
    graph = torch.cuda.CUDAGraph()
    with torch.no_grad():
        model(token)
        with torch.cuda.graph(graph):
            token = torch.ones_like(token)
            for _ in range(PASSES_IN_GRAPH):
                token = model(token)
    replay: Callable[[], None] = graph.replay
    return replay


def serve(pipe: str) -> None:
    layer = torch.nn.TransformerEncoderLayer(
        WIDTH, HEADS, FEED_FORWARD, batch_first=True, device="cuda", dtype=torch.bfloat16)
    model = torch.nn.TransformerEncoder(layer, LAYERS)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-6)
    replayer = cache(lambda: capture(model))

    def step(tokens: torch.Tensor) -> float:
        start = time.perf_counter()
        if len(tokens):
            optimizer.zero_grad()
            (model(tokens) - tokens).square().mean().backward()
            optimizer.step()
        else:
            replayer()()
        torch.cuda.synchronize()
        return time.perf_counter() - start

    with open(pipe + ".in") as requests, open(pipe + ".out", "w") as answers:
        for number, request in enumerate(requests):
            batch, steps = map(int, request.split())
            tokens = torch.randn(batch, TOKENS, WIDTH, device="cuda", dtype=torch.bfloat16)
            times = [step(tokens) for _ in range(1 + steps)]
            torch.cuda.empty_cache()  # the other workers need the memory
            if number == 0:
                share_one_core()
            print(*times[1:], file=answers, flush=True)


if __name__ == "__main__":
    if "--profiler" in sys.argv:
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
            serve(sys.argv[-1])
            os._exit(0)  # spares the time that it takes to process the events
    serve(sys.argv[-1])
