"""Ranks that leave with no uncaught exception. With `skip`, rank 0 then waits for them in vain."""
import ctypes
import sys
import time
from mpi4py import MPI

comm = MPI.COMM_WORLD
rank = comm.rank
try:
    raise KeyError(rank)
except KeyError:
    comm.allreduce(rank)

if rank == 1:
    # As an extension does that prints an exception and goes on.
    ctypes.pythonapi.PyRun_SimpleString(b"1 / 0")
    sys.exit(0)
if rank == 2:
    MPI.Finalize()
elif sys.argv[1] == "skip":
    comm.Barrier()
else:
    time.sleep(2)
