"""The top of the HTML report: the verdict, the ledger and the hiccups."""

import re
from pathlib import Path

import pytest
from planting import MS, SECOND, Job
from runs import late_rank, lockstep, results, simulate
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

pytest_plugins = ["browsing"]

DATA = Path(__file__).parent / "../data"


def figures(page):
    return dict(zip(page.texts(".figures dt"), page.texts(".figures dd")))


def numbers(text):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]


def slow_gpu(folder):
    """A step takes 8.1 ms: 2.1 ms without rank 1's excess, and 4.1 ms with that shared."""
    return lockstep(folder, lambda rank, step: (0, 8 if rank == 1 else 2))


def without_steps(folder):
    """Two ranks meet four times, in no pattern. Rank 1 computes 900 ms longer before the third."""
    job = Job(folder)
    for rank in range(2):
        trace = job.trace(rank).join()
        meetings = [("Barrier", 10), ("Broadcast", 60), ("AllReduce", 1100), ("Gather", 1150)]
        for i, (kind, end) in enumerate(meetings):
            early = 900 if (rank, i) == (0, 2) else 0
            trace.mpi(i, SECOND + (end - early - 1) * MS, SECOND + end * MS, kind=kind)
        trace.close(SECOND + 1200 * MS)
    return job.plant()


def test_the_ledger_draws_and_lists_the_planted_shares(page, tmp_path):
    page.open(slow_gpu(tmp_path / "run"))
    rows = {name: cells for name, *cells in page.rows("ledger")}
    planted = {"compute": 4, "transfer, with no compute beside it": 0.1, "wait for a late rank": 4}
    assert list(rows) == [*planted, "start-up and end"]
    parts = page.browser.find_elements(By.CSS_SELECTOR, ".stack .patch")
    width = page.find(".stack").size["width"]
    for part, (name, ms) in zip(parts, planted.items(), strict=True):
        assert numbers(rows[name][1]) == pytest.approx([100 * ms / 8.1], abs=0.1)
        assert part.size["width"] == pytest.approx(width * ms / 8.1, abs=2)
        assert part.get_attribute("title") == f"{name}: {rows[name][1]}"
    assert [part.text for part in parts] == ["49.4%", "", "49.4%"]
    assert page.texts("#ledger .leading th") == ["wait for a late rank"]
    assert (rows["compute"][3], rows["wait for a late rank"][3]) == ("", "3.86\u00d7")
    assert sum(numbers(cells[2])[0] for cells in rows.values()) == pytest.approx(100, abs=0.2)


def fill_the_ledger(html):
    """Gives every account the same time and share, and a gain."""
    row = rb'(\["\w+","[^"]+",)[^]]+\]'
    ledger = re.search(rb'"ledger":{.*?"rows":\[(.*?)\]}', html, re.S)[1]
    return html.replace(ledger, re.sub(row, rb"\g<1>123456789,0.0769,0.0769,10.25]", ledger))


def test_a_full_ledger_fits_the_first_screen_and_a_phone(page, tmp_path):
    run = slow_gpu(tmp_path / "run")
    page.open(run, size=(1280, 800), edit=fill_the_ledger)
    verdict, ledger = page.find("#verdict").rect, page.find("#ledger").rect
    assert len(page.rows("ledger")) == len(results(run)["ledger"])
    assert ledger["y"] == verdict["y"] and ledger["y"] + ledger["height"] < 800

    swatches = page.browser.find_elements(By.CSS_SELECTOR, "#ledger th .patch")[:-2]
    looks = [
        tuple(swatch.value_of_css_property(f"background-{part}") for part in ("color", "image"))
        for swatch in swatches
    ]
    assert len(set(looks)) == len(looks) == len(page.rows("ledger")) - 2

    page.open(run, size=(360, 740), edit=fill_the_ledger)
    ledger, table = page.find("#ledger").rect, page.find("#ledger table").rect
    assert table["x"] + table["width"] < ledger["x"] + ledger["width"] <= 360
    assert page.browser.execute_script("return document.documentElement.scrollWidth") <= 360


def test_both_gains_are_given_and_the_advised_one_has_its_interval(page, tmp_path):
    shown = figures(page.open(slow_gpu(tmp_path / "run")))
    gain, low, high = numbers(shown["with the excess removed"])
    assert low < gain == round(8.1 / 2.1, 2) < high
    assert numbers(shown["with the excess shared out"]) == [round(8.1 / 4.1, 2)]
    assert shown["judged, after start-up"] == "100%"
    assert numbers(page.text(".finding > :first-child")) == [gain, low, high]


RUNS = {
    "host": lambda folder: lockstep(folder, lambda rank, step: (6, 2)),
    "rotating": lambda folder: simulate(folder, "--fault host-asleep --when rotating"),
    "structural": lambda folder: simulate(folder, "--pattern pipeline --ranks 4"),
    "transfer": lambda folder: simulate(folder, "--bandwidth 2GB"),
    "balanced": lambda folder: lockstep(folder, lambda rank, step: (0, 8)),
    "unknown": lambda folder: late_rank(folder, steps=0),
    "hang": lambda folder: DATA / "hangs/skipped_collective",
}


@pytest.mark.parametrize("kind", RUNS)
def test_each_kind_of_verdict_shows_what_it_has(page, tmp_path, kind):
    run = RUNS[kind](tmp_path / "run")
    verdict = results(run)["verdict"]
    page.open(run)
    assert page.text(".badge") == kind
    assert page.text("h1") == verdict["text"].split("\n")[0]
    gains = [numbers(text) for text in page.texts(".figures dd") if "\u00d7" in text]
    if kind in ("balanced", "unknown", "hang"):
        assert gains == []
    else:
        wanted = [verdict[f"speedup{end}"] for end in ("", "_low", "_high")]
        assert gains[0] == pytest.approx(wanted, abs=0.006)
    assert ("judged, after start-up" in figures(page)) == (kind not in ("unknown", "hang"))
    assert ("at a standstill" in figures(page)) == (kind == "hang")


def test_one_rank_alone_has_a_ledger(page, tmp_path):
    page.open(lockstep(tmp_path / "run", lambda rank, step: (6, 2), size=1))
    shares = {row[0]: numbers(row[2]) for row in page.rows("ledger")}
    assert shares["idle: the host does other work"] == pytest.approx([100 * 6 / 8.1], abs=1.5)


def test_a_run_without_steps_speaks_of_stretches(page, tmp_path):
    page.open(without_steps(tmp_path / "run"))
    assert "wait for a late rank" in page.text("#ledger")
    assert not any("step" in text for text in figures(page))
    assert page.text(".moment").startswith("Stretch") and " in stretch " in page.text("#inspector")


def test_hiccups_are_listed_worst_first_and_lead_to_their_steps(page, tmp_path):
    pauses = {(2, 5): 9, (0, 12): 30}
    page.open(lockstep(tmp_path / "run", lambda *place: (pauses.get(place, 0), 8), steps=40))
    assert page.texts(".hiccup :is(strong, p)") == [
        *("30 ms", "Rank 0 is late in step 12, from 0.1062 s, on the host."),
        *("9 ms", "Rank 2 is late in step 5, from 0.0405 s, on the host."),
    ]
    page.find(".hiccup:last-child a").send_keys(Keys.ENTER)
    assert page.view() == (17.1, 0.0405)
    assert "Rank 2 arrives last, 9 ms after" in page.text("#inspector")
    assert page.browser.switch_to.active_element == page.find(".lanes")


def test_the_line_of_code_stands_out(page, tmp_path):
    def name_a_line(html):
        html = html.replace(b"work takes", b"step (a.py:7) takes")
        return re.sub(rb'null(,null,"steady")', rb'"step (a.py:7)"\1', html)

    page.open(slow_gpu(tmp_path / "run"), edit=name_a_line)
    assert page.texts("#verdict code") == page.texts(".finding code") == ["step (a.py:7)"]


def test_a_slowdown_leads_and_is_drawn(page, tmp_path):
    options = "--ranks 2 --kernels 2 --steps 200 --fault slow-gpu --on 0-1 --from-step 100"
    page.open(simulate(tmp_path / "run", options))
    assert page.text(".badge").lower() == "slowdown"
    assert page.text("#verdict h1").startswith("The job became 9")
    assert page.text("#pace .legend") == "slower than before"
    before, after = {row[1]: row[2:4] for row in page.rows("table-slowdown_changes")}["compute"]
    assert numbers(after)[0] == pytest.approx(2 * numbers(before)[0], rel=0.02)
