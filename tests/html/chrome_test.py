"""--format chrome, read as Perfetto would."""

import collections
import gzip
import json
from decimal import Decimal

import pytest
from planting import MS, SECOND
from runs import HOSTILE, late_rank, report, simulate


@pytest.fixture(scope="module", name="run")
def run_fixture(tmp_path_factory):
    return late_rank(tmp_path_factory.mktemp("late"), HOSTILE)


def export(run, *options):
    return json.loads(report(run, "chrome", *options), parse_float=Decimal)["traceEvents"]


def slices(trace, category=None):
    return [e for e in trace if e["ph"] == "X" and category in (None, e["cat"])]


def arrows(trace, category):
    """The slices that each arrow joins. It has one start and one end, and points forward."""
    tracks, ends = collections.defaultdict(list), collections.defaultdict(list)
    for event in slices(trace):
        tracks[event["tid"]].append(event)
    for event in trace:
        if event["ph"] in "sf":
            ends[event["id"]].append(event)
    found = []
    for pair in ends.values():
        start, end = pair = sorted(pair, key=lambda event: event["ph"] == "f")
        assert (start["ph"], end["ph"]) == ("s", "f") and start["ts"] <= end["ts"]
        holders = [
            [s for s in tracks[e["tid"]] if s["ts"] <= e["ts"] < s["ts"] + s["dur"]][-1]
            for e in pair
        ]
        if start["cat"] == category:
            found.append(holders)
    return found


def test_times_are_exact_and_names_survive(run):
    trace = export(run)
    assert [(k["pid"], k["ts"], k["dur"], k["name"]) for k in slices(trace, "kernels")] == [
        (rank, 10000 * step + 2, (8000 if rank == 1 else 2000) - 2, HOSTILE)
        for rank in range(3)
        for step in range(12)
    ]
    assert len(slices(trace)) == 3 * 12 * 4
    names = [e["args"]["name"] for e in trace if e["name"] == "process_name"]
    assert names == [f"Rank {rank} ({HOSTILE}host)" for rank in range(3)]


def test_arrows_lead_from_launches_and_from_the_late_rank(run):
    trace = export(run)
    assert [(call["name"], call["pid"], call["ts"]) for call, _ in arrows(trace, "launch")] == [
        ("cudaLaunchKernel", k["pid"], k["ts"] - 2) for _, k in arrows(trace, "launch")
    ]
    assert len(arrows(trace, "launch")) == 36
    assert sorted(
        (a["pid"], b["pid"], a["ts"], b["ts"]) for a, b in arrows(trace, "collective")
    ) == [
        (1, rank, 10000 * step + 8000, 10000 * step + 2000) for rank in (0, 2) for step in range(12)
    ]


def test_clocks_are_aligned_and_messages_lead_from_their_sender(tmp_path):
    trace = export(simulate(tmp_path, "--pattern mixed --steps 6 --clock-offset 5s"))
    kinds = {
        (a["args"]["operations"][0]["kind"], b["args"]["operations"][0]["kind"])
        for a, b in arrows(trace, "message")
    }
    assert kinds == {("Send", "Recv")}
    nccl = [(a, b) for a, b in arrows(trace, "collective") if a["cat"] == "kernels"]
    assert len(nccl) == 6 * 7
    assert all(abs(a["ts"] + a["dur"] - b["ts"] - b["dur"]) < 200 for a, b in nccl)


def test_cuts_leave_no_loose_arrow(run):
    trace = export(run, "--ranks", "0-1", "--from", "25ms", "--to", "45ms")
    assert {event["pid"] for event in trace} == {0, 1}
    assert min(s["ts"] for s in slices(trace)) == 25000
    assert max(s["ts"] + s["dur"] for s in slices(trace)) == 45000
    assert [k["args"].get("cut") for k in slices(trace, "kernels") if k["pid"] == 1] == [
        True,
        None,
        True,
    ]
    assert len(arrows(trace, "collective")) == 2 and len(arrows(trace, "launch")) == 4


def test_a_name_that_ends_in_gz_is_gzipped(run, tmp_path):
    report(run, "chrome", "-o", tmp_path / "trace.json.gz")
    assert gzip.decompress((tmp_path / "trace.json.gz").read_bytes()) == report(run, "chrome")


def test_overlaps_get_tracks_and_only_calls_that_never_returned_are_unfinished(tmp_path):
    def add(trace):
        trace.kernel(SECOND + MS, "beside", 20 * MS)
        trace.add("ranges", start=SECOND + MS, end=SECOND + 15 * MS, name="across", thread=1)
        trace.add("heartbeats", time=SECOND + 8500000)
        if trace.rank < 2:
            trace.add(
                "open_calls",
                time=SECOND + 8500000,
                start=SECOND + 2 * MS,
                thread=1,
                name="MPI_Allreduce",
            )

    trace = export(late_rank(tmp_path, steps=3, add=add))
    for a in slices(trace):
        for b in slices(trace):
            assert not (
                a["tid"] == b["tid"] and a["ts"] < b["ts"] < a["ts"] + a["dur"] < b["ts"] + b["dur"]
            )
    assert [(s["pid"], s["ts"], s["dur"]) for s in slices(trace, "open_calls")] == [(1, 2000, 6500)]
