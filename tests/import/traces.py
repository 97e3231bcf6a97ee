"""Plants PyTorch profiler traces, and reads what the merge and the report make of any input."""

import json
import subprocess
import tempfile

from planting import BUILD, Run, run_merge


def event(category, name, ts, dur, pid, **args):
    return {
        "ph": "X",
        "cat": category,
        "name": name,
        "pid": pid,
        "tid": 7,
        "ts": ts,
        "dur": dur,
        "args": args,
    }


def events_of(rank, steps=12, slow=2, size=4, pid=None, device=None):
    """As exports.train(), in the profiler's order: annotations, then each kernel and its launch."""
    pid, device = pid or 100 + rank, rank if device is None else device
    group = {"Process Group Name": "0", "Group size": size, "Collective name": "allreduce"}
    marks, work = [], []
    for step in range(steps):
        now, ready = 1000 + 7000 * step, 6000 if rank == slow else 2000
        marks.append(event("user_annotation", f"ProfilerStep#{step}", now, 6999, pid))
        for i, (name, start, length, args) in enumerate(
            [("gemm", 10, ready, {}), ("ncclDevKernel_AllReduce", 10 + ready, 6980 - ready, group)]
        ):
            link = {"correlation": 3 * step + i + 1}
            work.append(event("kernel", name, now + start, length, device, **link, **args))
            work.append(event("cuda_runtime", "cudaLaunchKernel", now + 1 + 2 * i, 1, pid, **link))
        work.append(event("cuda_runtime", "cudaDeviceSynchronize", now + 6, 6985, pid))
    return marks + work


def trace_of(events, rank=None, size=4):
    header = {} if rank is None else {"distributedInfo": {"rank": rank, "world_size": size}}
    return {"schemaVersion": 1, **header, "traceEvents": events}


def write(path, trace):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(trace))
    return path


def write_job(folder, name="rank{}.json", stated=True):
    return [
        write(folder / name.format(rank), trace_of(events_of(rank), rank if stated else None))
        for rank in range(4)
    ]


def merge(*operands):
    with tempfile.TemporaryDirectory() as folder:
        done = run_merge(*operands, "-o", f"{folder}/run.h5")
        assert done.returncode == 0, done.stderr
        return Run(f"{folder}/run.h5", done.stderr)


def refusal(*operands):
    done = subprocess.run(
        [f"{BUILD}/gpuwrap-report", *operands], capture_output=True, text=True, check=False
    )
    assert done.returncode == 1 and not done.stdout, done.stdout
    return done.stderr


def kernels_of(run):
    return [(k.rank, k.name, k.start, k.end, k.device) for k in run.rows("kernels")]


def assert_blames_rank_2(*operands):
    command = [f"{BUILD}/gpuwrap-report", "--format", "json", *operands]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    verdict = report["verdict"]
    assert (verdict["kind"], verdict["ranks"], len(report["ranks"])) == ("straggler", [2], 4)
    gain = verdict.get("speedup_if_removed", verdict["speedup"])
    assert abs(gain / (7 / 3) - 1) < 0.05
