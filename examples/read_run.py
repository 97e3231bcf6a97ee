#!/usr/bin/env python3
"""Reads a run file with h5py and pandas: each rank's time by kernel, and the report's ranks.

usage: read_run.py run.h5
"""

import sys

import h5py
import pandas


def read_column(run: h5py.File, dataset: h5py.Dataset) -> pandas.Series:
    """Unknown values become missing ones, and texts and enumerations become strings."""
    if h5py.check_string_dtype(dataset.dtype):
        return pandas.Series(dataset.asstr()[:], dtype=object)
    values = pandas.Series(dataset[:])
    if "null" in dataset.attrs:
        values = values.astype("Int64").mask(values == dataset.attrs["null"])
    if "names" in dataset.attrs:
        return values.map(dict(enumerate(dataset.attrs["names"].astype(str))))
    if dataset.attrs.get("unit") == "row in /strings":
        return values.map(dict(enumerate(run["strings"].asstr()[:])))
    return values


def read_table(run: h5py.File, path: str, *columns: str) -> pandas.DataFrame:
    return pandas.DataFrame({name: read_column(run, run[path][name]) for name in columns})


def main(path: str) -> None:
    with h5py.File(path) as run:
        kernels = read_table(run, "kernels", "rank", "name", "kind", "start", "end")
        ranks = read_table(run, "analysis/ranks", "rank", "host", "wait_ns", "blame_ns")

    compute = kernels[kernels["kind"] == "compute"]
    milliseconds = (compute["end"] - compute["start"]) / 1e6
    by_rank = milliseconds.groupby([compute["name"], compute["rank"]]).sum().unstack()
    print("Milliseconds in each compute kernel, by rank")
    print(by_rank.round(1).rename(lambda name: name[:60]).to_string(), end="\n\n")
    print(ranks.to_string(index=False))


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
