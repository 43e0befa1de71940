"""HEALTHY: mpi4py 4.1 makes each of these with an MPI-4 function if that is defined. Open MPI 5 has none of them."""
import ctypes
import os
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
results = [
    world.gather(world.rank),
    world.allgather(world.rank),
    MPI.Win.Create(array("i", [0]), comm=world).Free(),
    world.bcast(world.rank),
    hasattr(ctypes.CDLL(None), "MPI_Send_c"),
]
os.write(1, f"rank {world.rank} done: {results}\n".encode())
