"""Frames and samples that no recorder would write."""

import random

import pytest
from planting import MS, SECOND
from sampling import plant, report

TEXTS = [None, "", "/", "a/", "(", "; ", "<", "x" * 3000, "%s\x1b[2J", "/lib/python3", "-packages/"]
TEXTS += ["/usr/lib/python3.9/", "main", "f.py", "/x/site-packages/.py", ".so", "THPVariable_"]
NUMBERS = [None, 0, -1, 1, 7, 2**31 - 1]


@pytest.mark.parametrize("seed", range(4))
def test_every_output_is_made(tmp_path, seed):
    chance = random.Random(seed)

    def spoil(rank, time):
        for number in range(1, 40):
            row = {name: chance.choice(TEXTS) for name in ("function", "file", "module")}
            row |= {name: chance.choice(NUMBERS) for name in ("line", "offset")}
            row["kind"] = chance.choice(["native", "python", "missing", None])
            rank.trace.add("frames", path=number, caller=chance.randrange(45), **row)
        favourite = chance.randrange(1, 40)
        for start in range(SECOND, time + 4 * SECOND * (seed % 2), 20 * MS):
            path = favourite if chance.random() < 0.8 else chance.choice([None, -1, 3, 9, 22, 99])
            row = {"thread": chance.choice([1, 1, 1, 2, None]), "path": path}
            rank.trace.add("samples", start=start, end=start + chance.randrange(30 * MS), **row)
            rank.trace.add("standstills", time=start, **row)
            rank.trace.add("heartbeats", time=start)
            if start > time and rank.trace.rank:
                call = {"library": "mpi", "kind": "AllReduce", "ordinal": 60, "communicator": 77}
                rank.trace.add("open_calls", time=start, start=time, member=rank.trace.rank, **call)

    run = plant(tmp_path, lambda rank, _: [(30 if rank == 0 else 5, [])], loop=(), then=spoil)
    assert report(run)["verdict"]["ranks"] == [0]
    for form in "text", "folded":
        output = report(run, "--section", "all", form=form)
        assert output and "\x1b" not in output
