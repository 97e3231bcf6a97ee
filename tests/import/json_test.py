"""JSON that is broken, merged or wrong. Expected rows are those that were planted."""

import json
import random

import pytest
from traces import (
    assert_blames_rank_2,
    event,
    events_of,
    kernels_of,
    merge,
    refusal,
    trace_of,
    write,
    write_job,
)

LAYOUTS = [{}, {"indent": 2}, {"separators": (",", ":")}, {"sort_keys": True, "indent": 1}]


def notes(run, words):
    return [(note.kind, note.count) for note in run.rows("notes") if words in note.text]


def write_raw(path, names, layout=None, **header):
    """A kernel for each name, whose bytes are written as they are."""
    events = [event("kernel", f"@{i}@", 10 * i + 1, 5, 0, stream=7) for i in range(len(names))]
    pieces = json.dumps({**trace_of(events, 0, 1), **header}, **layout or {}).encode().split(b"@")
    pieces[1::2] = names
    path.write_bytes(b"".join(pieces))
    return path


@pytest.mark.parametrize("layout", LAYOUTS)
def test_names_that_were_not_escaped_are_kept(tmp_path, layout):
    names = ['say "hi"', 'odd " quote', '{"a": 1, "b": "c"}(3)', "lib\\utils\\x.py", "ends in \\"]
    names += ["tab\there", "two\nlines", "bell\a", "plain", '"']
    run = merge(write_raw(tmp_path / "t.json", [name.encode() for name in names], layout))
    assert run.column("kernels", "name") == names
    assert run.column("ranks", "complete") == [1] and not run.warnings()


@pytest.mark.parametrize("word", ["inf", "-inf", "nan", "-nan", "NaN", "Infinity", "0x1f", "None"])
def test_numbers_that_json_lacks_cost_no_event(tmp_path, word):
    events = [
        event("kernel", "k", 1, 5, 0, occupancy="@", stream=9),
        event("kernel", "k", 9, "@", 0),
    ]
    (tmp_path / "t.json").write_text(json.dumps(trace_of(events, 0)).replace('"@"', word))
    run = merge(tmp_path / "t.json")
    assert run.column("kernels", "stream") == [9] and notes(run, "time stamps") == [("loss", 1)]


@pytest.mark.parametrize(
    "gap", ['{"a": , "stream": 9}', '{, "stream": 9}', '{"a": [1,],, "stream": 9,\n}']
)
def test_gaps_among_the_arguments_cost_no_event(tmp_path, gap):
    text = json.dumps(trace_of([event("kernel", "a,, b", 1, 5, 0)] * 2, 0, 1))
    (tmp_path / "t.json").write_text(text.replace("{}", gap))
    run = merge(tmp_path / "t.json")
    assert [(k.name, k.stream) for k in run.rows("kernels")] == [("a,, b", 9)] * 2
    assert not run.warnings()


HARMS = [
    lambda text: text.replace('"dur":', '"dur"', 1),
    lambda text: text.replace('"stream":', '"stream": 1 "x":', 1),
    lambda text: text.replace('"stream"', '"str"eam"', 1),
    lambda text: text.replace('"stream":', '"x": [[1, "stream":', 1),
    lambda text: text.replace('"stream":', '"x": ], "stream":', 1),
    lambda text: text.replace('"stream":', '"x": {{ "stream":', 1),
    lambda text: text.replace('"kernel"', '"kernel": {', 1),
    lambda text: text.replace('"tid"', '\0\0\0"', 1),
]


@pytest.mark.parametrize("seed", range(12))
def test_a_broken_event_costs_only_itself(tmp_path, seed):
    """Also where batches end, among lists of objects that look like events, and before the tail."""
    chance, count = random.Random(seed), 3000
    broken = set(chance.sample(range(count), chance.choice([1, 2, 30, 900])))
    broken |= {0, count - 1} if seed % 3 == 0 else set()
    texts = []
    for i in range(count):
        extra = {"list": [{"name": "},{", "n": [j]} for j in range(chance.randrange(4))]}
        one = event("kernel", f"k{i}", 10 * i + 1, 5, 0, stream=7, **extra)
        text = json.dumps(one, **LAYOUTS[seed % 4])
        texts.append(chance.choice(HARMS)(text) if i in broken else text)
    tail = (
        '"deviceProperties": [{"id": 0, "name": "A"}, {"id": 1}], "distributedInfo": {"rank": 3}}'
    )
    (tmp_path / "t.json").write_text('{"traceEvents": [' + ",\n".join(texts) + "], " + tail)
    run = merge(tmp_path / "t.json")
    assert run.column("kernels", "name") == [f"k{i}" for i in range(count) if i not in broken]
    assert notes(run, "not valid JSON") == [("loss", len(broken))]
    assert run.column("ranks", "rank") == [3] and run.column("devices", "name") == ["A"]


def test_a_broken_event_of_no_use_leaves_the_rank_complete(tmp_path):
    events = [event("cpu_op", "aten::mm", 1, 1, 9, value="@"), event("kernel", "k", 1, 5, 0)]
    (tmp_path / "t.json").write_text(json.dumps(trace_of(events, 0)).replace('"@"', "1 2"))
    run = merge(tmp_path / "t.json")
    assert notes(run, "not valid JSON") == [("warning", 1)] and run.column("ranks", "complete") == [
        1
    ]


def test_a_broken_header_keeps_the_rank_and_the_base_time(tmp_path):
    events = json.dumps([event("kernel", "k", 1, 5, 0)])[:-1]
    (tmp_path / "t.json").write_text(
        '{"schemaVersion": 1, "note": it"s mine, "distributedInfo": {"rank": 5},\n'
        f'"traceEvents": {events},], "traceName": "a"b", "baseTimeNanoseconds": 7000000}}'
    )
    run = merge(tmp_path / "t.json")
    assert [(p.rank, p.wall) for p in run.rows("processes")] == [(5, 7001000)]
    assert run.warns("outside the list of events") and run.column("ranks", "complete") == [1]


def test_a_cut_at_any_byte_keeps_the_whole_events(tmp_path):
    texts = [json.dumps(event("kernel", f"k{i}", i + 1, 1, 0, grid=[1, 1])) for i in range(3)]
    text = '{"distributedInfo": {"rank": 12}, "traceEvents": [' + ", ".join(texts) + '], "n": 1}'
    sizes = range(text.index("["), len(text), 3)
    for rank, size in enumerate(sizes):
        (tmp_path / f"{rank}.json").write_text(text[:size].replace("12", str(rank), 1))
    run = merge(tmp_path)
    whole = [sum(one in text[:size] for one in texts) for size in sizes]
    assert [run.column("kernels", "rank").count(rank) for rank in range(len(sizes))] == whole
    assert set(run.column("endings", "kind")) == {"cut"} and not notes(run, "not valid")


def relabel(label):
    return lambda rank: [{**e, "pid": label(rank, e["pid"])} for e in events_of(rank)]


MERGERS = {
    "sglang": relabel(lambda rank, pid: f"[TP{rank:02}] {pid}"),
    "two dimensions": relabel(lambda rank, pid: f"[TP{rank % 2:02}-PP{rank // 2:02}] {pid}"),
    "rank in pid": relabel(lambda rank, pid: f"Rank {rank}: {pid}"),
    "rank as pid": relabel(lambda rank, pid: rank),
    "rank in args": lambda rank: [
        {**e, "args": {**e["args"], "rank": rank}} for e in events_of(rank, pid=9)
    ],
    "unchanged": events_of,
}


@pytest.mark.parametrize("merger", MERGERS)
@pytest.mark.parametrize("by_time", [False, True])
def test_a_merged_file_gives_what_the_ranks_own_give(tmp_path, merger, by_time):
    events = [one for rank in range(4) for one in MERGERS[merger](rank)]
    events.sort(key=lambda one: one["ts"] * by_time)
    path = write(tmp_path / "merged.json", trace_of(events, 0))
    expected = [row[:4] for row in kernels_of(merge(*write_job(tmp_path / "own")))]
    assert [row[:4] for row in kernels_of(merge(path))] == expected
    assert_blames_rank_2(path)


def test_ranks_on_one_gpu_number_are_told_apart_only_by_their_places(tmp_path):
    events = [one for rank in range(4) for one in events_of(rank, device=0)[12:]]
    run = merge(write(tmp_path / "a.json", trace_of(events)))
    assert [run.column("kernels", "rank").count(rank) for rank in range(4)] == [24] * 4
    events.sort(key=lambda one: one["ts"])
    assert "ranks' own files" in refusal(write(tmp_path / "a.json", trace_of(events)))


def test_an_annotation_with_a_rank_does_not_split_a_file(tmp_path):
    events = [event("user_annotation", "to", 5, 1, 100, rank=peer) for peer in (1, 2)] + events_of(
        0
    )
    assert merge(write(tmp_path / "t.json", trace_of(events, 3))).column("ranks", "rank") == [3]


@pytest.mark.parametrize("stated", [True, False])
def test_each_rank_counts_once_beside_a_merged_file_and_a_front_end(tmp_path, stated):
    own = write_job(tmp_path, "job-TP-{}.json", stated)
    expected = kernels_of(merge(*own))
    own[3].unlink()
    events = [one for rank in range(4) for one in MERGERS["sglang"](rank)]
    write(tmp_path / "a-merged.json", trace_of(events, 0))
    write(tmp_path / "front.json", trace_of([event("user_annotation", "serve", 900, 10**5, 9)]))
    run = merge(tmp_path)
    assert kernels_of(run) == expected and run.column("ranks", "rank") == [0, 1, 2, 3]
    assert "front end" in run.stderr and "own files hold the same" in run.stderr


def test_a_rank_without_gpu_events_stays_a_rank(tmp_path):
    write(write_job(tmp_path)[3], trace_of([event("cpu_op", "aten::mm", 1000, 5, 103)], 3))
    assert merge(tmp_path).column("ranks", "rank") == [0, 1, 2, 3]


@pytest.mark.parametrize("place", [12, 14, -5, -3], ids=["first", "nccl", "late", "last"])
def test_a_kernel_longer_than_the_run_is_left_out(tmp_path, place):
    events = events_of(0)
    events[place]["dur"] = 3 * 10**6
    write(write_job(tmp_path)[0], trace_of(events, 0))
    run = merge(tmp_path)
    assert notes(run, "longer than the whole run") == [("warning", 1)]
    assert run.column("kernels", "rank").count(0) == 23
    assert max(run.column("kernels", "end")) - min(run.column("kernels", "start")) < 10**8


def test_a_long_kernel_that_nothing_contradicts_is_kept(tmp_path):
    events = events_of(0) + [event("kernel", "long", 90000, 3 * 10**6, 0)]
    run = merge(write(tmp_path / "t.json", trace_of(events, 0)))
    assert run.column("kernels", "name")[-1] == "long" and not notes(run, "longer")
