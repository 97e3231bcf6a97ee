"""The result tables that the page draws."""

import pytest
from planting import MS
from runs import late_rank, results, simulate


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
