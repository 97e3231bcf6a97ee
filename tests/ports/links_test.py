"""Slow links in planted rings that are long or wide. A gain's truth is the same ring, sound."""

import json
import subprocess
from itertools import product

import pytest
from planting import BUILD, MS, SECOND, US, WORLD, Job
from proxy_sample import sample_of

WORK, FLIGHT, TURN, CHUNK = 2 * MS, 200 * US, 2 * US, 500000
WHOLE, IN_SEGMENTS = "gpuwrap-report", "tests/analysis/report-in-small-segments"


class Ring:
    """A rank on each host computes and all-reduces. `slow` gives the senders whose link takes five
    times as long in a step."""

    def __init__(self, folder, size, steps, slow, one_in=1, settings=lambda _: {}, chunks=6,
                 channels=1):
        job, now = Job(folder, size), SECOND
        self.traces = [job.trace(r, host=f"node{r}", clock_name="one") for r in range(size)]
        for rank, trace in enumerate(self.traces):
            trace.join("nccl")
            for name, value in settings(rank).items():
                trace.add("settings", name=name, value=value)
        each_chunk = list(product(range(chunks), range(channels)))
        for step in range(steps):
            flights = [FLIGHT * (5 if rank in slow(step) else 1) for rank in range(size)]
            pace = max(flights) + TURN
            end, sample = now + WORK + chunks * pace, sample_of(WORLD, step)
            for rank, trace in enumerate(self.traces):
                trace.kernel(now, length=WORK)
                trace.nccl(step, now + WORK, end, bytes=channels * chunks * CHUNK)
                for chunk, channel in () if step % one_in else each_chunk:
                    self.send(rank, now + WORK + chunk * pace, flights[rank], step=chunk,
                              sample=sample, channel=channel, bytes=CHUNK)
            now = end
        for trace in self.traces:
            trace.close(now)
        self.gain = (now - SECOND) / steps / (WORK + chunks * (FLIGHT + TURN))
        self.folder = job.plant()

    def send(self, rank, posted, flight, **chunk):
        peer, sent = (rank + 1) % len(self.traces), posted + TURN
        self.traces[rank].add("proxy_steps", kind="Send", member=rank, peer=peer, posted=posted,
                              filled=sent, sent=sent, done=sent + flight, **chunk)
        self.traces[peer].add("proxy_steps", kind="Recv", member=peer, peer=rank, posted=posted,
                              filled=sent + flight, done=sent + flight + TURN, **chunk)

    def read(self, program=WHOLE):
        command = [f"{BUILD}/{program}", "--format", "json", self.folder]
        self.report = json.loads(subprocess.check_output(command))
        self.findings = {finding["kind"]: finding for finding in self.report["findings"]}
        return self

    def names(self, cause, senders, receivers):
        verdict = self.report["verdict"]
        assert [verdict[key] for key in ("kind", "cause", "senders", "receivers")] == [
            "transfer", cause, senders, receivers]
        assert verdict["speedup"] == pytest.approx(self.gain, rel=0.05)

    def is_quiet(self):
        links = self.report["links"]
        return links and not any(link["slow"] for link in links) and not (
            {"slow_link", "setting"} & set(self.findings))


def threads_on(*ranks):
    return lambda rank: {"NCCL_SOCKET_NTHREADS": 1 if rank in ranks else 4}


@pytest.mark.parametrize("during", [range(6000), range(1500), range(2500, 4000), range(4500, 6000)])
def test_a_long_run_gives_the_same_link_in_segments(tmp_path, during):
    ring = Ring(tmp_path, 4, 6000, lambda step: [2] * (step in during), 32, threads_on(2))
    for program in WHOLE, IN_SEGMENTS:
        ring.read(program).names("link", [2], [3])
        assert "NCCL_SOCKET_NTHREADS is 1 on rank 2" in ring.findings["setting"]["evidence"]
    assert all(step["balanced_ns"] is None for step in ring.report["steps"])  # it was in segments


def test_a_long_sound_run_names_no_link(tmp_path):
    assert Ring(tmp_path, 4, 6000, lambda _: [], 32, threads_on(2)).read(IN_SEGMENTS).is_quiet()


@pytest.mark.parametrize("program", [WHOLE, IN_SEGMENTS])
def test_one_link_among_hundreds(tmp_path, program):
    Ring(tmp_path, 300, 20, lambda _: [299]).read(program).names("link", [299], [0])


def test_operations_with_more_chunks_than_there_is_room_for(tmp_path):
    ring = Ring(tmp_path, 4, 20, lambda _: [2], chunks=64, channels=16)
    ring.read(IN_SEGMENTS).names("link", [2], [3])


def test_one_host_among_hundreds_and_its_setting(tmp_path):
    ring = Ring(tmp_path, 300, 12, lambda _: [170, 171], settings=threads_on(171)).read()
    ring.names("both_ways", [170, 171], [171, 172])
    assert "is 1 on rank 171" in ring.findings["setting"]["evidence"]


@pytest.mark.parametrize("odd", [(2,), (3,), (2, 3)])
def test_a_setting_at_either_end_of_a_slow_link(tmp_path, odd):
    ring = Ring(tmp_path, 6, 20, lambda _: [2], settings=threads_on(*odd)).read()
    ring.names("link", [2], [3])
    assert f"NCCL_SOCKET_NTHREADS is 1 on rank {odd[0]}" in ring.findings["setting"]["evidence"]


@pytest.mark.parametrize("size, odd", [(6, (0,)), (6, (2, 5)), (3, (1,))])
def test_a_setting_that_explains_no_slow_link(tmp_path, size, odd):
    ring = Ring(tmp_path, size, 20, lambda _: [2], settings=threads_on(*odd)).read()
    assert "slow_link" in ring.findings and "setting" not in ring.findings
