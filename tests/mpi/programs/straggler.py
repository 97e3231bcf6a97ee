"""Rank 2 sleeps before each step: an all-reduce, and a ring of buffers and of Python objects."""

import array
import time

from mpi4py import MPI

STEPS = 6
world = MPI.COMM_WORLD
rank, size = world.rank, world.size
after, before = (rank + 1) % size, (rank - 1) % size

for step in range(STEPS):
    time.sleep(0.1 if rank == 2 else 0.002)
    total = array.array("d", [rank] * 3)
    world.Allreduce(MPI.IN_PLACE, total)
    assert total[0] == sum(range(size))
    world.Sendrecv(bytearray(step), after, 1, bytearray(STEPS), before, 1)
    request = world.isend("x" * step, after, 2)
    assert world.recv(source=before, tag=2) == "x" * step
    request.wait()

with open(f"truth.{rank}", "w", encoding="ascii") as truth:
    truth.write("calls MPI_Init_thread 1\ncalls MPI_Finalize 1\n" + "message\n" * 2 * STEPS)
    for name in ("Allreduce", "Sendrecv", "Isend", "Mprobe", "Mrecv", "Wait"):
        truth.write(f"calls MPI_{name} {STEPS}\n")
