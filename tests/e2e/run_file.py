"""Reads a run file with plain h5py, as a user would: `run_file.py CHECK FILE [ARGUMENT]...`."""
import collections
import sys

import h5py


def texts(run, column):
    return run["strings"].asstr()[:][run[column][:]]


def names(run, column):
    return run[column].attrs["names"][run[column][:]].astype(str)


def read_whole(_, item):
    if isinstance(item, h5py.Dataset):
        assert len(item[:]) == item.shape[0]


def count_mpi_calls(run, function):
    """Prints how often each rank called the function, having read every dataset."""
    run.visititems(read_whole)
    calls = collections.Counter(run["mpi_calls/rank"][:][texts(run, "mpi_calls/name") == function])
    print(*(calls[rank] for rank in run["ranks/rank"]))


def devices(run):
    print(*texts(run, "devices/uuid"))


def nccl_operations(run):
    """Prints rank, kind and bytes of each NCCL operation; fails if one lacks its NCCL kernel."""
    kernel_names, kernel_ranks = texts(run, "kernels/name"), run["kernels/rank"][:]
    columns = [run["operations/" + name][:] for name in ("rank", "bytes", "interval")]
    for library, kind, rank, size, kernel in zip(
            names(run, "operations/library"), names(run, "operations/kind"), *columns):
        if library == "nccl" and kind not in ("Setup", "Finalize"):
            assert kernel >= 0, f"a {kind} of rank {rank} has no kernel"
            assert "nccl" in kernel_names[kernel] and kernel_ranks[kernel] == rank
            print(rank, kind, size)


with h5py.File(sys.argv[2], "r") as file:
    globals()[sys.argv[1]](file, *sys.argv[3:])
