"""Rank 1 is 45 ms late for a fence, an epoch and a collective write in turn, after 15 ms."""

import time

from mpi4py import MPI

world = MPI.COMM_WORLD
other = world.group.Excl([world.rank])
window = MPI.Win.Allocate(8, comm=world)
file = MPI.File.Open(world, "data", MPI.MODE_CREATE | MPI.MODE_RDWR)
pause = 0.06 if world.rank == 1 else 0.015

for _ in range(4):
    time.sleep(pause)
    window.Fence(MPI.MODE_NOSUCCEED)
    time.sleep(pause)
    window.Post(other)
    window.Start(other)
    window.Put(b"1234", 1 - world.rank)
    window.Complete()
    window.Wait()
    time.sleep(pause)
    file.Write_ordered(b"1234")
file.Close()
window.Free()
