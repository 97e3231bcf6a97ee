"""The page's flame graph, in Chromium."""

import pytest
from browsing import browser_fixture, page_fixture  # noqa: F401
from sampling import plant
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

CANVAS = "#flame canvas"
HOSTILE = "</script><img src=x onerror=alert(1)>"


def tip_at(page, share, row):
    width = page.find(CANVAS).size["width"]
    page.point(round(share * width), 21 * row + 10, CANVAS).perform()
    return page.texts("#tip div")


def test_the_culprit_against_its_peers_one_rank_and_all(page, tmp_path):
    """Of each 40 ms, rank 1 decodes for 30 while the others wait, and all solve for 10."""

    def plan(rank, _):
        decode = (30, ["main@app.c:29", f"{HOSTILE}@io.c:61"])
        return [decode] * (rank == 1) + [(10, ["main@app.c:28", "solve@app.c:11"])]

    page.open(plant(tmp_path / "job", plan, steps=101))
    whose = Select(page.find("#flame select"))
    assert whose.first_selected_option.text == "Rank 1 against its peers"
    width = page.find(CANVAS).size["width"]
    ((left, right),) = page.colour("blame", CANVAS)[1]
    assert left < 3 and right / width == pytest.approx(0.75, abs=0.02)
    name, _, difference, named = tip_at(page, 0.4, 2)
    assert name == f"{HOSTILE} (io.c:61)" and named == "The verdict names this line."
    assert float(difference.split()[0]) == pytest.approx(3, abs=0.1) and "s more" in difference

    whose.select_by_visible_text("Rank 2")
    page.settle()
    assert tip_at(page, 0.4, 2)[0] == "PMPI_Allreduce (libmpi)"
    whose.select_by_visible_text("All ranks: the mean")
    page.settle()
    assert tip_at(page, 0.9, 2)[2].endswith("on rank 1")
    page.point(round(0.7 * width), 31, CANVAS).click().perform()
    page.settle()
    assert tip_at(page, 0.02, 2)[0] == tip_at(page, 0.98, 2)[0] == "solve (app.c:11)"
    page.find(CANVAS).send_keys(Keys.ARROW_RIGHT, Keys.ENTER)
    assert "Click a frame to zoom in." in page.text("#flame")


def test_a_small_difference_stays_pale(page, tmp_path):
    """Rank 1 alone decodes for 30 ms of each 50, and logs for 2."""

    def plan(rank, _):
        own = [(30, ["main@app.c:29", "decode@io.c:61"]), (2, ["main@app.c:30", "log@io.c:9"])]
        return own * (rank == 1) + [(18, ["main@app.c:28", "solve@app.c:11"])]

    page.open(plant(tmp_path / "job", plan, steps=101))
    assert tip_at(page, 0.985, 2)[0] == "log (io.c:9)"
    ((left, right),) = page.colour("blame", CANVAS)[1]
    assert (right - left) / page.find(CANVAS).size["width"] == pytest.approx(0.6, abs=0.02)
