"""Ports and settings in planted runs. A gain's truth is the same run without its fault."""

import itertools
import json
import subprocess

import pytest
from planting import BUILD, MS, SECOND, Job

STEPS, WORK, TRANSFER, READING = 200, 30 * MS, 10 * MS, 500 * MS
SIZE = 200 * 10**6  # which take 8 ms at 200 Gb/s
GIGA = 10**9
HEALTHY = STEPS * (WORK + TRANSFER)
ON_PORTS = {"port_errors", "link_flap", "slow_port", "sockets"}


class Cluster:
    """Four ranks that compute and all-reduce, in `groups`, and then meet in a barrier. `transfer`
    gives an all-reduce's time from its step and group. `ports` gives a rank's ports' columns from
    the steps and the bytes between two readings."""

    def __init__(self, folder, ports=lambda *_: [], transfer=lambda *_: TRANSFER, hosts=4,
                 groups=((0, 1, 2, 3),), work=lambda _: WORK, settings=lambda _: {}):
        job, now, ends = Job(folder, 4), SECOND, []
        traces = [job.trace(r, host=f"node{r * hosts // 4}", clock_name="one") for r in range(4)]
        for rank, trace in enumerate(traces):
            trace.join("nccl")
            for name, value in settings(rank).items():
                trace.add("settings", name=name, value=value)
        for number, group in enumerate(groups):
            for member, rank in enumerate(group):
                traces[rank].join("nccl", 100 + number, size=len(group), member=member)
        for step in range(STEPS):
            ready = now + max(map(work, range(4)))
            end = ready + max(transfer(step, group) for group in groups)
            for number, group in enumerate(groups):
                for member, rank in enumerate(group):
                    done = ready + transfer(step, group)
                    traces[rank].kernel(now, length=work(rank))
                    self.meet(traces[rank], step, 0, now + work(rank), done, bytes=SIZE,
                              communicator=100 + number, member=member)
                    self.meet(traces[rank], step, 1, done, end + 10000)
            now = end + 10000
            ends.append(now)
        for time in range(SECOND + READING, now + READING, READING):
            steps = [s for s, end in enumerate(ends) if time - READING < end <= time]
            under_way = range(steps[0], steps[-1] + 2) if steps else [sum(e < time for e in ends)]
            for rank, trace in enumerate(traces):
                for port in ports(rank, under_way, len(steps) * SIZE):
                    trace.add("ports", **{"time": time, "elapsed": READING, **port})
        for trace in traces:
            trace.close(now + READING)
        self.time, self.folder = now - SECOND, job.plant()
        self.report = json.loads(self.run("--format", "json"))
        self.findings = {finding["kind"]: finding for finding in self.report["findings"]}
        self.ports = self.report["ports"]

    @staticmethod
    def meet(trace, step, which, start, end, **columns):
        correlation = 2 * step + which
        trace.kernel(start, "ncclDevKernel_AllReduce", end - start, correlation=correlation)
        trace.operation("nccl", step, start - 1000, correlation=correlation, **columns)

    def run(self, *options):
        return subprocess.run([f"{BUILD}/gpuwrap-report", *options, self.folder], check=True,
                              capture_output=True, text=True).stdout

    def only(self, kind, within=0.03):
        assert ON_PORTS & set(self.findings) == {kind}
        assert self.findings[kind]["speedup"] == pytest.approx(self.time / HEALTHY, rel=within)
        return self.findings[kind]["evidence"]

    def is_quiet(self):
        return not ON_PORTS & set(self.findings) and not any(p["fault"] for p in self.ports)


def port(moved, name="mlx5_0:1", kind="infiniband", rate=200, errors=0, **more):
    return {"name": name, "kind": kind, "rate": rate * GIGA, "sent": moved, "received": moved,
            "errors": errors, "counter": "symbol_error" if errors else None, "flaps": 0, **more}


def slow_in(steps, factor):
    return lambda step, _: TRANSFER * factor if step in steps else TRANSFER


def errors_in(bad, **more):
    return lambda rank, steps, moved: [
        port(moved, errors=9 * (rank == 2 and any(s in bad for s in steps)), **more)]


BAD = range(80, 120)
PAIRS = ((0, 1), (2, 3))


def test_errors_beside_the_operations_that_they_slowed(tmp_path):
    run = Cluster(tmp_path, errors_in(BAD), slow_in(BAD, 5))
    assert "mlx5_0:1 on node2" in run.only("port_errors")
    row = run.ports[0]
    assert (row["host"], row["operations"], row["counter"]) == ("node2", 40, "symbol_error")
    assert row["slowdown"] == pytest.approx(5, rel=0.01) and "AllReduce" in row["operation"]
    assert row["sent"] == STEPS * SIZE and len(run.ports) == 4
    assert "on node2 counted errors" in run.report["verdict"]["text"]
    assert "port_errors" in run.run("--section", "ports")


@pytest.mark.parametrize("bad, transfer", [
    (BAD, slow_in((), 1)),  # they slow nothing
    (BAD, slow_in(range(140, 180), 5)),  # something else does, at another time
    (BAD, slow_in({100}, 100)),  # one slow operation falls among them
    (range(STEPS), slow_in((), 1)),  # they never let up, but the port reaches its rate
])
def test_harmless_errors_are_only_listed(tmp_path, bad, transfer):
    run = Cluster(tmp_path, errors_in(bad), transfer)
    assert run.is_quiet() and run.ports[0]["host"] == "node2" and run.ports[0]["errors"] > 0


def test_a_port_that_the_job_does_not_use_is_not_blamed(tmp_path):
    def ports(rank, steps, moved):
        return [port(moved), *errors_in(BAD, name="eth0", kind="ethernet")(rank, steps, 5000)]
    assert Cluster(tmp_path, ports, slow_in(BAD, 5)).is_quiet()


def test_the_network_is_not_blamed_on_one_host(tmp_path):
    def ports(rank, steps, moved):
        return errors_in(BAD)(2, steps, moved) if rank == 0 else []
    run = Cluster(tmp_path, ports, slow_in(BAD, 5), hosts=1)
    assert run.is_quiet() and run.ports[0]["errors"] > 0


def test_errors_that_never_let_up_have_a_gain_only_beside_spared_operations(tmp_path):
    always = errors_in(range(STEPS + 1))
    run = Cluster(tmp_path / "pairs", always, lambda _, group: TRANSFER * (4 if 2 in group else 1),
                  groups=PAIRS)
    run.only("port_errors")
    finding = Cluster(tmp_path / "all", always, lambda *_: 4 * TRANSFER).findings["port_errors"]
    assert finding["speedup"] is None and "unknown" in finding["evidence"]


def test_one_flap(tmp_path):
    outs = itertools.count()

    def ports(rank, steps, moved):
        is_out = rank == 1 and list(steps) == [100]
        return [port(moved, rate=0 if is_out else 200, flaps=int(is_out and next(outs) == 0))]
    run = Cluster(tmp_path, ports, slow_in({100}, 120))
    assert "node1 went down. Meanwhile 1 operation," in run.only("link_flap")


@pytest.mark.parametrize("groups, within", [(PAIRS, 0.03), (((0, 1, 2, 3),), 0.1)])
def test_a_port_below_its_peers_rate(tmp_path, groups, within):
    def transfer(_, group):
        return TRANSFER + (24 * MS if 3 in group else 0)
    run = Cluster(tmp_path, lambda rank, _, moved: [port(moved, rate=50 if rank == 3 else 200)],
                  transfer, groups=groups)
    assert "node3 runs at 50 Gb/s, and its peers at 200" in run.only("slow_port", within)


def test_a_slower_port_that_is_not_the_limit(tmp_path):
    run = Cluster(tmp_path, lambda rank, _, moved: [port(moved, rate=800 if rank else 600)])
    assert run.is_quiet() and (run.ports[0]["rate"], run.ports[0]["peer_rate"]) == (600, 800)


def test_a_port_that_is_down_where_its_peers_carry_the_job(tmp_path):
    def ports(rank, _, moved):
        return [port(moved if rank else 0, "mlx5_1:1", rate=200 if rank else 0),
                port(0, "mlx5_2:1", rate=0)]
    run = Cluster(tmp_path, ports, lambda _, group: TRANSFER * (2 if 0 in group else 1),
                  groups=PAIRS)
    assert "mlx5_1:1 on node0 is down" in run.only("slow_port")


def test_nvlink_on_one_host(tmp_path):
    def ports(rank, steps, moved):
        return errors_in(BAD, name=f"GPU 0000:{rank}b:00.0", kind="nvlink")(rank, steps, moved)
    run = Cluster(tmp_path, ports, slow_in(BAD, 3), hosts=1)
    assert "NVLink of GPU 0000:2b:00.0" in run.only("port_errors")
    assert "cable" not in run.findings["port_errors"]["advice"]


@pytest.mark.parametrize("kind", ["ethernet", "ipoib"])
def test_sockets_beside_idle_infiniband(tmp_path, kind):
    def ports(_rank, _, moved):
        return [port(moved * 102 // 100 if kind == "ipoib" else 900), port(moved, "if0", kind, 25)]
    run = Cluster(tmp_path, ports, lambda *_: 70 * MS)
    assert "3 more hosts" in run.only("sockets", within=0.1)


def test_other_traffic_over_sockets_is_not_the_jobs(tmp_path):
    def ports(_rank, _, moved):
        return [port(moved), port(20 * moved, "eth0", "ethernet")]
    assert Cluster(tmp_path, ports, lambda *_: 70 * MS).is_quiet()


def test_the_setting_behind_one_hosts_sockets(tmp_path):
    def ports(rank, _, moved):
        return [port(moved * (rank < 2)), port(moved * (rank >= 2), "eth0", "ethernet", 25)]
    run = Cluster(tmp_path, ports, lambda _, group: 70 * MS if 2 in group else TRANSFER,
                  groups=PAIRS, settings=lambda rank: {"NCCL_IB_DISABLE": 1} if rank >= 2 else {})
    run.only("sockets")
    assert "NCCL_IB_DISABLE is 1 on rank 2 and 1 more" in run.findings["setting"]["evidence"]


def test_readings_that_make_no_sense(tmp_path):
    values = [2**63 - 1, -2**63 + 1, -1, 0, 2**62]

    def ports(rank, steps, _):
        value, other = values[steps[0] % 5], values[(steps[0] // 5 + rank) % 5]
        return [port(value, kind=kind, errors=other, flaps=value, name=kind) | {"rate": other}
                for kind in ("infiniband", "ipoib", "nvlink")] + [port(1, elapsed=value)]
    run = Cluster(tmp_path, ports, slow_in(BAD, 5))
    assert run.ports and all((row["sent"] or 0) >= 0 for row in run.ports)


@pytest.mark.parametrize("hosts", [1, 2])
def test_a_crash_is_told_with_the_link_that_went_down(tmp_path, hosts):
    job = Job(tmp_path)
    for rank in range(2):
        trace = job.trace(rank, host=f"node{rank % hosts}").join().mpi(0, SECOND, SECOND + MS)
        if rank:
            trace.add("ports", time=2 * SECOND, elapsed=SECOND, **port(0, rate=0, flaps=1))
        trace.add("endings", time=2 * SECOND + rank * MS, kind="signal", code=6)
    text = subprocess.check_output([f"{BUILD}/gpuwrap-report", job.plant()], text=True)
    assert (f"Port mlx5_0:1 on node{hosts - 1} went down" in text) == (hosts == 2)


def late(rank):
    return WORK * (2 if rank == 2 else 1)


def test_a_setting_and_a_version_that_only_the_culprit_has(tmp_path):
    run = Cluster(tmp_path, work=late, settings=lambda rank: {
        "CUDA_VISIBLE_DEVICES": rank, "NCCL version": "2.21.5" if rank == 2 else "2.28.9",
        **({"CUDA_LAUNCH_BLOCKING": 1} if rank == 2 else {})})
    assert run.findings["setting"]["evidence"] == (
        "NCCL version is 2.21.5 on rank 2, which is late, and 2.28.9 on 3 other ranks. "
        "CUDA_LAUNCH_BLOCKING is 1 on rank 2, and not set on 3 other ranks.")
    assert [finding["kind"] for finding in run.report["findings"]][:2] == ["straggler", "setting"]


@pytest.mark.parametrize("work, settings", [
    (lambda _: WORK, lambda rank: {"OMP_NUM_THREADS": 1 if rank == 2 else 8}),  # no culprit
    (late, lambda rank: {"OMP_NUM_THREADS": 1 if rank == 1 else 8}),  # another rank
    (late, lambda rank: {"OMP_NUM_THREADS": 1 if rank >= 2 else 8}),  # a quick rank has it too
    (late, lambda rank: {"OMP_NUM_THREADS": rank + 1}),  # each has its own
    (late, lambda rank: {"CUDA_VISIBLE_DEVICES": int(rank == 2), "NCCL_IB_HCA": int(rank == 2)}),
    (late, lambda rank: {} if rank == 2 else {"NCCL version": "2.28.9"}),  # not known
])
def test_settings_that_do_not_coincide_with_a_culprit(tmp_path, work, settings):
    assert "setting" not in Cluster(tmp_path, work=work, settings=settings).findings
