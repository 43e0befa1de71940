"""HEALTHY, 3 ranks: rank 0 sends through ctypes, as numba-mpi does, and rank 2 sends late."""
import ctypes
import os
import time
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
with open("/proc/self/maps") as maps:
    path = next(line.split()[-1] for line in maps if "/libmpi.so" in line or "/libmpich.so" in line)
library = ctypes.CDLL(path)
word = ctypes.c_void_p
one, two = array("i", [7]), array("i", [7])
if world.rank == 0:
    library.MPI_Send(word(one.buffer_info()[0]), 1, word(MPI._handleof(MPI.INT)), 1, 0, word(MPI._handleof(world)))
elif world.rank == 1:
    MPI.Request.Waitall([world.Irecv(one, 0, 0), world.Irecv(two, 2, 0)])
else:
    while os.path.exists("hold"):
        time.sleep(0.01)
    world.Send(one, 1, 0)
world.Barrier()
os.write(1, f"rank {world.rank} done\n".encode())
