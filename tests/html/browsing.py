"""Opens the HTML report as a file in headless Chromium, or in Firefox if PAGE_BROWSER says so. No
case may log an error, or leave a missing value on the page."""

import os
import re
import shutil

import pytest
from firefox import start_firefox
from runs import report
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1300,900"
).split()

IN_FIREFOX = os.environ.get("PAGE_BROWSER") == "firefox"

# Firefox does not hand its log to Selenium.
NOTE_ERRORS = b"""<head><script>
    errors = [];
    addEventListener("error", (event) => errors.push(event.message));
    document.currentScript.remove();
</script>"""

# Where a canvas has exactly one of the theme's colours, as stretches of rows and of columns.
FIND_COLOUR = """
    const [canvas, name] = arguments, {width, height} = canvas;
    const wanted = getComputedStyle(canvas).getPropertyValue(`--${name}`).trim().slice(1);
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const pixels = new DataView(copy.getImageData(0, 0, width, height).data.buffer);
    const rows = new Set(), columns = new Set(), value = parseInt(wanted + "ff", 16);
    for (let i = 0; i < width * height; i++)
        if (pixels.getUint32(4 * i) === value)
            rows.add(Math.floor(i / width)), columns.add(i % width);
    const stretches = (set) => [...set].sort((a, b) => a - b).reduce((all, at) => {
        all.length && at - all.at(-1)[1] < 9 ? all.at(-1)[1] = at : all.push([at, at]);
        return all;
    }, []);
    return [stretches(rows), stretches(columns)];
"""


class Page:
    def __init__(self, browser, folder):
        self.browser, self.path = browser, folder / "report.html"

    def open(self, run, *options, theme="light", size=None, edit=lambda html: html):
        html = edit(report(run, "html", *options))
        self.path.write_bytes(html.replace(b"<head>", NOTE_ERRORS, 1))
        if IN_FIREFOX:
            self.resize(*size or (1300, 760))
        else:
            self.emulate(theme, size)
        self.browser.get(self.path.as_uri())
        self.settle()
        return self

    def resize(self, width, height):
        frame = self.script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.browser.set_window_rect(width=width + frame[0], height=height + frame[1])

    def emulate(self, theme, size):
        width, height = size or (0, 0)  # 0 is the window's
        self.browser.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride",
            {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False},
        )
        self.browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia",
            {"features": [{"name": "prefers-color-scheme", "value": theme}]},
        )

    def script(self, *script_and_arguments):
        return self.browser.execute_script(*script_and_arguments)

    def in_window(self, selector):
        """Whether all of an element can be seen, below the bar of links."""
        self.settle()
        element = self.find(selector)
        box = self.script("return arguments[0].getBoundingClientRect().toJSON()", element)
        return box["top"] >= 40 and box["bottom"] <= self.script("return innerHeight")

    def settle(self):
        self.browser.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)",
            selector,
        )

    def text(self, selector):
        return self.texts(selector)[0]

    def rows(self, card):
        """The cells of a card's table."""
        return self.browser.execute_script(
            "return [...document.querySelectorAll(`#${arguments[0]} tbody tr`)]"
            ".map((row) => [...row.cells].map((cell) => cell.textContent))",
            card,
        )

    def press(self, label, within="body"):
        """With the keyboard."""
        self.find(within).find_element(By.XPATH, f".//button[.='{label}']").send_keys(Keys.ENTER)
        self.settle()

    def colour(self, name, canvas=".lanes canvas"):
        self.settle()
        return self.browser.execute_script(FIND_COLOUR, self.find(canvas), name)

    def point(self, x, y, canvas=".lanes canvas"):
        """Actions that begin with the mouse at a pixel of a canvas."""
        element = self.find(canvas)
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return webdriver.ActionChains(self.browser, duration=0).move_to_element_with_offset(
            element, x - element.size["width"] // 2, y - element.size["height"] // 2
        )

    def view(self):
        """The timeline's length in ms, and its start in s."""
        return tuple(
            map(float, re.fullmatch(r"(.*) ms from (.*) s", self.text("#position")).groups())
        )


@pytest.fixture(scope="module", name="browser")
def browser_fixture(tmp_path_factory):
    if IN_FIREFOX:
        with start_firefox(tmp_path_factory.mktemp("profile")) as browser:
            yield browser
        return
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in [*FLAGS, f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(
        service=Service(shutil.which("chromedriver")), options=options
    ) as browser:
        yield browser


@pytest.fixture(name="page")
def page_fixture(browser, tmp_path):
    page = Page(browser, tmp_path)
    yield page
    assert page.script("return window.errors") == []
    assert IN_FIREFOX or browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    shown = " ".join(page.texts("nav, main, #tip"))
    assert re.findall(r".{0,40}(?:null|NaN|undefined|Infinity)", shown) == []
