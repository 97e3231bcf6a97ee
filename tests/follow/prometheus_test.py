"""The format prometheus, through promtool and a node-exporter that listens on loopback."""

import http.client
import json
import re
import socket
import subprocess

import pytest
from following import BUILD, REPORT, Follower, Story

HOSTILE = 'no"de\\n},x="\u00e9'


def samples(text, name):
    """Its values, by their labels. A label's escapes are among JSON's."""
    found = {}
    for labels, value in re.findall(rf"^gpuwrap_{name}{{(.*)}} (\S+)$", text, re.M):
        pairs = re.findall(r'(\w+)=("(?:[^"\\]|\\.)*")', labels)
        named = {key: json.loads(quoted) for key, quoted in pairs}
        found[tuple(named[key] for key in sorted(named) if named[key])] = float(value)
    return found


def checked(path):
    with open(path) as file:
        subprocess.run(["promtool", "check", "metrics"], stdin=file, check=True)
    return path.read_text()


@pytest.fixture
def scrape(tmp_path):
    """Of the folder `textfile`."""
    (tmp_path / "textfile").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    command = ["prometheus-node-exporter", "--web.listen-address=%s:%d" % address]
    command += ["--collector.disable-defaults", "--collector.textfile"]
    command += [f"--collector.textfile.directory={tmp_path}/textfile"]

    def get():
        connection = http.client.HTTPConnection(*address, timeout=30)
        connection.request("GET", "/metrics")
        text = connection.getresponse().read().decode()
        assert "\nnode_textfile_scrape_error 0\n" in text
        return text

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as exporter:
        assert any("Listening on" in line for line in exporter.stderr)
        yield get
        exporter.terminate()


def test_the_figures_are_the_planted_ones_and_few(tmp_path):
    options = "--ranks 64 --steps 12 --fault slow-gpu --on 20-43".split()
    simulated = [f"{BUILD}/tests/simulator/simulate", *options, tmp_path / "run"]
    truth = json.loads(subprocess.check_output(simulated))
    subprocess.run([REPORT, "-o", tmp_path / "a.prom", tmp_path / "run"], check=True)
    text, run = checked(tmp_path / "a.prom"), "simulated-1"
    assert [key for key, on in samples(text, "verdict").items() if on] == [("straggler", run)]
    assert samples(text, "speedup_ratio")[run,] == pytest.approx(truth["speedup"], rel=0.03)
    step = samples(text, "step_duration_seconds")[run,]
    assert step == pytest.approx(truth["steady_ns"] / 11e9, rel=0.02)
    assert samples(text, "culprits") == {(run,): 24}
    for name in "culprit", "rank_excess_ratio":
        ranks = [int(rank) for _, rank, _ in samples(text, name)]
        assert len(ranks) == 10 and set(ranks) <= set(truth["culprits"])
    assert "slowdown_ratio" not in text and len(text.splitlines()) < 120


def test_two_jobs_share_a_folder_and_names_stay_text(tmp_path, scrape):
    Story(tmp_path / "done", hosts=("a", HOSTILE), job="one").work(2, late=3).end().plant()
    command = [REPORT, "-o", "textfile/one.prom", "--fail-if", "verdict=straggler", "done"]
    assert subprocess.run(command + ["--culprit-hosts", "hosts"], cwd=tmp_path).returncode == 3
    assert (tmp_path / "hosts").read_text() == HOSTILE + "\n"
    checked(tmp_path / "textfile/one.prom")

    replay = Story(tmp_path / "a", job="two").work(8, late=1).end().replay(tmp_path / "live")
    follower = Follower(tmp_path, "-o", "textfile/two.prom")
    follower.play(replay, until=7)
    checked(tmp_path / "textfile/two.prom")
    text = scrape()
    assert samples(text, "culprit") == {(HOSTILE, "3", "one"): 1, ("nodeA", "1", "two"): 1}
    assert samples(text, "running") == {("two",): 1}
    follower.play(replay)
    follower.finish()
    assert samples(scrape(), "running") == {("two",): 0}
    assert len(list((tmp_path / "textfile").iterdir())) == 2
