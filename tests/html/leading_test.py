"""The page leads a new reader to the culprit, and never misleads. These run in both browsers."""

import os
import re
from pathlib import Path

import pytest
from planting import MS, SECOND, US, Job
from runs import late_rank, lockstep, merge, results, simulate
from selenium.webdriver.common.keys import Keys

pytest_plugins = ["browsing"]

DATA = Path(__file__).parent / "../data"


def middle(stretch):
    return sum(stretch) // 2


def hover(page, x, y, canvas=".lanes canvas"):
    page.point(x, y, canvas).perform()
    return page.text("#tip")


def ranks_in_view(page):
    """By the tips of their names, from the top."""
    return page.script(
        """const canvas = document.querySelector(".lanes canvas"), found = new Set();
        const {left, top, height} = canvas.getBoundingClientRect();
        for (let y = 25; y < height; y += 2) {
            canvas.dispatchEvent(
                new PointerEvent("pointermove", {clientX: left + 20, clientY: top + y}));
            const number = /rank (\\d+)/.exec(document.getElementById("tip").textContent);
            if (number) found.add(Number(number[1]));
        }
        return [...found];"""
    )


@pytest.fixture(scope="module", name="pipeline")
def pipeline_fixture(tmp_path_factory):
    options = "--pattern pipeline --ranks 64 --steps 6 --fault slow-gpu --on 40"
    return simulate(tmp_path_factory.mktemp("pipeline"), options)


def test_a_hang_leads_the_findings_the_heat_map_and_the_timeline(page):
    run = DATA / "hangs/skipped_collective"
    found = results(run)
    operation, (absent,) = found["stuck"][0]["operation"], found["verdict"]["ranks"]
    page.open(run)
    assert f"stood still in {operation}" in page.text(".finding")
    assert f"Rank {absent} never entered it" in page.text(".finding")
    assert "Try:" not in page.text("#findings") and page.texts("#hiccups") == []
    assert page.text("#inspector h3") == f"Rank {absent} is absent from {operation}"
    assert page.colour("blame")[1][-1][1] > page.find(".lanes canvas").size["width"] - 20

    rows, columns = page.colour("blame", "#heat canvas")
    x, y = columns[-1][1] - 100, middle(rows[-1])
    assert f"Absent from {operation}" in hover(page, x, y, "#heat canvas")
    tip = hover(page, x, y + (-22 if absent else 22), "#heat canvas")
    assert f"Stuck in {operation}" in tip and "Waits" not in tip
    page.press("Whole run")
    page.find(".lanes").send_keys(Keys.ESCAPE)
    page.find(".finding a").click()
    assert operation in page.text("#inspector h3")


def test_a_slow_stage_is_shown_with_its_kernels_and_back_returns(page, pipeline):
    page.open(pipeline, size=(1280, 720))
    assert "Rank 40 arrives last" in page.text("#inspector")
    page.find("#find-rank").send_keys("0", Keys.ENTER)
    page.find(".lanes").send_keys(Keys.ESCAPE, "0")
    page.script("document.getElementById('findings').scrollIntoView()")
    page.find(".finding a").click()
    assert page.in_window(".lanes") and page.in_window("#inspector")
    assert "Rank 40 arrives last" in page.text("#inspector") and 40 in ranks_in_view(page)
    rows, columns = page.colour("blame")
    assert columns[-1][1] - columns[-1][0] > 200 and not page.in_window(".finding")
    page.browser.back()
    assert page.in_window(".finding") and page.browser.current_url == page.path.as_uri()


def test_a_chosen_rank_stays_in_view_and_ranks_can_be_pinned(page, pipeline):
    page.open(pipeline).find("#find-rank").send_keys("57", Keys.ENTER)
    for density in ("Every lane", "All ranks", "Host and GPU"):
        page.press(density)
        assert 57 in ranks_in_view(page)
    page.find("#find-rank").send_keys(", 3,9-10,999")
    page.press("Pin")
    assert ranks_in_view(page)[:5] == [57, 3, 9, 10, 0]
    page.point(20, 34).click().perform()
    page.settle()
    assert ranks_in_view(page)[:4] == [3, 9, 10, 0]
    page.press("Unpin all")
    assert ranks_in_view(page) == sorted(ranks_in_view(page))


def test_the_inspector_lists_the_clicked_rank_and_counts_the_rest(page, tmp_path):
    """Rank 2's wait is neither among the longest nor the shortest."""
    times = [1, 2, 4, 3, 2.5, 5, 9, 6]
    page.open(lockstep(tmp_path / "run", lambda rank, step: (0, times[rank]), size=8))
    page.press("Host and GPU")
    page.find(".lanes").send_keys(Keys.ESCAPE)
    rows, columns = page.colour("wait-ground")
    page.point(columns[0][1] - 4, middle(rows[2])).click().perform()
    assert page.texts("#inspector td:first-child") == ["2", "0", "1", "6"]
    assert page.texts("#inspector tr.own td")[1] == "5 ms"
    assert page.text("#inspector caption") == "and 4 more"


def test_a_gap_in_a_sampled_run_is_not_recorded(page, tmp_path):
    page.open(simulate(tmp_path / "run", "--steps 50 --window 10 --pause 30 --fault slow-gpu"))
    page.press("Whole run")
    rows, columns = page.colour("blame")
    assert len(columns) > 2
    x = page.find(".lanes canvas").size["width"] * 6 // 10
    assert hover(page, x, middle(rows[0])) == "Rank 1Not recorded"
    tip = hover(page, x, 28, "#heat canvas")
    assert tip.endswith("Not recorded") and "Waits" not in tip
    assert "Waits" in hover(page, 230, 28, "#heat canvas")


def test_changes_are_signed_and_coloured_and_name_the_baseline(page, tmp_path):
    old = lockstep(tmp_path / "old", lambda rank, step: (0.002, 8))
    page.open(lockstep(tmp_path / "new", lambda rank, step: (6, 4)), "--baseline", old)
    assert page.text("h1").startswith(f"This run is 24.7% slower than {old}, chiefly from more")
    headings = page.texts("#table-changes th")
    assert len(set(headings)) == 6 and headings[2][:30] == str(old)[:30]
    rows = {row[1]: row[4:] for row in page.rows("table-changes")}
    assert rows["mean"] == ["+2 ms", "+24.7%"] and rows["compute"] == ["\u22124 ms", "\u221250%"]
    assert re.search(r"\d{4}%", page.text("#table-changes")) is None
    colours = [page.find(kind).value_of_css_property("color") for kind in (".worse", ".better")]
    assert page.text(".worse")[0] == "+" and len(set(colours)) == 2


def test_a_scaling_study_is_one_table_and_chart(page, tmp_path):
    two, four = (
        lockstep(tmp_path / f"n{n}", lambda rank, step, n=n: (2, 16 / n), size=n) for n in (2, 4)
    )
    page.open(two, "--compare", four)
    assert [row[:5] for row in page.rows("comparison")] == [
        ["n2", "2", "10.1 ms", "1.00\u00d7", "100%"],
        ["n4", "4", "6.1 ms", "1.66\u00d7", "82.8%"],
    ]
    widths = page.script(
        "return [...document.querySelectorAll('#comparison .stack')]"
        ".map((bar) => [...bar.children].map((part) => part.offsetWidth))"
    )
    assert widths[0][0] == pytest.approx(widths[1][0], abs=2)
    assert sum(widths[1]) / sum(widths[0]) == pytest.approx(24.4 / 20.2, abs=0.02)
    assert page.text("#last-run") == "The last run: n4"


def two_hosts(folder, messages):
    """Rank 1 comes 3 ms late to each operation, and nothing else bounds its host's clock."""
    job = Job(folder)
    for rank in range(2):
        trace = job.trace(rank, host=f"node{rank}").join()
        for step in range(20):
            end = SECOND + (step + 1) * 10 * MS
            ends = {"kind": ["Recv", "Send"][rank], "peer": 1 - rank, "tag": 0} if messages else {}
            trace.mpi(step, end - (10 * US if rank else 3 * MS), end, **ends)
        trace.close(SECOND + 201 * MS)
    job.plant()
    return merge(folder)


@pytest.mark.parametrize("messages", [False, True])
def test_the_page_says_one_thing_of_waits_within_the_error_bars(page, tmp_path, messages):
    """The lengths of an all-reduce's calls prove a wait without any clock. A message's do not."""
    run = two_hosts(tmp_path / "run", messages)
    found = results(run)
    assert (found["ranks"][1]["clock_bound_ns"] or SECOND) > 2.9 * MS  # null: it has none
    assert (found["waiting"]["blame_ns"] == 0) == messages
    page.open(run)
    assert "the lengths of the calls prove it" in page.text("#clocks")
    assert ("which is not blamed" in page.text("#clocks")) == messages
    assert ("is not blamed" in page.text("#inspector")) == messages
    assert ("Rank 1 arrives last" in page.text("#inspector")) != messages


@pytest.mark.skipif(bool(os.getenv("PAGE_BROWSER") or os.environ["SANITIZED_BUILD"]), reason="slow")
def test_among_256_ranks_the_culprit_keeps_all_its_events(page, tmp_path):
    options = "--ranks 256 --pattern buckets --steps 50 --fault slow-gpu --on 77"
    page.open(simulate(tmp_path / "run", options))
    assert "To stay small" in page.text("#timeline") and "has events" in page.text("#heat .legend")
    rows, _ = page.colour("blame", "#heat canvas")
    lacking = 0
    for x in range(300, 1150, 120):
        page.point(x, middle(rows[0]), "#heat canvas").click().perform()
        assert page.colour("blame")[1][-1][1] > 300
        assert "no events" not in hover(page, x, middle(rows[0]), "#heat canvas")
        lacking += "This page has no events here" in hover(page, x, 20, "#heat canvas")
    assert 0 < lacking < 8


def test_events_can_be_read_by_mouse_and_keyboard(page, tmp_path):
    page.open(late_rank(tmp_path / "run")).find(".lanes").send_keys(Keys.ESCAPE, "0")
    rows, columns = page.colour("wait-ground")
    assert (len(rows), len(columns)) == (2, 12) and page.view() == (120, 0)
    assert "waits 6 ms for rank 1" in hover(page, middle(columns[4]), middle(rows[1]))
    page.find(".lanes").send_keys("w", "n")
    assert page.view() == (75, 0.0225) and "7 ms from 0.062000 s" in page.text("#inspector")
