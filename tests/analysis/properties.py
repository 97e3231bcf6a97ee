"""Properties of the analysis on simulated jobs, against the simulator's truth.

usage: properties.py BUILD GROUP [FIRST_SEED ROUNDS]

The last two give the groups of noisy jobs other seeds, and so many times the jobs.
Each failure is printed with the simulator's options, so that it can be run again.
"""

import json
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from invariants import check_report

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
        reports = [
            json.loads(output_of(BUILD / program, "--format", "json", f"{scratch}/run"))
            for program in REPORTS
        ]
    return json.loads(truth), {**reports[0], "in_one_piece": reports[-1]}


def is_near(predicted, true):
    return predicted is not None and abs(predicted / true - 1) <= SPEEDUP_TOLERANCE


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


def kinds_found(report):
    return [finding["kind"] for finding in report["findings"]]


def check_verdict(options, truth, report):
    verdict = report["verdict"]
    if truth["cause"] and truth["speedup"] >= CLEAR_STRAGGLER:
        planted_kind = "rotating" if "rotating" in options else "straggler"
        if verdict["kind"] == planted_kind:
            if planted_kind == "straggler":
                yield from check_straggler(truth, report)
            if not is_near(verdict["speedup_if_removed"], truth["speedup"]):
                yield f"predicted {verdict['speedup_if_removed']}, true {truth['speedup']}"
        elif "pipeline" not in options or kinds_found(report) != ["structural", "rotating"]:
            # A pipeline's fill and drain may cost more than even work would gain.
            yield f"found {kinds_found(report)}, planted {planted_kind} {truth['speedup']}"
    elif not truth["cause"] or truth["speedup"] <= CLEAR_BALANCE:
        gain = truth["communication_speedup"]
        right = ["transfer"] * (gain > CLEAR_NO_TRANSFER) + ["balanced"] * (gain < CLEAR_TRANSFER)
        right += ["structural"] * ("pipeline" in options)
        if verdict["kind"] not in right:
            yield f"found {verdict['kind']} {verdict['ranks']} {verdict['speedup']}, not {right}"
        elif verdict["kind"] == "transfer" and not is_near(verdict["speedup"], gain):
            yield f"predicted {verdict['speedup']} for free communication, true {gain}"


def check_nobody_is_named(_options, _truth, report):
    if report["verdict"]["ranks"] or report["verdict"]["kind"] == "unknown":
        yield report["verdict"]["text"]


def check_named_alone(_options, truth, report):
    if report["verdict"]["ranks"] != truth["culprits"]:
        yield f"planted {truth['culprits']}, gain {truth['speedup']}: {report['verdict']['text']}"


def check_interval(_options, truth, report):
    """The truth is that of the fix that is advised."""
    verdict = report["verdict"]
    removes = verdict["speedup"] == verdict["speedup_if_removed"]
    true = truth["speedup" if removes else "shared_speedup"]
    low, high = verdict["speedup_low"], verdict["speedup_high"]
    if verdict["kind"] != "straggler" or not low <= true <= high:
        yield f"{verdict['kind']} {low} to {high}, true {true}"


def totals_of(report):
    sums = "kernels kernel_ns nccl_operations mpi_calls mpi_ns compute_ns idle_ns wait_ns".split()
    return dict(
        ranks=[[rank[name] for name in sums] for rank in report["ranks"]],
        kernels=[[row["name"], row["total_ns"], row["max_ns"]] for row in report["kernels"]],
        operations=sorted([op["kind"], op["bytes"], op["count"]] for op in report["operations"]),
        pairs=sorted([row["sender"], row["receiver"], row["bytes"]] for row in report["pairs"]),
    )


def check_segments(options, truth, report):
    whole = report["in_one_piece"]
    if any(step["balanced_ns"] for step in report["steps"]):
        yield "it was analysed in one piece"
    for name, totals in totals_of(report).items():
        if totals != totals_of(whole)[name]:
            yield f"the totals of its {name} differ from those in one piece"
    if abs(report["job"]["steady_ns"] / truth["steady_ns"] - 1) > 0.01:
        yield f"it judges {report['job']['steady_ns']} ns, not {truth['steady_ns']} ns"
    noisy = "--noise" in options
    yield from (check_nobody_is_named if noisy else check_verdict)(options, truth, report)


def judge(options, check):
    """Returns what is wrong in any job, and what the group's own check finds."""
    try:
        truth, report = analyse(options)
    except RuntimeError as error:
        return [str(error)], []
    return [*check_report(report), *check_clocks(truth, report)], [*check(options, truth, report)]


def job(pattern, fault, seed, extra=""):
    """Options for a job whose size and style follow from the seed. Each role has three ranks or
    more, so that a culprit's peers have a median."""
    choose = random.Random(f"{pattern} {fault} {seed}").choice
    ranks = choose([8, 12] if pattern in ("pipeline-data", "mpmd") else [4, 6, 8])
    return (
        f"--pattern {pattern} --fault {fault} --seed {seed} --ranks {ranks}"
        f" --on {choose(range(ranks))} --ranks-per-host {choose([1, 2, 4])}"
        f" --steps {choose([30, 40])} --factor {choose([2, 3])} --delay {choose([6, 12])}ms"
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


def rough_job(seed, noises, pattern=None):
    """Options for a job with what real ones have, and the standard deviation of its noise."""
    choose = random.Random(f"rough {seed}").choice
    pattern, noise = pattern or choose(PATTERNS), choose(noises)
    ranks = choose([8, 12] if pattern in ("pipeline-data", "mpmd") else [2, 4, 8])
    habits = [choose(["", f"--{habit}"]) for habit in ("ranges", "phases", "overlap", "own-names")]
    habits += ["--dependencies"] * (seed % 3 > 0)  # the others are like imports
    return (
        f"--pattern {pattern} --seed {seed} --ranks {ranks} --on {choose(range(ranks))}"
        f" --steps {choose([40, 60])} --kernels 10 --noise {noise}% --jitter {choose([1, 10, 30])}%"
        f" --hiccups {choose([0, 0.5])}% {' '.join(filter(None, habits))}"
    ), noise / 100 / 3**0.5


def healthy():
    return [rough_job(seed, [0, 3, 10, 20, 30])[0] for seed in seeds(100)]


def three_times_the_noise():
    """A pipeline's fill and drain would dilute so small a fault below what a verdict needs."""
    patterns = ["data-parallel", "buckets", "layers", "chain", "mixed"]
    jobs = (rough_job(seed, [10, 20, 30], patterns[seed % 5]) for seed in seeds(30))
    return [f"{options} --fault slow-gpu --factor {1 + 3 * noise:.3f}" for options, noise in jobs]


def noisy_stragglers():
    faults = ["slow-gpu", "large-grid", "late-copy", "host-asleep"]
    return [
        f"{rough_job(seed, [0, 3, 10, 30], GPU_PATTERNS[seed % 7])[0]} --factor {2 + seed % 3}"
        f" --delay {10 + seed % 3 * 5}ms --fault {faults[seed % 4]}"
        for seed in seeds(60)
    ]


def own_kernels():
    """With no operation between them, only ranks on one host have one clock."""
    extra = "--ranks-per-host 8 --noise 2% --own-kernel"
    return [
        job(pattern, fault, 10, f"{extra} {name}")
        for pattern in ("data-parallel", "layers")
        for fault in ("none", "slow-gpu", "host-asleep")
        for name in ("cross_device_reduce_1stage", "mystery")
    ]


def long_runs():
    steps = dict.fromkeys(["data-parallel", "mpmd"], 4000)
    habits = ["", "--when occasional --sync-every 1", "--when rotating --sync-every 1", "--phases"]
    return [
        f"{options} --kernels 4 --steps {steps.get(pattern, 1200)}"
        for seed, pattern in enumerate(PATTERNS, FIRST_SEED)
        for options in (
            job(pattern, some_fault(pattern, seed), seed, f"--ranks 8 {habits[seed % 4]}"),
            f"--pattern {pattern} --seed {seed} --noise 20% --hiccups 0.5%",
        )
    ]


def seeds(count):
    return range(FIRST_SEED, FIRST_SEED + count * ROUNDS)


# Each group's check, and the share of its jobs that may fail it.
GROUPS = {
    planted: (check_verdict, 0),
    renumbered_and_shifted: (check_verdict, 0),
    unsteady: (check_verdict, 0),
    several_culprits: (check_verdict, 0),
    blameless: (check_verdict, 0),
    own_kernels: (check_verdict, 0),
    healthy: (check_nobody_is_named, 0.01),
    three_times_the_noise: (check_named_alone, 0),
    noisy_stragglers: (check_interval, 0.1),
    long_runs: (check_segments, 0),
}

if __name__ == "__main__":
    BUILD = Path(sys.argv[1])
    FIRST_SEED, ROUNDS = map(int, sys.argv[3:] or (1, 1))
    (group,) = (group for group in GROUPS if group.__name__ == sys.argv[2])
    REPORTS = ["tests/analysis/report-in-small-segments"] if group is long_runs else []
    REPORTS.append("gpuwrap-report")
    cases, (own_check, allowed) = group(), GROUPS[group]
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda options: judge(options, own_check), cases))
    for case, (faults, misses) in zip(cases, results):
        if faults or misses:
            print(f"simulate {case}", *faults, *misses, sep="\n    ")
    broken, missed = (sum(map(bool, column)) for column in zip(*results))
    print(f"Of {len(cases)} jobs, {broken} break an invariant and {missed} miss the truth")
    sys.exit(broken > 0 or missed > allowed * len(cases))
