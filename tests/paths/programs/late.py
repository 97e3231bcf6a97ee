"""As late.c, with a fourth phase in which the ranks take turns at collecting garbage."""

import gc
import json
import os
import queue
import sys
import time

from mpi4py import MPI

DELAY = 0.04
world = MPI.COMM_WORLD
objects = [[] for _ in range(300000)]
file = os.open("dump", os.O_WRONLY | os.O_CREAT)
block = bytes(1 << 20)


def relax():
    sum(range(100000))


def refine():
    end = time.monotonic() + DELAY
    while time.monotonic() < end:
        json.dumps(list(range(2000)))  # computing


def doze():
    time.sleep(DELAY)  # asleep


def dump():
    end = time.monotonic() + DELAY
    while time.monotonic() < end:
        os.pwrite(file, block, 0)  # io


def tidy():
    end = time.monotonic() + DELAY
    while time.monotonic() < end:
        gc.collect()  # gc


def await_input(mark):
    open(mark, "w").close()
    queue.Queue().get()  # hang


for phase in refine, doze, dump, tidy:
    world.Barrier()
    for step in range(20 if phase is tidy else 10):
        relax()
        if world.rank == 1 and sys.argv[1:] and step == 2:
            await_input(sys.argv[1])
        elif world.rank == (step % 2 if phase is tidy else 1):
            phase()
        world.Allreduce(MPI.IN_PLACE, bytearray(1))  # reduce
world.Barrier()
