"""--follow on planted jobs. They mostly wait for the follower's next look, so all run at once."""

import fcntl
import os
import pty
import re
import select
import signal
import socket
import subprocess
import termios
from concurrent.futures import ThreadPoolExecutor

import pytest
from following import MS, SECOND, Follower, Story

CASES = []
ALARM = "--fail-if verdict=straggler --for 6s --culprit-hosts hosts".split()
ANY_ALARM = ALARM + "--fail-if verdict=hang --fail-if slowdown>20% --fail-if wait>20%".split()


def case(function):
    CASES.append(function)


def follow(place, story, *options, status=0, stride=2):
    follower = Follower(place, *options)
    follower.ended_at = follower.play(story.replay(follower.folder), stride=stride)
    follower.words = follower.finish(status)
    return follower


@case
def a_fault_is_named_within_seconds_and_its_end_too(place):
    replay = Story(place / "a").work(6).work(8, late=3).work(8).end().replay(place / "live")
    follower = Follower(place, "-o", "now.txt")
    follower.play(replay, until=6)
    follower.play(replay, until=11, stride=1)
    assert (place / "now.txt").read_text().startswith("Rank 3 (nodeB) holds the job back")
    follower.play(replay)
    assert follower.finish() == ["started", "balanced", "straggler", "balanced", "ended"]
    gain, step = re.search(r"be ([\d.]+)x faster.* takes ([\d.]+) ms", follower.lines[2]).groups()
    assert (float(gain), float(step)) == pytest.approx((60 / 45, 60), rel=0.01)
    assert {path.name for path in follower.folder.iterdir()} == {p.name for p in replay.beats}


@case
def a_lasting_straggler_trips_the_alarm_and_gives_its_host(place):
    story = Story(place / "a").work(10).work(30, late=2).end()
    follower = follow(place, story, *ALARM, status=3)
    assert 16 <= follower.ended_at <= 22
    assert (place / "hosts").read_text() == "nodeB\n"
    assert "'verdict=straggler' holds" in follower.errors


@case
def by_default_a_fault_must_last_30_seconds(place):
    story = Story(place / "a")
    for seconds, late in (35, None), (25, 1), (15, None), (50, 1):
        story.work(seconds, late, step=100 * MS)
    follower = follow(place, story.end(), "--fail-if", "verdict=straggler", status=3, stride=5)
    assert 105 <= follower.ended_at <= 115


@case
def start_up_and_hiccups_trip_nothing(place):
    story = Story(place / "a").work(9, late=0).work(8)
    story.stand(1, absent=1).work(5).stand(1, absent=1).work(5).work(3, late=1).work(6).end()
    follower = follow(place, story, *ANY_ALARM)
    assert follower.words[-1] == "ended" and not (place / "hosts").exists()


@case
def one_slow_step_is_no_change(place):
    story = Story(place / "a").work(5).stand(0.8, absent=1).work(5).end()
    assert follow(place, story, stride=0.5).words == ["started", "balanced", "ended"]


@case
def checkpoints_trip_nothing(place):
    story = Story(place / "a").work(12).stand(12, absent=0).work(4).stand(12).work(4)
    follower = follow(place, story.end(), *ANY_ALARM)
    assert follower.words == ["started", "balanced"] + ["unknown", "resumed"] * 2 + ["ended"]
    assert all("may yet go on" in follower.lines[i] for i in (2, 4))


@case
def a_checkpoint_of_many_messages_trips_nothing(place):
    story = Story(place / "a").work(20).work(16, late=0, kind="Barrier").work(4).end()
    assert "straggler" in follow(place, story, *ANY_ALARM).words


@case
def ranks_that_are_late_in_turn_are_no_straggler(place):
    story = Story(place / "a").work(6)
    for rank in 0, 1, 2, 3, 0, 1:
        story.work(4, late=rank)
    assert follow(place, story.end(), *ALARM).words[-1] == "ended"


@case
def a_slowdown_of_all_ranks_is_told_and_trips(place):
    story = Story(place / "a").work(12).work(30, step=60 * MS).end()
    options = "--fail-if slowdown>40% --for 8s --culprit-hosts hosts".split()
    follower = follow(place, story, *options, status=3)
    assert follower.words == ["started", "balanced", "slower"]
    assert "1.50x slower" in follower.lines[2] and (place / "hosts").read_text() == ""


@case
def long_steps_are_judged_in_longer_stretches(place):
    story = Story(place / "a").work(60, step=3 * SECOND).work(150, 1, 3 * SECOND).end()
    follower = follow(place, story, stride=10)
    assert follower.words[:2] == ["started", "balanced"] and "takes 3 s" in follower.lines[1]
    assert any(line.startswith("straggler: Rank 1 ") for line in follower.lines)


def hang(place, story):
    replay = story.replay(place / "live")
    follower = Follower(place, *"--fail-if verdict=hang --for 6s --culprit-hosts hosts".split())
    follower.play(replay, until=12)
    follower.play(replay, until=590, stride=25 if story.silent else 200)
    assert follower.process.poll() is None
    follower.play(replay, stride=4)
    words = follower.finish(3)
    assert words[-1] == "hang"
    assert "silent" in words if story.silent else words[1:-1] == ["balanced", "unknown"]
    return follower.lines[-1], (place / "hosts").read_text()


@case
def a_rank_that_never_comes_is_a_hang_after_ten_minutes(place):
    line, hosts = hang(place, Story(place / "a").work(6).stand(650, absent=1, goes_on=False))
    assert "rank 1 never entered" in line and hosts == "nodeA\n"


@case
def so_is_a_collective_that_never_ends(place):
    line, hosts = hang(place, Story(place / "a").work(6).stand(650, goes_on=False))
    assert "although every rank entered it" in line and hosts == ""


@case
def a_rank_that_has_exited_is_a_hang_at_once(place):
    story = Story(place / "a").work(6)
    story.traces[3].add("endings", time=story.now, kind="exit", code=1)
    story.silent = {3}
    story.stand(30, absent=3, goes_on=False)
    follower = follow(place, story, *ANY_ALARM, status=3)
    assert follower.words == ["started", "balanced", "hang"] and follower.ended_at <= 22
    assert (place / "hosts").read_text() == "nodeB\n"


@case
def a_rank_that_falls_silent_is_blamed_after_ten_minutes(place):
    story = Story(place / "a", hosts=[socket.gethostname()] * 2, pid=os.getpid()).work(6)
    story.silent = {1}
    line, _ = hang(place, story.stand(650, absent=1, goes_on=False))
    assert "rank 1 fell silent" in line


def watched(place):
    story = Story(place / "a", watched=True).work(2).record(False).work(18)
    return story.work(2, late=3).record(True).work(2, late=3).record(False)


@case
def a_windows_verdict_stands_while_the_job_stays_slow(place):
    follower = follow(place, watched(place).work(30, late=3).end(), *ALARM, status=3, stride=1)
    assert follower.words == ["started", "balanced", "straggler"]
    assert 28 <= follower.ended_at <= 38 and (place / "hosts").read_text() == "nodeB\n"


@case
def so_does_one_on_a_rank_that_is_late_in_every_fourth_step(place):
    story = Story(place / "a", watched=True).work(2).record(False).work(18)
    story.work(2, late=3, every=4).record(True).work(2, late=3, every=4).record(False)
    follower = follow(place, story.work(30, late=3, every=4).end(), *ALARM, status=3, stride=1)
    assert follower.words == ["started", "balanced", "straggler"]
    assert 28 <= follower.ended_at <= 38 and (place / "hosts").read_text() == "nodeB\n"


@case
def one_slow_step_in_a_window_is_no_change(place):
    story = Story(place / "a", watched=True).work(2).record(False).work(18).record(True)
    story.work(1).stand(0.8, absent=1).work(1).record(False).work(16)
    assert "straggler" not in follow(place, story.end(), *ALARM, stride=1).words


@case
def without_a_window_the_late_rank_is_named_from_its_time_outside_mpi(place):
    story = Story(place / "a", watched=True).work(2).record(False).work(6).stand(1.5, absent=0)
    follower = follow(place, story.work(6).work(9, late=2).end(), stride=1)
    late = [line for line in follower.lines if line.startswith("late")]
    assert len(late) == 1 and late[0].startswith("late: Rank 2 (nodeB) ")


@case
def a_phase_with_few_calls_trips_nothing_until_a_window_shows_the_same_work(place):
    story = Story(place / "a", watched=True).work(2).record(False).work(18)
    story.work(24, step=200 * MS).record(True).work(4, step=200 * MS).record(False)
    options = "--fail-if slowdown>20% --for 6s".split()
    follower = follow(place, story.work(20, step=200 * MS).end(), *options, status=3, stride=1)
    assert follower.ended_at >= 54
    assert any(line.endswith("slower, or does other work.") for line in follower.lines)


@case
def a_watched_slowdown_gives_the_host_of_the_rank_that_its_window_names(place):
    story = Story(place / "a", watched=True).work(2).record(False).work(18).work(12, late=3)
    story.record(True).work(2, late=3).record(False).work(30, late=3)
    options = "--fail-if slowdown>20% --for 6s --culprit-hosts hosts".split()
    follow(place, story.end(), *options, status=3, stride=1)
    assert (place / "hosts").read_text() == "nodeB\n"


@case
def one_window_alone_does_not_convict_a_job_that_keeps_its_pace(place):
    story = Story(place / "a", watched=True).work(2, step=60 * MS).record(False)
    story.work(10, step=60 * MS).record(True).work(2, late=3).record(False).work(26, step=60 * MS)
    words = follow(place, story.end(), *ALARM, stride=1).words
    assert words == ["started", "balanced", "straggler", "ended"]


@case
def a_windows_verdict_trips_nothing_once_the_job_has_recovered(place):
    replay = watched(place).work(16).end().replay(place / "live")
    follower = Follower(place, *ANY_ALARM)
    follower.play(replay, until=24)
    follower.play(replay, stride=0.75)
    follower.words = follower.finish()
    assert follower.words == ["started", "balanced", "straggler", "faster", "ended"]
    assert float(re.search(r"takes ([\d.]+) ms", follower.lines[3])[1]) == pytest.approx(40, abs=2)


@case
def late_ranks_and_half_blocks_are_waited_for_and_nothing_is_read_twice(place):
    replay = Story(place / "a").work(8).work(10, late=1).end().replay(place / "live")
    follower = Follower(place)
    follower.play(replay, until=2, only=lambda name: "nodeA" in name, extra=20)
    follower.play(replay, until=8, extra=60)
    for path, written in replay.written.items():
        with open(follower.folder / path.name, "r+b") as file:
            file.write(bytes(written // 2))
    follower.play(replay, extra=60)
    assert follower.finish() == ["started", "balanced", "straggler", "ended"]
    assert "Rank 1 (nodeA)" in follower.lines[2]


@case
def damage_is_skipped(place):
    replay = Story(place / "a").work(6).work(10, late=1).end().replay(place / "live")
    follower = Follower(place)
    follower.play(replay, until=6)
    for path in follower.folder.iterdir():
        with open(path, "ab") as file:
            file.write(b"\xb7GWB" * 50)
    (follower.folder / "other.gwt").write_text("no trace at all, of any job")
    follower.play(replay)
    assert follower.finish() == ["started", "balanced", "straggler", "ended"]


@case
def numbered_names_still_mark_steps_once_the_old_ones_are_dropped(place):
    story = Story(place / "a").work(200, step=250 * MS, named=True).end()
    replay = story.replay(place / "live")
    follower = Follower(place, "--step-at", "step", "-o", "now.prom")
    follower.play(replay, stride=40)
    assert follower.finish() == ["started", "balanced", "ended"]
    age = re.search(r"age_seconds{.*} (.*)", (place / "now.prom").read_text())[1]
    assert float(age) < 1


@case
def a_new_attempt_starts_afresh(place):
    first = Story(place / "a", pid=10).work(12, late=1).end("signal", 15)
    second = Story(place / "b", start=60 * SECOND, pid=20).work(10).end()
    replays = first.replay(place / "live"), second.replay(place / "live")
    follower = Follower(place, *ALARM)
    follower.play(replays[0], until=11)
    replays[1].write_until(1)
    replays[0].write_until(99)
    follower.play(replays[1])
    assert follower.finish() == ["started", "straggler", "restarted", "balanced", "ended"]


@case
def a_job_that_had_ended_trips_nothing_and_tells_of_its_hang(place):
    story = Story(place / "live").work(10, late=2).stand(5, absent=2, goes_on=False)
    story.end("signal", 15).plant()
    follower = Follower(place, "--fail-if", "verdict=straggler", "--for", "0")
    assert follower.finish() == ["started", "straggler", "hang", "ended"]
    assert "rank 2 never entered" in follower.lines[2] and "signal 15" in follower.lines[3]


@case
def a_killed_job_is_told_from_a_stopped_one(place):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as rank:
        story = Story(place / "live", hosts=[socket.gethostname()] * 2, pid=rank.pid)
        story.work(3).plant()
        follower = Follower(place)
        said, pipe = b"", follower.process.stdout.fileno()
        while b"silent: Rank" not in said:
            assert select.select([pipe], [], [], 60)[0] and follower.process.poll() is None, said
            said += os.read(pipe, 4096)
        assert follower.process.poll() is None
    assert follower.finish()[-1] == "ended" and "been killed" in follower.lines[-1]


@case
def ctrl_c_and_a_closed_pipe_end_it(place):
    Story(place / "live").work(3).plant()
    for name, number in ("pipe", signal.SIGPIPE), ("ctrl-c", signal.SIGINT):
        (place / name).mkdir()
        (place / name / "live").symlink_to(place / "live")
        follower = Follower(place / name, "-o", "now.prom")
        follower.wait_for_a_look()
        if number == signal.SIGINT:
            follower.process.send_signal(number)
        else:
            follower.process.stdout.close()
        follower.finish(-number)
        assert sorted(path.name for path in follower.place.iterdir()) == ["live", "now.prom", "tmp"]


@case
def a_terminal_gets_a_panel_that_is_drawn_anew(place):
    replay = Story(place / "a", program="\033]0;x").work(8, late=2).end().replay(place / "live")
    terminal, own = pty.openpty()
    follower = Follower(
        place,
        stdout=own,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0),
    )
    follower.play(replay)
    follower.finish()
    os.set_blocking(terminal, False)
    text = b"".join(iter(lambda: read_some(terminal), b"")).decode()
    shown = []
    for up, line in re.findall(r"\033\[(\d+)A\r\033\[J|(.*?)\r\n", text):
        shown = shown[: -int(up)] if up else shown + [re.sub(r"\033\[[\d;]*m", "", line)]
    assert [line[20:].split(":")[0] for line in shown[:4]] == ["started", "straggler", "ended", ""]
    panel = "\n".join(shown[4:])
    assert panel.startswith("Rank 2 (nodeB) holds") and max(map(len, shown[4:])) < 80
    assert re.search(r"Slowest ranks.*\n +33.3% +rank 2 +nodeB", panel)
    assert panel.count("A step takes 60") == 1 and "\033" not in "".join(shown)


def read_some(descriptor):
    try:
        return os.read(descriptor, 4096)
    except BlockingIOError:
        return b""


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    with ThreadPoolExecutor(len(CASES)) as pool:
        yield {each: pool.submit(each, tmp_path_factory.mktemp("case")) for each in CASES}


@pytest.mark.parametrize("each", CASES)
def test_follow(outcomes, each):
    outcomes[each].result()
