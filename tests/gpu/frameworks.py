"""Small jobs that know nothing of gpuwrap: frameworks.py JOB [profiled].

With `profiled`, the job runs under the PyTorch profiler and prints how many kernels that saw.
"""

import json
import os
import sys
import tempfile
import time

RANK = int(os.environ["RANK"])


def join_ranks():
    import torch.distributed as dist

    store = f"file://{os.environ['JOB_FOLDER']}/store"
    dist.init_process_group("nccl", store, rank=RANK, world_size=int(os.environ["WORLD_SIZE"]))


def train(wrap):
    """Five steps of a layer with 60,200 parameters."""
    import torch

    join_ranks()
    model = wrap(torch.nn.Linear(300, 200).cuda())
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    for _ in range(5):
        with torch.cuda.nvtx.range("step"):
            optimizer.zero_grad()
            model(torch.ones(32, 300, device="cuda")).sum().backward()
            optimizer.step()
    torch.cuda.synchronize()


def ddp():
    from torch.nn.parallel import DistributedDataParallel

    train(DistributedDataParallel)


def fsdp():
    from torch.distributed.fsdp import FullyShardedDataParallel

    train(FullyShardedDataParallel)


def profiler_after_graph():
    """It starts after gpuwrap has begun to sample the graph, and sees 100 kernels."""
    import torch

    values = torch.zeros(1000, device="cuda").add_(0)
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured):
        for _ in range(20):
            values.add_(1)

    def replay(times):
        for _ in range(times):
            captured.replay()
        torch.cuda.synchronize()

    for _ in range(3):
        replay(1100)
        time.sleep(0.4)
    profiled(lambda: replay(5))
    replay(5)
    assert values.tolist() == [3310 * 20] * 1000


def late_profiler():
    """The profiler starts after DDP and a graph have run, and sees 100 kernels."""
    import torch

    ddp()
    values = torch.zeros(1000, device="cuda")
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured, capture_error_mode="thread_local"):
        values.add_(1)
    captured.replay()
    torch.cuda.synchronize()

    def job():
        for _ in range(50):
            values.add_(1)
            captured.replay()
        torch.cuda.synchronize()

    profiled(job)
    captured.replay()
    torch.distributed.all_reduce(values)
    assert values.tolist() == [102 * int(os.environ["WORLD_SIZE"])] * 1000


def graph():
    """One eager step, and seven replays of a captured one."""
    import torch

    join_ranks()
    values = torch.ones(1000, device="cuda")

    def step():
        values.mul_(0.5)
        torch.distributed.all_reduce(values)

    step()
    torch.cuda.synchronize()
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured, capture_error_mode="thread_local"):
        step()
    for _ in range(7):
        captured.replay()
    assert values.sum().item() == 1000


def jax():
    import jax

    wave = jax.jit(lambda values: jax.numpy.sin(values) + 1)
    values = jax.numpy.ones(1000)
    for _ in range(17):
        values = wave(values)
    values.block_until_ready()


def cupy():
    import cupy

    planted = cupy.RawKernel('extern "C" __global__ void planted(int *n) { ++*n; }', "planted")
    count = cupy.zeros(1, cupy.int32)
    for _ in range(13):
        planted((1,), (1,), (count,))
    assert count.item() == 13


def profiled(job):
    from torch import profiler

    with profiler.profile(activities=profiler.supported_activities()) as session:
        job()
    with tempfile.NamedTemporaryFile(suffix=".json") as file:
        session.export_chrome_trace(file.name)
        with open(file.name) as trace:
            events = json.load(trace)["traceEvents"]
    kernels = sum(event.get("cat") == "kernel" for event in events)
    os.write(1, json.dumps({"rank": RANK, "kernels": kernels}).encode() + b"\n")


jobs = ddp, fsdp, late_profiler, profiler_after_graph, graph, jax, cupy
chosen = {job.__name__: job for job in jobs}[sys.argv[1]]
if sys.argv[2:] == ["profiled"]:
    profiled(chosen)
else:
    chosen()
