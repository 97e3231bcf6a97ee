"""The page's colours, as people with each kind of colour vision see them."""

import itertools
import math
import re
from pathlib import Path

import pytest

THEME = Path(__file__).parent / "../../analysis/report/html/page/theme.css"

# On linear RGB: Machado, Oliveira and Fernandes (2009) at full severity, as Chromium emulates it.
VISIONS = {
    "normal": [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
    "protanopia": [(0.152, 1.053, -0.205), (0.115, 0.786, 0.099), (-0.004, -0.048, 1.052)],
    "deuteranopia": [(0.367, 0.861, -0.228), (0.280, 0.673, 0.047), (-0.012, 0.043, 0.969)],
    "tritanopia": [(1.256, -0.077, -0.179), (-0.078, 0.931, 0.148), (0.005, 0.691, 0.304)],
}
TO_XYZ = [(0.4339, 0.3762, 0.1899), (0.2126, 0.7152, 0.0722), (0.0177, 0.1095, 0.8728)]  # white: 1

# Those that only their colour tells apart. The timeline's wait is hatched as well.
SIDE_BY_SIDE = [
    ("compute", "blame", "transfer", "copy", "call", "host"),  # the timeline, and step times
    ("compute", "overlap", "transfer", "copy", "good", "host", "wait"),  # the ledger, and ranks
    ("wait", "blame", "well"),  # the heat map
]
LABELLED = "compute blame transfer copy call host overlap good wait wait-ground".split()


def palette(theme):
    light, dark = THEME.read_text().split(":root.dark")
    found = re.findall(r"--([\w-]+): #(\w{6});", light + dark if theme == "dark" else light)
    return {name: [linear(byte / 255) for byte in bytes.fromhex(code)] for name, code in found}


def linear(value):
    return value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4


def times(matrix, colour):
    return [min(1, max(0, sum(a * b for a, b in zip(row, colour)))) for row in matrix]


def lab(colour):
    x, y, z = (v ** (1 / 3) if v > 0.008856 else 7.787 * v + 4 / 29 for v in times(TO_XYZ, colour))
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def contrast(*colours):
    darker, lighter = sorted(times(TO_XYZ, colour)[1] for colour in colours)
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_colours_that_stand_side_by_side_are_15_apart_in_cielab(theme, vision):
    seen = {name: lab(times(VISIONS[vision], rgb)) for name, rgb in palette(theme).items()}
    pairs = {pair for group in SIDE_BY_SIDE for pair in itertools.combinations(group, 2)}
    distances = {(a, b): round(math.dist(seen[a], seen[b])) for a, b in pairs}
    assert {pair: distance for pair, distance in distances.items() if distance < 15} == {}


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_text_has_wcags_contrast(theme):
    colours = palette(theme)
    pairs = [(f"on-{name}", name) for name in LABELLED]
    pairs += [(ink, "card") for ink in ("text", "faint", "accent", "blame")] + [("faint", "well")]
    assert [(a, b) for a, b in pairs if contrast(colours[a], colours[b]) < 4.5] == []
