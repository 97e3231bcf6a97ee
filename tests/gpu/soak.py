"""Attaches and detaches CUPTI again and again under PyTorch with threads, graphs and NCCL.

soak.py run TRACES CYCLES    a rank under `gpuwrap --watch -o TRACES`; it checks every result
soak.py check RUN.H5 CYCLES  checks the windows' records
"""
import os
import sys
import threading
import time
from pathlib import Path

SIZE, ADDITIONS = 1 << 14, 20


def demand_windows(traces, cycles, done):
    demand = Path(traces, "open-window")
    time.sleep(3)
    for _ in range(cycles):
        Path(traces, "demand").write_text("60ms")
        Path(traces, "demand").rename(demand)
        while demand.exists():
            time.sleep(0.02)
    time.sleep(1.5)
    done.set()


def count_aside(step, stream, values, stop, failures):
    import torch
    with torch.cuda.stream(stream):
        rounds = 0
        while not stop.is_set():
            step()
            rounds += 1
            if not bool((values.cpu() == rounds * ADDITIONS).all()):
                failures.append(f"a thread's sum is wrong after {rounds} rounds")
                return
            time.sleep(0.001)


def capture(work):
    import torch
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin(capture_error_mode="thread_local")
        work()
        graph.capture_end()
    return graph.replay


def start_threads(stop, failures):
    import torch
    counters = [torch.zeros(SIZE, dtype=torch.int64, device="cuda") for _ in range(3)]

    def adder(values):
        return lambda: [values.add_(1) for _ in range(ADDITIONS)]

    counters[0].add_(0)
    steps = [adder(counters[0]), *(capture(adder(values)) for values in counters[1:])]
    torch.cuda.synchronize()
    threads = [threading.Thread(target=count_aside, daemon=True,
                                args=(step, torch.cuda.Stream(), values, stop, failures))
               for step, values in zip(steps, counters)]
    for thread in threads:
        thread.start()
    return threads


def run(traces, cycles):
    import torch
    import torch.distributed as dist
    dist.init_process_group("nccl", init_method=f"file://{os.environ['JOB_FOLDER']}/store",
                            rank=int(os.environ["RANK"]), world_size=int(os.environ["WORLD_SIZE"]))
    rank, size = dist.get_rank(), dist.get_world_size()
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(256, 256).cuda())
    given = torch.zeros(SIZE, dtype=torch.int64, device="cuda")
    summed = torch.zeros_like(given)

    def reduce():
        torch.add(given, rank, out=summed)
        dist.all_reduce(summed)

    reduce()
    torch.cuda.synchronize()
    graph, stop, done, failures = capture(reduce), threading.Event(), threading.Event(), []
    # These are first replayed many windows after they were made, and then seldom.
    rare_values = torch.zeros_like(given)
    spare = [capture(lambda: [rare_values.add_(1) for _ in range(ADDITIONS)]) for _ in range(4)]
    rare = spare[0]
    threads = start_threads(stop, failures)
    if rank == 0:
        threading.Thread(target=demand_windows, args=(traces, cycles, done), daemon=True).start()
    step, is_done = 0, False
    while not is_done:
        step += 1
        if step == 150:
            graph = capture(reduce)
        if step % 200 == 0:
            rare = spare.pop() if spare else rare
            rare()
        model.zero_grad()
        model(torch.full((8, 256), rank + 1.0, device="cuda")).sum().backward()
        given.fill_(step)
        graph()
        if not (bool((summed == size * step + size * (size - 1) // 2).all())
                and bool((model.module.weight.grad == 4 * (size + 1)).all())):
            failures.append(f"a sum over the ranks is wrong in step {step}")
        ending = torch.tensor([int(done.is_set() or bool(failures))], device="cuda")
        dist.all_reduce(ending)
        is_done = bool(ending)
    stop.set()
    if not bool((rare_values == step // 200 * ADDITIONS).all()):
        failures.append("the sum of the rare graphs is wrong")
    for thread in threads:
        thread.join()
    del graph
    dist.destroy_process_group()
    print(f"rank {rank}: {step} steps", *failures, sep="\n")
    return bool(failures)


def check(path, cycles):
    import h5py
    import numpy
    with h5py.File(path) as run_file:
        strings = run_file["strings"].asstr()[:]
        notes, windows, kernels, operations = (
            {column: values[:] for column, values in run_file[table].items()}
            for table in ("notes", "windows", "kernels", "operations"))
        ranks, complete = run_file["ranks/rank"][:], run_file["ranks/complete"][:]
    null = numpy.iinfo(numpy.int64).min
    sound = bool(complete.all())
    for rank in ranks:
        detached = (strings[notes["text"][notes["rank"] == rank]] == "CUPTI was detached").sum()
        opened = windows["time"][(windows["rank"] == rank) & (windows["open"] == 1)]
        own = kernels["rank"] == rank
        launch, start, end = (kernels[column][own] for column in ("launch", "start", "end"))
        filled = len(numpy.unique(numpy.searchsorted(opened, launch[launch != null])))
        lead = (start - launch)[launch != null]
        timed = operations["end"][operations["rank"] == rank] != null
        print(f"rank {rank}: detached {detached} times, {filled} of {len(opened)} windows with "
              f"kernels, {len(lead)} of {len(start)} kernels with launches, {timed.sum()} of "
              f"{len(timed)} operations with kernels, least lead {lead.min()} ns")
        # Threads that are launching as a window opens or closes may have a record and no row.
        sound &= (detached >= 0.9 * cycles and filled >= len(opened) - 1 and (end > start).all()
                  and lead.min() > -100_000 and len(lead) > 0.98 * len(start)
                  and timed.mean() > 0.95)
    return not sound


if __name__ == "__main__":
    sys.exit({"run": run, "check": check}[sys.argv[1]](sys.argv[2], int(sys.argv[3])))
