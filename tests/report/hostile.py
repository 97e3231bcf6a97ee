"""hostile.py write FOLDER: two PyTorch traces whose kernels have hostile names.
hostile.py check JSON CSV: the reports give those names back as text."""

import csv
import json
import sys
from pathlib import Path

NAMES = ['say "hi", \\ ok', "\x1b[2Jbell\x07", "</script><b>", "=1+1", "two\nlines"]
NAMES += ["k" * 2000, "é%s%n", "行列積の計算" * 20]


def write(folder):
    Path(folder).mkdir()
    for rank in range(2):
        events = [
            dict(ph="X", cat="kernel", name=name, pid=0, tid=7, ts=1000 * (i + 1), dur=9)
            for i, name in enumerate([*NAMES, "BAD"])
        ]
        info = {"rank": rank, "world_size": 2}
        text = json.dumps({"distributedInfo": info, "traceEvents": events})
        Path(folder, f"rank{rank}.json").write_bytes(text.encode().replace(b"BAD", b"bad\xff"))


def check(json_path, csv_path):
    text = Path(json_path).read_text(encoding="utf-8")
    assert "</script>" not in text
    names = {row["name"] for row in json.loads(text)["kernels"]}
    assert set(NAMES) < names and len(names) == len(NAMES) + 1, names
    with open(csv_path, newline="", encoding="utf-8") as file:
        cells = {row["name"] for row in csv.DictReader(file)}
    assert {NAMES[0], "?[2Jbell?", "'=1+1", "two\nlines", "k" * 2000} < cells, cells


{"write": write, "check": check}[sys.argv[1]](*sys.argv[2:])
