"""The result tables that the page draws."""

import itertools
import json
import re

import pytest
from planting import MS, SECOND, Run
from runs import late_rank, report, results, simulate


def totals(found, column):
    return [
        sum(
            int(percent) / 100 * bin["duration_ns"]
            for percent, bin in zip(row[column].split(), found["bins"], strict=True)
        )
        for row in found["heat"]
    ]


def test_heat_and_waits_are_the_planted_ones(tmp_path):
    found = results(late_rank(tmp_path))
    assert totals(found, "wait") == pytest.approx([72 * MS, 0, 72 * MS], rel=0.01)
    steady = found["job"]["steps"]
    assert totals(found, "blame") == pytest.approx([0, steady * 2 * 6 * MS, 0], rel=0.01)
    for percent, bin in zip(found["heat"][0]["wait"].split(), found["bins"]):
        start = (bin["start"] - found["job"]["start"]) % (10 * MS)
        if 2 * MS <= start <= 8 * MS - bin["duration_ns"]:
            assert percent == "100"
    assert [(w["rank"], w["wait_ns"], w["blocker"]) for w in found["waits"]] == (
        [(0, 6 * MS, 1)] * 12 + [(2, 6 * MS, 1)] * 12
    )


def test_a_long_run_keeps_the_waits_around_its_slow_steps(tmp_path):
    found = results(
        simulate(tmp_path, "--steps 4000 --kernels 1 --fault slow-gpu --on 2 --when occasional")
    )
    assert 10000 < len(found["waits"]) <= 16384 and len(found["bins"]) <= 400
    assert found["moments"][0]["at"] == found["findings"][0]["at"]
    for moment in found["moments"]:
        (step,) = (
            s for s in found["steps"] if 0 <= moment["focus"] - s["start"] < s["duration_ns"]
        )
        assert step["culprit"] == 2 and moment["reach_ns"] > step["duration_ns"]


def test_the_page_holds_each_event_of_its_windows_once_and_no_other(tmp_path):
    """Long names leave room for few. A range spans the run, and so all windows."""

    def add(trace):
        trace.add("ranges", start=SECOND, end=SECOND + 600 * MS, name="epoch", thread=3)
        for i in range(3000):
            start, name = SECOND + 200000 * i, f"{trace.rank}.{i}" + "<" * 600
            trace.add("ranges", start=start, end=start + 300000, name=name, thread=2)

    run = late_rank(tmp_path, steps=60, worst=50, add=add)
    data = re.search(rb'id="data">(.*)</script>', report(run, "html"), re.S)[1]
    detail = json.loads(data)["detail"]
    zero, file = results(run)["job"]["start"], Run(run)
    kinds = "ranges", "kernels", "mpi_calls", "cuda_calls"
    rows = [row for kind in kinds for row in file.rows(kind)]
    assert detail["total"] == len(rows) > 2 * detail["kept"] > 1000 and len(detail["windows"]) > 1
    for rank, own in detail["ranks"].items():
        windows = detail["featuredWindows" if own["featured"] else "windows"]
        starts = itertools.accumulate(own["events"][3::7])
        assert sorted(zip(starts, own["events"][4::7])) == sorted(
            (row.start - zero, row.end - row.start)
            for row in rows
            if row.rank == int(rank)
            and any(row.start - zero <= end and row.end - zero >= start for start, end in windows)
        )
