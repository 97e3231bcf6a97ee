"""The call paths of a run file."""

from collections import Counter, namedtuple

from planting import Run

Frame = namedtuple("Frame", "kind function file line module offset")


class Recorded(Run):
    def __init__(self, path, stderr=""):
        super().__init__(path, stderr)
        self.frames = {(row.process, row.path): row for row in self.rows("frames")}

    def stack(self, row):
        """Outermost first."""
        frames, number = [], row.path
        while frame := self.frames.get((row.process, number)):
            frames.insert(0, Frame(*(getattr(frame, name) for name in Frame._fields)))
            number = frame.caller
        return tuple(frames)

    def seconds(self):
        """By state and stack."""
        sums = Counter()
        for row in self.rows("samples"):
            sums[row.state, self.stack(row)] += (row.end - row.start) / 1e9
        return sums
