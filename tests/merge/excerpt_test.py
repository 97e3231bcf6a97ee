"""gpuwrap-report with a selection, on traces and on a run file."""

import json
import subprocess

import pytest
from planting import BUILD, MS, SECOND, US, Job, merged, simulate

WINDOW = ("--from", "20s", "--to", "20.5s")


def report(*arguments):
    done = subprocess.run(
        [f"{BUILD}/gpuwrap-report", *arguments], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done


def events(*arguments):
    found = json.loads(report("--format", "chrome", *arguments).stdout)["traceEvents"]
    return [event for event in found if event["ph"] == "X"]


def assert_alike(found, wanted, within):
    def outline(event):
        return event["pid"], event["name"], event["args"].keys() - {"cut"}

    assert len(wanted) > 20 and list(map(outline, found)) == list(map(outline, wanted))
    assert max(abs(a["ts"] - b["ts"]) for a, b in zip(found, wanted)) <= within


@pytest.mark.parametrize("pattern", ["mixed", "halo"])
def test_a_window_of_traces_is_that_of_the_run_file(tmp_path, pattern):
    options = f"--pattern {pattern} --ranks 4 --ranks-per-host 2 --steps 1000 --work 40ms --ranges"
    fault = "--fault host-computing --on 3 --delay 10ms --clock-offset 100s --drift 50"
    traces = simulate(tmp_path / "traces", f"{options} {fault}")
    whole = merged(traces).path.rename(tmp_path / "run.h5")
    assert_alike(events(*WINDOW, traces), events(*WINDOW, whole), within=10)
    assert_alike(events("--ranks", "1", traces), events("--ranks", "1", whole), within=10)
    a, b = (json.loads(report("--format", "json", *WINDOW, x).stdout) for x in (traces, whole))
    assert a["verdict"]["ranks"] == b["verdict"]["ranks"] == [3] and not a["warnings"]
    assert a["verdict"]["speedup"] == pytest.approx(b["verdict"]["speedup"], rel=0.01)


def plant_forty_seconds(folder, wall_skew=0):
    """A range spans nearly all of them, and is written last."""
    job = Job(folder)
    for rank in (0, 1):
        trace = job.trace(rank, host=f"node{rank}", skew=rank * MS, wall_skew=rank * wall_skew)
        trace.join()
        for i in range(4000):
            start = SECOND + i * 10 * MS
            trace.mpi(i, start, start + 10 * US)
            if i % 25 == 24:
                trace.add("heartbeats", time=start + MS).flush()
        trace.add("ranges", name="epoch", thread=1, start=2 * SECOND, end=40 * SECOND)
        trace.close(42 * SECOND)
    job.plant()
    return job


@pytest.mark.parametrize("wall_skew", [0, SECOND, 77 * SECOND])
def test_wall_clocks_that_differ_only_cost_time(tmp_path, wall_skew):
    plant_forty_seconds(tmp_path, wall_skew)
    found = [(e["pid"], e["name"], round(e["ts"])) for e in events(*WINDOW, tmp_path)]
    calls = [("MPI_Allreduce", 20_000_000 + 10_000 * i) for i in range(50)]
    assert found == [(rank, *each) for rank in (0, 1) for each in [("epoch", 20_000_000), *calls]]


def test_blocks_outside_the_selection_are_not_decoded(tmp_path):
    """Damage within a block shows only then."""
    path = plant_forty_seconds(tmp_path).traces[1].path
    data = bytearray(path.read_bytes())
    frames = [at for at in range(len(data)) if data.startswith(b"\x28\xb5\x2f\xfd", at)]
    late = [at for at in frames if at > len(data) * 3 // 4][:4]
    _, largest = max((after - at, at) for at, after in zip(late, late[1:]))  # no heartbeat's
    data[largest] ^= 0xFF
    path.write_bytes(data)
    for selection, is_read in [(WINDOW, False), (("--ranks", "0"), False), (("--to", "39s"), True)]:
        assert ("damaged" in report("--print-summary", *selection, tmp_path).stderr) == is_read


def test_many_overlapping_ranges_get_tracks_on_which_they_nest(tmp_path):
    job = Job(tmp_path, 1)
    trace = job.trace(0).add("ranges", name="open", thread=1, start=SECOND, end=SECOND + MS)
    trace.repeat(4999, US).close()
    ends = {}
    for event in events(job.plant()):
        assert ends.get(event["tid"], 0) <= event["ts"]
        ends[event["tid"]] = event["ts"] + event["dur"]
    assert len(ends) == 1000


def test_numbered_steps_share_one_of_nvprofs_tables(tmp_path):
    job = Job(tmp_path, 1)
    trace = job.trace(0)
    for i, name in enumerate([f"step {i}" for i in range(500)] + ["layer1", "layer2"]):
        trace.add("ranges", name=name, thread=1, start=SECOND + i * MS, end=SECOND + i * MS + US)
    trace.close()
    lines = report("--print-gpu-summary", job.plant()).stdout.splitlines()
    rows = [line.split() for line in lines if "Range:" in line]
    assert [(row[3], row[7:]) for row in rows] == [
        ("1", ["layer1"]),
        ("1", ["layer2"]),
        ("500", ["step", "*"]),
    ]
