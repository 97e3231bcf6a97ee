"""summarise.py GWT_DUMP FOLDER: prints, as JSON, the records of a folder's traces by table, and
under "faults" how they contradict each other or the truth.RANK files in the current folder."""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

# A folded loop has the name of its first poll, so polls are compared as one sum.
POLLS = ("Test", "Iprobe", "Improbe", "Request_get_status", "Parrived", "Win_test", "Win_sync")
OWN_SHARE = {"GatherV", "ScatterV", "AllToAllV", "FileReadAll", "FileWriteAll"}
RECEIVERS = dict(Send="Recv", PSend="PRecv", WinPost="WinStart", WinComplete="WinWait")
INDEPENDENT = {
    "WinLock", "WinUnlock", "WinFlush", "Put", "Get", "Accumulate", "FileRead", "FileWrite"
}


def read_traces(dump, folder):
    tables = defaultdict(list)
    for path in sorted(Path(folder).glob("*.gwt")):
        rows = [json.loads(line) for line in subprocess.check_output([dump, path]).splitlines()]
        rank = [row for row in rows if row["table"] == "processes"][-1]["rank"]
        for row in rows:
            tables[row["table"]].append({**row, "rank": rank})
    return tables


def read_truth(rank, word):
    lines = Path(f"truth.{rank}").read_text(encoding="ascii").splitlines()
    return [line.split()[1:] for line in lines if line.split()[0] == word]


def count_calls(pairs):
    counts = Counter()
    for name, calls in pairs:
        counts["polls" if name[4:].startswith(POLLS) else name] += int(calls)
    return counts


def settled(operations):
    """Leaves out the rows without an end that a later row replaces."""

    def key(row):
        return row["rank"], row["kind"], row["communicator"], row["posted"], row["round"]

    ended = {key(row) for row in operations if row["end"] is not None}
    return [row for row in operations if row["end"] is not None or key(row) not in ended]


def faults_of_rank(rank, tables):
    calls = [row for row in tables["mpi_calls"] if row["rank"] == rank]
    operations = [row for row in tables["operations"] if row["rank"] == rank]
    made = count_calls(read_truth(rank, "calls"))
    recorded = count_calls((row["name"], row["calls"]) for row in calls)
    if made != recorded:
        yield f"rank {rank}: calls missing {made - recorded}, surplus {recorded - made}"

    starts = {row["start"] for row in calls}
    intervals = {(row["start"], row["end"], row["thread"]) for row in calls}
    for row in operations:
        carrier = row["interval_start"], row["end"], row["thread"]
        arrives_later = row["posted"] != row["start"] and row["kind"] != "PSend"
        if not {row["posted"], row["start"]} <= starts or arrives_later:
            yield f"no call posted {row}"
        if row["end"] is not None and (carrier not in intervals or row["start"] > carrier[0]):
            yield f"no call completed {row}"

    if sum(row["kind"] == "Send" for row in operations) != len(read_truth(rank, "message")):
        yield f"rank {rank}: wrong number of sends"
    in_order = sorted(operations, key=lambda row: row["posted"])
    found = [[row["kind"], str(-1 if row["bytes"] is None else row["bytes"])] for row in in_order]
    if (expected := read_truth(rank, "collective")) and expected != found:
        yield f"rank {rank}: collectives {found} are not {expected}"


def group_parts(operations):
    groups = defaultdict(list)
    for row in operations:
        ends = None
        if row["kind"] in RECEIVERS:
            ends = row["member"], row["peer"]
        elif row["kind"] in RECEIVERS.values():
            ends = row["peer"], row["member"]
        key = row["communicator"], row["ordinal"], row["round"] or 0, ends, row["tag"]
        if row["kind"] not in INDEPENDENT or row["ordinal"] is not None:
            groups[key].append(row)
    return groups


def disagree(parts, column):
    return len({row[column] for row in parts} - {None}) > 1


def faults_of_matching(tables):
    sizes = {row["identity"]: row["size"] for row in tables["members"]}
    places = {(row["identity"], row["member"], row["rank"]) for row in tables["members"]}
    if len(places) != sum(sizes.values()):
        yield "communicators do not have as many members as their sizes say"
    for (identity, ordinal, _, ends, _), parts in group_parts(tables["operations"]).items():
        if ends:
            whole = sorted(row["kind"] for row in parts) in map(sorted, RECEIVERS.items())
        else:
            whole = sorted(row["member"] for row in parts) == list(range(sizes[identity]))
            whole &= not any(disagree(parts, column) for column in ("kind", "peer", "datatype"))
        whole &= parts[0]["kind"] in OWN_SHARE or not disagree(parts, "bytes")
        whole &= all((identity, row["member"], row["rank"]) in places for row in parts)
        if not whole or ordinal is None:
            yield f"not one operation: {parts}"


def main():
    tables = read_traces(*sys.argv[1:])
    tables["operations"] = settled(tables["operations"])
    ranks = sorted({row["rank"] for row in tables["processes"]})
    faults = [fault for rank in ranks for fault in faults_of_rank(rank, tables)]
    faults += faults_of_matching(tables)
    faults += [row["text"] for row in tables["notes"] if row["kind"] == "loss"]
    json.dump({**tables, "ranks": ranks, "faults": faults}, sys.stdout)


main()
