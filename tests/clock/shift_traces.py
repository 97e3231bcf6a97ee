"""Copies a folder of PyTorch profiler traces, moving each file's clock by its own amount.

usage: shift_traces.py FROM TO MICROSECONDS...    (one for each file, in the order of their names)
"""

import gzip
import re
import sys
from decimal import Decimal
from pathlib import Path


def shifted(text, microseconds):
    return re.sub(
        r'("ts":\s*)([0-9.]+)', lambda found: f"{found[1]}{Decimal(found[2]) + microseconds}", text
    )


source, target, *shifts = sys.argv[1:]
Path(target).mkdir()
for path, shift in zip(sorted(Path(source).glob("*.json.gz")), shifts, strict=True):
    trace = gzip.decompress(path.read_bytes()).decode()
    Path(target, path.stem).write_text(shifted(trace, int(shift)))
