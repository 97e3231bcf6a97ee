"""kills.py BUILD RUNS: kills healthy two-rank jobs at seeded moments, and checks what is left.

Run it with the tests' gpuwrap and lockstep on the PATH. Prints what went wrong, and a count.
"""

import json
import os
import random
import signal
import struct
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(sys.argv[1])
SIGNALS = [signal.SIGKILL] * 3 + [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGABRT]
HALF_A_SECOND = 500_000_000


def progress(board, rank):
    """All-reduces entered, those recorded, and when the last of these ended."""
    return struct.unpack_from("3q", board.read_bytes(), 24 * rank)


def kill_job(folder, board, dice):
    board.write_bytes(bytes(48))
    jobs = [
        subprocess.Popen(
            ["gpuwrap", "-q", "--rank-from", "R,N", "-o", folder, "lockstep", str(rank), board],
            env={**os.environ, "R": str(rank), "N": "2"},
        )
        for rank in (0, 1)
    ]
    while len(list(folder.glob("*.gwt"))) < 2 or progress(board, 0)[1] < 2:
        assert all(job.poll() is None for job in jobs), "a rank ended by itself"
        time.sleep(0.02)
    time.sleep(dice.uniform(0, 1.0))
    signals = [dice.choice(SIGNALS), dice.choice(SIGNALS)]
    for rank in dice.sample((0, 1), 2):
        jobs[rank].send_signal(signals[rank])
        time.sleep(dice.choice((0, 0.003, 0.1)))
    assert [-job.wait() for job in jobs] == signals, "a rank did not die of its signal"
    return signals


def check_trace(folder, board, rank, number):
    (trace,) = folder.glob(f"rank{rank}.*.gwt")
    dump = subprocess.check_output([BUILD / "tests/format/gwt-dump", trace], text=True)
    rows = [json.loads(line) for line in dump.splitlines()]
    calls = [row for row in rows if row["table"] == "mpi_calls"]
    ordinals = [row["ordinal"] for row in rows if row["table"] == "operations"]
    endings = [(row["kind"], row["code"]) for row in rows if row["table"] == "endings"]
    _, recorded, last_end = progress(board, rank)
    assert ordinals == list(range(len(ordinals))), "a gap or a duplicate"
    if number == signal.SIGKILL:
        kept_until = calls[-1]["end"] if calls else rows[0]["started"]
        assert last_end - kept_until <= HALF_A_SECOND, f"lost {last_end - kept_until} ns"
    else:
        assert len(calls) >= recorded, f"{len(calls)} of {recorded} calls"
        assert endings == [("signal", number)], endings
    return len(calls)


def run(seed):
    folder, board = Path(f"run{seed}"), Path(f"board{seed}")
    try:
        signals = kill_job(folder, board, random.Random(seed))
        counts = [check_trace(folder, board, rank, signals[rank]) for rank in (0, 1)]
        return folder, signals, counts
    except AssertionError as error:
        print(f"seed {seed}: {error}")
        return None


def check_report(job):
    folder, signals, counts = job
    command = [BUILD / "gpuwrap-report", "--format", "json", folder]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        report = json.loads(result.stdout)
        found = [(rank["mpi_calls"], rank["complete"]) for rank in report["ranks"]]
        expected = [(n, number != signal.SIGKILL) for n, number in zip(counts, signals)]
        if report["verdict"]["kind"] != "hang" and found == expected:
            return True
        print(f"{folder}: {report['verdict']}; {found} instead of {expected}")
    else:
        print(f"{folder}: {result.stderr}")
    return False


# A shell's background jobs inherit these as ignored.
signal.signal(signal.SIGINT, signal.SIG_DFL)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
# The jobs mostly sleep. Merging waits until they are over, so that it does not starve them.
with ThreadPoolExecutor(16) as pool:
    killed = [job for job in pool.map(run, range(int(sys.argv[2]))) if job]
with ThreadPoolExecutor(os.cpu_count()) as pool:
    print(sum(pool.map(check_report, killed)), "runs are sound")
