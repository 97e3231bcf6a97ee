"""The HTML report's timeline, charts and tables."""

import json
import os
import re

import pytest
from planting import MS, SECOND, US, Job
from runs import HOSTILE, late_rank, lockstep, measured, merge, simulate
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

pytest_plugins = ["browsing"]


@pytest.fixture(scope="module", name="late")
def late_fixture(tmp_path_factory):
    return late_rank(tmp_path_factory.mktemp("late"))


def middle(stretch):
    return sum(stretch) // 2


def test_hostile_names_stay_text(page, tmp_path):
    page.open(late_rank(tmp_path / "run", HOSTILE))
    assert page.text("main > :first-child h1").startswith("Rank 1 (</script><img")
    assert page.text("#table-kernels td") == HOSTILE
    assert HOSTILE in page.text("nav") and HOSTILE in page.text("#table-settings")
    rows, columns = page.colour("blame")
    page.point(middle(columns[-1]), middle(rows[0]) + 16).click().perform()
    assert "</script><img" in page.text("#tip") and HOSTILE in page.text("#inspector")
    assert page.texts("img") == [] and len(page.texts("script")) == 2
    assert page.path.read_bytes().count(b"<img") == 0


def test_a_click_lights_a_collective_on_every_rank(page, late):
    page.open(late).press("Whole run")
    page.find(".lanes").send_keys(Keys.ESCAPE)
    rows, columns = page.colour("wait-ground")
    assert (len(rows), len(columns)) == (2, 12)

    page.point(middle(columns[4]), middle(rows[1])).click().perform()
    assert page.text("#inspector h3") == "AllReduce of 8 B, ranks 0-2"
    assert "Rank 1 arrives last, 6 ms after rank 2, and is this step's culprit" in page.text(
        "#inspector"
    )
    assert "7 ms from 0.042000 s" in page.text("#inspector")
    assert page.texts("#inspector td") == "2,6 ms,1 ms,0,6 ms,1 ms,1,0 ns,1 ms".split(",")
    rows, (lit,) = page.colour("wait-ground")
    assert len(rows) == 2 and abs(middle(lit) - middle(columns[4])) < 4
    rows, (transfer,) = page.colour("transfer")
    assert len(rows) == 3 and transfer[0] > lit[1]


def test_a_kernel_with_estimated_times_says_so(page, tmp_path):
    job = Job(tmp_path / "run", size=1)
    trace = job.trace(0)
    trace.kernel(SECOND, "traced", 10 * MS)
    trace.kernel(SECOND + 20 * MS, "fitted", 10 * MS, estimated=1)
    trace.close(SECOND + 30 * MS)
    job.plant()
    page.open(merge(tmp_path / "run")).press("Whole run")
    rows, columns = page.colour("compute")
    for column, name in ((columns[0], "traced"), (columns[-1], "fitted")):
        page.point(middle(column), middle(rows[0])).click().perform()
        assert page.text("#inspector h3") == name
        assert ("are estimates" in page.text("#inspector")) == (name == "fitted")


def test_a_finding_leads_to_its_worst_instance(page, tmp_path):
    page.open(late_rank(tmp_path / "run", worst=7))
    page.find(".lanes").send_keys("0", Keys.ESCAPE)
    page.find(".finding a").send_keys(Keys.ENTER)
    assert "Rank 1 arrives last, 6.5 ms after" in page.text("#inspector")
    length, start = page.view()
    assert 0.06 < start < 0.072 and 0.079 < start + length / 1000 < 0.09
    assert page.browser.switch_to.active_element == page.find(".lanes")


def test_a_kernel_stays_marked_when_its_rank_has_a_second_cause(page, tmp_path):
    page.open(lockstep(tmp_path / "run", lambda rank, step: (3, 8) if rank == 1 else (0, 2)))
    assert [(row[0], row[3]) for row in page.rows("table-culprits")] == [
        ("1", "kernel"),
        ("1", "host"),
    ]
    page.press("Whole run")
    page.find(".lanes").send_keys(Keys.ESCAPE)
    assert len(page.colour("blame")[1]) > 20


def test_the_timeline_zooms_and_pans(page, late):
    page.open(late).find(".lanes").send_keys(Keys.ESCAPE, "0")
    assert page.view() == (120, 0)
    page.find(".lanes").send_keys("w")
    assert page.view() == (75, 0.0225)
    page.find(".lanes").send_keys("a")
    assert page.view()[1] < 0.02
    page.point(800, 60).click_and_hold().move_by_offset(-300, 0).release().perform()
    assert page.view()[1] > 0.03
    page.browser.execute_script(
        "arguments[0].dispatchEvent(new WheelEvent('wheel', {ctrlKey: true, deltaY: -50}))",
        page.find(".lanes canvas"),
    )
    assert page.view()[0] < 60


def test_the_keyboard_reaches_charts_and_events(page, late):
    page.open(late)
    for _ in range(12):
        page.browser.switch_to.active_element.send_keys(Keys.TAB)
        if page.browser.switch_to.active_element == page.find("#heat canvas"):
            break
    page.browser.switch_to.active_element.send_keys(Keys.RIGHT, Keys.DOWN)
    assert page.text("#tip").startswith("Rank 1 (workhost)")
    page.browser.switch_to.active_element.send_keys(Keys.ENTER)
    assert page.view()[1] == 0
    page.browser.switch_to.active_element.send_keys("0", "n", "n", "p", "n")
    assert "Rank 0, Thread 1: 7 ms from 0.072000 s" in page.text("#inspector")
    page.browser.switch_to.active_element.send_keys(Keys.DOWN, Keys.RIGHT)
    assert "Rank 0, GPU 0 stream 7: 2 ms from 0.080002 s" in page.text("#inspector")


def test_tables_sort_and_search(page, tmp_path):
    def add(trace):
        for i in range(30):
            trace.kernel(SECOND + 9 * MS + 30000 * i, f"small_{i}", 900 * (i + 1))

    page.open(late_rank(tmp_path / "run", add=add))
    names = "#table-kernels td:first-child"
    page.press("total", "#table-kernels")
    assert page.texts(names) == ["work"] + [f"small_{i}" for i in range(29, 20, -1)]
    page.press("total", "#table-kernels")
    page.press("Show more", "#table-kernels")
    assert page.texts(names) == [f"small_{i}" for i in range(30)] + ["work"]
    page.find("#table-kernels input").send_keys("SMALL_1")
    assert page.texts(names) == [f"small_{i}" for i in (1, *range(10, 20))]


def test_a_table_that_the_page_does_not_know_is_listed(page, late):
    table = {
        "help": "Made up",
        "total": 3,
        "rows": [[250.5], [None]],
        "columns": [{"name": "draw", "unit": "W", "numeric": True, "help": ""}],
    }
    added = f'"tables":{{"new_figures":{json.dumps(table)},'.encode()
    page.open(late, edit=lambda html: html.replace(b'"tables":{', added))
    assert page.texts("#table-new_figures :is(h2, th, td)") == [
        "New figures",
        "draw (W)",
        "251",
        "\u2013",
    ]
    assert "holds 2 of 3 rows" in page.text("#table-new_figures")


def test_ports_with_faults_come_first(page, tmp_path):
    def add(trace):
        hot = trace.rank == 1
        for name, kind in (f"GPU {trace.rank}{HOSTILE}", "nvlink"), ("eth0", "ethernet"):
            trace.add("ports", time=SECOND + 300 * MS, elapsed=300 * MS, name=name, kind=kind,
                      rate=(300 if hot else 400) * 10**9, sent=3 * 10**9, received=0,
                      errors=7 * hot, counter="replays" if hot else None, flaps=0)

    page.open(late_rank(tmp_path / "run", add=add))
    assert page.rows("ports")[0][1:] == [
        "300 Gb/s peers 400 Gb/s", "80 Gb/s", "7 replays", "0", "none"]
    assert len(page.rows("ports")) == 3  # the network plays no part on one host


def test_measurements_are_shown_in_their_units(page, tmp_path):
    page.open(measured(tmp_path / "run", HOSTILE))
    assert page.rows("sensors")[1] == [
        "Rank 1 \u25c6 workhost, GPU 0",
        *("900 MHz", "355 W of 700 W", "88 \u00b0C", "100% heat", "33 J"),
    ]
    fast, slow, _ = page.browser.find_elements(By.CSS_SELECTOR, "#sensors td:nth-child(2) i")
    assert fast.size["width"] == pytest.approx(2 * slow.size["width"], abs=2)
    assert [(row[0], row[-1]) for row in page.rows("memory")] == [
        ("strided" + HOSTILE, "memory"),
        ("coalesced" + HOSTILE, "memory"),
        ("gemm" + HOSTILE, "compute"),
        ("tiny" + HOSTILE, "latency"),
    ]
    assert page.texts("#memory .stressed") == ["69% 900 MiB, 82% hits", "80% 300 MiB", "93%"]
    assert page.rows("migrations")[2][1:] == ["3 MiB in 1 ms", "4 KiB in 1 ms", "30 in 1 ms"]

    page.find("#metrics select").send_keys(Keys.DOWN)
    metrics = {name: cells for name, *cells in page.rows("metrics")}
    assert metrics["achieved_occupancy"][:3] == ["0.5", "0.25 rank 0", "0.75 rank 2"]
    means = [metrics[name][0] for name in ("dram_bytes", "gld_throughput", "inst_executed")]
    assert means == ["300 MiB", "2.5 GB/s", "123,456,789,012"]
    assert "A substitute" in metrics["tex_cache_transactions"][3]
    assert page.texts("img") == [] and page.texts("#clocks") == []


def test_of_many_clocks_the_least_certain_are_shown(page, tmp_path):
    job = Job(tmp_path / "run", size=14)
    for rank in range(14):
        trace = job.trace(rank, host=f"node{rank}", skew=-rank * SECOND // 20).join()
        for step in range(12):
            end = SECOND + (step + 1) * MS
            trace.mpi(step, end - (300 if rank == 9 else 10) * US, end)
        trace.close(SECOND + 13 * MS)
    rows = page.open(job.plant()).rows("clocks")
    assert len(rows) == 12 and "The 12 of 14 clocks" in page.text("#clocks")
    assert rows[0][:3] == ["node9 rank 9", "by operations", "450 ms"]
    # The lengths of the two hosts' calls, and a little for drift.
    bounds = re.fullmatch("\u2212(.*) \u00b5s to \\+(.*) \u00b5s", rows[0][3]).groups()
    assert list(map(float, bounds)) == pytest.approx([10, 300], abs=2)


def test_themes_follow_the_system_and_the_button(page, late):
    def brightness():
        return int(
            re.search(r"\d+", page.find("body").value_of_css_property("background-color"))[0]
        )

    page.open(late, theme="dark")
    assert brightness() < 40 and len(page.colour("blame", "#heat canvas")[0]) == 1
    page.press("Dark")
    assert brightness() > 200 and len(page.colour("blame", "#heat canvas")[0]) == 1


def test_a_selection_is_named_and_cuts_the_timeline(page, late):
    page.open(late, "--ranks", "1-2", "--from", "30ms", "--to", "90ms").press("Whole run")
    assert "only 0.0300 s to 0.0900 s" in page.text("nav") and "only ranks 1-2" in page.text("nav")
    assert page.view() == (60, 0.03) and "holds all 48 events" in page.text("#timeline")


def test_a_run_without_communication_and_one_without_events(page, tmp_path):
    page.open(late_rank(tmp_path / "empty", steps=0))
    assert page.text(".badge") == "unknown"
    page.find(".lanes").send_keys("wn", Keys.DOWN, Keys.RIGHT)
    page.open(late_rank(tmp_path / "alone", steps=0, add=lambda trace: trace.kernel(SECOND)))
    assert len(page.colour("compute")[0]) == 3


def test_real_traces_show_every_chart_and_a_culprit_who_is_not_last(page):
    page.open(os.path.dirname(__file__) + "/../data/planted/pipeline")
    assert page.texts("section.card h2") == [
        "Where the time goes",
        "Things to fix",
        "Call paths",
        "Waiting and blame",
        "Timeline",
        "Each rank's time",
        "Step times",
        "Who waits for whom",
        "Bandwidth by size",
        "Efficiency",
        "Clock quality",
    ]
    for chart in ("breakdown", "steps", "matrix", "bandwidth"):
        page.find(f"#{chart} canvas").send_keys(Keys.RIGHT, Keys.RIGHT)
        assert re.search(r"\d", page.text("#tip")) and "NaN" not in page.text("#tip")
    assert re.search(r"Rank 1 arrives last.* is this step's culprit", page.text("#inspector"))
    assert "the pipeline fills and drains" in page.text(".finding:last-child")
    page.find(".lanes").send_keys(Keys.ESCAPE)
    page.find(".finding:last-child a").send_keys(Keys.ENTER)
    assert page.text(".finding:last-child a") == "See the worst instance"
    assert re.search(r"Rank [023] arrives last.* culprit is rank 1\.", page.text("#inspector"))


def test_long_names_cannot_swell_the_page(page, tmp_path):
    def add(trace):
        for i in range(2000):
            start = SECOND + 60000 * i
            trace.add(
                "ranges", start=start, end=start + 9, name=f"{trace.rank}.{i}" + "<" * 600, thread=2
            )

    page.open(late_rank(tmp_path / "run", add=add))
    assert page.path.stat().st_size < 20e6 and " of 6,144 events" in page.text("#timeline")


@pytest.mark.skipif(bool(os.environ["SANITIZED_BUILD"]), reason="slow under ASan")
def test_1024_ranks_are_small_and_say_what_is_left_out(page, tmp_path):
    run = simulate(
        tmp_path / "run",
        "--pattern buckets --ranks 1024 --ranks-per-host 8 --steps 12 --fault slow-gpu --on 613",
    )
    page.open(run)
    assert page.path.stat().st_size < 20e6
    assert re.search(r"holds [\d,]{7} of [\d,]+ events.*around the worst", page.text("#timeline"))
    assert "ms of the ranks that matter there" in page.text("#timeline")
    assert "Rank 613 arrives last" in page.text("#inspector")
    assert "Lit on 1,024 ranks" in page.text("#inspector")
    for density in ("All ranks", "Every lane"):
        page.press(density)
        assert page.colour("blame")[0]
