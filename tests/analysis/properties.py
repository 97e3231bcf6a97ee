"""Properties of the analysis on simulated jobs, against the simulator's truth.

usage: properties.py BUILD GROUP

Each failure is printed with the simulator's options, so that it can be run again.
"""

import json
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GPU_PATTERNS = ["data-parallel", "buckets", "chain", "pipeline", "pipeline-data", "mixed", "mpmd"]
PATTERNS = [*GPU_PATTERNS, "halo"]
HOST_FAULTS = ["host-computing", "host-starved", "host-io", "host-asleep"]
FAULTS = ["slow-gpu", "large-grid", "more-launches", "late-copy", *HOST_FAULTS]

# The prediction cuts a culprit to its peers' median, where the truth keeps its own jitter.
SPEEDUP_TOLERANCE = 0.02
# Near the 5% and 25% at which verdicts change, either is right.
CLEAR_STRAGGLER, CLEAR_BALANCE = 1.08, 1.03
CLEAR_TRANSFER, CLEAR_NO_TRANSFER = 1.35, 1.2


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} ended with {done.returncode}: {done.stderr}")
    return done.stdout


def analyse(options):
    """Returns the truth and the report."""
    with tempfile.TemporaryDirectory() as scratch:
        truth = output_of(BUILD / "tests/simulator/simulate", *options.split(), f"{scratch}/run")
        output_of(BUILD / "gpuwrap-merge", "-o", f"{scratch}/run.h5", f"{scratch}/run")
        report = output_of(BUILD / "gpuwrap-report", "--format", "json", f"{scratch}/run.h5")
    return json.loads(truth), json.loads(report)


def is_near(predicted, true):
    return predicted is not None and abs(predicted / true - 1) <= SPEEDUP_TOLERANCE


def check_waiting(report):
    waiting = report["waiting"]
    parts = [waiting[f"{part}_ns"] for part in ("startup", "blame", "structural", "unresolved")]
    if None in parts or min(parts) < 0 or sum(parts) != waiting["total_ns"]:
        yield f"the waits do not add up: {waiting}"
    if sum(rank["wait_ns"] for rank in report["ranks"]) != waiting["total_ns"]:
        yield "the ranks' waits do not add up to the total"
    blame = sum(rank["blame_ns"] or 0 for rank in report["ranks"])
    if abs(blame - (waiting["blame_ns"] or 0)) > len(report["ranks"]):
        yield f"the ranks' blame is {blame} ns, and the job's {waiting['blame_ns']} ns"


def check_clocks(truth, report):
    for host in truth["hosts"]:
        rank = report["ranks"][host["ranks"][0]]
        error = abs(rank["clock_offset_ns"] - host["offset_ns"])
        # The hosts' mid-runs differ by their staggered starts, in which clocks drift by 4 us.
        if rank["clock_bound_ns"] is None or error > min(rank["clock_bound_ns"] + 4000, 10000):
            yield f"{host['name']}'s clock is off by {error} ns, bound {rank['clock_bound_ns']}"


def check_straggler(truth, report):
    verdict = report["verdict"]
    found = (verdict["kind"], sorted(verdict["ranks"] or []), verdict["cause"])
    planted = ("straggler", sorted(truth["culprits"]), truth["cause"])
    if found != planted:
        yield f"found {found}, planted {planted}"
    blame = sum(report["ranks"][rank]["blame_ns"] or 0 for rank in truth["culprits"])
    if blame < 0.9 * report["waiting"]["blame_ns"]:
        yield f"the culprits get {blame} of {report['waiting']['blame_ns']} ns of blame"


def check_verdict(options, truth, report):
    verdict = report["verdict"]
    if truth["cause"] and truth["speedup"] >= CLEAR_STRAGGLER:
        if "rotating" not in options:
            yield from check_straggler(truth, report)
        elif verdict["kind"] != "rotating":
            yield f"found {verdict['kind']} {verdict['ranks']}, planted rotating"
        if not is_near(verdict["speedup"], truth["speedup"]):
            yield f"predicted {verdict['speedup']}, true {truth['speedup']}"
    elif not truth["cause"] or truth["speedup"] <= CLEAR_BALANCE:
        gain = truth["communication_speedup"]
        right = ["transfer"] * (gain > CLEAR_NO_TRANSFER) + ["balanced"] * (gain < CLEAR_TRANSFER)
        if verdict["kind"] not in right:
            yield f"found {verdict['kind']} {verdict['ranks']} {verdict['speedup']}, not {right}"
        elif verdict["kind"] == "transfer" and not is_near(verdict["speedup"], gain):
            yield f"predicted {verdict['speedup']} for free communication, true {gain}"


def problems_of(options):
    try:
        truth, report = analyse(options)
    except RuntimeError as error:
        return [str(error)]
    return [
        *check_waiting(report),
        *check_clocks(truth, report),
        *check_verdict(options, truth, report),
    ]


def job(pattern, fault, seed, extra=""):
    """Options for a job whose size and style follow from the seed. Each role has three ranks or
    more, so that a culprit's peers have a median."""
    choose = random.Random(f"{pattern} {fault} {seed}").choice
    ranks = choose([8, 12] if pattern in ("pipeline-data", "mpmd") else [4, 6, 8])
    return (
        f"--pattern {pattern} --fault {fault} --seed {seed} --ranks {ranks}"
        f" --on {choose(range(ranks))} --ranks-per-host {choose([1, 2, 4])}"
        f" --steps {choose([12, 20])} --factor {choose([2, 3])} --delay {choose([6, 12])}ms"
        f" --sync-every {choose([1, 1, 4])} --eager-limit {choose(['64K', '4M'])}"
        f"{choose(['', ' --ranges'])} {extra}"
    ).strip()


def faults_of(pattern):
    return HOST_FAULTS if pattern == "halo" else FAULTS


def some_fault(pattern, seed):
    return random.Random(f"{pattern} {seed}").choice(faults_of(pattern))


def planted():
    return [job(pattern, fault, 1) for pattern in PATTERNS for fault in faults_of(pattern)]


def renumbered_and_shifted():
    """The same jobs as they are, renumbered, and on shifted clocks; all must meet one truth."""
    return [
        job(pattern, some_fault(pattern, 2), 2, extra)
        for pattern in PATTERNS
        for extra in ("", "--permute 5", "--clock-offset 1h --drift 100")
    ]


def unsteady():
    """A host that runs ahead would hide its delay in most steps, and leave fixed ranks late."""
    return [
        job(pattern, some_fault(pattern, seed), seed, f"--when {when} --sync-every 1")
        for pattern in PATTERNS
        for seed, when in enumerate(["occasional", "rotating"], 3)
    ]


def several_culprits():
    """They are near a pipeline's head, as its filling hides a delay further down."""
    return [
        job(pattern, some_fault(pattern, 5), 5, f"--ranks 16 --ranks-per-host 2 {culprits}")
        for pattern in PATTERNS
        for culprits in ("--on 1,4", "--on-host 1")
    ]


def blameless():
    hidden, few = "--hidden --delay 4ms", ["data-parallel", "halo"]
    return [
        *(job(pattern, "none", 6, "--clock-offset 1h") for pattern in PATTERNS),
        *(job(pattern, some_fault(pattern, 7), 7, hidden) for pattern in GPU_PATTERNS),
        *(job(pattern, "none", 8, "--bandwidth 2GB") for pattern in GPU_PATTERNS),
        *(job(pattern, "small-collectives", 9, "--steps 5") for pattern in few),
    ]


GROUPS = [planted, renumbered_and_shifted, unsteady, several_culprits, blameless]

if __name__ == "__main__":
    BUILD = Path(sys.argv[1])
    cases = {group.__name__: group for group in GROUPS}[sys.argv[2]]()
    with ThreadPoolExecutor(2) as pool:
        failures = [case for case in zip(cases, pool.map(problems_of, cases)) if case[1]]
    for options, problems in failures:
        print(f"simulate {options}", *problems, sep="\n    ")
    print(f"{len(failures)} of {len(cases)} jobs failed")
    sys.exit(bool(failures))
