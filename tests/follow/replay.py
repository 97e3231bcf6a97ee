"""Writes finished traces into another folder as a running job would, a heartbeat at a time.

As a command, `replay.py FROM TO` does so in real time.
"""

import struct
import sys
import time
from pathlib import Path

FILE_HEADER, BLOCK_HEADER, HEARTBEATS = 16, 48, 8


def find_beats(path):
    """(seconds after the first, offset of its end) for each heartbeat."""
    beats, offset, size = [], FILE_HEADER, path.stat().st_size
    with open(path, "rb") as file:
        while offset < size:
            file.seek(offset)
            kind, stored, last = struct.unpack("<4xH10xI12xq8x", file.read(BLOCK_HEADER))
            offset += BLOCK_HEADER + stored
            if kind == HEARTBEATS:
                beats.append((last, offset))
    beats[-1] = beats[-1][0], size
    return [((stamp - beats[0][0]) / 1e9, end) for stamp, end in beats]


class Replay:
    def __init__(self, source, target):
        self.target = Path(target)
        self.beats = {path: find_beats(path) for path in sorted(Path(source).glob("*.gwt"))}
        self.written = dict.fromkeys(self.beats, 0)
        self.length = max(beats[-1][0] for beats in self.beats.values())

    def write_until(self, seconds, only=lambda name: True, extra=0):
        """`extra` bytes more leave the last block half written."""
        self.target.mkdir(exist_ok=True)
        for path, beats in self.beats.items():
            end = self.written[path]
            while only(path.name) and beats and beats[0][0] <= seconds:
                end = beats.pop(0)[1] + extra
            if end > self.written[path]:
                with open(path, "rb") as source, open(self.target / path.name, "ab") as target:
                    source.seek(self.written[path])
                    self.written[path] += target.write(source.read(end - self.written[path]))


def main():
    replay = Replay(*sys.argv[1:])
    start = time.time()
    print(f"{start:.3f}", flush=True)
    while any(replay.beats.values()):
        time.sleep(0.05)
        replay.write_until(time.time() - start)


if __name__ == "__main__":
    main()
