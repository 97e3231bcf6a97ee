"""Python's stacks and operators in PyTorch traces, written as the profiler's with_stack does."""

import json

import pytest
from sampling import report

METHOD = "<built-in method {} of {} object at 0x7f{:08x}>"
STEPS = 12


def trace(rank, late, label=None):
    """In each step the host takes 2 ms to load a batch, or 32 if it is late, and then multiplies
    for 20 ms and all-reduces."""
    events, pid = [], label or 100 + rank

    def add(category, name, start, length, tid=100 + rank, **args):
        event = {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid}
        events.append(event | {"ts": start, "dur": length, "args": args})

    def nest(start, length, *frames):
        for depth, name in enumerate(frames):
            category = "cpu_op" if "::" in name else "python_function"
            add(category, name, start + depth, length - 2 * depth, **{"Python id": len(events)})

    def launch(name, at, start, length, **args):
        link = {"correlation": len(events)}
        add("cuda_runtime", "cudaLaunchKernel", at, 5, **link)
        add("kernel", name, start, length, tid=7, device=0, stream=7, **link, **args)

    add("python_function", "train.py(17): <module>", 1e6 - 10, STEPS * 53000 + 20)
    for step in range(STEPS):
        start, load = 1e6 + step * 53000, 32000 if late else 2000
        add("user_annotation", f"ProfilerStep#{step}", start, 53000)
        loader = ["<built-in function next>", "torch/utils/data/dataloader.py(697): __next__"]
        decode = ["data/images.py(61): decode", "json/__init__.py(183): dumps"]
        nest(start + 1, load - 2, *loader, *decode)
        at = start + load
        nest(at, 60, "model.py(30): forward", METHOD.format("matmul", "type", step), "aten::mm")
        launch("gemm", at + 20, at + 30, 20000)
        nest(at + 100, 60, "torch/distributed/distributed_c10d.py(2800): all_reduce", "c10d::sum")
        reduce = {"Collective name": "allreduce", "In msg nelems": 8, "dtype": "Float"}
        launch("ncclDevKernel_AllReduce", at + 120, at + 20035, 52900 - load - 20035, **reduce)
        nest(at + 200, 52790 - load, METHOD.format("item", "Tensor", step))
        add("cuda_runtime", "cudaStreamSynchronize", at + 210, 52700 - load)
    return events


def write(path, events, rank=0, **options):
    header = {"schemaVersion": 1, "distributedInfo": {"rank": rank, "world_size": 3}}
    path.write_text(json.dumps(header | {"traceEvents": events}, **options))


@pytest.mark.parametrize("layout", ["files", "sorted keys", "merged"])
def test_the_function_of_a_late_rank(tmp_path, layout):
    if layout == "merged":
        ranks = [trace(rank, rank == 1, f"rank {rank}") for rank in range(3)]
        write(tmp_path / "all.json", [event for events in ranks for event in events])
    for rank in range(3 * (layout != "merged")):
        events = trace(rank, rank == 1)[:: -1 if layout == "sorted keys" else 1]
        write(tmp_path / f"{rank}.json", events, rank, sort_keys=layout == "sorted keys")
    found = report(tmp_path)
    assert found["verdict"]["ranks"] == [1] and found["warnings"] == []
    assert (
        "in json.dumps, from decode (images.py:61), called by the data loader."
        in found["verdict"]["text"]
    )
    lines = dict(line.rsplit(" ", 1) for line in report(tmp_path, form="folded").splitlines())
    gemm = "[GPU];<module> (train.py);forward (model.py:30);matmul;aten::mm;gemm"
    assert int(lines[gemm]) == 3 * STEPS * 20000
    waits = int(lines["<module> (train.py);Tensor.item"])
    assert waits == pytest.approx(STEPS * (2 * 50790 + 20790), rel=0.01)
